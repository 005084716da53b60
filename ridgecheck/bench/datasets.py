"""The inputs that are timed, the same on every run."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bench.shapes import Shape

PENALTIES = 100


class Dataset(NamedTuple):
    X: Array
    y: Array
    lam: float


# asv repeats a benchmark's set-up before every sample.
@lru_cache(maxsize=1)
def gaussian(shape: Shape) -> Dataset:
    """Return a well-conditioned problem, whose penalty shrinks the fit by about a tenth."""
    rng = np.random.default_rng(shape)
    X = rng.standard_normal(shape)
    y = X @ rng.standard_normal(shape.p) / np.sqrt(shape.p) + rng.standard_normal(shape.n)
    return Dataset(X, y, max(shape) / 10)


@lru_cache(maxsize=1)
def ill_conditioned(shape: Shape) -> Dataset:
    """Return a problem with singular values from 1 to 1e-5, too lightly penalised to hide them."""
    rng = np.random.default_rng(shape)
    rank = min(shape)
    left, _ = np.linalg.qr(rng.standard_normal((shape.n, rank)))
    right, _ = np.linalg.qr(rng.standard_normal((shape.p, rank)))
    X = (left * np.geomspace(1, 1e-5, rank)) @ right.T
    return Dataset(X, X @ rng.standard_normal(shape.p), 1e-10)


def penalty_grid(dataset: Dataset) -> Array:
    """Return the penalties that a search would try: six decades around the dataset's own."""
    return dataset.lam * np.logspace(-3, 3, PENALTIES)
