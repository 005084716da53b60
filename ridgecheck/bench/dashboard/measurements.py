"""The newest value of every cell of the asv suite, read back from results folders."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ridgecheck.bench import journal
from ridgecheck.bench.dashboard.store import (
    SOLVER_AXIS,
    ResultFile,
    definitions,
    is_skipped,
    label,
    result_files,
)
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.records import Result
from ridgecheck.errors import UsageError


class Reading(NamedTuple):
    value: float | None  # None if the cell failed
    commit: str
    quartiles: tuple[float, float] | None = None
    samples: int = 1


@dataclass(frozen=True)
class Measured:
    """A benchmark's readings by cell. A cell that was never run, or always skipped, has none."""

    name: str
    unit: str = ""
    axes: dict[str, list[str]] = field(default_factory=dict)
    cells: dict[tuple[str, ...], Reading] = field(default_factory=dict)

    def reading(self, *cell: object) -> Reading | None:
        return self.cells.get(tuple(label(repr(part)) for part in cell))

    def at(self, *cell: object) -> float:
        """Return the value, or NaN if there is none."""
        reading = self.reading(*cell)
        return math.nan if reading is None or reading.value is None else reading.value

    def rows(self) -> list[tuple[str, ...]]:
        """Return the values of all axes but the last, wherever there is a reading."""
        filled = {cell[:-1] for cell in self.cells}
        return [row for row in product(*list(self.axes.values())[:-1]) if row in filled]

    def has_values(self) -> bool:
        return any(reading.value is not None for reading in self.cells.values())


@dataclass(frozen=True)
class Run:
    """The latest run, with older results wherever it has none."""

    commit: str
    machine: dict[str, str]
    benchmarks: dict[str, Measured]
    judged: dict[tuple[str, Heat], Result] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Measured:
        """Return a benchmark, which is empty if it was never run."""
        return self.benchmarks.get(name, Measured(name))

    def failures(self, but: Container[str] = ()) -> list[str]:
        """Name the cells that failed at the latest commit, but not those of these solvers."""
        return [
            f"{benchmark.name}({', '.join(cell)})"
            for benchmark in self.benchmarks.values()
            for cell, reading in benchmark.cells.items()
            if reading.value is None
            and reading.commit == self.commit
            and not (cell and cell[0] in but)
        ]

    def older_commits(self, *names: str) -> list[str]:
        """Return the other commits that these benchmarks have readings from."""
        commits = {reading.commit for name in names for reading in self[name].cells.values()}
        return sorted(commits - {self.commit})


def latest_run(folders: Sequence[Path], head: str) -> Run:
    """Lay one machine's results over each other: by folder, and then by commit up to the head."""

    def recency(file: ResultFile) -> tuple[bool, int, int]:
        starts = [file.row(name)["started_at"] or 0 for name in file.document["results"]]
        return file.commit == head, file.document["date"], max(starts, default=0)

    files = [file for folder in folders for file in sorted(result_files(folder), key=recency)]
    if not files:
        raise UsageError(
            f"There are no results in {folders[0]} yet. Leave out --no-run to make some."
        )
    latest = files[-1]
    files = [file for file in files if file.path.parent.name == latest.path.parent.name]
    benchmarks = {}
    for name, definition in definitions(latest.path.parents[1]).items():
        axes = [list(map(label, axis)) for axis in definition["params"]]
        benchmark = Measured(
            name, definition["unit"], dict(zip(definition["param_names"], axes, strict=True))
        )
        for file in files:
            for key, cell in file.cells(name, definition["version"]).items():
                if not is_skipped(cell["result"]):
                    quartiles = cell["stats_q_25"] and (cell["stats_q_25"], cell["stats_q_75"])
                    reading = Reading(
                        cell["result"], file.commit, quartiles, cell["stats_repeat"] or 1
                    )
                    benchmark.cells[tuple(map(label, key))] = reading
        if solvers := benchmark.axes.get(SOLVER_AXIS):  # the latest run may not have named them all
            solvers += sorted({cell[0] for cell in benchmark.cells}.difference(solvers))
        benchmarks[name] = benchmark
    judged = {key: result for file in files for key, result in journal.read(file.journal).items()}
    return Run(latest.commit, latest.document["params"], benchmarks, judged)
