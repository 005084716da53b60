"""One run of the asv suite, read back from its results folder."""

import math
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from ridgecheck.errors import UsageError


@dataclass(frozen=True)
class Measured:
    """A benchmark's values by cell: NaN where asv skipped it, and None where it failed."""

    name: str
    unit: str
    axes: dict[str, list[str]]
    cells: dict[tuple[str, ...], float | None]

    def at(self, *cell: object) -> float:
        """Return the value, or NaN if there is none."""
        value = self.cells.get(tuple(_label(repr(part)) for part in cell))
        return math.nan if value is None else value

    def axis(self, name: str) -> list[str]:
        return self.axes.get(name, [])

    def has_values(self) -> bool:
        return any(math.isfinite(self.at(*cell)) for cell in self.cells)


@dataclass(frozen=True)
class Run:
    commit: str
    machine: dict[str, str]
    benchmarks: dict[str, Measured]

    def __getitem__(self, name: str) -> Measured:
        """Return a benchmark, which is empty if the run left it out."""
        return self.benchmarks.get(name, Measured(name, "", {}, {}))

    def failures(self) -> list[str]:
        return [
            f"{benchmark.name}({', '.join(cell)})"
            for benchmark in self.benchmarks.values()
            for cell, value in benchmark.cells.items()
            if value is None
        ]


def _label(representation: str) -> str:
    """asv stores the repr of each parameter."""
    return representation.strip("'")


def latest_run(folder: Path, head: str) -> Run:
    """Return the last run at the head commit, or else at the newest commit that has one."""
    from asv.results import iter_results
    from asv.util import load_json

    def recency(run: Any) -> tuple[bool, int, int]:
        return run.commit_hash == head, run.date, max(run.started_at.values(), default=0)

    latest = max(iter_results(str(folder)), key=recency, default=None)
    if latest is None:
        raise UsageError(f"There are no results in {folder} yet. Leave out --no-run to make some.")
    definitions = load_json(str(folder / "benchmarks.json"), api_version=2)
    benchmarks = {}
    for name in sorted(latest.get_result_keys(definitions)):
        definition, params = definitions[name], latest.get_result_params(name)
        axes = [[_label(value) for value in axis] for axis in params]
        benchmarks[name] = Measured(
            name,
            definition["unit"],
            dict(zip(definition["param_names"], axes, strict=True)),
            dict(zip(product(*axes), latest.get_result_value(name, params), strict=True)),
        )
    return Run(latest.commit_hash, latest.params, benchmarks)
