"""The eigenvectors of a Gram matrix A'A, and which of them are as good as the SVD's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ridgecheck.arrays import Array
from ridgecheck.reference.dense import thin_svd

# The backward error allowed, in units of eps |A|_F.
TOLERATED_LOSS = 8.0
# A Gram system's terms, such as t/s², multiply three sizes. Up to this one they stay in range.
SAFE_SIZE = 2.0**300


class Eigen(NamedTuple):
    squares: Array
    vectors: Array
    floor: float
    """Eigenvalues below this are too inaccurate."""


def eigen(gram: Array) -> Eigen:
    """The decomposition errs by eps s_max². For a direction with singular value s, that is as if
    A had moved by eps s_max²/s. Overwrites gram."""
    squares, vectors, failed = lapack.dsyevd(gram, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("LAPACK's eigenvalue iteration did not converge")
    top, total = np.abs(squares).max(), np.abs(squares).sum()
    return Eigen(squares, vectors, top * (top / (total or 1)) / TOLERATED_LOSS**2)


def are_safe(sizes: Array) -> bool:
    return bool(sizes.min() >= 1 / SAFE_SIZE and sizes.max() <= SAFE_SIZE)


def repair(estimate: Eigen, times_factor: Callable[[Array], Array]) -> None:
    """Recompute in place the directions V below the floor, from the SVD of times_factor(V) = AV."""
    squares, vectors, floor = estimate
    doubtful = np.count_nonzero(squares < floor)
    if doubtful:
        image = times_factor(vectors[:, :doubtful])
        triangle = np.zeros((doubtful, doubtful))
        triangle[: len(image)] = np.linalg.qr(image, mode="r")
        _, values, rotation = thin_svd(triangle)
        squares[:doubtful] = values**2
        vectors[:, :doubtful] = vectors[:, :doubtful] @ rotation
