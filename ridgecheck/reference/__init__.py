"""Ridge regression in NumPy and SciPy: minimise sum w (y - b0 - x·b)² + lam |b|²."""

from ridgecheck.reference.centring import Fit
from ridgecheck.reference.cross_validation import Validation, cross_validate
from ridgecheck.reference.fitting import fit, predict
from ridgecheck.reference.hat import degrees_of_freedom, hat_matrix, leverages
from ridgecheck.reference.kernels import dual_coefficients, dual_predict, kernel_ridge
from ridgecheck.reference.leave_one_out import loo, loo_path, loo_refits, loo_shortcut
from ridgecheck.reference.metrics import mae, mape, mdae, mdse, mse, r_squared, rmse
from ridgecheck.reference.norm_budget import (
    BudgetFit,
    Certificate,
    budget,
    fraction,
    kkt_certificate,
)
from ridgecheck.reference.paths import large_penalty_limit, minimum_norm, path
from ridgecheck.reference.penalties import tikhonov, tikhonov_is_unique
from ridgecheck.reference.scaling import (
    Scaler,
    lam_from_damping,
    lam_from_mean_loss,
    learn_scaler,
    standardized_fit,
)
from ridgecheck.reference.selection import gcv, select_by_gcv, select_by_loo
from ridgecheck.reference.sensitivity import joint_sensitivity, one_at_a_time, refit_sensitivity
from ridgecheck.reference.solvers import augmented_qr, dual, primal, svd
from ridgecheck.reference.splits import k_fold, leave_p_out, monte_carlo_splits
from ridgecheck.reference.streaming import stream
from ridgecheck.reference.uncertainty import covariance, posterior, variance

__all__ = [
    "BudgetFit",
    "Certificate",
    "Fit",
    "Scaler",
    "Validation",
    "augmented_qr",
    "budget",
    "covariance",
    "cross_validate",
    "degrees_of_freedom",
    "dual",
    "dual_coefficients",
    "dual_predict",
    "fit",
    "fraction",
    "gcv",
    "hat_matrix",
    "joint_sensitivity",
    "k_fold",
    "kernel_ridge",
    "kkt_certificate",
    "lam_from_damping",
    "lam_from_mean_loss",
    "large_penalty_limit",
    "learn_scaler",
    "leave_p_out",
    "leverages",
    "loo",
    "loo_path",
    "loo_refits",
    "loo_shortcut",
    "mae",
    "mape",
    "mdae",
    "mdse",
    "minimum_norm",
    "monte_carlo_splits",
    "mse",
    "one_at_a_time",
    "path",
    "posterior",
    "predict",
    "primal",
    "r_squared",
    "refit_sensitivity",
    "rmse",
    "select_by_gcv",
    "select_by_loo",
    "standardized_fit",
    "stream",
    "svd",
    "tikhonov",
    "tikhonov_is_unique",
    "variance",
]
