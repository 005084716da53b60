"""The four classical routes to the minimiser of |t - Z b|² + lam |b|²."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dgeqp3, dormqr

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred, Fit
from ridgecheck.reference.dense import cholesky_solve, gram, shifted_cholesky
from ridgecheck.reference.inputs import as_penalty, as_positive_penalty
from ridgecheck.reference.spectrum import decompose


def primal(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Fit:
    """b = (Z'Z + lam I)⁻¹ Z't: a p by p system."""
    data = Centred(X, y, intercept, sample_weight)
    return data.fit(_solve_shifted(gram(data.design), lam, data.design.T @ data.targets))


def dual(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Fit:
    """b = Z'(ZZ' + lam I)⁻¹ t: an n by n system."""
    data = Centred(X, y, intercept, sample_weight)
    return data.fit(data.design.T @ _solve_shifted(gram(data.design.T), lam, data.targets))


def augmented_qr(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Fit:
    """Least squares on [Z; sqrt(lam) I] b = [t; 0], which forms no Gram matrix."""
    data = Centred(X, y, intercept, sample_weight)
    penalty_rows = np.sqrt(as_positive_penalty(lam)) * np.eye(data.shape[1])
    return data.fit(solve_stacked(data, penalty_rows))


def svd(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Fit:
    """b = V diag(s/(s² + lam)) U't. At lam = 0 this is the minimum-norm fit."""
    data = Centred(X, y, intercept, sample_weight)
    return data.fit(solve_by_svd(data, as_penalty(lam)))


def solve_by_svd(data: Centred, lam: float) -> Array:
    spectrum = decompose(data)
    return spectrum.coef(spectrum.left.T @ data.targets, lam)


def solve_stacked(data: Centred, penalty_rows: Array) -> Array:
    """Least squares on [Z; penalty_rows] b = [t; 0], which must have full column rank.

    Householder QR is accurate row by row only with the largest rows first and pivoted columns,
    and one reflection at a time. The least workspace keeps LAPACK from applying them in blocks.
    """
    stacked = np.vstack([data.design, penalty_rows])
    targets = np.vstack([data.targets, np.zeros((len(penalty_rows), data.targets.shape[1]))])
    largest_first = np.argsort(-np.abs(stacked).max(axis=1), kind="stable")
    p, count = stacked.shape[1], targets.shape[1]
    factors, pivots, scalars, _, _ = dgeqp3(stacked[largest_first], lwork=3 * p + 1)
    rotated, _, _ = dormqr("L", "T", factors, scalars, targets[largest_first], lwork=count)
    coef: Array = solve_triangular(factors[:p], rotated[:p])[np.argsort(pivots)]
    return coef


def _solve_shifted(matrix: Array, lam: float, right_side: Array) -> Array:
    """(matrix + lam I)⁻¹ right_side, by Cholesky. Overwrites matrix."""
    factor = shifted_cholesky(matrix, as_positive_penalty(lam))
    if factor is None:
        raise np.linalg.LinAlgError(
            f"lam = {lam:g} is lost in the rounding of a singular Gram matrix; "
            "use fit, svd or augmented_qr"
        )
    return cholesky_solve(factor, right_side)
