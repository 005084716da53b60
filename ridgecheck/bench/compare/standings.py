"""The outcome of a comparison, and who may be called fastest."""

import json
import math
from dataclasses import asdict, dataclass

from ridgecheck.bench.compare.heats import Heat
from ridgecheck.bench.entrant import EXCUSED, Status
from ridgecheck.bench.timing import Timing


@dataclass(frozen=True)
class Result:
    status: Status
    reason: str = ""
    error: float | None = None
    timing: Timing | None = None


@dataclass(frozen=True)
class Record:
    """One solver's results."""

    name: str
    is_reference: bool
    objective: str
    load_seconds: float
    first_call_seconds: float | None
    results: dict[Heat, Result]

    @property
    def verdict(self) -> str:
        """`ok`, or the first fault. One wrong answer disqualifies a solver on every shape."""
        statuses = [result.status for result in self.results.values()]
        faults = [status for status in statuses if status not in ("ok", *EXCUSED)]
        return faults[0] if faults else "ok" if "ok" in statuses else "no answer"

    def worst_error(self, *, hard: bool) -> float | None:
        errors = (result.error for heat, result in self.results.items() if heat.hard == hard)
        return max((error for error in errors if error is not None), default=None)

    def ranked_seconds(self, heat: Heat) -> float | None:
        timing = self.results[heat].timing
        return timing.median if timing and self.verdict == "ok" else None

    def remarks(self) -> list[str]:
        """Say what kept it from an answer, once for each kind of thing."""
        firsts: dict[str, str] = {}
        for heat, result in self.results.items():
            if result.status != "ok":
                firsts.setdefault(result.status, f"{result.status} at {heat}: {result.reason}")
        return list(firsts.values())


@dataclass(frozen=True)
class Standings:
    machine: str
    threads: int
    heats: list[Heat]
    records: list[Record]
    crossover: dict[int, float]  # p/n by n

    @property
    def candidates(self) -> list[Record]:
        return [record for record in self.records if not record.is_reference]

    @property
    def references(self) -> list[Record]:
        return [record for record in self.records if record.is_reference]

    @property
    def passed(self) -> bool:
        return all(record.verdict == "ok" for record in self.records)

    def fastest(self, heat: Heat, *, references_only: bool = False) -> Record | None:
        ranked = [
            (seconds, record)
            for record in (self.references if references_only else self.records)
            if (seconds := record.ranked_seconds(heat)) is not None
        ]
        return min(ranked, key=lambda entry: entry[0])[1] if ranked else None

    def to_json(self) -> str:
        document = {
            "schema": 1,
            "machine": self.machine,
            "threads": self.threads,
            "crossover": [{"n": n, "p_over_n": aspect} for n, aspect in self.crossover.items()],
            "solvers": [self._describe(record) for record in self.records],
        }
        return json.dumps(document, indent=2, allow_nan=False) + "\n"

    def _describe(self, record: Record) -> dict[str, object]:
        results = [
            {
                **heat.shape._asdict(),
                "hard": heat.hard,
                "status": result.status,
                "reason": result.reason,
                # JSON has no infinity.
                "error": None if result.error == math.inf else result.error,
                "seconds": result.timing._asdict() if result.timing else None,
                "fastest": self.fastest(heat) is record,
            }
            for heat, result in record.results.items()
        ]
        return asdict(record) | {"verdict": record.verdict, "results": results}
