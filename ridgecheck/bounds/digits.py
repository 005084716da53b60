"""The accuracy of a result, in decimal digits, and the digits demanded on the user's own data."""

from dataclasses import replace
from math import log10
from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array, norms
from ridgecheck.bounds.comparison import Comparison
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.reuse import reused

# Whatever the bound, a result must have a right digit where the data allow this many.
AMPLE_DIGITS = 6


class Digits(NamedTuple):
    held: float  # by the type
    right: float
    allowed: float  # those left, at worst, after rounding the input alone


def digits_of(comparison: Comparison, part: int, rounding: Rounding) -> Digits | None:
    """None if the answer is zero, or a choice."""
    size, held = float(comparison.sizes[part]), -log10(rounding.precision.unit)
    if not size > 0 or comparison.quantity.chosen_by:
        return None

    def kept(error: float) -> float:
        share = error / size
        return min(-log10(share), held) if 0 < share < 1 else held * (share == 0)

    # The stable bound with its safety factor taken out.
    owed = comparison.bounds[Grade.STABLE, part] * rounding.precision.unit / rounding.orthogonal
    return Digits(held, kept(float(comparison.errors[part])), kept(float(owed)))


@reused
def _spreads(X: Array) -> Array:
    spreads = norms(X - X.mean(axis=0), 0)
    return np.where(spreads > 0, spreads, norms(X, 0))


def in_own_units(comparison: Comparison, X: Array) -> Comparison:
    """Coefficients times their columns' spreads, so that each counts as much as it moves the fit.

    A large column, such as an ID, then hides no error in another's. Other results are unchanged.
    """
    quantity = comparison.quantity
    if quantity.name != "coef" or quantity.scale is not None:
        return comparison
    shaped = _spreads(X).reshape(-1, *[1] * (quantity.exact.ndim - 1 - (quantity.axis or 0)))
    own = replace(quantity, scale=shaped).compare(comparison.got)
    return own._replace(bounds=comparison.bounds * (own.sizes / comparison.sizes))


def weakest(
    comparison: Comparison, X: Array, rounding: Rounding
) -> tuple[Comparison, Digits] | None:
    """The digits of the worst part, in whichever units it has fewer."""
    found = []
    with np.errstate(all="ignore"):
        for view in (comparison, in_own_units(comparison, X)):
            shares = np.nan_to_num(view.errors, nan=np.inf) / view.sizes
            shares = np.where((view.sizes > 0) & (view.bounds[Grade.STABLE] < np.inf), shares, -1)
            if digits := digits_of(view, int(shares.argmax()), rounding):
                found.append((view, digits))
    return min(found, key=lambda pair: pair[1].right, default=None)


def shortage(digits: Digits, demanded: float) -> float:
    """The digits that the result owed and did not deliver; 0 if it owed none that it lacks."""
    if digits.right < demanded <= digits.allowed:
        return demanded
    return float(digits.right < 1 and digits.allowed >= AMPLE_DIGITS)
