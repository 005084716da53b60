"""The outcome of a comparison."""

import json
import math
from dataclasses import dataclass

from ridgecheck.bench.crossover import Crossing
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.ranking import lead
from ridgecheck.bench.records import Record

DEFAULT_RIVAL = "reference.fit"


@dataclass(frozen=True)
class Runner(Record):
    """A record, with what starting the solver showed."""

    is_reference: bool
    objective: str
    load_seconds: float
    first_call_seconds: float | None


@dataclass(frozen=True)
class Standings:
    machine: str
    threads: int
    heats: list[Heat]
    records: list[Runner]
    named: list[str]
    crossover: dict[int, Crossing]  # by n

    @property
    def references(self) -> list[Runner]:
        return [record for record in self.records if record.is_reference]

    @property
    def rivals(self) -> list[Runner]:
        """The solvers that the user named. One alone meets the default, and none means all."""
        names = self.named if len(self.named) > 1 else {*self.named, DEFAULT_RIVAL}
        rivals = [record for record in self.records if record.name in names]
        return rivals if len(rivals) > 1 else self.references

    @property
    def passed(self) -> bool:
        return all(record.verdict == "ok" for record in self.records)

    def to_json(self) -> str:
        document = {
            "schema": 1,
            "machine": self.machine,
            "threads": self.threads,
            "crossover": [
                {"n": n, "p_over_n": crossing.aspect, "low": crossing.low, "high": crossing.high}
                for n, crossing in self.crossover.items()
            ],
            "comparison": [self._describe_lead(heat) for heat in self.heats],
            "solvers": [self._describe(record) for record in self.records],
        }
        return json.dumps(document, indent=2, allow_nan=False) + "\n"

    def _describe_lead(self, heat: Heat) -> dict[str, object]:
        ahead = lead(self.rivals, heat)
        return {
            **heat.shape._asdict(),
            "hard": heat.hard,
            "winner": ahead and ahead.winner.name,
            "factor": ahead and ahead.factor,
            "level": bool(ahead and not ahead.is_clear),
        }

    def _describe(self, record: Runner) -> dict[str, object]:
        results = [
            {
                **heat.shape._asdict(),
                "hard": heat.hard,
                "status": result.status,
                "reason": result.reason,
                # JSON has no infinity.
                "error": None if result.error == math.inf else result.error,
                "seconds": result.timing._asdict() if result.timing else None,
                "fastest": bool((ahead := lead(self.records, heat)) and ahead.winner is record),
            }
            for heat, result in record.results.items()
        ]
        return vars(record) | {"verdict": record.verdict, "results": results}
