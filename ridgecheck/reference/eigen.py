"""The eigenvectors of a Gram matrix A'A, and which of them are as good as the SVD's."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ridgecheck.arrays import Array
from ridgecheck.reference.dense import thin_svd

# The backward error allowed, in units of eps |A|_F.
TOLERATED_LOSS = 8.0


class Eigen(NamedTuple):
    squares: Array
    vectors: Array
    doubtful: int
    """How many of the first, and smallest, are too inaccurate."""


def eigen(gram: Array, least_lam: float) -> Eigen:
    """The decomposition errs by eps s_max². For a direction with singular value s, that is as if
    A had moved by eps s_max²/sqrt(s² + lam). Overwrites gram."""
    squares, vectors, failed = lapack.dsyevd(gram, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("LAPACK's eigenvalue iteration did not converge")
    sizes = np.abs(squares)
    floor = sizes.max() * (sizes.max() / (sizes.sum() or 1)) / TOLERATED_LOSS**2
    return Eigen(squares, vectors, int(np.count_nonzero(squares + least_lam < floor)))


def repair(estimate: Eigen, image: Array) -> None:
    """Recompute the doubtful directions V in place, from the SVD of their image AV."""
    squares, vectors, doubtful = estimate
    triangle = np.zeros((doubtful, doubtful))
    triangle[: len(image)] = np.linalg.qr(image, mode="r")
    _, values, rotation = thin_svd(triangle)
    squares[:doubtful] = values**2
    vectors[:, :doubtful] = vectors[:, :doubtful] @ rotation
