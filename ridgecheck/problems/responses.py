"""Responses and weights for a design whose entries are of order one."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from ridgecheck.arrays import Array
from ridgecheck.problems.designs import one_of, uneven


def _exact(rng: Generator, X: Array) -> Array:
    signal = X @ rng.integers(-3, 4, X.shape[1])
    return np.asarray(signal / 2.0 ** np.frexp(np.abs(signal).max())[1])


def _noisy(rng: Generator, X: Array) -> Array:
    noise = one_of(rng, [1.0, 0.1, 1e-3]) * rng.standard_normal(len(X))
    return np.asarray(_exact(rng, X) + noise + rng.integers(-2, 3))


def _orthogonal(rng: Generator, X: Array) -> Array:
    """Orthogonal to every column if there is room, else to all but the weakest direction."""
    basis = np.linalg.svd(X, full_matrices=False)[0][:, : len(X) - 1]
    noise = rng.standard_normal(len(X))
    return np.asarray(noise - basis @ (basis.T @ noise))


def _weak_direction(rng: Generator, X: Array) -> Array:
    """Along one of the weaker singular vectors: the part that a truncation throws away."""
    basis = np.linalg.svd(X, full_matrices=False)[0]
    return np.array(basis[:, rng.integers(basis.shape[1] // 2, basis.shape[1])])


def _outlier(rng: Generator, X: Array) -> Array:
    y = rng.standard_normal(len(X))
    y[rng.integers(len(y))] *= 10.0 ** rng.integers(1, 7)
    return y


RESPONSES: dict[str, Callable[[Generator, Array], Array]] = {
    "noisy": _noisy,
    "small integer y": lambda rng, X: rng.integers(-3, 6, len(X)).astype(float),
    "exact": _exact,
    "orthogonal to X": _orthogonal,
    "weak direction": _weak_direction,
    "large mean y": lambda rng, X: _noisy(rng, X) + 10.0 ** rng.integers(1, 9),
    "centred y": lambda rng, X: (y := _noisy(rng, X)) - y.mean() + 10.0 ** -rng.uniform(3, 17),
    "binary y": lambda rng, X: rng.integers(2, size=len(X)).astype(float),
    "outlier y": _outlier,
    "constant y": lambda rng, X: np.full(len(X), one_of(rng, [1.0, 0.1, -3.0])),
    "zero y": lambda rng, X: np.zeros(len(X)),
}


def _some_zero(rng: Generator, n: int) -> Array:
    weights = rng.integers(1, one_of(rng, [2, 4]), n) * (rng.random(n) < 0.7)
    weights[rng.integers(n)] = 1
    return np.asarray(weights, dtype=float)


WEIGHTS: dict[str, Callable[[Generator, int], Array]] = {
    "integer weights": lambda rng, n: rng.integers(1, 6, n).astype(float),
    "weights below 1": lambda rng, n: rng.uniform(0.05, 1, n),
    "weights above 1": lambda rng, n: rng.uniform(1, 20, n),
    "zero weights": _some_zero,
    "equal weights": lambda rng, n: np.full(n, one_of(rng, [1.0, 4.0, 0.25, 1 / n])),
    "uneven weights": lambda rng, n: uneven(rng, n, 12),
    "scaled weights": lambda rng, n: rng.uniform(0.5, 2, n) * 10.0 ** rng.integers(-9, 10),
}
