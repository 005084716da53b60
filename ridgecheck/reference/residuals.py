"""The residuals r = (I - H) t and the diagonal m of I - H, for many penalties at once.

Leave-one-out, GCV and the dual coefficients are all ratios of these. Both shrink to zero as a
leverage nears 1, so they may be found by subtraction only where leverages are low.
"""

from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.gram import gram_spectrum
from ridgecheck.reference.inputs import as_positive_penalty
from ridgecheck.reference.spectrum import decompose

# Subtracting a leverage from 1 may cost up to three bits.
LEAST_SAFE_SLACK = 1 / 8
# Up to this many rows per column, leverages are too high on average for subtraction.
NEARLY_SQUARE = 1.25


class Residuals(NamedTuple):
    values: Array
    """r, with shape (penalties, rows, targets)."""
    slack: Array
    """m = 1 - leverage, with shape (penalties, rows)."""


def residual_path(data: Centred, lams: Array) -> Residuals:
    """r and m at the rows of positive weight."""
    as_positive_penalty(lams.min())
    n, p = data.design.shape
    if n - data.intercept <= NEARLY_SQUARE * p:
        return _from_row_gram(data, lams)
    by_subtraction = _from_column_gram(data, lams)
    return _from_svd(data, lams) if by_subtraction is None else by_subtraction


def _from_row_gram(data: Centred, lams: Array) -> Residuals:
    """I - H = P diag(lam/(s² + lam)) P', where P holds all the eigenvectors of ZZ'."""
    design = data.design
    gram = data.deflate(data.deflate(design @ design.T).T)
    squares, vectors = gram_spectrum(gram, lambda part: design.T @ data.inflate(part), lams.min())
    return _filter(data.inflate(vectors), _left_over(squares, lams), data.targets)


def _from_column_gram(data: Centred, lams: Array) -> Residuals | None:
    """H = W diag(1/(s² + lam)) W' with W = ZV; None if a leverage is too high to subtract."""
    design = data.design
    squares, vectors = gram_spectrum(design.T @ design, lambda part: design @ part, lams.min())
    values, slack = _filter(design @ vectors, -1 / (squares + lams[:, None]), data.targets)
    slack += 1 - data.constant**2
    if not slack[lams.argmin()].min() >= LEAST_SAFE_SLACK:
        return None
    values += data.targets
    return Residuals(values, slack)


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
    values, slack = _filter(spectrum.left, _left_over(spectrum.values**2, lams), data.targets)
    values += outside
    slack += diagonal
    return Residuals(values, slack)


def _left_over(squares: Array, lams: Array) -> Array:
    shares: Array = lams[:, None] / (squares + lams[:, None])
    return shares


def _filter(basis: Array, factors: Array, targets: Array) -> Residuals:
    """F t and the diagonal of F = basis diag(f) basis', for each row f. Overwrites basis."""
    count, k = len(factors), targets.shape[1]
    filtered = (factors[:, None] * (targets.T @ basis)).reshape(count * k, -1) @ basis.T
    diagonal = factors @ np.square(basis, out=basis).T
    return Residuals(filtered.reshape(count, k, -1).transpose(0, 2, 1), diagonal)
