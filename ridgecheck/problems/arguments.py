"""The further arguments of each operation, chosen to expose that operation's faults."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ridgecheck.arrays import Array, norm
from ridgecheck.problems.designs import one_of


class Setting(NamedTuple):
    """The data, its weighted and centred form as the penalty sees it, and a penalty."""

    X: Array
    design: Array
    response: Array
    lam: float


def kernel_matrix(rng: Generator, X: Array, whole: bool) -> Array:
    """A linear, quadratic, Gaussian or Laplacian kernel; only the first if it must be whole."""
    kind = 0 if whole else one_of(rng, [0, 0, 1, 2, 3])
    size = np.abs(X).max() or 1.0
    unit = X / size
    inner = X @ X.T if whole else unit @ unit.T
    if kind == 1:
        inner = (inner + 1) ** 2
    elif kind > 1:
        squares = sum(np.subtract.outer(column, column) ** 2 for column in unit.T[:16])
        distances = np.asarray(squares if kind == 2 else np.sqrt(squares))
        inner = np.exp(-distances * 10.0 ** rng.uniform(-2, 1))
    symmetric = np.triu(inner) + np.triu(inner, 1).T
    return np.asarray(symmetric if whole or rng.random() < 0.3 else symmetric * size**2)


def _new_rows(rng: Generator, setting: Setting) -> dict[str, Any]:
    """Training rows, rows like them, and rows far from them, sometimes as many as n or p."""
    X = setting.X
    count = min(int(one_of(rng, [1, 2, 3, 5, len(X), X.shape[1]])), 700)
    size = np.abs(X).max() or 1.0
    rows = X[rng.integers(len(X), size=count)]
    spread = one_of(rng, [0, 1, 1, 30]) * size
    rows = rows + spread * (rng.standard_normal(rows.shape) + rng.integers(3))
    if rng.random() < 0.1:
        rows[rng.integers(count)] = 0
    return {"X_new": X.copy() if count == len(X) and rng.random() < 0.3 else rows}


def _penalty_matrix(rng: Generator, setting: Setting) -> dict[str, Any]:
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
    kind = kinds[rng.integers(len(kinds) if p < 100 else 2)]
    return {"Gamma": np.sqrt(setting.lam) * kind()}


def _penalty_grid(rng: Generator, setting: Setting) -> dict[str, Any]:
    """Rising, falling, unsorted or with a repeat; sometimes as long as the design is wide."""
    longest = 12 if setting.X.size < 40 and rng.random() < 0.2 else 5
    count = int(one_of(rng, [1, 2, 3, 3, 4, longest, min(setting.X.shape[1], longest)]))
    lams = setting.lam * 10.0 ** (one_of(rng, [0.25, 0.5, 1.0]) * (np.arange(count) - count // 2))
    order = rng.integers(5)
    if order == 4:
        lams = rng.choice(lams, count)
    return {"lams": np.array([lams, lams[::-1], *[rng.permutation(lams)] * 3][order])}


def _folds(rng: Generator, setting: Setting) -> dict[str, Any]:
    """A partition of the rows: blocks or shuffled, of equal or unequal sizes."""
    n = len(setting.X)
    count = min(int(one_of(rng, [2, 2, 3, 3, 4, 5, n if n <= 8 else 3])), n)
    rows = rng.permutation(n) if rng.random() < 0.7 else np.arange(n)
    if rng.random() < 0.4:
        return {"folds": tuple(np.array_split(rows, count))}
    return {"folds": tuple(np.split(rows, np.sort(rng.permutation(n - 1)[: count - 1]) + 1))}


def _budget(rng: Generator, setting: Setting) -> dict[str, Any]:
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
    return {"gamma": radius * radius}


FURTHER_ARGUMENTS: dict[str, Callable[[Generator, Setting], dict[str, Any]]] = {
    "predict": _new_rows,
    "tikhonov": _penalty_matrix,
    "path": _penalty_grid,
    "select": _penalty_grid,
    "cv": _folds,
    "budget": _budget,
}
