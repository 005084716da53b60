"""The definitions once more, in mpmath: slow, plain, and sharing no code with the fast engine.

Results are float64, rounded from `DIGITS` decimal digits.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import mpmath
import numpy as np

from ridgecheck.arrays import Array

# The generated systems have condition numbers up to about 1e80.
DIGITS = 150
mp = mpmath.mp.clone()
mp.dps = DIGITS


class Minimiser(NamedTuple):
    coef: Array
    intercept: Any
    lam: float


class _Data:
    """A problem as object arrays of mpmath numbers, with a last column of ones if asked."""

    def __init__(self, X: Array, y: Array, intercept: bool, weights: Array | None) -> None:
        self.n, self.p = np.shape(X)
        self.intercept = intercept
        self.rows = self.design(X)
        self.y = _precise(y)
        self.weights = _precise(np.ones(self.n) if weights is None else weights)

    def design(self, X: Array) -> Array:
        return _precise(np.column_stack([X, np.ones(len(X))]) if self.intercept else X)

    def minimise(self, penalty: Array, y: Array, weights: Array) -> Array:
        """Set the gradient of the weighted RSS plus b' penalty b to zero."""
        transposed = self.rows.T * weights
        hessian = transposed @ self.rows
        hessian[: self.p, : self.p] += penalty
        return _solve(hessian, transposed @ y)

    def ridge(self, lam: Any, y: Array | None = None, without: Sequence[int] = ()) -> Array:
        weights = self.weights.copy()
        weights[list(without)] = 0
        if lam == 0:  # the shortest least-squares fit is the limit of ridge fits
            top = max(abs(entry) for entry in self.rows[:, : self.p].flat) or 1
            lam = top**2 * max(weights) * mp.mpf(10) ** (-DIGITS * 3 // 5)
        return self.minimise(_precise(np.eye(self.p)) * lam, self.y if y is None else y, weights)

    def errors(self, theta: Array) -> Array:
        return np.asarray(self.y - self.rows @ theta)

    def hat_trace(self, lam: float) -> Any:
        return np.trace(self.rows @ self.ridge(lam, _precise(np.eye(self.n))))

    def answer(self, theta: Array, lam: Any) -> Minimiser:
        theta = theta.astype(float)
        return Minimiser(theta[: self.p], theta[-1] if self.intercept else 0 * theta[0], float(lam))


def _precise(values: Array) -> Array:
    return np.asarray(np.frompyfunc(mp.mpf, 1, 1)(np.asarray(values, dtype=float)))


def _solve(system: Array, right_side: Array) -> Array:
    """Solve with the diagonal scaled to one, since mpmath's test for singularity is normwise."""
    scale = np.array([1 / mp.sqrt(abs(entry)) if entry else 1 for entry in system.diagonal()])
    balanced = mp.matrix((system * scale * scale[:, None]).tolist())
    factors, pivots = mp.LU_decomp(balanced)
    columns = [
        list(mp.U_solve(factors, mp.L_solve(factors, mp.matrix(list(column * scale)), pivots)))
        for column in right_side.reshape(len(system), -1).T
    ]
    return np.asarray((np.array(columns) * scale).T.reshape(right_side.shape))


def fit(
    X: Array, y: Array, lam: float, *, intercept: bool = False, sample_weight: Array | None = None
) -> Minimiser:
    data = _Data(X, y, intercept, sample_weight)
    return data.answer(data.ridge(lam), lam)


def predict(
    X: Array,
    y: Array,
    lam: float,
    X_new: Array,
    *,
    intercept: bool = False,
    sample_weight: Array | None = None,
) -> Array:
    data = _Data(X, y, intercept, sample_weight)
    return np.asarray(data.design(X_new) @ data.ridge(lam), dtype=float)


def dual(
    X: Array, y: Array, lam: float, *, intercept: bool = False, sample_weight: Array | None = None
) -> Array:
    data = _Data(X, y, intercept, sample_weight)
    return np.asarray((data.errors(data.ridge(lam)).T * data.weights / lam).T, dtype=float)


def kernel(K: Array, y: Array, lam: float, *, sample_weight: Array | None = None) -> Array:
    data = _Data(K, y, False, sample_weight)
    system = data.rows * data.weights[:, None] + _precise(lam * np.eye(data.n))
    return _solve(system, (data.y.T * data.weights).T).astype(float)


def tikhonov(
    X: Array, y: Array, Gamma: Array, *, intercept: bool = False, sample_weight: Array | None = None
) -> Minimiser:
    data, penalty = _Data(X, y, intercept, sample_weight), _precise(Gamma)
    return data.answer(data.minimise(penalty.T @ penalty, data.y, data.weights), 1.0)


def loo(
    X: Array, y: Array, lam: float, *, intercept: bool = False, sample_weight: Array | None = None
) -> Array:
    data = _Data(X, y, intercept, sample_weight)
    errors = [data.errors(data.ridge(lam, without=[row]))[row] for row in range(data.n)]
    return np.array(errors, dtype=float)


def cv(
    X: Array,
    y: Array,
    lam: float,
    folds: Sequence[Array],
    *,
    intercept: bool = False,
    sample_weight: Array | None = None,
) -> float:
    data = _Data(X, y, intercept, sample_weight)
    errors = [data.errors(data.ridge(lam, without=list(fold)))[fold] for fold in folds]
    weights = data.weights[np.concatenate(folds)]
    return float(np.mean(weights @ np.concatenate(errors) ** 2 / weights.sum()))


def df(
    X: Array, lam: float, *, intercept: bool = False, sample_weight: Array | None = None
) -> float:
    return float(_Data(X, np.zeros(len(X)), intercept, sample_weight).hat_trace(lam))


def gcv(
    X: Array, y: Array, lam: float, *, intercept: bool = False, sample_weight: Array | None = None
) -> float:
    data = _Data(X, y, intercept, sample_weight)
    rss = np.sum(data.weights @ data.errors(data.ridge(lam)) ** 2)
    return float(rss / data.n / (1 - data.hat_trace(lam) / data.n) ** 2)


def budget(
    X: Array, y: Array, gamma: float, *, intercept: bool = False, sample_weight: Array | None = None
) -> Minimiser:
    """The shortest minimiser within |b|^2 <= gamma, for gamma > 0, by bisecting log(lam)."""
    data = _Data(X, y, intercept, sample_weight)

    def excess(log_lam: Any) -> Any:
        return mp.log(np.sum(data.ridge(mp.exp(log_lam))[: data.p] ** 2) / gamma)

    shortest = data.ridge(0)
    if np.sum(shortest[: data.p] ** 2) <= gamma:
        return data.answer(shortest, 0)
    top = mp.log(np.sum(data.weights @ data.rows[:, : data.p] ** 2))
    low, high = top - 200, top + 200
    for _ in range(70):
        middle = (low + high) / 2
        low, high = (middle, high) if excess(middle) > 0 else (low, middle)
    return data.answer(data.ridge(mp.exp(low)), mp.exp(low))
