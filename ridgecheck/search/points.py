"""What is kept of each result, for the report."""

from typing import NamedTuple

from ridgecheck.bounds.digits import digits_of
from ridgecheck.bounds.grades import Grade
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
    if not made.comparisons:
        return point
    comparison, part = made.comparisons[0], int(made.comparisons[0].errors.argmax())
    if made.grade > Grade.STABLE:
        comparison, part, *_ = made.miss(Grade(made.grade - 1))
    if not (digits := digits_of(comparison, part, made.expected.rounding)):
        return point
    held = digits.held
    return point._replace(
        digits=held, digits_lost=held - digits.right, digits_owed=held - digits.allowed
    )


class TableRow(NamedTuple):
    """One operation at one penalty, on the user's own data."""

    operation: str
    lam: float
    right: float | None = None  # digits
    allowed: float | None = None
    grade: Grade | None = None
    no_verdict: str = ""  # why there is no grade

    @classmethod
    def of(cls, made: Judgement, lam: float) -> "TableRow":
        digits = made.digits
        row = cls(made.problem.operation.name, lam, *(digits[1:] if digits else (None, None)))
        if made.excuse:
            return row._replace(no_verdict=made.excuse)
        if made.is_right and not made.tells(made.grade):
            return row._replace(no_verdict="the bound is too loose to tell")
        return row._replace(grade=made.grade)
