"""Ridge in sample space: one coefficient per row, and data seen only through inner products."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.dense import cholesky_solve, rounding_noise, shifted_cholesky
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
# K is compared with its transpose in strips that stay in the cache.
STRIP_ROWS = 64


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
    if sample_weight is not None:
        kernel = root_weights * kernel * root_weights.T
    targets = root_weights * responses.reshape(len(kernel), -1)
    solution = _solve_by_cholesky(kernel, targets, lam)
    if solution is None:
        solution = _solve_by_eigenvectors(kernel, targets, lam)
    alpha: Array = (root_weights * solution).reshape(responses.shape)
    return alpha


def _solve_by_cholesky(kernel: Array, targets: Array, lam: float) -> Array | None:
    """(K + lam I)⁻¹ t, or None unless K is semi-definite up to a rounding that lam outweighs.

    That K + lam I has a factor says too little about K, so K + noise I must have one first.
    """
    noise = float((rounding_noise(kernel.shape) * kernel.diagonal()).sum())
    if lam <= 2 * noise:
        return None
    workspace = np.empty(kernel.shape, order="F")
    for shift in noise, lam:
        workspace[:] = kernel.T  # the same, but a straight copy of a K in row order
        if shifted_cholesky(workspace, shift) is None:
            return None
    return cholesky_solve(workspace, targets)


def _solve_by_eigenvectors(kernel: Array, targets: Array, lam: float) -> Array:
    """(K + lam I)⁻¹ t, where eigenvalues of K that rounding made negative count as zero."""
    values, vectors = np.linalg.eigh(kernel)
    if values[0] < -KERNEL_TOLERANCE * values[-1]:
        raise ValueError(
            f"K is not positive semi-definite: it has the eigenvalue {values[0]:g}; "
            "build it from inner products or a valid kernel function"
        )
    solution: Array = vectors @ (vectors.T @ targets / (np.maximum(values, 0) + lam)[:, None])
    return solution


def _solve_dual(data: Centred, lam: float) -> Array:
    residuals = residual_path(data, np.array([as_positive_penalty(lam)])).values[0]
    alpha = np.zeros((len(data.X), residuals.shape[1]))
    alpha[data.kept] = data.root_weights[:, None] * residuals / lam
    return alpha


def _as_kernel(K: ArrayLike) -> Array:
    kernel = as_finite(K, "K", (2,))
    if len(kernel) != kernel.shape[1]:
        raise ValueError(f"K has shape {kernel.shape}; give a row and a column for each sample")
    asymmetry = max(
        np.abs(kernel[row : row + STRIP_ROWS, row:] - kernel[row:, row : row + STRIP_ROWS].T).max()
        for row in range(0, len(kernel), STRIP_ROWS)
    )
    # The largest entry of a kernel is on its diagonal.
    if asymmetry > KERNEL_TOLERANCE * np.abs(kernel.diagonal()).max():
        raise ValueError("K is not symmetric; give the kernel of the training rows with themselves")
    return kernel
