"""Ridge regression with an unpenalised intercept. `ridgecheck check examples/right.py:fit`"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def fit(X: Array, y: Array, lam: float) -> tuple[Array, float]:
    means, level = X.mean(axis=0), y.mean()
    centred = X - means
    gram = centred.T @ centred + lam * np.eye(X.shape[1])
    coef = np.linalg.solve(gram, centred.T @ (y - level)).astype(float)
    return coef, float(level - means @ coef)
