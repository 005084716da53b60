"""The solver to use: Cholesky with refinement where that loses nothing, and the SVD otherwise."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred, Fit
from ridgecheck.reference.inputs import as_matrix, as_penalty
from ridgecheck.reference.solvers import solve_by_svd

# Cholesky leaves a relative error near eps times the condition number, and each refinement
# multiplies it by that again. Rounding X itself costs eps |Z|_F/s_max, and we allow this many times
# as much. Beyond that, one refinement is enough up to the first limit and two up to the second.
TOLERATED_LOSS = 16.0
CONDITION_LIMITS = (1e7, 1e10)


class Factorised(NamedTuple):
    solve: Callable[[Array], Array]
    refinements: int


def fit(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Fit:
    """Minimise sum w (y - b0 - x·b)² + lam |b|². At lam = 0, the shortest minimiser."""
    data = Centred(X, y, intercept, sample_weight)
    return data.fit(solve(data, as_penalty(lam)))


def predict(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    X_new: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """mean(y) + (x - mean(X))·b at each new row. With large means, b0 + x·b would cancel."""
    data = Centred(X, y, intercept, sample_weight)
    rows = as_matrix(X_new, "X_new", data.X.shape[1])
    return data.like_y(data.y_mean + (rows - data.x_mean) @ solve(data, as_penalty(lam)))


def solve(data: Centred, lam: float) -> Array:
    n, p = data.shape
    refined = _refined_primal if p <= n else _refined_dual
    coef = refined(data, lam) if lam > 0 and n > 1 else None
    return solve_by_svd(data, lam) if coef is None else coef


def _refined_primal(data: Centred, lam: float) -> Array | None:
    system = _factorise(data.column_gram(), lam)
    if system is None:
        return None
    coef = system.solve(data.transposed_times(data.targets))
    for _ in range(system.refinements):
        coef += system.solve(data.transposed_times(data.targets - data.times(coef)) - lam * coef)
    return coef


def _refined_dual(data: Centred, lam: float) -> Array | None:
    system = _factorise(data.row_gram(), lam)
    if system is None:
        return None
    alpha = system.solve(data.deflate(data.targets))
    coef = data.transposed_times(data.inflate(alpha))
    for _ in range(system.refinements):
        step = system.solve(data.deflate(data.targets - data.times(coef)) - lam * alpha)
        alpha += step
        coef += data.transposed_times(data.inflate(step))
    return coef


def _factorise(gram: Array, lam: float) -> Factorised | None:
    """Cholesky of gram + lam I, or None if refinement could not repair it. Overwrites gram."""
    gram.flat[:: len(gram) + 1] += lam
    trace, size = gram.trace(), lapack.dlange("I", gram)
    factor, failed = lapack.dpotrf(gram, lower=True, overwrite_a=True, clean=False)
    if failed:
        return None
    reciprocal_condition, _ = lapack.dpocon(factor, size, uplo="L")
    for refinements, limit in enumerate(
        [TOLERATED_LOSS * np.sqrt(trace / size), *CONDITION_LIMITS]
    ):
        if reciprocal_condition * limit >= 1:
            return Factorised(lambda side: lapack.dpotrs(factor, side, lower=True)[0], refinements)
    return None
