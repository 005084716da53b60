"""The shape that stands in for a planned one, for code on which that would be slow."""

from collections.abc import Collection, Iterator, Sequence
from math import log

from ridgecheck.candidates.solver import Declaration
from ridgecheck.problems.sketches import Sketch
from ridgecheck.reading.growth import MOST_LINES, Growth
from ridgecheck.search.sweep import Task

_TALL = ((5, 1), (3, 2), (6, 3), (7, 6), (12, 5), (20, 9), (30, 3), (129, 40))
SHAPES = ((1, 1), (2, 2), (4, 4), (16, 16), *_TALL, *(shape[::-1] for shape in _TALL))
SHORTEST_SIDE = 3
# Around a threshold at a slow size, so many further calls of that size are made.
FURTHER_CALLS = 6


def cheaper(n: int, p: int, task: Task, declaration: Declaration) -> tuple[int, int]:
    if declaration.reading and declaration.reading.growth:
        return _cut_down(n, p, declaration.reading.growth)
    if declaration.compiles_each_shape and not task.is_large:
        return _nearest_usual(n, p, task.operation.least_rows)
    return n, p


def within_reach(
    sketches: Sequence[Sketch], turns: Collection[Sketch], growth: Growth
) -> Iterator[Sketch]:
    """Those that turn a condition are kept whatever they cost, and are then varied cheaply."""
    others = []
    for sketch in sketches:
        if sketch in turns or not growth.is_slow(*sketch.shape):
            yield sketch
        else:
            n, p = _cut_down(*sketch.shape, growth, keeps_the_long_side=True)
            others.append(sketch.but({"rows": n, "columns": p}))
    others.sort(key=lambda each: growth.lines_on(*each.shape) // MOST_LINES)
    yield from others[:FURTHER_CALLS]


def _cut_down(n: int, p: int, growth: Growth, keeps_the_long_side: bool = False) -> tuple[int, int]:
    """The short side goes first, since blocks and limits show on the long one."""
    sides = [n, p]
    for at in (n > p, n <= p)[: 2 - keeps_the_long_side]:
        while growth.is_slow(*sides) and sides[at] > SHORTEST_SIDE:
            sides[at] = sides[at] * 7 // 8
    return sides[0], sides[1]


def _nearest_usual(n: int, p: int, least_rows: int) -> tuple[int, int]:
    """Of a short list, so that little is compiled. It is likewise tall, square or wide."""

    def distance(shape: tuple[int, int]) -> tuple[bool, float]:
        rows, columns = shape
        is_other_kind = (rows > columns, rows < columns) != (n > p, n < p)
        return is_other_kind, abs(log(rows / n)) + abs(log(columns / p))

    return min((each for each in SHAPES if each[0] >= least_rows), key=distance)
