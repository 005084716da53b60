"""How uncertain a fit is, for noise of variance 1. A is Z'Z + lam I."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.inputs import as_matrix, as_positive_penalty
from ridgecheck.reference.spectrum import axes_from_gram


def _axes(data: Centred, lam: float) -> tuple[Array, Array, Array]:
    """All p right singular vectors, their singular values, and the roots of A's eigenvalues."""
    values, axes = axes_from_gram(data) or _axes_by_svd(data)
    return axes, values, np.hypot(values, np.sqrt(as_positive_penalty(lam)))


def _axes_by_svd(data: Centred) -> tuple[Array, Array]:
    triangle = np.linalg.qr(np.vstack([data.deflate(data.design), np.zeros(data.shape[1])]), "r")
    _, values, right = np.linalg.svd(triangle)
    return np.pad(values, (0, len(right) - len(values))), right.T


def covariance(
    X: ArrayLike, lam: float, *, intercept: bool = False, sample_weight: ArrayLike | None = None
) -> Array:
    """A⁻¹ Z'Z A⁻¹: how the slopes vary from one sample of the noise to the next."""
    axes, values, roots = _axes(Centred(X, None, intercept, sample_weight), lam)
    factor = axes * (values / roots / roots)
    return np.asarray(factor @ factor.T)


def posterior(
    X: ArrayLike, lam: float, *, intercept: bool = False, sample_weight: ArrayLike | None = None
) -> Array:
    """A⁻¹: the covariance of the slopes under the prior N(0, I/lam)."""
    axes, _, roots = _axes(Centred(X, None, intercept, sample_weight), lam)
    factor = axes / roots
    return np.asarray(factor @ factor.T)


def variance(
    X: ArrayLike,
    lam: float,
    X_new: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """z'A⁻¹z for each new row z, centred with the training means."""
    data = Centred(X, None, intercept, sample_weight)
    axes, _, roots = _axes(data, lam)
    rows = as_matrix(X_new, "X_new", data.shape[1]) - data.x_mean
    return np.asarray(((rows @ axes / roots) ** 2).sum(axis=1))
