"""Every penalty from one decomposition, and the two ends of the path."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred, Fit
from ridgecheck.reference.eigen import are_safe, eigen
from ridgecheck.reference.fitting import GramSystem, refinements_needed
from ridgecheck.reference.inputs import as_penalties
from ridgecheck.reference.series import reciprocal_factors
from ridgecheck.reference.solvers import svd
from ridgecheck.reference.spectrum import decompose

# As measured, the SVD takes as long as multiplying Z by this many times min(n, p) columns. A fit
# with j steps of refinement takes 2 j + 1 columns.
SVD_COST = 7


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
    if rows is None and (coefs := _from_gram(data, lams)) is not None:
        return coefs
    spectrum = decompose(data)
    gains = np.array([spectrum.gains(lam) for lam in lams])
    scaled = gains[:, :, None] * (spectrum.left.T @ data.targets)
    directions = spectrum.right if rows is None else rows @ spectrum.right
    return np.tensordot(scaled, directions, axes=(1, 1)).transpose(0, 2, 1)


def _from_gram(data: Centred, lams: Array) -> Array | None:
    """x = V diag(1/(s² + lam)) V' reduce(t) from the Gram matrix's eigenvectors V, refined as in
    `fit` at the penalties that need it. None where the SVD is safer or cheaper."""
    target_sizes = np.abs(data.targets).max(axis=0)
    if data.shape[0] == 1 or not are_safe(np.append(np.sqrt(lams), target_sizes[target_sizes > 0])):
        return None
    try:
        system = GramSystem(data)
    except ValueError:  # The squares overflow, and the SVD needs none.
        return None
    trace = system.gram.trace()
    if trace <= 0 or not are_safe(np.sqrt(trace)):
        return None
    squares, vectors, _ = eigen(system.gram)
    order, k = len(squares), len(target_sizes)
    steps = refinements_needed(squares[0] + lams, squares[-1] + lams, trace + order * lams)
    rough = steps > 0
    if np.isinf(steps).any():
        return None
    if (2 * steps.max() + 1) * np.count_nonzero(rough) * k > SVD_COST * order:
        return None

    *outer, inner = reciprocal_factors(squares, lams)
    coordinates = system.reduce(data.targets).T @ vectors
    coefs = system.lift(vectors @ (inner[:, None] * coordinates).reshape(-1, order).T).T
    for factor in outer:
        coefs = factor @ coefs.reshape(len(inner), -1)
    coefs = coefs.reshape(len(lams), k, -1)
    if rough.any():
        shifts = np.repeat(lams[rough], k)
        coefs[rough] = system.refined(
            lambda side: vectors @ (vectors.T @ side / (squares[:, None] + shifts)),
            np.tile(data.targets, np.count_nonzero(rough)),
            shifts,
            int(steps.max()),
        ).T.reshape(-1, *coefs.shape[1:])
    return coefs.transpose(0, 2, 1)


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
