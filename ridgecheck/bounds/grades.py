"""The grades, and the rounding that each one allows."""

from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.problems.problem import Problem


class Grade(IntEnum):
    """From best to worst. Every array of bounds has one row for each grade but the last."""

    STABLE = 0
    DIRECT = 1
    TEXTBOOK = 2
    APPROXIMATE = 3
    WRONG = 4

    @property
    def label(self) -> str:
        return self.name.lower()

    @property
    def meaning(self) -> str:
        return (
            "as accurate as the rounded input allows",
            "as accurate as Cholesky on the smaller, centred Gram matrix",
            "as accurate as the textbook formulas",
            "as accurate as its declared tolerance allows",
            "further off than rounding can explain",
        )[self]

    @classmethod
    def required_by(cls, accuracy: str | float) -> "Grade":
        return cls[accuracy.upper()] if isinstance(accuracy, str) else cls.APPROXIMATE


# An iterative solver's stopping rule may use any norm, and may only estimate it.
STOPPING_SLACK = 8.0


class Rounding(NamedTuple):
    """Backward errors, relative to the norm of the data."""

    orthogonal: float  # of QR and SVD
    gram: float  # of forming and factorising a Gram matrix
    stopping: float  # of an iterative solver; 0 for any other
    smallest: float  # magnitudes outside these two may underflow or overflow
    largest: float

    @classmethod
    def of(cls, problem: Problem, tolerance: float = 0.0) -> Self:
        single = problem.X.dtype == np.float32
        unit, tiny, huge = unit_roundoff(problem), *((2.0**-126, 2.0**127) if single else _DOUBLE)
        # Running sums lose accuracy in proportion to their length.
        growth = max(1.0, max(problem.X.shape) / 1000)
        return cls(
            orthogonal=256 * unit * growth,
            gram=(1024 if single else 4096) * unit * growth,
            stopping=STOPPING_SLACK * tolerance,
            smallest=tiny / unit,
            largest=huge * unit,
        )


_DOUBLE = (2.0**-1022, 2.0**1023)


def unit_roundoff(problem: Problem) -> float:
    return 2.0**-24 if problem.X.dtype == np.float32 else 2.0**-53


def ladder(*bounds: float | Array) -> Array:
    """Stack one bound per grade, each at least the one before. NaN, from 0 * inf, is no bound."""
    return np.asarray(np.maximum.accumulate(np.fmin(np.array(bounds), np.inf)))


def provided(condition: bool, bound: float) -> float:
    """A first-order bound holds only while the perturbation behind it is small."""
    return bound if condition and bound == bound else np.inf
