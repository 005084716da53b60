"""A library behind a plain function. `ridgecheck check examples/wrapped.py:fit`"""

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

Array = NDArray[np.float64]


def fit(X: Array, y: Array, lam: float, sample_weight: Array | None = None) -> tuple[Array, float]:
    model = Ridge(alpha=lam).fit(X, y, sample_weight=sample_weight)
    return model.coef_, model.intercept_
