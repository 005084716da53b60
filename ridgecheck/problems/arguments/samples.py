"""The arguments that hold the data: features or a kernel, responses, weights and new rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator

from ridgecheck.arrays import Array, norms
from ridgecheck.problems.arguments.kind import Argument, Magnitudes, OverColumns, Setting, Stack
from ridgecheck.problems.designs import one_of, whole

if TYPE_CHECKING:
    from ridgecheck.problems.problem import Problem


class OverRows(Argument):
    """An array with an entry, or a row, for each sample."""

    def on_rows(self, problem: Problem, kept: Array) -> Any:
        return getattr(problem, self.name)[kept]


class Features(OverRows, OverColumns):
    """The first argument of every operation."""

    name = "X"
    is_data = may_be_sparse = has_columns = True
    design_power = 1.0
    gram_power = 2  # the Gram matrix goes with this power of its entries

    def example(self, X: Array, lam: float) -> Any:
        return X

    def from_design(self, rng: Generator, X: Array) -> Array:
        return X

    def in_integers(self, rng: Generator, X: Array, dtype: str | None, largest: int) -> Array:
        """From a design, for a problem with integers in it. It may stay float if dtype is None."""
        return X if dtype is None else whole(X, dtype, largest)

    def as_penalized(
        self, problem: Problem, centred: bool, standardized: bool
    ) -> tuple[Array, Array]:
        """X and y, near enough for placing a penalty against their spectrum."""
        X, y, weights = problem.X.astype(float), problem.y.astype(float), problem.weights
        if centred or standardized:
            shares = weights / weights.sum()
            shifted = X - X[shares.argmax()]  # so that a constant column becomes exactly zero
            deviations = shifted - shares @ shifted
            X, y = (deviations, y - shares @ y) if centred else (X, y)
            if standardized:
                spread = norms(np.sqrt(shares)[:, None] * deviations, 0)
                X = X / np.where(spread > 0, spread, np.inf)
        if problem.sample_weight is None:
            return X, y
        return (np.sqrt(weights) * X.T).T, (np.sqrt(weights) * y.T).T


class KernelMatrix(Features):
    label = "K"
    may_be_sparse = has_columns = False
    gram_power = 1

    def example(self, X: Array, lam: float) -> Any:
        return X @ X.T

    def from_design(self, rng: Generator, X: Array) -> Array:
        """A linear, quadratic, Gaussian or Laplacian kernel."""
        kind, size = one_of(rng, [0, 0, 1, 2, 3]), np.abs(X).max() or 1.0
        unit = X / size
        inner = unit @ unit.T
        if kind == 1:
            inner = (inner + 1) ** 2
        elif kind > 1:
            squares = sum(np.subtract.outer(column, column) ** 2 for column in unit.T[:16])
            distances = np.asarray(squares if kind == 2 else np.sqrt(squares))
            inner = np.exp(-distances * 10.0 ** rng.uniform(-2, 1))
        symmetric = np.triu(inner) + np.triu(inner, 1).T
        return np.asarray(symmetric if rng.random() < 0.3 else symmetric * size**2)

    def in_integers(self, rng: Generator, X: Array, dtype: str | None, largest: int) -> Array:
        small = whole(X, "int64", 4)
        return np.asarray(small @ small.T)

    def as_penalized(
        self, problem: Problem, centred: bool, standardized: bool
    ) -> tuple[Array, Array]:
        root = np.sqrt(problem.weights)[:, None]
        return root * problem.X.astype(float) * root.T, problem.y.astype(float)

    def on_rows(self, problem: Problem, kept: Array) -> Any:
        return problem.X[np.ix_(kept, kept)]

    def on_columns(self, problem: Problem, kept: Array) -> Any:
        return problem.X

    def small_integers(self, rng: Generator, value: Any) -> Any:
        entries = super().small_integers(rng, value)
        return entries @ entries.T

    def set_entry(self, values: Array, index: tuple[int, ...], new: float) -> None:
        values[index] = values[index[::-1]] = new


class PerSample(OverRows):
    def varied(self, problem: Problem) -> Any:
        """Not in proportion, which a cache could get right by luck."""
        value = getattr(problem, self.name)
        return (value.T * np.linspace(1.5, 3, len(value))).T


class Response(PerSample):
    name = "y"
    is_data = True
    response_power = 1.0

    def smaller(self, problem: Problem) -> Iterator[Problem]:
        count = problem.y.shape[1] if problem.y.ndim == 2 else 0
        for target in range(count if count > 1 else 0):
            yield problem.targets(np.delete(np.arange(count), target))


class SampleWeight(PerSample, Magnitudes):
    name = "sample_weight"


class NewRows(Stack, OverColumns):
    name = "X_new"
    parts = "new rows"
    is_data = may_be_sparse = True
    design_power = 1.0

    def draw(self, rng: Generator, setting: Setting) -> Any:
        """Training rows, rows like them, and rows far from them, sometimes as many as n or p."""
        X, dtype = setting.X.astype(float), setting.X.dtype
        count = min(int(one_of(rng, [1, 2, 3, 5, len(X), X.shape[1]])), 700)
        size = np.abs(X).max() or 1.0
        rows = X[rng.integers(len(X), size=count)]
        spread = one_of(rng, [0, 1, 1, 30]) * size
        rows = rows + spread * (rng.standard_normal(rows.shape) + rng.integers(3))
        if rng.random() < 0.1:
            rows[rng.integers(count)] = 0
        rows = X if count == len(X) and rng.random() < 0.3 else rows
        if dtype.kind != "f":
            rows = rows.clip(np.iinfo(dtype).min, np.iinfo(dtype).max).round()
        return rows.astype(dtype)

    def example(self, X: Array, lam: float) -> Any:
        return X[:3] + 1

    def ordinary(self, setting: Setting, length: int) -> Any:
        rng, X = np.random.default_rng(0), setting.X
        noise = rng.standard_normal((length, X.shape[1])) * (X.std(axis=0) + (len(X) == 1))
        return X[rng.integers(len(X), size=length)] + noise


FEATURES, KERNEL_MATRIX = Features(), KernelMatrix()
RESPONSE, SAMPLE_WEIGHT, NEW_ROWS = Response(), SampleWeight(), NewRows()
