"""The definitions once more, in mpmath: slow, plain, and sharing no code with the fast engine.

Each function takes the keywords of `_Data`. Results are float64, rounded from `DIGITS` digits.
"""

from collections.abc import Callable, Sequence
from math import hypot
from typing import Any, NamedTuple

import mpmath
import numpy as np

from ridgecheck.arrays import Array

# The generated systems have condition numbers up to about 1e80.
DIGITS = 150
mp = mpmath.mp.clone()
mp.dps = DIGITS
# With this many more columns than rows, the unknowns are one multiplier for each row.
FAR_WIDER = 16


class Minimiser(NamedTuple):
    coef: Array
    intercept: Any
    lam: float


class _Data:
    """A problem as object arrays of mpmath numbers, with a last column of ones if asked.

    `canonical(lam, rows)` gives the penalty, or one for each column, of a fit to those rows.
    `on_the_mean(lam, rows)` gives any penalty on the square of that fit at the column means.
    """

    def __init__(
        self,
        X: Array,
        y: Array,
        *,
        intercept: bool = False,
        sample_weight: Array | None = None,
        penalize_intercept: bool = False,
        standardize: str | None = None,
        canonical: Callable[[Any, Array], Any] = lambda lam, rows: lam,
        on_the_mean: Callable[[Any, Array], float] = lambda lam, rows: 0.0,
    ) -> None:
        self.n, self.p = np.shape(X)
        self.intercept, self.penalize_intercept = intercept, penalize_intercept
        self.standardize, self.canonical, self.on_the_mean = standardize, canonical, on_the_mean
        self.rows = self.design(X)
        self.y = _precise(y)
        self.weights = _precise(np.ones(self.n) if sample_weight is None else sample_weight)
        self.penalized = self.p + penalize_intercept  # the leading columns

    def design(self, X: Array) -> Array:
        return _precise(np.column_stack([X, np.ones(len(X))]) if self.intercept else X)

    def variances(self, weights: Array) -> Array:
        """The square of the unit in which each penalised column is measured."""
        if not self.standardize:
            return _precise(np.ones(self.penalized))
        X, total = self.rows[:, : self.p], weights.sum()
        deviations = X if self.standardize == "rms" else X - weights @ X / total
        variances = weights @ deviations**2 / (total - (self.standardize == "sample"))
        return np.append(variances, [1] * self.penalize_intercept)

    def minimise(self, penalty: Array, y: Array, weights: Array) -> Array:
        """Set the gradient of the weighted RSS plus b' penalty b to zero."""
        transposed = self.rows.T * weights
        hessian = transposed @ self.rows
        hessian[: len(penalty), : len(penalty)] += penalty
        return _solve(hessian, transposed @ y)

    def shrink(self, lam: Any, y: Array, weights: Array) -> Array:
        """The fit at a canonical penalty."""
        units = self.variances(weights)
        if not np.any(lam):  # the shortest least-squares fit is the limit of ridge fits
            top = np.max(self.rows[:, : self.penalized] ** 2 / units) or 1
            lam = top * max(weights) * mp.mpf(10) ** (-DIGITS * 3 // 5)
        if self.p < self.n + FAR_WIDER:
            return self.minimise(np.diag(units * lam), y, weights)
        free = self.intercept and not self.penalize_intercept
        X, shares = self.rows[:, : self.penalized], weights / weights.sum() * int(free)
        centred = X - shares @ X
        directions = (centred / (units * lam)).T * weights
        slopes = directions @ _solve(centred @ directions + np.eye(self.n), y - shares @ y)
        return np.concatenate([slopes, *[[shares @ (y - X @ slopes)]] * free])

    def ridge(self, lam: Any, y: Array | None = None, without: Sequence[int] = ()) -> Array:
        weights = self.weights.copy()
        weights[list(without)] = 0
        rows, y = np.delete(np.arange(self.n), list(without)), self.y if y is None else y
        theta = self.shrink(self.canonical(lam, rows), y, weights)
        if penalty := self.on_the_mean(lam, rows):
            theta[-1] += weights @ y / (weights.sum() + penalty) - weights @ y / weights.sum()
        return theta

    def errors(self, theta: Array) -> Array:
        return np.asarray(self.y - self.rows @ theta)

    def hat_trace(self, lam: float) -> Any:
        return np.sum(self.rows.T * self.ridge(lam, _precise(np.eye(self.n))))

    def answer(self, theta: Array, lam: Any) -> Minimiser:
        theta = theta.astype(float)
        return Minimiser(theta[: self.p], theta[-1] if self.intercept else 0 * theta[0], lam)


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


def noise(X: Array, y: Array) -> float:
    """The error in a coefficient that should be zero. lam = 0 is reached through a tiny lam, which
    spends 90 of the 150 digits, and uneven weights may spend 20 more."""
    return 1e-40 * hypot(*np.ravel(y).tolist()) / (hypot(*np.ravel(X).tolist()) or 1)


def fit(X: Array, y: Array, lam: Any, **options: Any) -> Minimiser:
    data = _Data(X, y, **options)
    return data.answer(data.ridge(lam), lam)


def predict(X: Array, y: Array, lam: Any, X_new: Array, **options: Any) -> Array:
    data = _Data(X, y, **options)
    return np.asarray(data.design(X_new) @ data.ridge(lam), dtype=float)


def dual(X: Array, y: Array, lam: float, **options: Any) -> Array:
    data = _Data(X, y, **options)
    penalty = np.min(data.canonical(lam, np.arange(data.n)))
    return np.asarray((data.errors(data.ridge(lam)).T * data.weights / penalty).T, dtype=float)


def kernel(K: Array, y: Array, lam: float, *, centred: bool = False, **options: Any) -> Array:
    data = _Data(K, y, **options)
    K, y = data.rows[:, : data.n], data.y
    if centred:
        centring = np.eye(data.n) - data.weights / data.weights.sum()
        K, y = centring @ K @ centring.T, centring @ y
    penalty = _precise(data.canonical(lam, np.arange(data.n)) * np.eye(data.n))
    return _solve(K * data.weights[:, None] + penalty, (y.T * data.weights).T).astype(float)


def tikhonov(X: Array, y: Array, Gamma: Array, **options: Any) -> Minimiser:
    data = _Data(X, y, **options)
    penalty = _precise(Gamma) * data.variances(data.weights) ** mp.mpf(0.5)
    return data.answer(data.minimise(penalty.T @ penalty, data.y, data.weights), 1.0)


def loo(X: Array, y: Array, lam: Any, **options: Any) -> Array:
    data = _Data(X, y, **options)
    errors = [
        data.y[row] - data.rows[row] @ data.ridge(lam, without=[row]) for row in range(data.n)
    ]
    return np.array(errors, dtype=float)


def cv(X: Array, y: Array, lam: Any, folds: Sequence[Array], **options: Any) -> float:
    data = _Data(X, y, **options)
    errors = [data.errors(data.ridge(lam, without=list(fold)))[fold] for fold in folds]
    weights = data.weights[np.concatenate(folds)]
    return float(np.mean(weights @ np.concatenate(errors) ** 2 / weights.sum()))


def df(X: Array, lam: Any, **options: Any) -> float:
    return float(_Data(X, np.zeros(len(X)), **options).hat_trace(lam))


def gcv(X: Array, y: Array, lam: Any, **options: Any) -> float:
    data = _Data(X, y, **options)
    rss = np.sum(data.weights @ data.errors(data.ridge(lam)) ** 2)
    return float(rss / data.n / (1 - data.hat_trace(lam) / data.n) ** 2)


def uncertainty(
    X: Array, y: Array, lam: float, X_new: Array | None, is_sampling: bool, **options: Any
) -> tuple[Array, float, float, float]:
    """The covariance of the slopes and the intercept, or the variance at centred new rows; then
    the RSS, and the traces of the hat matrix and of its square."""
    data = _Data(X, y, **options)
    gram = (data.rows.T * data.weights) @ data.rows
    penalty = data.variances(data.weights) * data.canonical(lam, np.arange(data.n))
    hessian = gram + np.diag(np.append(penalty, [0] * (len(gram) - data.penalized)))
    inverse = _solve(hessian, _precise(np.eye(len(gram))))
    hat = inverse @ gram
    spread = hat @ inverse if is_sampling else inverse
    if X_new is None:
        spread = np.pad(spread.astype(float), (0, int(not data.intercept)))
    else:
        is_free = int(len(gram) > data.penalized)
        rows = data.design(X_new) - data.weights @ data.rows / data.weights.sum() * is_free
        spread = ((rows @ spread) * rows).sum(axis=1).astype(float)
    rss = data.weights @ data.errors(data.ridge(lam)) ** 2
    return spread, float(rss), float(hat.trace()), float((hat * hat.T).sum())


def budget(X: Array, y: Array, gamma: float, **options: Any) -> Minimiser:
    """The shortest minimiser within |b|^2 <= gamma, and its canonical multiplier."""
    return _within(_Data(X, y, **options), gamma)


def fraction(X: Array, y: Array, share: float, **options: Any) -> Minimiser:
    data = _Data(X, y, **options)
    shortest = data.shrink(0, data.y, data.weights)[: data.p]
    return _within(data, data.variances(data.weights) @ shortest**2 * mp.mpf(share) ** 2)


def _within(data: _Data, gamma: Any) -> Minimiser:
    units = data.variances(data.weights)

    def at(lam: Any) -> Array:
        return data.shrink(lam, data.y, data.weights)

    def exceeds(lam: Any) -> bool:
        return bool(units @ at(lam)[: data.p] ** 2 > gamma)

    if not gamma:
        level = data.weights @ data.y / data.weights.sum()
        return data.answer(np.append(np.zeros(data.p), level), np.inf)
    if not exceeds(0):
        return data.answer(at(0), 0.0)
    top = mp.log(np.sum(data.weights @ data.rows[:, : data.p] ** 2 / units))
    low, high = top - 200, top + 200
    for _ in range(70):  # bisect log(lam)
        middle = (low + high) / 2
        low, high = (middle, high) if exceeds(mp.exp(middle)) else (low, middle)
    return data.answer(at(mp.exp(low)), float(mp.exp(low)))
