"""The eigenvectors of a Gram matrix, at the speed of `eigh` and the accuracy of the SVD."""

from collections.abc import Callable

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.reference.spectrum import thin_svd

# The backward error allowed, in units of eps |A|_F.
TOLERATED_LOSS = 8.0


def gram_spectrum(
    gram: Array, times_factor: Callable[[Array], Array], least_lam: float
) -> tuple[Array, Array]:
    """Eigenvalues and eigenvectors of gram = A'A, where times_factor(V) is AV.

    `eigh` errs by eps s_max². For a direction with singular value s, that is as if A had moved by
    eps s_max²/sqrt(s² + lam). Directions for which this is too much are recomputed from A itself,
    by an SVD within the subspace that they span. On ordinary data there are few or none.
    """
    squares, vectors = np.linalg.eigh(gram)
    if squares.any():
        floor = squares[-1] * (squares[-1] / gram.trace()) / TOLERATED_LOSS**2
        doubtful = np.searchsorted(squares, floor - least_lam)
        if doubtful:
            image = times_factor(vectors[:, :doubtful])
            triangle = np.zeros((doubtful, doubtful))
            triangle[: len(image)] = np.linalg.qr(image, mode="r")
            _, values, rotation = thin_svd(triangle)
            squares[:doubtful] = values**2
            vectors[:, :doubtful] = vectors[:, :doubtful] @ rotation
    return squares, vectors
