"""The solver to use: Cholesky with refinement where that loses nothing, and the SVD otherwise."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred, Fit
from ridgecheck.reference.dense import cholesky_solve, shifted_cholesky
from ridgecheck.reference.inputs import as_matrix, as_penalty
from ridgecheck.reference.solvers import solve_by_svd

# Cholesky leaves a relative error near eps times the condition number, and each refinement
# multiplies it by that again. Rounding X itself costs eps |Z|_F/s_max, and we allow this many times
# as much. Beyond that, one refinement is enough up to the first limit and two up to the second.
TOLERATED_LOSS = 16.0
CONDITION_LIMITS = (1e7, 1e10)


class GramSystem:
    """(gram + lam I) x = reduce(t) and b = lift(x), in the smaller of two forms.

    The primal is (Z'Z + lam I) x = Z't with b = x, and the dual (ZZ' + lam I) x = t with b = Z'x.
    """

    def __init__(self, data: Centred) -> None:
        n, p = data.shape
        self.data, self.is_primal = data, p <= n
        self.gram = data.column_gram() if self.is_primal else data.row_gram()

    def reduce(self, targets: Array) -> Array:
        return self.data.transposed_times(targets) if self.is_primal else self.data.deflate(targets)

    def lift(self, unknowns: Array) -> Array:
        if self.is_primal:
            return unknowns.copy()
        return self.data.transposed_times(self.data.inflate(unknowns))

    def refined(
        self, inverse: Callable[[Array], Array], targets: Array, lam: float | Array, steps: int
    ) -> Array:
        """b from a rough inverse of gram + lam I, corrected by residuals that come from Z itself.
        Each target may have its own lam."""
        unknowns = inverse(self.reduce(targets))
        coef = self.lift(unknowns)
        for _ in range(steps):
            step = inverse(self.reduce(targets - self.data.times(coef)) - lam * unknowns)
            unknowns += step
            coef += self.lift(step)
        return coef


def refinements_needed(least: Array, largest: Array, trace: Array) -> Array:
    """By the extreme eigenvalues and the trace of gram + lam I; infinite if none would do."""
    limits = [TOLERATED_LOSS * np.sqrt(trace / largest), *CONDITION_LIMITS]
    needed = np.full(np.shape(least), np.inf)
    for steps, limit in reversed(list(enumerate(limits))):
        needed[least >= largest / limit] = steps
    return needed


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
    coef = _solve_by_cholesky(data, lam) if lam > 0 and data.shape[0] > 1 else None
    return solve_by_svd(data, lam) if coef is None else coef


def _solve_by_cholesky(data: Centred, lam: float) -> Array | None:
    """None if refinement could not repair the result."""
    system = GramSystem(data)
    trace = system.gram.trace() + lam * len(system.gram)
    size = lapack.dlange("I", system.gram) + lam
    factor = shifted_cholesky(system.gram, lam)
    if factor is None:
        return None
    reciprocal_condition, _ = lapack.dpocon(factor, size, uplo="L")
    steps = refinements_needed(reciprocal_condition * size, size, trace)
    if np.isinf(steps):
        return None
    return system.refined(partial(cholesky_solve, factor), data.targets, lam, int(steps))
