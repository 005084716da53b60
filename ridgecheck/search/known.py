"""Telling a failure that a baseline holds from a new one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import norm
from ridgecheck.judge import Judgement
from ridgecheck.laws.law import Law, Violation
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.regions import EVERYWHERE, Region, contains
from ridgecheck.problems.traits import traits
from ridgecheck.search.sweep import Task

# No change of BLAS carries a result from within its bound to this many times it.
GLARING_RATIO = 100


class Fault(NamedTuple):
    """A way of failing, whatever the input."""

    check: str
    origin: str

    @classmethod
    def of(cls, law: Law, violation: Violation) -> "Fault":
        return cls(root_of(law).name, violation.origin or violation.kind)


def root_of(law: Law) -> Law:
    """A result that is not finite is a wrong one, and is known or new as such."""
    return law.operation.laws["matches_oracle"] if law.claim == "finite_values" else law


@dataclass(frozen=True)
class Known:
    """One cause, on one kind of input."""

    check: str
    reason: str
    origins: frozenset[str] | None = None  # None for any
    region: Region = EVERYWHERE
    largest_error: float | None = None  # relative, if the errors are all of a size
    failing: Mapping[str, frozenset[str]] = field(default_factory=dict)  # tasks, by run
    table: str = ""  # the digest of the user's data, if it is known on those alone
    witnesses: tuple[tuple[Law, Problem], ...] = ()

    def covers(self, fault: Fault, made: Judgement | None) -> bool:
        origins = {fault.origin, fault.origin.partition(":")[0]}  # an entry may give only a type
        if fault.check != self.check or (self.origins and self.origins.isdisjoint(origins)):
            return False
        if made is None:
            return True
        if self.largest_error and (relative_error(made) or 0) > self.largest_error:
            return False
        return contains(self.region, traits(made.problem, made.expected.condition))


def relative_error(made: Judgement) -> float | None:
    """Of the first result, if its bound leaves that a meaning."""
    if not made.is_informative:
        return None
    first = made.comparisons[0]
    return float(np.nan_to_num(norm(first.errors) / norm(first.sizes), nan=np.inf))


@dataclass(frozen=True)
class Knowledge:
    """A baseline's entries, as they bear on one run."""

    entries: Sequence[Known] = ()
    run: str = ""  # runs with the same label judge the same problems
    table: str = ""

    def find(
        self, law: Law, violation: Violation, made: Judgement | None, task: Task | None = None
    ) -> int | None:
        """The number of the entry that covers a failure."""
        fault = Fault.of(law, violation)
        for number, entry in enumerate(self.entries):
            listed = entry.failing.get(self.run)
            passed_then = (
                task and task.is_repeatable and listed is not None and str(task) not in listed
            )
            if passed_then and violation.ratio > GLARING_RATIO:
                continue
            if entry.table in ("", self.table) and entry.covers(fault, made):
                return number
        return None
