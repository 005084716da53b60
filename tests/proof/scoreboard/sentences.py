"""What each row says, with the verdict that the words are true of."""

_DEFAULT_TOL = "Right to its documented default `tol`, which can leave large errors when "
_SAG = (
    "Can diverge with weights; its other misses are its documented stopping rule, which only "
    "asks for a small step"
)
_NORMAL_EQUATIONS = "loses digits on wide data with a small penalty"

PASSED = {
    "sklearn.ridge": "Right; loses digits on nearly singular data with a tiny penalty.",
    "sklearn.ridge_cholesky": "The same as `sklearn.ridge`, whose default solver it is.",
    "sklearn.ridge_lsqr": f"{_DEFAULT_TOL}columns differ in scale.",
    "sklearn.ridge_sparse_cg": f"{_DEFAULT_TOL}columns differ in scale.",
    "sklearn.ridge_sparse": "Sparse input selects `sparse_cg`, so its default `tol` applies.",
    "sklearn.ridgecv": "Its fit and its choice of penalty are right.",
    "sklearn.kernel_ridge": "Right; a linear kernel loses digits on tall data with a tiny penalty.",
    "sklearn.bayesian_ridge": "`sigma_` and `return_std` are right, with both precisions fixed.",
    "scipy.lsqr": "Right to its default `atol` and `btol`, given more steps than its default.",
    "himalaya.ridge": "Right, also with a penalty for each target.",
    "torch.solve": f"The normal equations: right, but {_NORMAL_EQUATIONS}.",
    "torch.lstsq": "Least squares on X stacked over `sqrt(lam) I`: right, also on wide data.",
    "jax.solve": "The normal equations: right, but in float32 unless `JAX_ENABLE_X64` is set.",
    "r.glmnet": "Right with a tight `thresh`; if it reaches `maxit`, it warns and returns zeros.",
}
FAILED = {
    "sklearn.ridge_svd": "Returns zeros when the values in X are tiny.",
    "sklearn.ridge_sag": f"{_SAG}, and an error on an X of zeros.",
    "sklearn.ridge_saga": f"{_SAG}.",
    "sklearn.ridgecv_scoring": "Raises when a weight is zero.",
    "statsmodels.ridge": "Wrong with a penalty for each column, when columns outnumber rows.",
    "scipy.lsmr": "Stops early when the values in X are small, and says so only in `istop`.",
    "himalaya.kernel_ridge": "Wrong when weights are combined with an intercept.",
    "glum.ridge": "Wrong when a column's spread is in a narrow band of tiny values.",
    "fastridge.loo": "Its fit is right, but it can choose far too small a penalty.",
    "fracridge.fraction": "Raises on a column of zeros; its interpolation is too coarse for "
    "ridgecheck to judge the values.",
    "reservoirpy.ridge": "Wrong on integer input whose products overflow.",
    "river.bayesian": "Loses digits on easy problems when the penalty is small beside the data.",
    "r.lm_ridge": "Raises when there is a single column.",
}
SENTENCES = {"passed": PASSED, "failed": FAILED}
