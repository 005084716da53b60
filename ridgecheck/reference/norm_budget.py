"""Least squares within a norm budget: minimise |t - Z b|² subject to |b|² <= gamma."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred, Fit
from ridgecheck.reference.dense import length
from ridgecheck.reference.inputs import as_finite, as_nonnegative, as_penalty
from ridgecheck.reference.spectrum import Spectrum, decompose


class Certificate(NamedTuple):
    """How far each KKT condition is from holding. With lam >= 0, three zeros prove optimality."""

    stationarity: float
    """|Z'(Z b - t) + lam b|"""
    infeasibility: float
    """max(|b|² - gamma, 0)"""
    slackness: float
    """lam ||b|² - gamma|"""


class BudgetFit(NamedTuple):
    coef: Array
    intercept: float | Array
    lam: float
    certificate: Certificate


def budget(
    X: ArrayLike,
    y: ArrayLike,
    gamma: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> BudgetFit:
    """The best fit with |b|² <= gamma, and the penalty lam that gives it.

    A budget that the minimum-norm fit meets has lam = 0. At gamma = 0, lam is otherwise infinite.
    The intercept is outside the budget, and many targets share one budget.
    """
    data = Centred(X, y, intercept, sample_weight)
    gamma = _as_budget(gamma)
    spectrum = decompose(data)
    spectrum = spectrum._replace(values=spectrum.significant(0))
    coordinates = spectrum.left.T @ data.targets
    lam = _multiplier(spectrum, coordinates, np.sqrt(gamma))
    coef = spectrum.coef(coordinates, lam)
    return BudgetFit(*data.fit(coef), lam, _certify(data, coef, lam, gamma))


def fraction(
    X: ArrayLike,
    y: ArrayLike,
    share: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Fit:
    """For each target, the ridge fit whose norm is that share of the minimum-norm fit's."""
    if not 0 <= share <= 1:
        raise ValueError(f"share must be between 0 and 1, but is {share}")
    data = Centred(X, y, intercept, sample_weight)
    spectrum = decompose(data)
    spectrum = spectrum._replace(values=spectrum.significant(0))
    columns = []
    for coordinates in (spectrum.left.T @ data.targets).T[:, :, None]:
        radius = share * length(spectrum.gains(0) * np.abs(coordinates[:, 0]))
        columns.append(spectrum.coef(coordinates, _multiplier(spectrum, coordinates, radius)))
    return data.fit(np.hstack(columns))


def kkt_certificate(
    X: ArrayLike,
    y: ArrayLike,
    gamma: float,
    coef: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Certificate:
    """The certificate of any proposed coefficients and finite multiplier."""
    data = Centred(X, y, intercept, sample_weight)
    proposed, shape = as_finite(coef, "coef", (1, 2)), (data.shape[1], *data.y.shape[1:])
    if proposed.shape != shape:
        raise ValueError(f"coef has shape {proposed.shape}; for this X and y give it {shape}")
    return _certify(data, proposed.reshape(len(proposed), -1), as_penalty(lam), _as_budget(gamma))


def _as_budget(gamma: float) -> float:
    return float(as_nonnegative(gamma, "gamma", (0,)))


def _multiplier(spectrum: Spectrum, coordinates: Array, radius: float) -> float:
    """The least lam with |b(lam)| <= radius.

    |b(lam)| falls as lam grows, and non-negative floats are ordered like their bit patterns, so
    63 bisections of the patterns find lam to the last bit at any scale.
    """
    sizes = np.array([length(row) for row in coordinates])

    def within_budget(bits: int) -> bool:
        return length(spectrum.gains(_float_with(bits)) * sizes) <= radius

    if within_budget(0):
        return 0.0
    if radius == 0:
        return np.inf
    patterns = range(int(np.float64(np.inf).view(np.int64)))
    return _float_with(bisect_left(patterns, True, key=within_budget))


def _float_with(bits: int) -> float:
    return float(np.int64(bits).view(np.float64))


def _certify(data: Centred, coef: Array, lam: float, gamma: float) -> Certificate:
    if lam == np.inf:  # Only b = 0 is feasible, and the conditions hold in the limit.
        return Certificate(0.0, 0.0, 0.0)
    gradient = data.design.T @ (data.design @ coef - data.targets) + lam * coef
    excess = length(coef) * length(coef) - gamma
    return Certificate(length(gradient), max(excess, 0.0), lam * abs(excess))
