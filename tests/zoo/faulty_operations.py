"""Planted faults in the other operations: at least three of each."""

import numpy as np

from ridgecheck import Candidate
from ridgecheck.operations import OPERATIONS
from tests.zoo import correct_operations as right
from tests.zoo.correct_fits import centre, svd
from tests.zoo.correct_operations import alone, hat_by_inverse, held_out

FAULTS = {}


def fault(raw, **fields):
    """The name starts with the operation."""
    operation = max((name for name in OPERATIONS if raw.__name__.startswith(name)), key=len)
    FAULTS[raw.__name__] = alone(operation, raw, supports={"sample_weight"}, **fields)
    return raw


@fault
def predict_centres_with_new_means(X, y, lam, X_new, w):
    Z, t, _, my = centre(X, y, w)
    return (X_new - X_new.mean(axis=0)) @ svd(Z, t, lam) + my


@fault
def predict_clips_to_training_range(X, y, lam, X_new, w):
    return right.predict_by_svd(X, y, lam, X_new.clip(X.min(axis=0), X.max(axis=0)), w)


@fault
def predict_takes_same_shape_for_training(X, y, lam, X_new, w):
    return right.predict_by_svd(X, y, lam, X if X_new.shape == X.shape else X_new, w)


@fault
def predict_with_lam_off_by_1e_9(X, y, lam, X_new, w):
    return right.predict_by_svd(X, y, lam * (1 + 1e-9), X_new, w)


@fault
def dual_scaled_by_lam(X, y, lam, w):
    return lam * right.dual_by_solve(X, y, lam, w)


@fault
def dual_without_the_null_space(X, y, lam, w):
    Z, t, _, _ = centre(X, y, w)
    U, s, _ = np.linalg.svd(Z, full_matrices=False)
    return np.sqrt(w) * (U @ (U.T @ t / (s * s + lam)))


@fault
def dual_in_weighted_units(X, y, lam, w):
    return right.dual_by_solve(X, y, lam, w) / np.sqrt(np.where(w > 0, w, 1))


@fault
def dual_with_lam_off_by_1e_9(X, y, lam, w):
    return right.dual_by_solve(X, y, lam * (1 + 1e-9), w)


@fault
def kernel_with_jitter(K, y, lam, w):
    return right.kernel_by_inverse(K, y, lam + 1e-14, w)


@fault
def kernel_drops_small_eigenvalues(K, y, lam, w):
    values, vectors = np.linalg.eigh(K)
    kept = vectors * (values > 1e-8 * values[-1])
    return right.kernel_by_inverse((kept * values) @ kept.T, y, lam, w)


@fault
def kernel_assumes_unit_diagonal(K, y, lam, w):
    return right.kernel_by_inverse(K - np.diag(np.diag(K) - 1), y, lam, w)


@fault
def tikhonov_transposed(X, y, Gamma, w):
    return right.tikhonov_by_lstsq(X, y, Gamma.T if len(Gamma) == X.shape[1] else Gamma, w)


@fault
def tikhonov_keeps_the_diagonal(X, y, Gamma, w):
    return right.tikhonov_by_lstsq(X, y, np.diag(np.linalg.norm(Gamma, axis=0)), w)


@fault
def tikhonov_with_jitter(X, y, Gamma, w):
    return right.tikhonov_by_lstsq(X, y, np.vstack([Gamma, 1e-7 * np.eye(X.shape[1])]), w)


@fault
def path_sorted(X, y, lams, w):
    return right.path_by_loop(X, y, np.sort(lams)[::-1], w)


@fault
def path_without_repeats(X, y, lams, w):
    return right.path_by_loop(X, y, list(dict.fromkeys(lams)), w)


@fault
def path_transposed_when_square(X, y, lams, w):
    path = np.array(right.path_by_loop(X, y, lams, w))
    return path.T if len(lams) == X.shape[1] else path


@fault
def path_with_float32_penalties(X, y, lams, w):
    return right.path_by_loop(X, y, lams.astype(np.float32), w)


def shortcut(X, y, lam, w, slack):
    H = hat_by_inverse(X, lam, w)
    return (y - H @ y) / slack(np.diag(H))


@fault
def loo_omits_intercept_leverage(X, y, lam, w):
    return shortcut(X, y, lam, w, lambda h: 1 - h + w / w.sum())


@fault
def loo_clips_leverage(X, y, lam, w):
    return shortcut(X, y, lam, w, lambda h: np.maximum(1 - h, 1e-4))


@fault
def loo_guards_its_division(X, y, lam, w):
    return shortcut(X, y, lam, w, lambda h: 1 - h + 1e-9)


@fault
def loo_averages_leverage(X, y, lam, w):
    return shortcut(X, y, lam, w, lambda h: 1 - h.mean())


@fault
def loo_predictions_left_centred(X, y, lam, w):
    return right.loo_by_svd(X, y, lam, w) + w @ y / w.sum()


@fault
def loo_divides_by_weights(X, y, lam, w):
    return right.loo_by_svd(X, y, lam, w) * np.sqrt(w) / np.sqrt(w)


@fault
def loo_with_lam_off_by_1e_8(X, y, lam, w):
    return right.loo_by_svd(X, y, lam * (1 + 1e-8), w)


def loo_cancels_when_wide(X, y, lam, w):
    """The plain shortcut, from a solver that claims to be stable."""
    return right.loo_by_svd(X, y, lam, w)


fault(loo_cancels_when_wide, accuracy="stable")


@fault
def fitted_without_the_mean(X, y, lam, w):
    return right.predict_by_svd(X, y, lam, X, w) - w @ y / w.sum()


@fault
def fitted_in_weighted_units(X, y, lam, w):
    return right.predict_by_svd(X, y, lam, X, w) * np.sqrt(w)


@fault
def fitted_interpolates_when_wide(X, y, lam, w):
    return right.predict_by_svd(X, y, lam / (1 + (X.shape[1] > len(X))), X, w)


@fault
def loo_mse_as_a_variance(X, y, lam, w):
    return np.var(right.loo_by_svd(X, y, lam, w))


@fault
def loo_mse_over_one_row_fewer(X, y, lam, w):
    return np.sum(right.loo_by_svd(X, y, lam, w) ** 2) / (len(y) - (len(y) > 9))


@fault
def loo_mse_with_lam_off_by_1e_8(X, y, lam, w):
    return np.mean(right.loo_by_svd(X, y, lam * (1 + 1e-8), w) ** 2)


@fault
def loo_path_sorted(X, y, lams, w):
    return [right.loo_by_svd(X, y, lam, w) for lam in np.sort(lams)]


@fault
def loo_path_keeps_the_first_leverages(X, y, lams, w):
    slack = 1 - np.diag(hat_by_inverse(X, lams[0], w))
    return [shortcut(X, y, lam, w, lambda h: slack) for lam in lams]


@fault
def loo_path_accumulates_its_penalties(X, y, lams, w):
    return [right.loo_by_svd(X, y, lam, w) for lam in lams + 1e-6 * (np.cumsum(lams) - lams)]


def gcv_with(X, y, lam, w, spare):
    H, n = hat_by_inverse(X, lam, w), len(y)
    return w @ (y - H @ y) ** 2 / n / spare(np.trace(H), n) ** 2


@fault
def gcv_omits_the_intercept(X, y, lam, w):
    return gcv_with(X, y, lam, w, lambda df, n: 1 - (df - 1) / n)


@fault
def gcv_counts_columns(X, y, lam, w):
    return gcv_with(X, y, lam, w, lambda df, n: 1 - (X.shape[1] + 1) / n)


@fault
def gcv_floors_its_denominator(X, y, lam, w):
    return gcv_with(X, y, lam, w, lambda df, n: max(1 - df / n, 1e-3))


@fault
def gcv_is_leave_one_out(X, y, lam, w):
    return w @ right.loo_by_svd(X, y, lam, w) ** 2 / len(y)


def singular_values(X, y, w):
    return np.linalg.svd(centre(X, y, w)[0], compute_uv=False)


@fault
def df_omits_the_intercept(X, y, lam, w):
    return right.df_by_singular_values(X, y, lam, w) - 1


@fault
def df_of_unsquared_values(X, y, lam, w):
    s = singular_values(X, y, w)
    return 1 + np.sum(s / (s + lam))


@fault
def df_drops_small_values(X, y, lam, w):
    s = singular_values(X, y, w)
    return 1 + np.sum(s * s / (s * s + lam), where=s > 1e-8)


def scores(X, y, lams, w, loss=np.square):
    return np.array([w @ loss(right.loo_by_svd(X, y, lam, w)) for lam in lams])


@fault
def select_by_gcv(X, y, lams, w):
    return lams[np.argmin([right.gcv_by_spectrum(X, y, lam, w) for lam in lams])]


@fault
def select_by_absolute_error(X, y, lams, w):
    return lams[scores(X, y, lams, w, np.abs).argmin()]


@fault
def select_indexes_the_unsorted_grid(X, y, lams, w):
    return lams[scores(X, y, np.sort(lams), w).argmin()]


@fault
def select_skips_the_last(X, y, lams, w):
    return lams[scores(X, y, lams[: max(len(lams) - 1, 1)], w).argmin()]


@fault
def select_returns_an_index(X, y, lams, w):
    return scores(X, y, lams, w).argmin()


@fault
def cv_averages_unequal_folds(X, y, lam, folds, w):
    return np.mean(right.cv_by_refits(X, y, lam, folds, w))


@fault
def cv_centres_on_all_rows(X, y, lam, folds, w):
    def uncentred(X, y, lam, w):
        return svd(X * np.sqrt(w)[:, None], y * np.sqrt(w), lam), 0

    X, y = X - w @ X / w.sum(), y - w @ y / w.sum()
    return right.pooled([held_out(X, y, lam, w, fold, uncentred) for fold in folds], folds, w)


@fault
def cv_assumes_contiguous_folds(X, y, lam, folds, w):
    blocks = np.split(np.arange(len(y)), np.cumsum([len(fold) for fold in folds])[:-1])
    return right.cv_by_refits(X, y, lam, blocks, w)


@fault
def cv_ignores_held_out_weights(X, y, lam, folds, w):
    return [np.mean(held_out(X, y, lam, w, fold) ** 2) for fold in folds]


def cv_scales_lam_by_all_rows(X, y, lam, folds, w):
    return right.cv_by_refits(X, y, lam * w.sum(), folds, w)


def cv_standardises_on_all_rows(X, y, lam, folds, w):
    spread = np.linalg.norm(centre(X, y, w)[0], axis=0) / np.sqrt(w.sum())
    return right.cv_by_refits(X / spread, y, lam, folds, w)


fault(cv_scales_lam_by_all_rows, penalty="mean")
fault(cv_standardises_on_all_rows, standardize="population")


@fault
def budget_as_radius(X, y, gamma, w):
    return right.budget_by_brent(X, y, gamma**2, w)


@fault
def budget_by_projection(X, y, gamma, w):
    coef, lam = right.budget_by_brent(X, y, 1e100, w)[0], right.budget_by_brent(X, y, gamma, w)[1]
    return coef * min(1, (gamma / (coef @ coef or 1)) ** 0.5), lam


@fault
def budget_always_binds(X, y, gamma, w):
    coef, lam = right.budget_by_brent(X, y, gamma, w)
    return coef * (gamma / (coef @ coef or 1)) ** 0.5, lam


@fault
def budget_doubles_the_multiplier(X, y, gamma, w):
    coef, lam = right.budget_by_brent(X, y, gamma, w)
    return coef, 2 * lam


@fault
def budget_stops_at_five_digits(X, y, gamma, w):
    return right.budget_by_brent(X, y, gamma * (1 + 1e-5), w)


@fault
def budget_brackets_up_to_1e6(X, y, gamma, w):
    coef, lam = right.budget_by_brent(X, y, gamma, w)
    return (svd(*centre(X, y, w)[:2], 1e6), 1e6) if 1e6 < lam < np.inf else (coef, lam)


@fault
def budget_zero_is_unconstrained(X, y, gamma, w):
    return right.budget_by_brent(X, y, gamma or 1e100, w)


FAULTS["fit_and_loo_disagree"] = Candidate(
    fit=right.on_floats(right.ALL_OPERATIONS["fit"]),
    loo=right.on_floats(loo_omits_intercept_leverage),
)
