"""Ordinary problems that the random families would not draw."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product

from ridgecheck.operations import FIT, Operation
from ridgecheck.problems.sketches import ZERO_IN_THE_GRID, Sketch
from ridgecheck.problems.structures import OF_OTHER_ARGUMENTS

FINE_GRIDS = 12
SHAPES = ((12, 4), (5, 9), (30, 3))


def set_pieces(operation: Operation, supports: Collection[str], seed: int) -> Iterator[Sketch]:
    for number, settings in enumerate(_settings(operation)):
        sketch = Sketch(operation, seed=seed * FINE_GRIDS + number).but(settings)
        if sketch.suits(supports):
            yield sketch


def _settings(operation: Operation) -> Iterator[Mapping[str, float]]:
    # Two criteria choose differently only from a fine grid, on few rows of uneven leverage.
    for step in range(FINE_GRIDS * operation.is_choice):
        yield {"rows": 6 + step % 3, "columns": 2 + step % 4, "length": 9, "leverage": 1 + step % 2}
        yield {"rows": 9 + step, "columns": 1 + step % 5, ZERO_IN_THE_GRID: 1}
    # As many targets as rows or columns hides a transposition from any test of shapes.
    for rows, columns in SHAPES[:2]:
        yield from ({"rows": rows, "columns": columns, "targets": each} for each in (rows, columns))
    for rows, columns in SHAPES if operation.penalty else ():
        shape: dict[str, float] = {"rows": rows, "columns": columns}
        yield shape | {"lam": 1}
        for kind in ("an int penalty", "a NumPy integer penalty"):
            for others in ({}, {"lam": 1}, {"lam": 3}, {"integer": 1}):
                yield shape | {kind: 1} | others
        for targets in (1, 2, 5):
            yield shape | {"per_feature_lam": 1, "targets": targets}
    for (rows, columns), name in product(SHAPES, OF_OTHER_ARGUMENTS):
        yield {"rows": rows, "columns": columns, name: 1}
    # Rounding swallows the penalty, so a factorisation fails and any fallback is taken.
    for rows, columns in ((5, 14), (3, 9), (8, 21)) * (operation is FIT):
        yield {"rows": rows, "columns": columns, "share": 1e-19}
    for rows, columns in ((14, 5), (30, 12)) * (operation is FIT):
        yield {"rows": rows, "columns": columns, "share": 1e-19, "collinearity": 1e12}
