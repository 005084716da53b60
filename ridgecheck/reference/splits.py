"""Ways to choose held-out rows. Each returns one array of row indices per split."""

from itertools import combinations

import numpy as np

from ridgecheck.arrays import Array


def k_fold(n: int, k: int, *, seed: int | None = None) -> list[Array]:
    """k blocks that partition the rows and differ in size by at most one; a seed shuffles them."""
    _require_between("k", k, 2, n)
    rows = np.arange(n) if seed is None else np.random.default_rng(seed).permutation(n)
    return np.array_split(rows, k)


def leave_p_out(n: int, size: int) -> list[Array]:
    """All C(n, size) sets of that many rows."""
    _require_between("size", size, 1, n - 1)
    return [np.array(rows) for rows in combinations(range(n), size)]


def monte_carlo_splits(n: int, size: int, repeats: int, *, seed: int = 0) -> list[Array]:
    """Independent random sets of `size` rows. A row may be held out many times, or never."""
    _require_between("size", size, 1, n - 1)
    _require_between("repeats", repeats, 1, np.inf)
    generator = np.random.default_rng(seed)
    return [generator.choice(n, size, replace=False) for _ in range(repeats)]


def _require_between(name: str, count: int, least: int, most: float) -> None:
    if not (isinstance(count, int | np.integer) and least <= count <= most):
        raise ValueError(f"{name} must be an integer from {least} to {most}, not {count!r}")
