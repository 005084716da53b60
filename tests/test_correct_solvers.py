"""No correct solver is accused, and each gets the grade that its method earns."""

import pytest

from ridgecheck import check
from ridgecheck.verdict.grades import Grade
from tests.zoo.correct_fits import FITS
from tests.zoo.correct_operations import OPERATIONS

SOLVERS = FITS | OPERATIONS
SEEDS = range(20)


@pytest.mark.parametrize("name", SOLVERS)
def test_passes_with_its_grade_on_twenty_seeds(name):
    candidate, expected = SOLVERS[name]
    grades = []
    for seed in SEEDS if name != "every_operation" else SEEDS[:2]:
        # An identity can fail only where a result in it is wrong, so two seeds of those will do.
        only = () if seed < 2 else ("matches_oracle", "returns", "right_shape")
        report = check(candidate, profile="quick", seed=seed, only=only, explain=False)
        assert report.passed, f"seed {seed}: {report}"
        grades.append(Grade[report.grade.upper()])
    assert max(grades) <= Grade[expected.upper()]
    # Elsewhere a method may happen to do better than its class, and does on some BLAS kernels.
    assert max(grades).label == expected or name in OPERATIONS


@pytest.mark.parametrize("name", ["smaller_gram", "primal_lu", "conjugate_gradients"])
def test_passes_the_default_profile_with_its_large_problems(name):
    candidate, expected = SOLVERS[name]
    report = check(candidate)
    assert (report.verdict, report.grade) == ("passed", expected)
    assert report.cases >= 2000
    assert min(report.largest) > 2000
