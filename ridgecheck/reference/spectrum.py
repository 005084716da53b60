"""The singular value decomposition Z = U diag(s) V', and ridge in its coordinates."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import norm

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred

EPSILON = float(np.finfo(np.float64).eps)


class Spectrum(NamedTuple):
    left: Array
    values: Array
    right: Array
    noise: float
    """Singular values up to this size may be nothing but rounding."""

    def significant(self, lam: float) -> Array:
        """The singular values that count at lam: all of them, except for noise at lam = 0."""
        return self.values if lam > 0 else np.where(self.values > self.noise, self.values, 0.0)

    def gains(self, lam: float) -> Array:
        """s/(s² + lam), and at lam = 0 the pseudoinverse's 1/s or 0."""
        values = self.significant(lam)
        hypotenuse = np.where(values > 0, np.hypot(values, np.sqrt(lam)), 1.0)
        gains: Array = values / hypotenuse / hypotenuse
        return gains

    def shrinkage(self, lam: float) -> Array:
        """s²/(s² + lam): the share of each direction of y that the fit keeps."""
        factors: Array = self.values * self.gains(lam)
        return factors

    def coef(self, coordinates: Array, lam: float) -> Array:
        """b = V diag(s/(s² + lam)) U't, from the coordinates U't."""
        coef: Array = self.right @ (self.gains(lam)[:, None] * coordinates)
        return coef


def decompose(data: Centred) -> Spectrum:
    left, values, right = thin_svd(data.deflate(data.design))
    return Spectrum(
        data.inflate(left), values, right, rounding_noise(data.design.shape) * magnitude(data)
    )


def thin_svd(matrix: Array) -> tuple[Array, Array, Array]:
    """U, s and V. LAPACK is faster on the tall orientation."""
    if len(matrix) < matrix.shape[1]:
        right, values, left = thin_svd(matrix.T)
        return left, values, right
    left, values, right_transposed = np.linalg.svd(matrix, full_matrices=False)
    return left, values, right_transposed.T


def rounding_noise(shape: tuple[int, ...]) -> float:
    """How far storing and factorising a matrix of unit norm can move its singular values."""
    return EPSILON * max(16, max(shape) / 8)


def magnitude(data: Centred) -> float:
    """|sqrt(w) X| before centring, since that is the size at which X was rounded."""
    return float(np.hypot(length(data.design), length(data.root_weights) * length(data.x_mean)))


def length(values: Array) -> float:
    """The Euclidean or Frobenius norm, free of overflow and underflow."""
    return float(norm(values.ravel(order="K"), check_finite=False))
