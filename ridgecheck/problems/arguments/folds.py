"""The argument that partitions the rows for cross-validation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator

from ridgecheck.arrays import Array
from ridgecheck.literals import literal
from ridgecheck.problems.arguments.kind import Argument, Setting
from ridgecheck.problems.designs import one_of

if TYPE_CHECKING:
    from ridgecheck.problems.problem import Problem


class Folds(Argument):
    """A tuple of arrays of row numbers."""

    name = parts = "folds"
    has_numbers = False

    def draw(self, rng: Generator, setting: Setting) -> Any:
        """Blocks or shuffled, of equal or unequal sizes."""
        n = len(setting.X)
        count = min(int(one_of(rng, [2, 2, 3, 3, 4, 5, n if n <= 8 else 3])), n)
        rows = rng.permutation(n) if rng.random() < 0.7 else np.arange(n)
        if rng.random() < 0.4:
            return tuple(np.array_split(rows, count))
        return tuple(np.split(rows, np.sort(rng.permutation(n - 1)[: count - 1]) + 1))

    def example(self, X: Array, lam: float) -> Any:
        return tuple(np.array_split(np.arange(len(X)), 3))

    def ordinary(self, setting: Setting, length: int) -> Any:
        rows = np.random.default_rng(0).permutation(len(setting.X))
        return tuple(np.array_split(rows, min(length, len(rows))))

    def on_rows(self, problem: Problem, kept: Array) -> Any:
        renumbered = (np.flatnonzero(np.isin(kept, fold)) for fold in problem.folds)
        return tuple(fold for fold in renumbered if len(fold))

    def smaller(self, problem: Problem) -> Iterator[Problem]:
        if len(problem.folds) > 2:
            yield problem.but(folds=(*problem.folds[:-2], np.concatenate(problem.folds[-2:])))

    def varied(self, problem: Problem) -> Any:
        return tuple((fold + 1) % len(problem.y) for fold in problem.folds)

    def arrays(self, value: Any) -> tuple[Array, ...]:
        return tuple(value)

    def lay_out(self, value: Any, layout: str) -> Any:
        return [fold.copy() for fold in value]

    def source(self, value: Any, layout: str) -> str:
        return f"[np.array(rows) for rows in {literal(value)}]"

    def encode(self, value: Any) -> Any:
        return [fold.tolist() for fold in value]

    def decode(self, document: Any) -> Any:
        return tuple(np.array(fold, dtype=np.int64) for fold in document)


FOLDS = Folds()
