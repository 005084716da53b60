"""Ridge regression solved from its definitions in ball arithmetic, then correctly rounded.

`ridgecheck.oracle.slow` holds the same definitions in mpmath, as an independent witness.
"""

from ridgecheck.oracle.fits import Solution, dual, fit, kernel, predict, tikhonov
from ridgecheck.oracle.multiplier import Budget, budget
from ridgecheck.oracle.scores import cv, df, gcv, loo
from ridgecheck.oracle.spreads import spread

__all__ = [
    "Budget",
    "Solution",
    "budget",
    "cv",
    "df",
    "dual",
    "fit",
    "gcv",
    "kernel",
    "loo",
    "predict",
    "spread",
    "tikhonov",
]
