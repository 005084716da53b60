"""Large arrays that one line of NumPy makes, so that a large witness fits in a report.

The stream of `RandomState` is frozen, so the line gives the same array under any NumPy. Reports
name these patterns, so each keeps its meaning once it is released.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ridgecheck.arrays import Array

if TYPE_CHECKING:
    from ridgecheck.problems.problem import Problem

_DIGITS = "np.random.RandomState({seed}).randint(-9, 10, {shape})"
TEMPLATES = {
    "digits": _DIGITS,
    "positive": "np.random.RandomState({seed}).randint(1, 10, {shape})",
    "graded columns": f"({_DIGITS} / 10 ** (np.arange({{last}}) % 7))",
    "graded rows": f"({_DIGITS}.T / 10 ** (np.arange({{first}}) % 7)).T.copy()",
    "sparse": f"({_DIGITS} * (np.random.RandomState(9).random_sample({{shape}}) < 0.004))",
    "kernel": "(lambda F: F @ F.T)(np.random.RandomState(0).randint(-1, 2, ({first}, 9)))",
}
# Smaller arrays are written out.
FEWEST_ENTRIES = 100
MOST_ENTRIES = 50_000_000


class Pattern(NamedTuple):
    name: str
    shape: tuple[int, ...]
    dtype: str
    exponent: int = 0

    @property
    def source(self) -> str:
        first, last = int(self.shape[0]), int(self.shape[-1])
        shape = tuple(map(int, self.shape))
        text = TEMPLATES[self.name].format(
            seed=len(shape) + last % 3, shape=shape, first=first, last=last
        )
        text = f"({text} * 1e{int(self.exponent)})" if self.exponent else text
        return f"{text}.astype(np.{np.dtype(self.dtype).name})"

    def array(self) -> Array:
        if np.prod(self.shape, dtype=float) > MOST_ENTRIES:
            raise ValueError("a pattern is too large")
        return np.asarray(eval(self.source, {"np": np}))


def _like(values: Array, name: str) -> Pattern:
    """With entries of about the same size."""
    exponent = np.floor(np.log10(np.abs(values).max() or 1) + 1e-3)
    return Pattern(name, values.shape, values.dtype.name, int(exponent))


def recognised(values: Array) -> Pattern | None:
    for name in TEMPLATES if values.size >= FEWEST_ENTRIES else ():
        with suppress(ValueError, OverflowError):
            if name != "kernel" or values.shape[0] == values.shape[-1] < values.size:
                pattern = _like(values, name)
                if np.array_equal(pattern.array(), values):
                    return pattern
    return None


def patterned(problem: Problem) -> Iterator[Problem]:
    """The problem with a pattern for each large array of data; then for X alone."""
    large = {
        kind.name: value
        for kind, value in problem.arguments()
        if isinstance(value, np.ndarray) and value.size >= FEWEST_ENTRIES and not kind.is_penalty
    }
    if problem.is_small or not large:
        return
    designs = list(TEMPLATES)[:-1] if problem.operation.design.has_columns else ["kernel"]
    for names, design in product((list(large), ["X"]), designs):
        chosen = {"X": design, "sample_weight": "positive"}
        arrays = {
            name: _like(large[name], chosen.get(name, "digits")).array()
            for name in names
            if name in large
        }
        other = problem.but(**arrays)
        growth = np.abs(other.X).max() / (np.abs(problem.X).max() or 1)
        yield other
        yield other.scaled(
            penalty=10.0 ** round(np.log10(growth or 1) * problem.operation.design.gram_power)
        )
        yield other.scaled(penalty=1e-3)
