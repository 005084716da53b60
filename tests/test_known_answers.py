"""Answers that libraries have got wrong, from the oracle and from the reference."""

import numpy as np
import pytest

from ridgecheck import Candidate, UsageError, check, reference
from ridgecheck.conventions import Convention
from ridgecheck.formulas import Formula
from ridgecheck.judge import expect
from ridgecheck.operations import named
from ridgecheck.problems.problem import Problem
from tests.zoo.correct_fits import svd

NONE, FREE = Convention(), Convention("free")
COLUMN, SIGNS = [[1], [2], [3]], [1, -1, 1]
TARGETS = [[2, 0, 4], [0, 2, 0], [0, 0, 0]]
ANSWERS = {
    "a grid of integers": ("select", NONE, COLUMN, SIGNS, {"lams": [1, 10, 100]}, [100]),
    "a zero in the grid": ("select", NONE, COLUMN, SIGNS, {"lams": [0, 10, 100]}, [100]),
    "a direction that no row reaches": (
        "posterior",
        NONE,
        [[1, 0]],
        [0],
        {"lam": 1},
        [np.diag([0.5, 1])],
    ),
    "a new row at the mean": (
        "variance",
        FREE,
        [[9], [11]],
        [0, 0],
        {"lam": 2, "X_new": [[10]]},
        [[0]],
    ),
    "the sandwich": ("covariance", FREE, [[-1], [1]], [0, 0], {"lam": 2}, [[[0.125]]]),
    "as many targets as rows": (
        "fraction",
        NONE,
        np.eye(3, 2),
        TARGETS,
        {"share": 0.5},
        [[[1, 0, 2], [0, 1, 0]]],
    ),
    "an intercept under a budget": (
        "budget",
        FREE,
        [[0], [2]],
        [10, 12],
        {"gamma": 0.25},
        [[0.5], 2, 10.5],
    ),
    "a tiny multiplier": ("fraction", NONE, [[1e-9]], [1], {"share": 0.5}, [[5e8]]),
    "a constant y": (
        "fit",
        Convention("free", Formula("lam/sd_y")),
        [[0], [1]],
        [3, 3],
        {"lam": 1},
        [[0], 3],
    ),
    "a penalty for each target": ("fit", NONE, [[1]], [[1, 1]], {"lam": [1, 3]}, [[[0.5, 0.25]]]),
    "two batches": ("stream", NONE, [[1], [1]], [1, 1], {"lam": 1, "ends": (1, 2)}, [[2 / 3]]),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_the_oracle_gives_it(name):
    operation, convention, X, y, further, answer = ANSWERS[name]
    further = {key: value if key == "ends" else np.float64(value) for key, value in further.items()}
    expected = expect(
        Problem(named(operation), np.float64(X), np.float64(y), **further), convention
    )
    for quantity, value in zip(expected.quantities, answer, strict=False):
        assert quantity.exact == pytest.approx(np.array(value), rel=1e-15)


def test_the_reference_gives_them():
    assert reference.posterior([[1, 0]], 1) == pytest.approx(np.diag([0.5, 1]))
    assert reference.variance([[9], [11]], 2, [[10]], intercept=True) == pytest.approx([0])
    assert reference.covariance([[-1], [1]], 2, intercept=True).item() == pytest.approx(0.125)
    assert reference.fraction([[1e-9]], [1], 0.5).coef == pytest.approx([5e8])
    assert reference.stream([([[1]], [1])] * 2, 1).coef == pytest.approx([2 / 3])


def test_a_determinant_that_underflows_is_found():
    def fit(X, y, lam):
        system = X.T @ X + lam * np.eye(X.shape[1])
        return np.linalg.solve(system, X.T @ y) if np.linalg.det(system) else None

    assert check(fit, fail_fast=True, explain=False).verdict == "failed"


def test_a_capability_that_no_operation_takes_is_refused():
    with pytest.raises(UsageError, match="path cannot take per_feature_lam"):
        check(
            Candidate(
                path=lambda X, y, lams: [svd(X, y, lam) for lam in lams],
                supports={"per_feature_lam"},
            )
        )
