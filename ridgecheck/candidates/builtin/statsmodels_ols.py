"""statsmodels' regularised least squares."""

from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate


def fit_regularized(X: Array, y: Array, lam: Any, sample_weight: Array | None = None) -> Any:
    from statsmodels.regression.linear_model import OLS, WLS

    model = OLS(y, X) if sample_weight is None else WLS(y, X, weights=sample_weight)
    return model.fit_regularized(alpha=lam, L1_wt=0).params


def candidate(name: str) -> Candidate:
    return Candidate(
        fit=fit_regularized,
        penalty="mean",
        supports={"per_feature_lam", "integer"},
        accuracy="direct",
    )
