"""scikit-learn's Ridge, RidgeCV, KernelRidge and BayesianRidge."""

from functools import partial
from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate, has_two_rows

DENSE = frozenset({"sample_weight", "multi_target", "float32", "integer"})
DEFAULT_TOLERANCE = 1e-4


def ridge(X: Any, y: Array, lam: Any, *, solver: str, sparse: bool, **weights: Array) -> Any:
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import Ridge

    model = Ridge(alpha=lam, solver=solver, random_state=0)
    model.fit(csr_matrix(X) if sparse else X, y, **weights)
    return model.coef_.T.reshape(X.shape[1], *y.shape[1:]), model.intercept_


def ridge_cv(X: Array, y: Array, lam: Any, *, result: str, **weights: Array) -> Any:
    import numpy as np
    from sklearn.linear_model import RidgeCV

    if result == "residuals":  # with scoring set, the stored values are held-out predictions
        model = RidgeCV(alphas=[lam], scoring="neg_mean_squared_error", store_cv_results=True)
        return y - model.fit(X, y, **weights).cv_results_.reshape(y.shape)
    model = RidgeCV(alphas=np.atleast_1d(lam)).fit(X, y, **weights)
    if result == "choice":
        return model.alpha_
    return model.coef_.T.reshape(X.shape[1], *y.shape[1:]), model.intercept_


def kernel_ridge(X: Array, y: Array, lam: Any, X_new: Any = None, **weights: Array) -> Any:
    from sklearn.kernel_ridge import KernelRidge

    if X_new is None:
        return KernelRidge(alpha=lam, kernel="precomputed").fit(X, y, **weights).dual_coef_
    return KernelRidge(alpha=lam).fit(X, y, **weights).predict(X_new)


def bayesian_ridge(X: Array, y: Array, lam: float, X_new: Any = None, **weights: Array) -> Any:
    from sklearn.linear_model import BayesianRidge

    # It always estimates both precisions. Priors this sharp hold them at 1 and lam exactly.
    sharp = 2.0**500
    priors = {"alpha_1": sharp, "alpha_2": sharp, "lambda_1": sharp * lam, "lambda_2": sharp}
    model = BayesianRidge(alpha_init=1.0, lambda_init=lam, **priors).fit(X, y, **weights)
    return model.sigma_ if X_new is None else model.predict(X_new, return_std=True)[1]


def candidate(name: str) -> Candidate:
    if name == "bayesian_ridge":
        return Candidate(
            posterior=bayesian_ridge,
            variance=bayesian_ridge,
            intercept="free",
            supports={"sample_weight", "integer"},
            accuracy="textbook",  # the grade of an explicit inverse, which sigma_ is
        )
    if name == "kernel_ridge":
        return Candidate(
            kernel=kernel_ridge, predict=kernel_ridge, supports=DENSE | {"per_target_lam"}
        )
    if name.startswith("ridgecv"):
        results = {"fit": "coef", "select": "choice"} if name == "ridgecv" else {"loo": "residuals"}
        operations: dict[str, Any] = {
            operation: partial(ridge_cv, result=result) for operation, result in results.items()
        }
        return Candidate(
            **operations, intercept="free", supports=DENSE, accuracy="direct", accepts=has_two_rows
        )
    variant = name.partition("_")[2]
    solver = "auto" if variant in ("", "sparse") else variant
    takes_sparse = variant in ("lsqr", "sparse_cg", "sparse")
    return Candidate(
        fit=partial(ridge, solver=solver, sparse=variant == "sparse"),
        supports=DENSE | {"per_target_lam"} | ({"sparse"} if takes_sparse else set()),
        accuracy="direct" if variant in ("", "cholesky", "svd") else DEFAULT_TOLERANCE,
    )
