"""General quadratic penalties |Gamma b|²."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred, Fit
from ridgecheck.reference.dense import length, rounding_noise
from ridgecheck.reference.inputs import as_matrix
from ridgecheck.reference.solvers import solve_stacked


def tikhonov(
    X: ArrayLike,
    y: ArrayLike,
    Gamma: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Fit:
    """Minimise |t - Z b|² + |Gamma b|². Gamma has p columns and any number of rows."""
    data = Centred(X, y, intercept, sample_weight)
    penalty_rows = as_matrix(Gamma, "Gamma", data.X.shape[1])
    if not _has_full_rank(data, penalty_rows):
        raise ValueError(
            "X and Gamma share a null vector, so the minimiser is not unique; "
            "add a row to Gamma that penalises that direction, or drop a redundant column"
        )
    return data.fit(solve_stacked(data, penalty_rows))


def tikhonov_is_unique(
    X: ArrayLike,
    Gamma: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> bool:
    """Whether 0 is the only vector that both Z and Gamma send to 0, to working precision."""
    data = Centred(X, None, intercept, sample_weight)
    return _has_full_rank(data, as_matrix(Gamma, "Gamma", data.X.shape[1]))


def _has_full_rank(data: Centred, penalty_rows: Array) -> bool:
    # Null vectors do not depend on the scale of either block, so neither may drown the other.
    stacked = np.vstack(
        [data.design / (data.magnitude() or 1), penalty_rows / (length(penalty_rows) or 1)]
    )
    values = np.linalg.svd(stacked, compute_uv=False)
    return bool(np.count_nonzero(values > rounding_noise(stacked.shape)) == stacked.shape[1])
