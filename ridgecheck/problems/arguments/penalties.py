"""The arguments that say how much to shrink: a penalty, a grid, a matrix or a budget."""

from __future__ import annotations

from collections.abc import Callable
from math import sqrt
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator

from ridgecheck.arrays import Array, norm
from ridgecheck.problems.arguments.kind import (
    INTEGER_LAYOUTS,
    Argument,
    Magnitudes,
    OverColumns,
    Setting,
    Stack,
)
from ridgecheck.problems.designs import one_of, uneven

if TYPE_CHECKING:
    from ridgecheck.conventions import Convention
    from ridgecheck.problems.problem import Problem


def _gram_size(problem: Problem) -> float:
    weighted = problem.operation.design.as_penalized(problem, centred=False, standardized=False)[0]
    return float(np.float64(norm(weighted)) ** problem.operation.design.gram_power)


class InOwnConvention(Magnitudes):
    is_penalty = True
    penalty_power = 1.0

    def easiest(self, problem: Problem, convention: Convention) -> float | None:
        least = float(np.min(getattr(problem, self.name)))
        size = problem.weights.sum() if convention.standardize else _gram_size(problem)
        easy = getattr(convention.restate(problem.but(**{self.name: size})), self.name)
        return float(easy / least) if least else None

    def lay_out(self, value: Any, layout: str) -> Any:
        if layout not in INTEGER_LAYOUTS or np.any(np.mod(value, 1)) or np.max(value) > 2**20:
            return super().lay_out(value, layout)
        return int(value) if layout == "int" and not np.ndim(value) else np.int64(value)

    def source(self, value: Any, layout: str) -> str:
        passed = self.lay_out(value, layout)
        if isinstance(passed, np.int64):
            return f"np.int64({passed})"
        return super().source(passed if layout in INTEGER_LAYOUTS else value, layout)


class Penalty(InOwnConvention):
    """A float, or one for each target or feature."""

    name = "lam"

    def draw(self, rng: Generator, setting: Setting) -> Any:
        if "zero_lam" in setting.features:
            return 0.0
        if "per_target_lam" in setting.features:
            return setting.lam * uneven(rng, setting.y.shape[1], 4)
        if "per_feature_lam" in setting.features:
            return setting.lam * uneven(rng, setting.X.shape[1], one_of(rng, [1, 2, 6]))
        return setting.lam

    def example(self, X: Array, lam: float) -> Any:
        return lam

    def on_columns(self, problem: Problem, kept: Array) -> Any:
        return problem.lam[kept] if "per_feature_lam" in problem.features else problem.lam


class PenaltyGrid(Stack, InOwnConvention):
    name = "lams"
    parts = "penalties"

    def draw(self, rng: Generator, setting: Setting) -> Any:
        """Rising, falling, unsorted or with a repeat; sometimes as long as the design is wide."""
        longest = 12 if setting.X.size < 40 and rng.random() < 0.2 else 5
        count = int(one_of(rng, [1, 2, 3, 3, 4, longest, min(setting.X.shape[1], longest)]))
        decades = one_of(rng, [0.25, 0.5, 1.0]) * (np.arange(count) - count // 2)
        lams, order = setting.lam * 10.0**decades, rng.integers(5)
        if order == 4:
            lams = rng.choice(lams, count)
        grid = np.array([lams, lams[::-1], *[rng.permutation(lams)] * 3][order])
        if "zero_lam" in setting.features:
            grid[rng.integers(count)] = 0
        return grid

    def example(self, X: Array, lam: float) -> Any:
        return lam * np.array([1, 10, 0.1])

    def ordinary(self, setting: Setting, length: int) -> Any:
        return setting.lam * np.roll(np.logspace(1, -1, length), length // 2)


class PenaltyMatrix(Stack, OverColumns):
    name = "Gamma"
    penalty_power = 0.5

    def draw(self, rng: Generator, setting: Setting) -> Any:
        p = setting.X.shape[1]
        kinds: list[Callable[[], Array]] = [
            lambda: np.eye(p),
            lambda: np.diag(rng.uniform(0.2, 3, p)),
            lambda: np.diag(rng.integers(0, 3, p)),
            lambda: np.diff(np.eye(p), min(int(rng.integers(1, 3)), p - 1), axis=0),
            lambda: np.eye(p) + np.triu(rng.standard_normal((p, p)), 1) / p**0.5,
            lambda: rng.standard_normal((p, p)),
            lambda: rng.standard_normal((p + rng.integers(1, 4), p)),
            lambda: rng.integers(-2, 3, (rng.integers(1, p + 1), p)),
        ]
        # On a large design a singular or ill-conditioned penalty would leave nothing to judge.
        Gamma = np.sqrt(setting.lam) * kinds[rng.integers(len(kinds) if p < 100 else 2)]()
        return Gamma.astype(np.float32) if setting.X.dtype == np.float32 else Gamma

    def example(self, X: Array, lam: float) -> Any:
        return np.diag(np.linspace(1, 2, X.shape[1]) * lam**0.5)

    def easiest(self, problem: Problem, convention: Convention) -> float | None:
        return sqrt(_gram_size(problem)) / (norm(problem.Gamma) or np.inf)


class NormBudget(Argument):
    name = "gamma"
    needs_centred_design = True
    design_power, response_power = -2.0, 2.0

    def draw(self, rng: Generator, setting: Setting) -> Any:
        """Binding, slack, on the boundary, just either side of it, or zero."""
        left, values, _ = np.linalg.svd(setting.design, full_matrices=False)
        along = left.T @ setting.response
        binding = norm(along * (values / (values**2 + setting.lam)))
        kept = values > 1e-12 * values[0]
        free = norm(along[kept] / values[kept])
        near = free * (1 + one_of(rng, [-1, 1]) * 10.0 ** -rng.uniform(1, 6))
        radii = [*[binding] * 6, free * 1.5, free * 30, free, near, near, 0.0]
        regime = rng.integers(len(radii))
        radius = float(radii[regime]) if free or regime == len(radii) - 1 else 1.0
        return radius * radius

    def example(self, X: Array, lam: float) -> Any:
        return 0.25

    def ordinary(self, setting: Setting, length: int) -> Any:
        """That of the fit at the setting's penalty."""
        left, values, _ = np.linalg.svd(setting.design, full_matrices=False)
        return norm((setting.response.T @ left) * (values / (values**2 + setting.lam))) ** 2

    def easiest(self, problem: Problem, convention: Convention) -> float | None:
        """To the budget of a fit that is shrunk by half or more."""
        X, y = problem.operation.design.as_penalized(problem, convention.intercept == "free", False)
        radius = norm(X.T @ y) / (2 * _gram_size(problem) or np.inf)
        return radius * radius / problem.gamma if problem.gamma else None

    def small_integers(self, rng: Generator, value: Any) -> Any:
        return float(value != 0)


class NormShare(Argument):
    """Of the norm of the shortest least-squares fit."""

    name = "share"

    def draw(self, rng: Generator, setting: Setting) -> Any:
        small = 10.0 ** -rng.uniform(1, 4)
        return float(one_of(rng, [0.5, 0.5, *rng.uniform(0.05, 0.95, 4), small, 1 - small, 1.0]))

    def example(self, X: Array, lam: float) -> Any:
        return 0.6

    def easiest(self, problem: Problem, convention: Convention) -> float | None:
        return float(0.5 / problem.share)

    def varied(self, problem: Problem) -> Any:
        return problem.share / 1.5

    def small_integers(self, rng: Generator, value: Any) -> Any:
        return value if value == 1 else 0.5


NORM_SHARE = NormShare()
PENALTY, PENALTY_GRID = Penalty(), PenaltyGrid()
PENALTY_MATRIX, NORM_BUDGET = PenaltyMatrix(), NormBudget()
