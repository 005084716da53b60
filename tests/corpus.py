"""Named problems, each hard in one way. They stay the same when the generators change."""

import numpy as np

from ridgecheck.operations import FIT
from ridgecheck.problems.problem import Problem


def _fit(X, y, lam, weights=None):
    weights = None if weights is None else np.array(weights, float)
    return Problem(FIT, np.array(X, float), np.array(y, float), lam=lam, sample_weight=weights)


def _past_lapacks_block_threshold():
    X = np.zeros((2, 129))
    X[0, [5, 17, 80]] = X[1, 20] = -1
    return _fit(X, [1, 0], 1e-13)


def _long_and_rank_deficient():
    """Noise singular vectors could overlap the intercept's direction, and one row stands alone."""
    X = np.zeros((300, 40))
    X[:, :20] = np.arange(300)[:, None] % 20 == np.arange(20)
    X[7, 30] = 1
    return _fit(X, np.sin(np.arange(300.0)), 1e-9)


CORPUS = {
    "one column, tiny penalty": _fit([[1], [3]], [1, 0], 1e-12),
    "a weak direction": _fit([[0, 0], [1, 0], [0, 1e-5]], [0, 0, 1], 1e-11),
    "a column far smaller than the ones": _fit([[1e-7], [0]], [1, 1.00001], 1e-6),
    "nearly parallel columns": _fit([[1, 1], [1e-7, 0], [0, 1e-7]], [0, 1e-7, -1e-7], 1e-20),
    "duplicate columns": _fit([[1, 1], [2, 2], [4, 4]], [1, 0, 2], 1e-6),
    "a constant column": _fit([[0.1, 1], [0.1, 2], [0.1, 4]], [1, 0, 2], 1e-3),
    "wide at a large scale": _fit(
        1e7 * np.array([[1, 0, 2, 1], [0, 1, 1, 3], [2, 2, 0, 1]]), [1, 2, 4], 1.0
    ),
    "uneven columns": _fit([[1e4, 0], [-1e4, 0], [0, 1], [0, -1]], [1, -1, 1, -1], 1.0),
    "a large mean": _fit([[1e8], [1e8 + 1], [1e8 + 2]], [0, 1, 2], 1.0),
    "high leverage": _fit([[1e8, 1e8], [1, 0], [0, 1]], [0, 1, 2], 1.0),
    "a tiny scale": _fit([[1e-16], [3e-16]], [1e-16, 0], 1e-32),
    "a zero weight on an outlier": _fit([[0], [1e6], [2], [3]], [1, 0, 2, 5], 1.0, [1, 0, 1, 1]),
    "uneven weights": _fit([[0, 1], [1, 3], [2, 2]], [0, 1, 3], 1e-4, [1e-6, 1, 1e6]),
    "past LAPACK's block threshold": _past_lapacks_block_threshold(),
    "long and rank-deficient": _long_and_rank_deficient(),
}
