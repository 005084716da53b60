"""What each row says, with the verdict that the words are true of."""

_DEFAULT_TOL = "Right to its documented default `tol`, which can leave large errors when "
_SAG = "Can diverge with weights; its other misses come from its documented stopping rule"

PASSED = {
    "sklearn.ridge": "Right; loses digits on nearly singular data with a tiny penalty.",
    "sklearn.ridge_cholesky": "The same as `sklearn.ridge`, whose default solver it is.",
    "sklearn.ridge_lsqr": f"{_DEFAULT_TOL}columns differ in scale.",
    "sklearn.ridge_sparse_cg": f"{_DEFAULT_TOL}columns differ in scale.",
    "sklearn.ridge_sparse": "Sparse input selects `sparse_cg`, so its default `tol` applies.",
    "sklearn.ridgecv": "Its fit and its choice of penalty are right.",
    "sklearn.kernel_ridge": "Right; a linear kernel loses digits on tall data with a tiny penalty.",
    "sklearn.bayesian_ridge": "With its precisions fixed, `sigma_` and `return_std` are right; the "
    "latter loses digits on nearly singular data.",
    "scipy.lsqr": "Right to its default `atol` and `btol`, given more steps than its default.",
    "himalaya.ridge": "Right, also with a penalty for each target.",
    "torch.solve": "The normal equations: right; loses digits on wide data with a tiny penalty.",
    "torch.lstsq": "Least squares on X stacked over `sqrt(lam) I`: right, also on wide data.",
    "jax.solve": "The normal equations: right, but in float32 unless `JAX_ENABLE_X64` is set.",
    "r.glmnet": "Right to a tight `thresh`, but with a small penalty it can reach `maxit`, where "
    "it warns and returns zeros.",
}
FAILED = {
    "sklearn.ridge_svd": "Loses part or all of the fit when the values in X are tiny.",
    "sklearn.ridge_sag": f"{_SAG}, and it raises when X is negligible beside the penalty.",
    "sklearn.ridge_saga": f"{_SAG}.",
    "sklearn.ridgecv_scoring": "Raises when a weight is zero.",
    "statsmodels.ridge": "Wrong with a penalty for each column, when columns outnumber rows.",
    "scipy.lsmr": "Stops early when the values in X are small, and says so only in `istop`.",
    "himalaya.kernel_ridge": "Wrong when weights are combined with an intercept.",
    "glum.ridge": "Wrong when a column's spread is in a narrow band of tiny values; it also loses "
    "digits on wide or far-off-centre data, and refuses a NumPy integer as the penalty.",
    "fastridge.loo": "Its fit is right, but it can choose far too small a penalty.",
    "fracridge.fraction": "Approximate by design; wrong on small values and on dependent "
    "columns, and raises on a column of zeros.",
    "reservoirpy.ridge": "Wrong on integer input whose products overflow.",
    "river.bayesian": "Loses digits on easy problems when the penalty is small beside the data.",
    "r.lm_ridge": "Raises when there is a single column.",
}
SENTENCES = {"passed": PASSED, "failed": FAILED}
