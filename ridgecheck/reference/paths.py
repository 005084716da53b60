"""Every penalty from one decomposition, and the two ends of the path."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred, Fit
from ridgecheck.reference.inputs import as_penalties
from ridgecheck.reference.solvers import svd
from ridgecheck.reference.spectrum import decompose


def path(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """The coefficients at each penalty, in the order given: shape (len(lams), p[, k])."""
    data = Centred(X, y, intercept, sample_weight)
    return data.like_y(solve_path(data, as_penalties(lams)))


def solve_path(data: Centred, lams: Array, rows: Array | None = None) -> Array:
    """b at each penalty or, given centred rows, their products with b without forming it."""
    spectrum = decompose(data)
    gains = np.array([spectrum.gains(lam) for lam in lams])
    scaled = gains[:, :, None] * (spectrum.left.T @ data.targets)
    directions = spectrum.right if rows is None else rows @ spectrum.right
    return np.tensordot(scaled, directions, axes=(1, 1)).transpose(0, 2, 1)


def minimum_norm(
    X: ArrayLike, y: ArrayLike, *, intercept: bool = False, sample_weight: ArrayLike | None = None
) -> Fit:
    """Z⁺t, the limit of the fit as lam falls to 0."""
    return svd(X, y, 0.0, intercept=intercept, sample_weight=sample_weight)


def large_penalty_limit(
    X: ArrayLike, y: ArrayLike, *, intercept: bool = False, sample_weight: ArrayLike | None = None
) -> Array:
    """Z't, the limit of lam times the coefficients as lam grows."""
    data = Centred(X, y, intercept, sample_weight)
    return data.like_y(data.design.T @ data.targets)
