"""fastridge's RidgeLOOCV."""

from functools import partial
from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate, has_two_rows


def ridge_loocv(X: Array, y: Array, lams: Any, *, chooses: bool) -> Any:
    import numpy as np
    from fastridge import RidgeLOOCV

    model = RidgeLOOCV(alphas=np.atleast_1d(lams), normalize=False).fit(X, y)
    return model.alpha_ if chooses else (model.coef_, model.intercept_)


def candidate(name: str) -> Candidate:
    return Candidate(
        fit=partial(ridge_loocv, chooses=False),
        select=partial(ridge_loocv, chooses=True),
        accuracy="direct",
        accepts=has_two_rows,
    )
