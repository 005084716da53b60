"""How a solver fared on each problem, and what that says of it as a whole."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ridgecheck.bench.accuracy import ALL_DIGITS, digits_lost
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.timing import Timing

Status: TypeAlias = Literal[
    "ok",
    "wrong",
    "raised",
    "malformed",
    "crashed",
    "failed",  # in asv, which keeps no reason
    "timed out",
    "out of memory",
    "skipped",
    "no verdict",
]

# These say that a problem was too large or out of scope, not that the solver is at fault.
EXCUSED = ("timed out", "out of memory", "skipped", "no verdict")


def is_fault(status: str) -> bool:
    return status not in ("ok", *EXCUSED)


@dataclass(frozen=True)
class Result:
    status: Status
    reason: str = ""
    error: float | None = None
    timing: Timing | None = None

    @property
    def digits(self) -> float:
        """The correct digits of the coefficients, or NaN if there was no answer."""
        return math.nan if self.error is None else ALL_DIGITS - digits_lost(self.error)


@dataclass(frozen=True)
class Record:
    """One solver's results."""

    name: str
    results: Mapping[Heat, Result]

    @property
    def setbacks(self) -> dict[Status, list[Heat]]:
        """By what kept it from a right answer, the problems: faults first."""
        heats: dict[Status, list[Heat]] = {}
        for heat, result in self.results.items():
            if result.status != "ok":
                heats.setdefault(result.status, []).append(heat)
        return dict(sorted(heats.items(), key=lambda entry: not is_fault(entry[0])))

    @property
    def fault(self) -> Status | None:
        return next(filter(is_fault, self.setbacks), None)

    @property
    def verdict(self) -> str:
        answered = any(result.status == "ok" for result in self.results.values())
        return self.fault or ("ok" if answered else "no answer")

    def ranked_timing(self, heat: Heat) -> Timing | None:
        """One wrong answer disqualifies a solver on every problem."""
        result = self.results.get(heat)
        return result.timing if result and result.status == "ok" and not self.fault else None

    def explain(self, status: Status) -> str:
        """Say where a setback came first, and why."""
        first, *others = self.setbacks[status]
        also = f" and {len(others)} more" if others else ""
        return f"at {first}{also}: {self.results[first].reason}"
