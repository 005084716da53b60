"""Every operation, by the fast engine and by the reference, against the definitions in mpmath."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from properties.cases import SHAPES, on_every_shape, shaped_recipes, with_share_of_examples
from properties.tolerances import assert_within
from ridgecheck import oracle
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import ORTHOGONAL_ROUNDOFFS
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.explain.confirming import confirm
from ridgecheck.judge import expect, judge
from ridgecheck.operations import OPERATIONS
from ridgecheck.oracle import slow
from ridgecheck.problems.build import build
from ridgecheck.problems.examples import example

REFERENCE = LocalSolver(Target("reference.all"))
CONVENTIONS = [
    Convention(*fields)
    for fields in product(
        ["none", "free", "penalized", "shrunk"], ["sum", "mean", "squared"], [None, "sample", "rms"]
    )
]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", OPERATIONS)
def test_matches_oracle_in_mpmath(name, shape):
    """The exact answer agrees with mpmath under any convention, and the reference with that."""
    operation, informative = OPERATIONS[name], []
    drawn = shaped_recipes(shape, name, most_entries=30, supports=operation.capabilities)

    def agrees(problem, convention):
        assert confirm(problem, convention) or not problem.is_small
        if problem.features - {"layout"} <= REFERENCE.declaration.supports[operation]:
            made = judge(REFERENCE, problem)
            assert made.grade == Grade.STABLE
            informative.append(made.is_informative)

    @with_share_of_examples(1 / 25)
    @given(drawn, st.sampled_from(CONVENTIONS))
    def holds(recipe, convention):
        try:
            problem = convention.restate(build(recipe, centred=convention.intercept == "free"))
            if expect(problem, convention).unfair:
                reject()
            agrees(problem, convention)
        except NoVerdict:  # The answer is undefined, or rounding could turn it either way.
            reject()

    agrees(example(operation, 4, 3, 0.7), Convention("free"))
    holds()
    assert any(informative)


@on_every_shape(least_rows=2, share=1 / 20)
def test_matches_oracle_to_the_last_digit(case):
    """Both oracles round once, so they differ by at most 2 of the bound's roundoffs."""
    rows, folds = case.new_rows(), (np.arange(1), np.arange(1, case.n))
    further = {"predict": {"X_new": rows}, "dual": {}, "loo": {}}
    if case.weights.all():
        further |= {"gcv": {}, "cv": {"folds": folds}}
    for name, arguments in further.items():
        fast, precise = (
            case.call(getattr(each, name), *arguments.values()) for each in (oracle, slow)
        )
        assert_within(fast, precise, case.bound(name, **arguments) * 2 / ORTHOGONAL_ROUNDOFFS)
    bound = case.coef_bound * 2 / ORTHOGONAL_ROUNDOFFS + slow.noise(case.X, case.y)
    assert_within(case.call(oracle.fit).coef, case.call(slow.fit).coef, bound)
