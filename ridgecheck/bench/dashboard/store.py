"""asv's results folder, changed cell by cell so that a run adds to it and takes nothing away.

Left to itself, asv keeps only the solvers of the latest run, and stores a cell that a run did not
select as if it had failed.
"""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Self, TypeAlias

from ridgecheck.bench import journal
from ridgecheck.bench.costs import ROUTES
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.records import Result
from ridgecheck.errors import UsageError
from ridgecheck.files import write_atomically

# The repr of each parameter.
Key: TypeAlias = tuple[str, ...]
SOLVER_AXIS = "solver"
DEFINITIONS = "benchmarks.json"


@dataclass(frozen=True)
class ResultFile:
    """One commit's results on one machine, in one environment."""

    path: Path
    document: dict[str, Any]

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(path, _read(path))

    @property
    def commit(self) -> str:
        return str(self.document["commit_hash"])

    @property
    def journal(self) -> Path:
        return self.path.with_suffix(journal.SUFFIX)

    def row(self, name: str) -> dict[str, Any]:
        """Return a benchmark's columns. asv leaves out the empty ones at the end."""
        columns, stored = self.document["result_columns"], self.document["results"].get(name, [])
        return dict.fromkeys(columns) | dict(zip(columns, stored, strict=False))

    def cells(self, name: str, version: str) -> dict[Key, dict[str, Any]]:
        """Return each cell's columns, unless they are of another version of the benchmark."""
        row = self.row(name)
        if name not in self.document["results"] or row["version"] not in (None, version):
            return {}
        columns = list(filter(_is_per_cell, row))
        return {
            key: {column: row[column][at] if row[column] else None for column in columns}
            for at, key in enumerate(product(*row["params"] or []))
        }

    def absorb(self, newer: Self) -> None:
        for name in newer.document["results"]:
            row = newer.row(name)
            cells = self.cells(name, row["version"])
            row["params"] = [
                _union(axis, (key[at] for key in cells if len(key) == len(row["params"])))
                for at, axis in enumerate(row["params"])
            ]
            for key, cell in newer.cells(name, row["version"]).items():
                if not is_skipped(cell["result"]):
                    cells[key] = cell
            self._put(name, row, cells)
        self._save(journal.read(self.journal) | journal.read(newer.journal))

    def drop(self, solver: str) -> None:
        for name in self.document["results"]:
            row = self.row(name)
            if row["params"] and repr(solver) in row["params"][0]:
                cells = self.cells(name, row["version"])
                row["params"][0].remove(repr(solver))
                self._put(name, row, cells)
        self._save(
            {key: one for key, one in journal.read(self.journal).items() if key[0] != solver}
        )

    def _put(self, name: str, row: dict[str, Any], cells: dict[Key, dict[str, Any]]) -> None:
        ordered = [cells.get(key, {"result": math.nan}) for key in product(*row["params"])]
        for column in filter(_is_per_cell, row):
            values = [cell.get(column) for cell in ordered]
            row[column] = values if any(value is not None for value in values) else None
        self.document["results"][name] = [row[one] for one in self.document["result_columns"]]

    def _save(self, judged: dict[tuple[str, Heat], Result]) -> None:
        write_atomically(self.path, json.dumps(self.document))
        self.journal.unlink(missing_ok=True)
        for (solver, heat), result in judged.items():
            journal.append(self.journal, solver, heat, result)


def is_skipped(value: float | None) -> bool:
    """asv stores NaN for a cell that it skipped, and None for one that failed."""
    return value is not None and math.isnan(value)


def result_files(folder: Path) -> Iterator[ResultFile]:
    from asv.results import iter_results_paths

    for root, filename, _ in iter_results_paths(str(folder)):
        yield ResultFile.load(Path(root, filename))


def definitions(folder: Path) -> dict[str, dict[str, Any]]:
    """Return the benchmarks by name."""
    return {name: one for name, one in _read(folder / DEFINITIONS).items() if name != "version"}


def add_run(run: Path, history: Path) -> None:
    """Add the results in one folder to those in another."""
    for newer in result_files(run):
        path = history / newer.path.relative_to(run)
        empty = ResultFile(path, newer.document | {"results": {}})
        (ResultFile.load(path) if path.exists() else empty).absorb(newer)
    for source in (run / DEFINITIONS, *run.glob("*/machine.json")):
        write_atomically(history / source.relative_to(run), source.read_text(encoding="utf-8"))


def list_every_solver(folder: Path) -> set[str]:
    """Make the definitions, which asv's pages go by, list the solvers that have results.

    Return the names of those that are not references.
    """
    document, files = _read(folder / DEFINITIONS), list(result_files(folder))
    routes, listed = list(map(repr, ROUTES)), set()
    for name, definition in definitions(folder).items():
        if definition["param_names"][:1] == [SOLVER_AXIS]:
            stored = {key[0] for one in files for key in one.cells(name, definition["version"])}
            document[name]["params"][0] = _union(routes, sorted(stored))
            listed |= stored.difference(routes)
    write_atomically(folder / DEFINITIONS, json.dumps(document, indent=4))
    return set(map(label, listed))


def forget(solver: str, folders: Iterable[Path]) -> None:
    """Delete every result of one of the user's solvers."""
    folders = [folder for folder in folders if (folder / DEFINITIONS).exists()]
    known = sorted(set().union(*map(list_every_solver, folders)))
    if solver not in known:
        saved = ", ".join(known) or "none"
        raise UsageError(f"No solver of yours is saved as {solver}. Those saved are: {saved}.")
    for folder in folders:
        for file in result_files(folder):
            file.drop(solver)
        list_every_solver(folder)


def label(representation: str) -> str:
    """asv stores the repr of each parameter."""
    return representation.strip("'")


def _is_per_cell(column: str) -> bool:
    return column in ("result", "samples") or column.startswith("stats_")


def _union(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))


def _read(path: Path) -> dict[str, Any]:
    try:
        document: dict[str, Any] = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read the results in {path} ({error}). Delete it.") from None
    return document
