"""The constants of the bounds, each named once, and the rounding that they allow a problem."""

from typing import NamedTuple, Self

import numpy as np

from ridgecheck.problems.problem import Problem


class Precision(NamedTuple):
    name: str
    unit: float  # roundoff
    tiny: float  # the least and the greatest normal magnitudes
    huge: float
    # The backward error of forming and factorising a Gram matrix, in roundoffs. float32 has too
    # few digits to spare as wide a margin.
    gram_roundoffs: int


FLOAT64 = Precision("float64", 2.0**-53, 2.0**-1022, 2.0**1023, 4096)
FLOAT32 = Precision("float32", 2.0**-24, 2.0**-126, 2.0**127, 1024)
PRECISIONS = {precision.name: precision for precision in (FLOAT64, FLOAT32)}
# The backward error of QR and the SVD, in roundoffs.
ORTHOGONAL_ROUNDOFFS = 256
# Running sums lose accuracy in proportion to their length, which shows from here on.
LONG_SUM = 1000
# An iterative solver's stopping rule may use any norm, and may only estimate it.
STOPPING_SLACK = 8.0
# The rounding that an iteration in the dual leaves in the gradient, in roundoffs.
DUAL_ITERATION_ROUNDOFFS = 16 * STOPPING_SLACK
# On plain problems, honest methods err by under 700 roundoffs of float32, the most being an SVD on
# a GPU. A product in TF32 or float16, which keep 10 bits, errs by over 2,300.
PLAIN_ROUNDOFFS = 1024
# Columns are standardised only if rounding moves their spreads by less than this share.
SPREAD_SHARE = 2.0**-9
# A first-order bound holds while the perturbation behind it is below this share of what it moves.
FIRST_ORDER_LIMIT = 0.5


class Arithmetic(NamedTuple):
    """How a candidate computes."""

    precision: Precision = FLOAT64
    tolerance: float = 0.0  # of an iterative solver; 0 for any other
    iterates_intercept: bool = True  # as one more unknown, where others centre the data
    is_rough: bool = False  # the "exact" answer may be an estimate, such as a shortcut for refits


class Rounding(NamedTuple):
    """Backward errors, relative to the norm of the data."""

    precision: Precision
    orthogonal: float  # of QR and SVD
    gram: float  # of forming and factorising a Gram matrix
    stopping: float  # of an iterative solver; 0 for any other
    iterates_intercept: bool
    smallest: float  # magnitudes outside these two may underflow or overflow
    largest: float
    is_rough: bool

    @classmethod
    def of(cls, problem: Problem, arithmetic: Arithmetic) -> Self:
        precision = FLOAT32 if problem.X.dtype == np.float32 else arithmetic.precision
        unit = precision.unit * max(1.0, max(problem.X.shape) / LONG_SUM)
        return cls(
            precision,
            orthogonal=ORTHOGONAL_ROUNDOFFS * unit,
            gram=precision.gram_roundoffs * unit,
            stopping=STOPPING_SLACK * arithmetic.tolerance,
            iterates_intercept=arithmetic.iterates_intercept,
            smallest=precision.tiny / precision.unit,
            largest=precision.huge * precision.unit,
            is_rough=arithmetic.is_rough,
        )

    @property
    def unfinished(self) -> float:
        """The backward error of an iterative solver: its tolerance, and its rounding."""
        return self.stopping + self.gram
