"""The residuals r = (I - H) t and the diagonal m of I - H, for many penalties at once.

Leave-one-out, GCV and the dual coefficients are all ratios of these. Both shrink to zero as a
leverage nears 1, so they may be found by subtraction only where leverages are low.
"""

from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.eigen import Eigen, eigen, repair
from ridgecheck.reference.inputs import as_positive_penalty
from ridgecheck.reference.series import reciprocal_factors
from ridgecheck.reference.spectrum import decompose

# Subtracting a leverage from 1 may cost up to three bits.
LEAST_SAFE_SLACK = 1 / 8
# Up to this many rows per column, leverages are too high on average for subtraction.
NEARLY_SQUARE = 1.25
# Rows are taken in blocks whose intermediates stay in the cache.
BLOCK_ROWS = 256


class Residuals(NamedTuple):
    values: Array
    """r, with shape (penalties, rows, targets)."""
    slack: Array
    """m = 1 - leverage, with shape (penalties, rows)."""


def residual_path(data: Centred, lams: Array) -> Residuals:
    """r and m at the rows of positive weight."""
    as_positive_penalty(lams.min())
    if data.shape[0] == 1:
        return _from_svd(data, lams)
    if not is_tall(data):
        return _from_row_gram(data, lams)
    return _from_column_gram(data, lams) or _from_svd(data, lams)


def is_tall(data: Centred) -> bool:
    n, p = data.shape
    return bool(n - data.intercept > NEARLY_SQUARE * p)


def column_spectrum(data: Centred, lams: Array) -> Eigen | None:
    """The eigenvectors of Z'Z, if they are accurate enough at every penalty."""
    spectrum = eigen(data.column_gram())
    return spectrum if spectrum.squares[0] + lams.min() >= spectrum.floor else None


def _from_row_gram(data: Centred, lams: Array) -> Residuals:
    """I - H = P diag(lam/(s² + lam)) P', where P holds all the eigenvectors of ZZ'."""
    spectrum = eigen(data.row_gram())
    repair(spectrum, lambda vectors: data.transposed_times(data.inflate(vectors)))
    return _left_over(data.inflate(spectrum.vectors), spectrum.squares, lams, data.targets)


def _from_column_gram(data: Centred, lams: Array) -> Residuals | None:
    """H = W diag(1/(s² + lam)) W' with W = ZV, or None where that would lose accuracy."""
    spectrum = column_spectrum(data, lams)
    if spectrum is None:
        return None
    n, k = data.targets.shape
    *outer, inner = reciprocal_factors(spectrum.squares, lams)
    coordinates = data.transposed_times(data.targets).T @ spectrum.vectors
    # For each target and then for the diagonal: H's part by each row of inner, and last I's part.
    parts = np.empty((k + 1, len(inner) + 1, n))
    parts[:k, -1], parts[k, -1] = data.targets.T, 1 - data.constant**2
    for start in range(0, n, BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        fitted, leverage = _filter(data.times(spectrum.vectors, rows), inner, coordinates)
        highest = outer[0][lams.argmin()] @ leverage if outer else leverage[lams.argmin()]
        if (parts[k, -1, rows] - highest).min() < LEAST_SAFE_SLACK:
            return None
        parts[:k, :-1, rows], parts[k, :-1, rows] = fitted.transpose(1, 0, 2), leverage
    if outer:  # One product both sums the series and subtracts it.
        both = np.column_stack([-outer[0], np.ones(len(lams))]) @ parts
    else:
        both = np.subtract(parts[:, -1:], parts[:, :-1], out=parts[:, :-1])
    return Residuals(both[:k].transpose(1, 2, 0), both[k])


def _from_svd(data: Centred, lams: Array) -> Residuals:
    """I - H = U diag(lam/(s² + lam)) U' + C, where C projects off U and the constant."""
    spectrum = decompose(data)
    basis = np.column_stack([spectrum.left, data.constant])
    outside = data.targets - basis @ (basis.T @ data.targets)
    diagonal = 1 - np.einsum("ij,ij->i", basis, basis)
    # Where that cancelled, use C = C'C instead. Leverages sum to at most p + 1, so few rows do.
    high = np.flatnonzero(diagonal < LEAST_SAFE_SLACK)
    columns = -basis @ basis[high].T
    columns[high, np.arange(len(high))] += 1
    diagonal[high] = np.einsum("ij,ij->j", columns, columns)
    outside[high] = columns.T @ outside
    values, slack = _left_over(spectrum.left, spectrum.values**2, lams, data.targets)
    values += outside
    slack += diagonal
    return Residuals(values, slack)


def _left_over(basis: Array, squares: Array, lams: Array, targets: Array) -> Residuals:
    """What an orthonormal basis adds to r and m. Overwrites basis."""
    shares = lams[:, None] / (squares + lams[:, None])
    if (shares < np.finfo(np.float64).tiny).any():
        raise ValueError("lam is too small: its ratio to the squares of X underflows; raise it")
    values, slack = _filter(basis, shares, targets.T @ basis)
    return Residuals(values.transpose(0, 2, 1), slack)


def _filter(basis: Array, filters: Array, coordinates: Array) -> tuple[Array, Array]:
    """B diag(f) c and the diagonal of B diag(f) B', for each row f of filters and each row c of
    coordinates. Overwrites the basis B."""
    count, k = len(filters), len(coordinates)
    filtered = (filters[:, None] * coordinates).reshape(count * k, -1) @ basis.T
    return filtered.reshape(count, k, -1), filters @ np.square(basis, out=basis).T
