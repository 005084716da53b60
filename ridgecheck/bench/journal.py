"""What the judge said of each cell of a user's solver. asv itself stores only numbers."""

import json
from pathlib import Path

from ridgecheck.bench.heats import Heat
from ridgecheck.bench.records import Result
from ridgecheck.bench.shapes import Shape

# Not .json, which asv would take for one of its results.
SUFFIX = ".judged"


def append(journal: Path, solver: str, heat: Heat, result: Result) -> None:
    entry = [solver, *heat.shape, heat.hard, result.status, result.reason, result.error]
    with journal.open("a", encoding="utf-8") as file:
        print(json.dumps(entry), file=file)


def read(journal: Path) -> dict[tuple[str, Heat], Result]:
    """Return the last word on each solver and problem."""
    lines = journal.read_text(encoding="utf-8").splitlines() if journal.exists() else []
    return {
        (solver, Heat(Shape(n, p), hard)): Result(status, reason, error)
        for solver, n, p, hard, status, reason, error in map(json.loads, lines)
    }
