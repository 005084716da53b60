"""The singular value decomposition Z = U diag(s) V', and ridge in its coordinates."""

from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.dense import rounding_noise, thin_svd
from ridgecheck.reference.eigen import are_safe, eigen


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
    noise = rounding_noise(data.shape) * data.magnitude()
    return Spectrum(data.inflate(left), values, right, noise)


def axes_from_gram(data: Centred) -> tuple[Array, Array] | None:
    """s and V from the eigenvectors of Z'Z, where those are all as good as the SVD's."""
    if data.shape[0] <= data.shape[1] + 1:
        return None
    try:
        gram = data.column_gram()
    except ValueError:  # The squares overflow, and the SVD needs none.
        return None
    if not are_safe(np.sqrt(abs(gram.trace()))):
        return None
    squares, vectors, floor = eigen(gram)
    return (np.sqrt(squares), vectors) if squares[0] >= floor else None
