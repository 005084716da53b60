"""Dense linear algebra that NumPy lacks, or does at a needless cost."""

import numpy as np
from scipy.linalg import blas, lapack

from ridgecheck.arrays import Array

EPSILON = float(np.finfo(np.float64).eps)


def length(values: Array) -> float:
    """The Euclidean or Frobenius norm, free of overflow and underflow."""
    return float(blas.dnrm2(values.ravel(order="K"))) if values.size else 0.0


def subtract_outer(matrix: Array, column: Array, row: Array) -> Array:
    """matrix - column row', without a temporary of that size. May overwrite matrix."""
    if matrix.size == 0:
        return matrix
    if not matrix.flags.f_contiguous:
        return subtract_outer(np.asfortranarray(matrix.T), row, column).T
    updated: Array = blas.dger(-1.0, column, row, a=matrix, overwrite_a=True)
    return updated


def thin_svd(matrix: Array) -> tuple[Array, Array, Array]:
    """U, s and V. LAPACK is faster on the tall orientation."""
    if len(matrix) < matrix.shape[1]:
        right, values, left = thin_svd(matrix.T)
        return left, values, right
    left, values, right_transposed = np.linalg.svd(matrix, full_matrices=False)
    return left, values, right_transposed.T


def gram(matrix: Array) -> Array:
    """A'A, in the column order that LAPACK can overwrite."""
    with np.errstate(over="ignore", invalid="ignore"):
        product: Array = matrix.T @ matrix
        overflowed = not np.isfinite(product.trace())
    if overflowed:
        raise ValueError("the squares of X overflow; divide X by some c and lam by c², or use svd")
    return product.T


def shifted_cholesky(matrix: Array, shift: float) -> Array | None:
    """L with LL' = matrix + shift I, or None if that is not positive definite. Reads only the
    lower triangle, and overwrites it with L if matrix is in column order."""
    matrix.flat[:: len(matrix) + 1] += shift
    factor, failed = lapack.dpotrf(matrix, lower=True, overwrite_a=True, clean=False)
    return None if failed else np.asarray(factor)


def cholesky_solve(factor: Array, right_side: Array) -> Array:
    solution: Array = lapack.dpotrs(factor, right_side, lower=True)[0]
    return solution


def rounding_noise(shape: tuple[int, ...]) -> float:
    """How far storing and factorising a matrix of unit norm can move its singular values."""
    return EPSILON * max(16, max(shape) / 8)
