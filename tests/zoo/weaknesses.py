"""The kinds of input that cost each method digits: those that must be named, and those that may.

A weakness on one shape hides what else goes wrong on that shape, hence the second set.
"""

from tests.zoo.correct import SOLVERS

# A Gram matrix squares the condition number, whatever makes that large.
SQUARED = {"collinear", "uneven_rows", "high_leverage", "uneven_columns", "uneven_weights"}
# Cholesky and LU do not see the units of the columns of X'X, or of the rows of XX'.
PRIMAL, DUAL = {"wide", "collinear", "high_leverage"}, {"tall", "collinear"}
ROWS = {"uneven_rows", "high_leverage", "uneven_weights"}
MEANS, ONES = {"large_means"}, {"scale", "heavy_penalty"}
FLAT = SQUARED | {"wide", "tall", "heavy_penalty"}


def _each(names, must, may=SQUARED):
    return dict.fromkeys(names.split(), (must, may))


WEAKNESSES = {
    **{name: (set(), set()) for name, (_, grade) in SOLVERS.items() if grade == "stable"},
    **_each(
        "plain_qr stacked_lstsq tikhonov_by_lstsq plain_qr_in_float32", {"heavy_penalty"}, set()
    ),
    **_each("diagonal_penalty minimum_norm_lstsq", {"heavy_penalty"}, {"wide"}),
    **_each("smaller_gram smaller_eigh mean_loss response_scaled path_by_loop", SQUARED, set()),
    **_each("df_by_smaller_gram dual_by_smaller_gram", SQUARED - {"uneven_weights"}, set()),
    **_each("loo_by_smaller_gram loo_by_refits cv_by_refits", {"collinear"}),
    **_each("penalised_ones", SQUARED, {"scale"}),
    **_each("refined fitted_by_svd kernel_by_eigh", set(), set()),
    **_each(
        "primal_cholesky primal_lu primal_inverse primal_pinv primal_lstsq cholesky_or_svd "
        "response_left_uncentred path_by_eigh tikhonov_by_inverse df_by_inverse gcv_by_eigh "
        "gcv_by_smaller_gram",
        PRIMAL,
    ),
    **_each(
        "ones_solve ones_inverse sufficient_statistics predict_by_inverse df_by_hat gcv_by_inverse "
        "gcv_by_expansion",
        PRIMAL | MEANS,
    ),
    **_each("ones_qr raw_sample_variance", PRIMAL | MEANS, SQUARED | ONES),
    **_each("ones_lstsq ones_last_pinv", MEANS | {"heavy_penalty"}, ONES),
    **_each(
        "dual_cholesky dual_inverse predict_by_inner_products dual_by_pinv loo_by_dual_inverse",
        DUAL,
    ),
    **_each(
        "centred_kernel bordered_dual predict_by_centred_kernel loo_by_bordered_inverse",
        DUAL | MEANS,
    ),
    **_each("dual_by_solve dual_by_inverse", {"tall"}),
    **_each("dual_by_residuals", MEANS | {"collinear"}),
    # An explicit inverse of a centred XX', which is singular on any shape; or a difference.
    **_each(
        "dual_pinvh woodbury recursive df_by_kernel gcv_by_kernel loo_by_kernel", {"wide", "tall"}
    ),
    **_each("raw_rows_times_alpha", {"wide", "tall"} | MEANS),
    # 1 - h cancels wherever a leverage nears 1.
    **_each(
        "loo_by_svd loo_by_subtraction loo_by_stacked_qr loo_mse_by_svd",
        {"wide", "high_leverage"},
        ROWS,
    ),
    **_each("loo_by_inverse cv_by_downdating cv_by_hat_blocks", {"wide", "high_leverage"} | MEANS),
    **_each("fitted_from_residuals", {"heavy_penalty"}, set()),
    **_each("fitted_by_inverse", {"wide"} | MEANS),
    **_each("gcv_by_spectrum", {"wide"}, ROWS),
    **_each("lsqr lsmr conjugate_gradients", {"collinear", "uneven_columns"}),
    **_each("primal_cholesky_in_float32 primal_inverse_in_float32", {"wide"}),
    **_each("dual_cholesky_in_float32", {"tall"}),
    **_each("smaller_gram_in_float32 smaller_eigh_in_float32 mean_loss_in_float32", set()),
    **_each("cv_by_refits_in_float32 ones_lstsq_in_float32 posterior_with_noise", set()),
    **_each("primal_pinv_in_float32 path_by_eigh_in_float32 loo_by_svd_in_float32", {"wide"}),
    **_each("gcv_by_inverse_in_float32 budget_by_newton standard_errors_with_ones", {"wide"}),
    **_each("ones_solve_in_float32 sufficient_statistics_in_float32", {"wide"} | MEANS),
    **_each("predict_by_inner_products_in_float32", {"tall"}),
    **_each(
        "loo_by_downdated_inverse loo_path_by_svd loo_path_by_eigh", {"wide", "high_leverage"}, ROWS
    ),
    **_each("loo_mse_by_inverse", {"wide", "high_leverage"} | MEANS, ROWS),
    **_each("gcv_by_fit", {"wide"} | MEANS, ONES),
    **_each(
        "posterior_by_cholesky variance_by_cholesky variance_by_inverse stream_by_running_means",
        PRIMAL,
    ),
    **_each("every_operation predictive_deviation stream_by_sums refit_by_sums", PRIMAL | MEANS),
    **_each("posterior_by_pinv", PRIMAL | MEANS, SQUARED | ONES),
    **_each("tuned_by_normal_equations", PRIMAL),
    **_each("shrunk_by_svd shrunk_loo", set(), ONES | MEANS),
    **_each("shrunk_standardised", {"wide", "collinear"}, SQUARED | MEANS | ONES),
    **_each("covariance_by_solve", {"collinear"}),
    **_each("covariance_by_difference", PRIMAL | {"heavy_penalty"}),
    **_each("covariance_in_the_dual posterior_by_woodbury", {"wide", "tall"}),
    **_each("variance_by_kernel stream_by_rank_one_updates dual_by_gradients", DUAL),
    # A kernel is given, a choice has no digits, and these others work from an SVD.
    **_each(
        "kernel_by_inverse kernel_by_pinv kernel_centred kernel_by_gradients "
        "kernel_by_eigh_in_float32 "
        "select_by_inverse select_by_refits select_by_svd budget_by_brent budget_by_bisection "
        "budget_with_intercept fraction_by_brent fraction_by_newton over_spread",
        set(),
        set(),
    ),
    # An iteration stops where the objective is flat, and its tolerance may be relative to lam.
    **_each(
        "minres predict_by_gradients gradient_descent_in_float32", {"collinear", "uneven_columns"}
    ),
    **_each(
        "preconditioned_gradients coordinate_descent gradient_descent lbfgs random_rows",
        {"collinear"},
        FLAT,
    ),
    **_each("dual_gradients", {"tall"}, FLAT),
    **_each("ones_gradients", {"collinear"} | MEANS, FLAT | ONES),
}
