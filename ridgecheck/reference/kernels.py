"""Ridge in sample space: one coefficient per row, and data seen only through inner products."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.inputs import (
    as_finite,
    as_matrix,
    as_positive_penalty,
    as_responses,
    as_weights,
)
from ridgecheck.reference.residuals import residual_path

# Loose enough to admit a kernel that was computed in float32.
KERNEL_TOLERANCE = 1e-4


def dual_coefficients(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """alpha = w (y - fitted)/lam, so that coef = Xc' alpha."""
    data = Centred(X, y, intercept, sample_weight)
    return data.like_y(_solve_dual(data, lam))


def dual_predict(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    X_new: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """mean(y) + (Xc x)·alpha at each centred new row x, without forming the coefficients."""
    data = Centred(X, y, intercept, sample_weight)
    rows = as_matrix(X_new, "X_new", data.X.shape[1])
    inner_products = (rows - data.x_mean) @ (data.X - data.x_mean).T
    return data.like_y(data.y_mean + inner_products @ _solve_dual(data, lam))


def kernel_ridge(
    K: ArrayLike, y: ArrayLike, lam: float, *, sample_weight: ArrayLike | None = None
) -> Array:
    """The alpha with (W K + lam I) alpha = W y, for a positive semi-definite K."""
    kernel, lam = _as_kernel(K), as_positive_penalty(lam)
    responses = as_responses(y, len(kernel))
    root_weights = np.sqrt(as_weights(sample_weight, len(kernel)))[:, None]
    values, vectors = np.linalg.eigh(root_weights * kernel * root_weights.T)
    if values[0] < -KERNEL_TOLERANCE * values[-1]:
        raise ValueError(
            f"K is not positive semi-definite: it has the eigenvalue {values[0]:g}; "
            "build it from inner products or a valid kernel function"
        )
    weighted = root_weights * vectors
    alpha: Array = weighted @ ((responses.T @ weighted) / (np.maximum(values, 0) + lam)).T
    return alpha


def _solve_dual(data: Centred, lam: float) -> Array:
    residuals = residual_path(data, np.array([as_positive_penalty(lam)])).values[0]
    alpha = np.zeros((len(data.X), residuals.shape[1]))
    alpha[data.kept] = data.root_weights[:, None] * residuals / lam
    return alpha


def _as_kernel(K: ArrayLike) -> Array:
    kernel = as_finite(K, "K", (2,))
    if len(kernel) != kernel.shape[1]:
        raise ValueError(f"K has shape {kernel.shape}; give a row and a column for each sample")
    if np.abs(kernel - kernel.T).max() > KERNEL_TOLERANCE * np.abs(kernel).max():
        raise ValueError("K is not symmetric; give the kernel of the training rows with themselves")
    return kernel
