"""Errors, counted in decimal digits."""

import numpy as np

from ridgecheck.arrays import Array

# Not taken from the bounds, since asv also imports this on commits that lack them.
UNIT_ROUNDOFF = 2.0**-53
ALL_DIGITS = float(-np.log10(UNIT_ROUNDOFF))


def relative_error(value: Array, exact: Array) -> float:
    return float(np.linalg.norm(value - exact) / np.linalg.norm(exact))


def digits_lost(error: float) -> float:
    """Return how many of float64's digits a relative error spoils: all of them if it is NaN."""
    return float(np.log10(max(error / UNIT_ROUNDOFF, 1))) if error < 1 else ALL_DIGITS
