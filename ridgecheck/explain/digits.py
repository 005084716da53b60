"""The accuracy of a result, in decimal digits."""

from math import log10
from typing import NamedTuple

from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.judge import Judgement


class Point(NamedTuple):
    operation: str
    grade: Grade
    condition: float
    lam: float | None
    digits: float = 0.0  # that the type holds; 0 if the answer is zero or absent
    digits_lost: float = 0.0
    digits_owed: float = 0.0  # lost by rounding the input alone, at worst

    @property
    def severity(self) -> float:
        """The digits lost, with those that the problem itself costs counting half."""
        return self.digits_lost - self.digits_owed / 2


def measure(made: Judgement) -> Point:
    """Of the part of the result that is furthest off."""
    problem = made.problem
    lam = problem.lam if isinstance(problem.lam, float) else None
    point = Point(problem.operation.name, made.grade, made.expected.condition, lam)
    if not made.comparisons or made.comparisons[0].quantity.chosen_by:  # a choice has no digits
        return point
    comparison, part = made.comparisons[0], int(made.comparisons[0].errors.argmax())
    if made.grade > Grade.STABLE:
        comparison, part, *_ = made.miss(Grade(made.grade - 1))
    rounding = Rounding.of(problem)
    size, unit = float(comparison.sizes[part]), rounding.precision.unit
    if not size > 0:
        return point
    digits = -log10(unit)

    def lost(error: float) -> float:
        share = error / size
        return max(digits + log10(share), 0.0) if 0 < share < 1 else digits * (share != 0)

    # The stable bound with its safety factor taken out.
    owed = float(comparison.bounds[Grade.STABLE, part]) * unit / rounding.orthogonal
    return point._replace(
        digits=digits, digits_lost=lost(float(comparison.errors[part])), digits_owed=lost(owed)
    )
