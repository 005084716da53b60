"""The argument that cuts the rows into batches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator

from ridgecheck.arrays import Array
from ridgecheck.problems.arguments.kind import Argument, Setting

if TYPE_CHECKING:
    from ridgecheck.problems.problem import Problem


def _ends(cuts: Iterable[Any], n: int) -> tuple[int, ...]:
    return (*sorted({int(cut) for cut in cuts if 0 < cut < n}), n)


class BatchEnds(Argument):
    """A tuple: the number of rows that have arrived after each batch."""

    name, parts = "ends", "batches"
    has_numbers = False

    def draw(self, rng: Generator, setting: Setting) -> Any:
        """Uneven, even, all at once, row by row, or with a single row first or last."""
        n = len(setting.X)
        uneven, even = rng.integers(n, size=rng.integers(1, 6)), range(0, n, rng.integers(n) + 1)
        options: list[Any] = [
            uneven,
            uneven,
            [1, *uneven],
            [n - 1, *uneven],
            even,
            range(min(n, 300)),
            [],
        ]
        return _ends(options[rng.integers(len(options))], n)

    def example(self, X: Array, lam: float) -> Any:
        return _ends([len(X) // 2, len(X) // 2 + 1], len(X))

    def ordinary(self, setting: Setting, length: int) -> Any:
        n = len(setting.X)
        return _ends(np.ceil(n * (np.arange(length) / length) ** 1.3), n)

    def on_rows(self, problem: Problem, kept: Array) -> Any:
        return _ends(np.searchsorted(np.sort(kept), problem.ends), len(kept))

    def smaller(self, problem: Problem) -> Iterator[Problem]:
        *cuts, n = problem.ends
        fewer = [cuts[1::2], *(cuts[:at] + cuts[at + 1 :] for at in range(len(cuts))[:8])]
        return (problem.but(ends=_ends(each, n)) for each in fewer if cuts)

    def varied(self, problem: Problem) -> Any:
        return _ends(np.add(problem.ends, 1), len(problem.y))

    def lay_out(self, value: Any, layout: str) -> Any:
        return list(value)

    def source(self, value: Any, layout: str) -> str:
        return repr(list(value))

    def decode(self, document: Any) -> Any:
        return tuple(map(int, document))


BATCH_ENDS = BatchEnds()
