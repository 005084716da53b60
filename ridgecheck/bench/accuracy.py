"""Errors, counted in decimal digits."""

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.rounding import FLOAT64

ALL_DIGITS = float(-np.log10(FLOAT64.unit))


def relative_error(value: Array, exact: Array) -> float:
    return float(np.linalg.norm(value - exact) / np.linalg.norm(exact))


def digits_lost(error: float) -> float:
    """Return how many of float64's digits a relative error spoils: all of them if it is NaN."""
    return float(np.log10(max(error / FLOAT64.unit, 1))) if error < 1 else ALL_DIGITS
