"""Least squares within a norm budget: minimise |t - Z b|² subject to |b|² <= gamma."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array, norms
from ridgecheck.reference.centring import Centred, Fit
from ridgecheck.reference.dense import EPSILON, length, rounding_noise
from ridgecheck.reference.eigen import are_safe
from ridgecheck.reference.inputs import as_finite, as_nonnegative, as_penalty
from ridgecheck.reference.spectrum import axes_from_gram, decompose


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
    values, axes, shortest = _least_squares(data)
    sizes = norms(shortest, 1)[:, None]
    share = min(sqrt(gamma) / size, 1.0) if (size := length(sizes)) else 1.0
    kept, (lam,) = _shrunk_to(share, values, sizes)
    coef = axes @ (kept * shortest)
    return BudgetFit(*data.fit(coef), float(lam), _certify(data, coef, float(lam), gamma))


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
    values, axes, shortest = _least_squares(data)
    return data.fit(axes @ (_shrunk_to(share, values, shortest)[0] * shortest))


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


def _least_squares(data: Centred) -> tuple[Array, Array, Array]:
    """The singular values s that are not noise, their axes V, and V'b for the minimum-norm fit."""
    if quick := axes_from_gram(data):
        values, axes = quick
        with np.errstate(over="ignore", invalid="ignore"):
            moments = axes.T @ data.transposed_times(data.targets)
        # Centring may have left nothing but the rounding of large means.
        noise = rounding_noise(data.shape) * length(data.root_weights) * length(data.x_mean)
        if values[0] > noise and are_safe(np.abs(moments).max(axis=0)):
            return values, axes, moments / values[:, None] ** 2
    left, values, axes, noise = decompose(data)
    rank = np.count_nonzero(values > noise)
    return values[:rank], axes[:, :rank], left[:, :rank].T @ data.targets / values[:rank, None]


def _shrunk_to(share: float, values: Array, shortest: Array) -> tuple[Array, Array]:
    """For each column of V'b, the factors s²/(s² + lam) that leave a share of its norm, and lam.

    1/|b(lam)| is concave and nearly linear, so Newton's steps on it rise to the root.
    """
    sizes = norms(shortest, 0)
    if share in (0, 1) or not sizes.any():
        return np.full(shortest.shape, share), np.full(len(sizes), 0.0 if share else np.inf)
    top = values.max()  # the unit, so that no square leaves the range of floats
    squares = (values[:, None] / top) ** 2
    unit = np.where(sizes > 0, shortest, 1.0)
    unit /= norms(unit, 0)
    with np.errstate(over="ignore", invalid="ignore"):
        lam = np.maximum(norms(unit * squares, 0) / share - 1, 0)  # at most the root
        while True:
            terms = (unit * (squares / (squares + lam) / share)) ** 2
            total, slope = terms.sum(axis=0), (terms / (squares + lam)).sum(axis=0)
            higher = np.fmax(lam + (np.sqrt(total) - 1) * total / slope, lam)
            if (higher <= lam * (1 + 4 * EPSILON)).all():
                return squares / (squares + higher), higher * top * top
            lam = higher


def _certify(data: Centred, coef: Array, lam: float, gamma: float) -> Certificate:
    if lam == np.inf:  # Only b = 0 is feasible, and the conditions hold in the limit.
        return Certificate(0.0, 0.0, 0.0)
    gradient = data.design.T @ (data.design @ coef - data.targets) + lam * coef
    excess = length(coef) * length(coef) - gamma
    return Certificate(length(gradient), max(excess, 0.0), lam * abs(excess))
