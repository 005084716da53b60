"""Built-in candidates. Each is imported only when it is used."""

from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from ridgecheck.candidates.candidate import Candidate
from ridgecheck.errors import UsageError


class Library(NamedTuple):
    adapters: str  # the module in this package, which has a function candidate(name)
    module: str  # what must be importable
    distribution: str  # what to install


class BuiltIn(NamedTuple):
    library: Library
    description: str


_REFERENCE = Library("references", "ridgecheck", "ridgecheck")
_SKLEARN = Library("scikit_learn", "sklearn", "scikit-learn")
_SCIPY = Library("scipy_krylov", "scipy", "scipy")
_STATSMODELS = Library("statsmodels_ols", "statsmodels", "statsmodels")
_HIMALAYA = Library("himalaya_ridge", "himalaya", "himalaya")
_GLUM = Library("glum_glm", "glum", "glum")
_FASTRIDGE = Library("fastridge_loo", "fastridge", "fastridge")
_FRACRIDGE = Library("fracridge_fraction", "fracridge", "fracridge")
_RESERVOIRPY = Library("reservoirpy_ridge", "reservoirpy", "reservoirpy")
_RIVER = Library("river_bayesian", "river", "river")
_TORCH = Library("torch_formulas", "torch", "torch")
_JAX = Library("jax_formulas", "jax", "jax")
_R = Library("r_packages", "ridgecheck", "R")

BUILT_IN = {
    "reference.primal": BuiltIn(_REFERENCE, "Cholesky on X'X + lam I"),
    "reference.dual": BuiltIn(_REFERENCE, "Cholesky on XX' + lam I"),
    "reference.augmented_qr": BuiltIn(_REFERENCE, "pivoted QR of [X; sqrt(lam) I], rows sorted"),
    "reference.svd": BuiltIn(_REFERENCE, "shrinkage of the singular values"),
    "reference.fit": BuiltIn(_REFERENCE, "the fastest route that stays stable"),
    "reference.loo_path": BuiltIn(_REFERENCE, "leave-one-out from one decomposition"),
    "reference.all": BuiltIn(_REFERENCE, "every operation of the reference"),
    "sklearn.ridge": BuiltIn(_SKLEARN, "Ridge with its defaults, on dense input"),
    "sklearn.ridge_cholesky": BuiltIn(_SKLEARN, 'Ridge(solver="cholesky")'),
    "sklearn.ridge_svd": BuiltIn(_SKLEARN, 'Ridge(solver="svd")'),
    "sklearn.ridge_lsqr": BuiltIn(_SKLEARN, 'Ridge(solver="lsqr"), dense and sparse'),
    "sklearn.ridge_sparse_cg": BuiltIn(_SKLEARN, 'Ridge(solver="sparse_cg"), dense and sparse'),
    "sklearn.ridge_sag": BuiltIn(_SKLEARN, 'Ridge(solver="sag")'),
    "sklearn.ridge_saga": BuiltIn(_SKLEARN, 'Ridge(solver="saga")'),
    "sklearn.ridge_sparse": BuiltIn(_SKLEARN, "Ridge with its defaults, always on sparse input"),
    "sklearn.ridgecv": BuiltIn(_SKLEARN, "RidgeCV: its fit and its choice of penalty"),
    "sklearn.ridgecv_scoring": BuiltIn(_SKLEARN, "RidgeCV with scoring set: held-out predictions"),
    "sklearn.kernel_ridge": BuiltIn(_SKLEARN, "KernelRidge, linear and precomputed"),
    "sklearn.bayesian_ridge": BuiltIn(_SKLEARN, "BayesianRidge: sigma_ and return_std"),
    "statsmodels.ridge": BuiltIn(_STATSMODELS, "OLS.fit_regularized(L1_wt=0)"),
    "scipy.lsqr": BuiltIn(_SCIPY, "lsqr with damping"),
    "scipy.lsmr": BuiltIn(_SCIPY, "lsmr with damping"),
    "himalaya.ridge": BuiltIn(_HIMALAYA, "Ridge"),
    "himalaya.kernel_ridge": BuiltIn(
        _HIMALAYA, "KernelRidge, linear and direct, with an intercept"
    ),
    "glum.ridge": BuiltIn(_GLUM, "GeneralizedLinearRegressor, normal family, l1_ratio=0"),
    "fastridge.loo": BuiltIn(_FASTRIDGE, "RidgeLOOCV: its fit and its choice of penalty"),
    "fracridge.fraction": BuiltIn(_FRACRIDGE, "fracridge(), at one fraction"),
    "reservoirpy.ridge": BuiltIn(_RESERVOIRPY, "the Ridge node, on one series and on several"),
    "river.bayesian": BuiltIn(_RIVER, "BayesianLinearRegression, one row at a time"),
    "torch.solve": BuiltIn(_TORCH, "linalg.solve on X'X + lam I"),
    "torch.lstsq": BuiltIn(_TORCH, "linalg.lstsq on [X; sqrt(lam) I]"),
    "jax.solve": BuiltIn(_JAX, "linalg.solve on X'X + lam I"),
    "r.glmnet": BuiltIn(_R, "glmnet(alpha=0) with a tight threshold"),
    "r.lm_ridge": BuiltIn(_R, "MASS::lm.ridge"),
}


def built_in(name: str) -> Candidate:
    library = BUILT_IN[name].library
    if find_spec(library.module) is None:
        raise UsageError(f"{name} needs {library.distribution}: pip install {library.distribution}")
    adapters = import_module(f"{__name__}.{library.adapters}")
    candidate: Candidate = adapters.candidate(name.partition(".")[2])
    return candidate
