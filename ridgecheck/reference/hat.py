"""The hat matrix H, which takes y to the fitted values, with its diagonal and its trace."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.inputs import as_penalty
from ridgecheck.reference.spectrum import decompose


def hat_matrix(
    X: ArrayLike, lam: float, *, intercept: bool = False, sample_weight: ArrayLike | None = None
) -> Array:
    """The n by n matrix with fitted = H y. It is symmetric when the weights are equal."""
    data = Centred(X, None, intercept, sample_weight)
    spectrum, lam = decompose(data), as_penalty(lam)
    scores = np.empty((len(data.X), len(spectrum.values)))
    scores[data.kept] = spectrum.left * spectrum.shrinkage(lam) / data.root_weights[:, None]
    scores[~data.kept] = (data.X[~data.kept] - data.x_mean) @ spectrum.right * spectrum.gains(lam)
    hat = np.zeros((len(data.X), len(data.X)))
    hat[:, data.kept] = scores @ spectrum.left.T * data.root_weights + data.constant**2
    return hat


def leverages(
    X: ArrayLike, lam: float, *, intercept: bool = False, sample_weight: ArrayLike | None = None
) -> Array:
    """The diagonal of H: sum_j U_ij² s_j²/(s_j² + lam), plus w_i/sum(w) for an intercept."""
    data = Centred(X, None, intercept, sample_weight)
    spectrum = decompose(data)
    diagonal = np.zeros(len(data.X))
    diagonal[data.kept] = spectrum.left**2 @ spectrum.shrinkage(as_penalty(lam)) + data.constant**2
    return diagonal


def degrees_of_freedom(
    X: ArrayLike, lam: float, *, intercept: bool = False, sample_weight: ArrayLike | None = None
) -> float:
    """The trace of H: sum s²/(s² + lam), plus 1 for an intercept."""
    spectrum = decompose(Centred(X, None, intercept, sample_weight))
    return float(spectrum.shrinkage(as_penalty(lam)).sum() + intercept)
