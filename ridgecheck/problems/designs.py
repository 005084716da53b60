"""Design matrices: a base spectrum, then a scaling, then a defect. All three cross freely."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.random import Generator

from ridgecheck.arrays import Array

T = TypeVar("T")
Base: TypeAlias = Callable[[Generator, int, int], Array]
Change: TypeAlias = Callable[[Generator, Array], Array]


def one_of(rng: Generator, options: Sequence[T]) -> T:
    """Several times faster than `rng.choice`."""
    return options[int(rng.random() * len(options))]


def orthonormal(rng: Generator, rows: int, columns: int) -> Array:
    return np.asarray(np.linalg.qr(rng.standard_normal((rows, columns)))[0])


def whole(values: Array, dtype: str, largest: int) -> Array:
    """Integers in about the same proportions."""
    values = np.abs(values) if dtype.startswith("u") else values
    return np.asarray(np.round(values / (np.abs(values).max() or 1) * largest), dtype=dtype)


def _with_spectrum(rng: Generator, n: int, p: int, values: Array) -> Array:
    return np.asarray(
        (orthonormal(rng, n, len(values)) * values) @ orthonormal(rng, p, len(values)).T
    )


def _low_rank(rng: Generator, n: int, p: int) -> Array:
    """Rank-deficient up to rounding or, with integer factors, exactly."""
    rank = int(rng.integers(1, max(min(n, p), 2)))
    if rng.random() < 0.5:
        return rng.standard_normal((n, rank)) @ rng.standard_normal((rank, p))
    return (rng.integers(-2, 3, (n, rank)) @ rng.integers(-2, 3, (rank, p))).astype(float)


def _graded(rng: Generator, n: int, p: int) -> Array:
    return _with_spectrum(rng, n, p, np.logspace(0, -rng.uniform(1, 14), min(n, p)))


def _gapped(rng: Generator, n: int, p: int) -> Array:
    """Two clusters of singular values, so that a cutoff between them costs the most."""
    values = np.ones(min(n, p))
    values[rng.integers(1, len(values) + 1) :] = 10.0 ** -rng.uniform(1, 13)
    return _with_spectrum(rng, n, p, values)


def _long_tail(rng: Generator, n: int, p: int) -> Array:
    """Graded over six decades without a decomposition, so that it is cheap at any size."""
    factors = rng.permutation(np.logspace(0, -6, min(n, p)))
    return np.asarray(rng.standard_normal((n, p)) * (factors if p <= n else factors[:, None]))


def _one_hot(rng: Generator, n: int, p: int) -> Array:
    return np.asarray(rng.integers(p, size=(n, 1)) == np.arange(p), dtype=float)


def _polynomial(rng: Generator, n: int, p: int) -> Array:
    degrees = np.arange(p) + rng.integers(2)
    return np.asarray(np.sort(rng.uniform(one_of(rng, [-1, 0]), 1, n))[:, None] ** (degrees % 32))


def _symmetric(rng: Generator, n: int, p: int) -> Array:
    """Symmetric if square, which a solver may mistake for a kernel."""
    X, side = rng.standard_normal((n, p)), min(n, p)
    X[:side, :side] += X[:side, :side].T.copy()
    return X


BASES: dict[str, Base] = {
    "gaussian": lambda rng, n, p: rng.standard_normal((n, p)),
    "small integers": lambda rng, n, p: rng.integers(-3, 4, (n, p)).astype(float),
    "low rank": _low_rank,
    "graded": _graded,
    "gapped": _gapped,
    "long tail": _long_tail,
    "orthogonal": lambda rng, n, p: _with_spectrum(rng, n, p, np.ones(min(n, p))),
    "one-hot": _one_hot,
    "binary": lambda rng, n, p: rng.integers(2, size=(n, p)).astype(float),
    "polynomial": _polynomial,
    "one sign": lambda rng, n, p: one_of(rng, [-1, 1]) * rng.lognormal(size=(n, p)),
    "mostly zero": lambda rng, n, p: rng.standard_normal((n, p)) * (rng.random((n, p)) < 0.2),
    "diagonal": lambda rng, n, p: np.eye(n, p) * rng.integers(1, 5, p),
    "triangular": lambda rng, n, p: np.triu(rng.standard_normal((n, p))),
    "symmetric": _symmetric,
    "all zero": lambda rng, n, p: np.zeros((n, p)),
}


def uneven(rng: Generator, count: int, most_decades: float = 9) -> Array:
    """Factors spread over a random number of decades."""
    return np.asarray(10.0 ** (rng.uniform(0.5, most_decades) * rng.uniform(-0.5, 0.5, count)))


def _large_means(rng: Generator, X: Array) -> Array:
    shifted = rng.random(X.shape[1]) < one_of(rng, [0.4, 1.0])
    return np.asarray(X + 10.0 ** rng.integers(1, 10) * rng.integers(1, 4, X.shape[1]) * shifted)


def _standardised(rng: Generator, X: Array) -> Array:
    spread = X.std(axis=0)
    return np.asarray((X - X.mean(axis=0)) / np.where(spread > 1e-9, spread, 1))


SCALINGS: dict[str, Change] = {
    "even": lambda rng, X: X,
    "uneven rows": lambda rng, X: X * uneven(rng, len(X))[:, None],
    "uneven columns": lambda rng, X: X * uneven(rng, X.shape[1]),
    "uneven both": lambda rng, X: X * uneven(rng, len(X), 5)[:, None] * uneven(rng, X.shape[1], 5),
    "large means": _large_means,
    "tiny means": lambda rng, X: X - X.mean(axis=0) + 10.0 ** -rng.uniform(2, 12),
    "standardised": _standardised,
}


def _some(rng: Generator, count: int) -> Array:
    """Usually one index, sometimes many."""
    return rng.integers(count, size=1 if rng.random() < 0.6 else max(count // 2, 1))


def _duplicate_columns(rng: Generator, X: Array) -> Array:
    X[:, _some(rng, X.shape[1])] = X[:, [rng.integers(X.shape[1])]]
    return X


def _nearly_collinear(rng: Generator, X: Array) -> Array:
    noise = 10.0 ** -rng.uniform(1, 13) * rng.standard_normal(X.shape)
    return np.asarray(_duplicate_columns(rng, X) * (1 + noise))


def _dependent_column(rng: Generator, X: Array) -> Array:
    first, second, third = rng.integers(X.shape[1], size=3)
    X[:, first] = X[:, second] * one_of(rng, [-1, 2]) + X[:, third] * rng.integers(2)
    return X


def _zero_columns(rng: Generator, X: Array) -> Array:
    X[:, _some(rng, X.shape[1])] = 0
    return X


def _constant_columns(rng: Generator, X: Array) -> Array:
    X[:, _some(rng, X.shape[1])] = one_of(rng, [1.0, 1.0, 0.1, -3.0])
    return X


def _outlier_row(rng: Generator, X: Array) -> Array:
    X[rng.integers(len(X))] *= 10.0 ** rng.integers(1, 9)
    return X


def _lone_row(rng: Generator, X: Array) -> Array:
    """A column that only one row uses, which takes that row's leverage to 1 as lam falls."""
    X[:, rng.integers(X.shape[1])] = np.abs(X).max() * (np.arange(len(X)) == rng.integers(len(X)))
    return X


# A defect may change its argument in place.
DEFECTS: dict[str, Change] = {
    "no defect": lambda rng, X: X,
    "duplicate columns": _duplicate_columns,
    "duplicate rows": lambda rng, X: _duplicate_columns(rng, X.T).T,
    "nearly collinear": _nearly_collinear,
    "dependent column": _dependent_column,
    "zero columns": _zero_columns,
    "zero rows": lambda rng, X: _zero_columns(rng, X.T).T,
    "constant columns": _constant_columns,
    "outlier row": _outlier_row,
    "lone row": _lone_row,
}
