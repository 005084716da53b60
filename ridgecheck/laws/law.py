"""What a law is, and what testing it can show. Users know each law as a check."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import getdoc
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.comparison import INFORMATIVE_SHARE
from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.solver import Declaration
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import Miss
from ridgecheck.problems.problem import Problem

if TYPE_CHECKING:
    from ridgecheck.operations.operation import Operation

NO_ANSWER = "the candidate gave no answer"


class Violation(NamedTuple):
    kind: str  # violations of one kind may share a cause
    message: str
    ratio: float = np.inf  # error over bound
    miss: Miss | None = None
    grade: Grade = Grade.WRONG  # better than that if the result only falls short of its claim
    trace: str = ""
    origin: str = ""  # tells apart causes of one kind
    warnings: tuple[str, ...] = ()
    shape: tuple[int, ...] | None = None  # that a malformed result should have had
    calls: tuple[Problem, ...] = ()  # the calls that show it, if the problem alone does not
    is_cliff: bool = False  # so that showing it again takes dozens of calls


class Held(NamedTuple):
    informative: bool = True  # False if the bound was too loose to tell
    ratio: float = 0.0  # error over bound, which steers Hypothesis


Outcome: TypeAlias = Violation | Held


def equal(left: Array | float, right: Array | float, tolerance: float) -> Outcome:
    """Two sides of an identity agree within a tolerance derived from the results' bounds."""
    left, right = np.asarray(left), np.asarray(right)
    return _within(norm(left - right), tolerance, max(norm(left), norm(right)), "differ by")


def at_most(left: float, right: float, tolerance: float) -> Outcome:
    return _within(left - right, tolerance, max(abs(left), abs(right)), "are out of order by")


def _within(gap: float, tolerance: float, size: float, verb: str) -> Outcome:
    if not tolerance < np.inf:
        raise NoVerdict("the bound is infinite")
    if gap > tolerance:
        message = f"the two sides {verb} {gap:.3g}, where rounding allows {tolerance:.3g}"
        return Violation("value", message, gap / tolerance if tolerance else np.inf)
    return Held(bool(tolerance < INFORMATIVE_SHARE * size), gap / tolerance if gap > 0 else 0.0)


def all_of(*outcomes: Outcome) -> Outcome:
    held = []
    for outcome in outcomes:
        if isinstance(outcome, Violation):
            return outcome
        held.append(outcome)
    return Held(any(each.informative for each in held), max(each.ratio for each in held))


class Need(NamedTuple):
    """A condition on the candidate, and the reason given when a law is skipped for it."""

    holds: Callable[[Declaration, Operation], bool]
    reason: str


def supports(capability: str) -> Need:
    return Need(
        lambda declaration, operation: capability in declaration.supports[operation],
        f"needs {capability} in supports",
    )


RAW_COLUMNS = Need(
    lambda declaration, _: not declaration.convention.standardize,
    "does not hold for standardised columns",
)
LINEAR_PENALTY = Need(
    lambda declaration, _: not callable(declaration.convention.penalty),
    "the declared penalty may depend on the data",
)


@dataclass(frozen=True, eq=False)
class Law:
    """A law of every call takes a Judgement; any other takes a Trial of its own.

    The function's name is the claim, and its docstring the statement.
    """

    operation: Operation
    run: Callable[[Any], Outcome]
    of_every_call: bool = False
    needs: tuple[Need, ...] = ()
    uses: tuple[Operation, ...] = ()  # the other operations that it calls
    shapes: tuple[tuple[int, int], ...] = ()  # if it is tested on plain problems of these only

    def __reduce__(self) -> tuple[Callable[[Operation, str], Law], tuple[Operation, str]]:
        """By name, since a worker sends back each law that failed, and its needs are closures."""
        return _law_of, (self.operation, self.claim)

    @property
    def claim(self) -> str:
        return self.run.__name__

    @cached_property
    def name(self) -> str:
        return f"{self.operation}.{self.claim}"

    @property
    def statement(self) -> str:
        return " ".join((getdoc(self.run) or "").split("\n\n")[0].split())

    def obstacle(self, declaration: Declaration) -> str | None:
        """Why the law does not apply to a candidate."""
        if not all(operation in declaration.supports for operation in self.uses):
            return f"needs {' and '.join(map(str, self.uses))} too"
        unmet = (need for need in self.needs if not need.holds(declaration, self.operation))
        return next((need.reason for need in unmet), None)


def _law_of(operation: Operation, claim: str) -> Law:
    return operation.laws[claim]
