"""river's BayesianLinearRegression, whose mean is the ridge fit when the noise precision is 1."""

from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate


def row_by_row(batches: list[tuple[Array, Array]], lam: float) -> Any:
    import numpy as np
    from river.linear_model import BayesianLinearRegression

    model = BayesianLinearRegression(alpha=lam, beta=1)
    for X, y in batches:
        for row, response in zip(X.tolist(), y.tolist(), strict=True):
            model.learn_one(dict(enumerate(row)), response)
    # The coefficients are private, but each is the prediction for a unit row.
    return np.array([model.predict_one({column: 1.0}) for column in range(X.shape[1])])


def candidate(name: str) -> Candidate:
    return Candidate(stream=row_by_row)
