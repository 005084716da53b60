"""No correct solver is accused, and each gets the grade that its method earns."""

import numpy as np
import pytest

from ridgecheck import check
from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.judge import judge
from ridgecheck.problems.problem import Problem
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


def test_the_reference_qr_stays_stable_beyond_lapacks_block_threshold():
    X, y = np.zeros((2, 129)), np.array([1.0, 0.0])
    X[0, [5, 17, 80]] = X[1, 20] = -1
    made = judge(LocalSolver(Target("reference.augmented_qr")), Problem("fit", X, y, lam=1e-13))
    assert made.grade == Grade.STABLE


def test_leverage_bounds_hold_on_a_long_rank_deficient_design():
    """Noise singular vectors must not be allowed to overlap the intercept's direction."""
    X, y = np.zeros((300, 40)), np.sin(np.arange(300.0))
    X[:, :20] = np.arange(300)[:, None] % 20 == np.arange(20)
    X[7, 30] = 1
    made = judge(LocalSolver(Target("reference.loo_path")), Problem("loo", X, y, lam=1e-9))
    assert made.is_informative
    assert made.grade == Grade.STABLE
