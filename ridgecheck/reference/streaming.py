"""Ridge on rows that arrive in batches, in memory that does not grow with their number."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from ridgecheck.reference.centring import Fit
from ridgecheck.reference.fitting import fit
from ridgecheck.reference.inputs import as_finite, as_matrix, as_responses

# LAPACK applies so many reflections at once.
PANEL = 16


def stream(
    batches: Iterable[tuple[ArrayLike, ArrayLike]], lam: float, *, intercept: bool = False
) -> Fit:
    """The fit to all the rows, from the triangle R of [1 X y] = QR, which each batch updates.

    R's first row holds the means, and the others a centred problem with the same solution.
    """
    triangle = None
    for rows, responses in batches:
        if triangle is None:
            p, targets = as_finite(rows, "X", (2,)).shape[1], np.shape(responses)[1:]
            triangle = np.zeros([intercept + p + int(np.prod(targets))] * 2, order="F")
        X = as_matrix(rows, "a batch's X", p)
        block = np.column_stack(
            [np.ones((len(X), int(intercept))), X, as_responses(responses, len(X))]
        )
        triangle = lapack.dtpqrt(0, min(PANEL, len(triangle)), triangle, block, overwrite_a=True)[0]
    if triangle is None:
        raise ValueError("batches is empty; give at least one pair (X, y)")
    centred = triangle[intercept:, intercept:]
    coef = fit(centred[:, :p], centred[:, p:].reshape(-1, *targets), lam).coef
    means = triangle[0, 1:] / triangle[0, 0] if intercept else 0 * triangle[0]
    offset = means[p:] - means[:p] @ coef
    return Fit(coef, offset if targets else float(offset[0]))
