"""The grades."""

from enum import IntEnum
from typing import Literal, TypeAlias

import numpy as np

from ridgecheck.arrays import Array

Accuracy: TypeAlias = Literal["textbook", "direct", "stable"] | float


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
            "it keeps every digit that the data allow, however hard they are",
            "it is accurate unless X itself is hard, where it can lose twice the digits that "
            "it must",
            "it is accurate on ordinary data, but loses digits on some where another formula "
            "would not",
            "it stops early by design, so it has only the digits that its tolerance buys",
            "further off than rounding can explain",
        )[self]

    @classmethod
    def required_by(cls, accuracy: str | float) -> "Grade":
        return cls[accuracy.upper()] if isinstance(accuracy, str) else cls.APPROXIMATE


def ladder(*bounds: float | Array) -> Array:
    """Stack one bound per grade, each at least the one before. NaN, from 0 * inf, is no bound."""
    return np.asarray(np.maximum.accumulate(np.fmin(np.array(bounds), np.inf)))


def from_grade(grade: Grade, bound: float | Array) -> Array:
    """A term that counts at one grade and at every lower one."""
    return np.array([bound if row >= grade else np.zeros_like(bound) for row in range(Grade.WRONG)])
