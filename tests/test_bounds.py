"""Each term of a bound is needed, and the bounds hold on the named problems."""

import json
from contextlib import suppress

import pytest

from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.terms import TERMS
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import judge
from ridgecheck.problems.arguments import FEATURES, PENALTY
from ridgecheck.report import storage
from tests.conftest import ROOT
from tests.corpus import CORPUS
from tests.terms import WITNESSES, excess, held_to_its_grade, neighbours, without
from tests.zoo.correct_fits import FITS
from tests.zoo.correct_operations import OPERATIONS

pytestmark = pytest.mark.changes_the_bounds


@pytest.mark.parametrize("name", TERMS)
def test_a_correct_solver_fails_without_the_term(name):
    witness = json.loads(WITNESSES.read_text())[name]
    solver = held_to_its_grade(witness["solver"])
    problems = neighbours(storage.decode(witness["problem"]))
    assert max(excess(solver, problem) for problem in problems) <= 1
    with without(name):
        assert max(excess(solver, problem) for problem in problems) > 1


def test_the_manual_lists_each_term_with_its_method():
    page = (ROOT / "docs/verdicts.md").read_text()
    assert [
        name for name, term in TERMS.items() if f"| `{name}` | {term.needed_by} |" not in page
    ] == []


def judgements(solver, problem):
    for operation, supports in solver.declaration.supports.items():
        takes_it = (operation.design, operation.further) == (FEATURES, (PENALTY,))
        if takes_it and problem.features <= supports:
            with suppress(NoVerdict):
                yield judge(
                    solver, solver.declaration.convention.restate(problem.recast(operation))
                )


@pytest.mark.parametrize("name", CORPUS)
def test_the_reference_is_stable_on_a_named_problem(name):
    for target in ("reference.all", "reference.augmented_qr"):
        made = list(judgements(LocalSolver(Target(target)), CORPUS[name]))
        assert {each.grade for each in made} == {Grade.STABLE}
    assert made[0].is_informative or "nearly parallel" in name or "rank-deficient" in name


@pytest.mark.parametrize("name", [name for name in CORPUS if CORPUS[name].is_small])
def test_no_correct_solver_is_accused_on_a_named_problem(name):
    made = {
        each: list(judgements(held_to_its_grade(each), CORPUS[name])) for each in FITS | OPERATIONS
    }
    assert sum(map(len, made.values())) > 30
    assert [
        each for each, results in made.items() if not all(one.is_right for one in results)
    ] == []
