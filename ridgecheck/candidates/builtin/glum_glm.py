"""glum's generalised linear model, as ridge regression."""

from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate


def ridge(X: Array, y: Array, lam: float, sample_weight: Array | None = None) -> Any:
    from glum import GeneralizedLinearRegressor

    model = GeneralizedLinearRegressor(family="normal", alpha=lam, l1_ratio=0)
    model.fit(X, y, sample_weight=sample_weight)
    return model.coef_, model.intercept_


def varies(X: Array, y: Array) -> bool:
    """glum refuses a response with a single value."""
    return bool(y.min() < y.max())


def candidate(name: str) -> Candidate:
    return Candidate(fit=ridge, penalty="mean", accuracy="direct", accepts=varies)
