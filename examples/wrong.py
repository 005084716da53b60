"""Right on tall data, wrong on wide. `ridgecheck check examples/wrong.py:fit` finds where."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def fit(X: Array, y: Array, lam: float) -> tuple[Array, float]:
    n, p = X.shape
    means, level = X.mean(axis=0), y.mean()
    Z = X - means
    if p <= n:
        coef = np.linalg.solve(Z.T @ Z + lam * np.eye(p), Z.T @ (y - level))
    else:  # the fault: this Gram matrix is of the uncentred rows
        coef = Z.T @ np.linalg.solve(X @ X.T + lam * np.eye(n), y - level)
    return coef, float(level - means @ coef)
