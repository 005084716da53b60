"""himalaya's Ridge and KernelRidge."""

from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate


def ridge(X: Array, y: Array, lam: Any) -> Any:
    from himalaya.ridge import Ridge

    model = Ridge(alpha=lam, fit_intercept=True).fit(X, y)
    return model.coef_, model.intercept_


def kernel_ridge(X: Array, y: Array, lam: Any, X_new: Array, sample_weight: Any = None) -> Any:
    from himalaya.kernel_ridge import KernelRidge

    # By default an array of penalties selects conjugate gradients, which only meet a tolerance.
    model = KernelRidge(alpha=lam, solver="eigenvalues", fit_intercept=True)
    return model.fit(X, y, sample_weight=sample_weight).predict(X_new)


def candidate(name: str) -> Candidate:
    supports = {"multi_target", "per_target_lam", "float32"}
    if name == "ridge":
        return Candidate(fit=ridge, supports=supports, accuracy="direct")
    return Candidate(predict=kernel_ridge, intercept="free", supports=supports)
