"""Every operation, by the fast engine and by the reference, against the definitions in mpmath."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from properties.cases import SHAPES, shaped_recipes, with_share_of_examples
from properties.tolerances import mpmath_noise
from ridgecheck import oracle, reference
from ridgecheck.bounds.grades import Grade
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import expect
from ridgecheck.oracle import slow
from ridgecheck.problems.build import build


def operations_of(engine):
    return {
        "fit": engine.fit,
        "predict": engine.predict,
        "dual": engine.dual,
        "kernel": lambda *inputs, intercept, **options: engine.kernel(*inputs, **options),
        "tikhonov": engine.tikhonov,
        "path": lambda X, y, lams, **options: [
            engine.fit(X, y, lam, **options).coef for lam in lams
        ],
        "loo": engine.loo,
        "gcv": engine.gcv,
        "df": lambda X, y, lam, **options: engine.df(X, lam, **options),
        "cv": engine.cv,
        "budget": engine.budget,
    }


REFERENCE = {
    "fit": reference.fit,
    "predict": reference.predict,
    "dual": reference.dual_coefficients,
    "kernel": lambda *inputs, intercept, **options: reference.kernel_ridge(*inputs, **options),
    "tikhonov": reference.tikhonov,
    "path": reference.path,
    "loo": reference.loo,
    "gcv": reference.gcv,
    "df": lambda X, y, lam, **options: reference.degrees_of_freedom(X, lam, **options),
    "cv": lambda *inputs, **options: reference.cross_validate(*inputs, **options).pooled,
    "budget": reference.budget,
}


def results(operations, problem, intercept, quantities):
    inputs = problem.inputs()
    weights = inputs.pop("sample_weight", None)
    answer = operations[problem.operation](
        *inputs.values(), intercept=intercept, sample_weight=weights
    )
    if isinstance(answer, tuple):
        return [np.asarray(getattr(answer, quantity.name)) for quantity in quantities]
    return [np.asarray(answer)]


def assert_agrees_with_mpmath(problem, intercept):
    try:
        quantities = expect(problem, Convention("free" if intercept else "none")).quantities
    except NoVerdict:  # The answer is undefined, or rounding could turn it either way.
        reject()
    precise, fast, computed = (
        results(operations, problem, intercept, quantities)
        for operations in (operations_of(slow), operations_of(oracle), REFERENCE)
    )
    for quantity, wanted, proven, got in zip(quantities, precise, fast, computed, strict=True):
        noise = mpmath_noise(problem.X, problem.y) * (quantity.name == "coef")
        against_mpmath = replace(quantity, exact=wanted, bounds=quantity.bounds + noise)
        with np.errstate(all="ignore"):
            assert against_mpmath.compare(got).ratios()[Grade.STABLE].max() <= 1
            # Both oracles round once, so they differ by at most 2 of the bound's 256 roundoffs.
            assert against_mpmath.compare(proven).ratios()[Grade.STABLE].max() <= 2 / 256


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("operation", [name for name in REFERENCE if name != "budget"])
@with_share_of_examples(1 / 10)
@given(data=st.data())
def test_matches_oracle_in_mpmath(operation, shape, data):
    supports = ("sample_weight", "multi_target", "zero_lam")
    intercept = operation != "kernel" and data.draw(st.booleans())
    recipe = data.draw(shaped_recipes(shape, operation, supports=supports))
    assert_agrees_with_mpmath(build(recipe, centred=intercept), intercept)


@pytest.mark.parametrize("shape", SHAPES)
@with_share_of_examples(1 / 25)
@given(data=st.data(), intercept=st.booleans())
def test_matches_oracle_in_mpmath_for_the_budget(shape, data, intercept):
    """mpmath finds the multiplier by bisection, so it gets fewer examples."""
    recipe = data.draw(shaped_recipes(shape, "budget", supports=["sample_weight"]))
    problem = build(recipe, centred=intercept)
    assert_agrees_with_mpmath(problem.but(gamma=problem.gamma or 1.0), intercept)
