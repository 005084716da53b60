"""The table 1/(d + lam) over many eigenvalues d and penalties lam, factored to save work."""

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from ridgecheck.arrays import Array
from ridgecheck.reference.dense import EPSILON

# This many terms reach rounding level while d + lam spans a factor of about 8, which is also the
# most by which the sum can cancel.
MOST_TERMS = 48


def reciprocal_factors(squares: Array, lams: Array) -> list[Array]:
    """Matrices whose product has 1/(squares[j] + lams[i]) at (i, j).

    Where the eigenvalues lie close together, these are the two thin factors of the series
    1/(d + lam) = (1 + 2 sum_k ratio^k T_k(x))/sqrt(low high). Here x runs from 1 to -1 as d + lam
    runs from low to high, and ratio = (sqrt(high) - sqrt(low))/(sqrt(high) + sqrt(low)).
    """
    # Applying the factors costs terms (m + l) where the m by l table costs m l. Few spectra are
    # narrow enough for half of the most terms, so smaller tables are not worth the attempt.
    break_even = len(squares) * len(lams) // (len(squares) + len(lams))
    most_terms = min(break_even, MOST_TERMS)
    series = _series(squares, lams, most_terms) if 2 * most_terms >= MOST_TERMS else None
    return series or [1 / (squares + lams[:, None])]


def _series(squares: Array, lams: Array, most_terms: int) -> list[Array] | None:
    least, width = squares.min(), np.ptp(squares)
    root_low, root_high = np.sqrt(least + lams), np.sqrt(squares.max() + lams)
    ratios = width / (root_high + root_low) ** 2
    terms = np.count_nonzero(ratios.max() ** np.arange(most_terms + 1) > EPSILON / 4)
    if terms > most_terms:
        return None
    weights = ratios[:, None] ** np.arange(terms) / (root_low * root_high)[:, None]
    weights[:, 1:] *= 2
    return [weights, chebvander(1 - 2 * (squares - least) / (width or 1), terms - 1).T]
