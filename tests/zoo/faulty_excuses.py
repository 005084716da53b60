"""Faults that hide behind an excuse: a loose bound, a tolerance, a warning or a low precision."""

import warnings

import numpy as np
import scipy.linalg as sl

from ridgecheck import Candidate
from tests.zoo import correct_fits as fits
from tests.zoo import correct_operations as right
from tests.zoo.correct_fits import centred, smaller_gram, svd
from tests.zoo.correct_iterations import by_conjugate_gradients, conjugate_gradients, gave_up

FAULTS = {}
norm = np.linalg.norm


def fault(operation="fit", **fields):
    def plant(function):
        FAULTS[function.__name__] = Candidate(**{operation: function}, **fields)
        return function

    return plant


def is_tiny(lam, X, share):
    return lam < share * np.sum(X * X)


# Cliffs.


@fault()
def gives_up_below_a_relative_penalty(X, y, lam):
    return np.zeros(X.shape[1]) if is_tiny(lam, X, 1e-12) else svd(X, y, lam)


@fault()
def nan_when_wide_and_barely_penalised(X, y, lam):
    return fits.primal_lu(X, y, lam) * (
        np.nan if X.shape[1] > len(X) and is_tiny(lam, X, 3e-13) else 1
    )


@fault()
def random_when_nearly_singular(X, y, lam):
    noise = np.random.default_rng().standard_normal(X.shape[1])
    return svd(X, y, lam) * (1 + noise * (is_tiny(lam, X, 1e-11) and len(X) != X.shape[1]))


@fault()
def eigenvalues_below_1e_12_dropped(X, y, lam):
    values, vectors = np.linalg.eigh(X.T @ X + lam * np.eye(X.shape[1]))
    kept = vectors[:, values > 1e-12 * values[-1]]
    return kept @ (kept.T @ (X.T @ y) / values[values > 1e-12 * values[-1]])


@fault()
def penalty_raised_when_ill_conditioned(X, y, lam):
    gram = X.T @ X
    if np.linalg.cond(gram + lam * np.eye(len(gram))) > 1e11:
        lam = 1e-9 * np.trace(gram)
    return svd(X, y, lam)


@fault()
def faint_columns_zeroed(X, y, lam):
    """Only where the penalty is too small to zero them anyway."""
    spreads = X.std(axis=0)
    kept = (spreads > 1e-5 * spreads.max()) | (not is_tiny(lam, X, 1e-10))
    return centred(svd)(X * kept, y, lam)


@fault()
def offset_columns_taken_for_constant(X, y, lam):
    constant = (X.std(axis=0) < 1e-6 * np.abs(X.mean(axis=0))) & is_tiny(lam, X, 1e-11)
    return centred(svd)(X * ~constant, y, lam)


@fault()
def halved_at_a_large_scale(X, y, lam):
    return svd(X, y, lam) / (1 + (np.abs(X).max() > 1e4 and is_tiny(lam, X, 1e-10)))


@fault()
def index_error_where_no_bound_holds(X, y, lam):
    return [svd(X, y, lam)][int(is_tiny(lam, X, 1e-13) and X.shape[1] > len(X))]


@fault("predict")
def predicts_the_mean_when_barely_penalised(X, y, lam, X_new):
    return np.full(len(X_new), y.mean()) if is_tiny(lam, X, 1e-11) else X_new @ svd(X, y, lam)


@fault("loo")
def loo_zero_at_full_leverage(X, y, lam):
    U, s, _ = sl.svd(X, full_matrices=False)
    return right.loo_by_full_svd(X, y, lam) * (U * U @ (s * s / (s * s + lam)) < 1 - 1e-10)


@fault("gcv")
def gcv_infinite_when_interpolating(X, y, lam):
    spare = len(y) - right.df_by_smaller_gram(X, y, lam)
    return np.inf if spare < 1e-9 else right.gcv_by_smaller_gram(X, y, lam)


@fault("df")
def df_rounds_up_to_the_columns(X, y, lam):
    return X.shape[1] if is_tiny(lam, X, 1e-12) else right.df_by_smaller_gram(X, y, lam)


@fault("kernel")
def kernel_cut_at_1e_12(K, y, lam):
    return np.linalg.pinv(K + lam * np.eye(len(K)), 1e-12) @ y


@fault("path")
def path_repeats_its_last_safe_row(X, y, lams):
    return [svd(X, y, lam * (1e3 if is_tiny(lam, X, 1e-12) else 1)) for lam in lams]


@fault("posterior", intercept="free")
def posterior_inflated_where_ones_have_no_digits(X, y, lam):
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0))
    curvature = np.pad(s, (0, len(Vt) - len(s))) ** 2 + lam
    with_ones = (1 + norm(X.mean(axis=0)) ** 2) / curvature[-1] + 1 / len(X)
    return Vt.T / curvature @ Vt * (1 + 41 * ((np.sum(X * X) + lam + len(X)) * with_ones > 4e14))


# Iterations.


def normal(X, lam):
    return lambda coef: X.T @ (X @ coef) + lam * coef


@fault(accuracy=1e-8)
def stops_at_an_absolute_gradient(X, y, lam):
    return conjugate_gradients(normal(X, lam), X.T @ y, max(1e-8, 1e-14 / (norm(X.T @ y) or 1)))[0]


@fault(accuracy=1e-6)
def silent_after_p_steps(X, y, lam):
    """Enough in exact arithmetic, and on easy problems."""
    hard = is_tiny(lam, X, 1e-5)
    return by_conjugate_gradients(X, y, lam, 1e-6, 2 if hard else 500)


def after_a_warning(name, applies, wrong):
    def fit(X, y, lam):
        if not applies(X, lam):
            return svd(X, y, lam)
        gave_up()
        return wrong * svd(X, y, lam)

    FAULTS[name] = Candidate(fit=fit, accuracy=1e-8)


after_a_warning("gives_up_from_33_columns", lambda X, lam: X.shape[1] > 32, 0)
after_a_warning("gives_up_from_1000_columns", lambda X, lam: X.shape[1] >= 1000, 0)
after_a_warning("stops_halfway_from_100_columns", lambda X, lam: X.shape[1] >= 100, 0.5)
after_a_warning("diverges_when_singular", lambda X, lam: is_tiny(lam, X, 1e-17), 1e200)


@fault(accuracy=1e-6)
def excused_by_a_deprecation(X, y, lam):
    warnings.warn("max_iter is deprecated, and so is converge=", DeprecationWarning, stacklevel=1)
    return by_conjugate_gradients(X, y, lam, 1e-6) * (1 - is_tiny(lam, X, 1e-2) / 2)


@fault(accuracy=1e-6)
def excused_by_an_overflow(X, y, lam):
    np.exp(np.float64(1e3))
    return by_conjugate_gradients(X, y, lam, 1e-6) * (1 - is_tiny(lam, X, 1e-2) / 2)


@fault(accuracy=1e-6)
def always_says_that_it_gave_up(X, y, lam):
    gave_up()
    return by_conjugate_gradients(X, y, 1.1 * lam, 1e-6)


@fault(accuracy=1e-8)
def iterates_with_a_floor_on_the_penalty(X, y, lam):
    return by_conjugate_gradients(X, y, max(lam, 1e-5 * np.sum(X * X)), 1e-8)


@fault(accuracy=1e-6)
def iteration_overflows_on_large_responses(X, y, lam):
    return by_conjugate_gradients(X, y.clip(-1e7, 1e7), lam, 1e-6)


@fault("kernel", accuracy=1e-8)
def kernel_iteration_nan_when_hard(K, y, lam):
    return right.kernel_by_lu(K, y, lam) * (np.nan if lam < 1e-6 * np.trace(K) else 1)


# Precision.


def to_bits(values, bits):
    mantissas, exponents = np.frexp(values.astype(np.float32))
    return np.ldexp(np.round(mantissas * 2 ** (bits + 1)) / 2 ** (bits + 1), exponents)


def with_gram_in(rounding, applies=lambda X: True):
    def fit(X, y, lam):
        X, y = X.astype(np.float32), y.astype(np.float32)
        rough = rounding(X) if applies(X) else X
        gram = (rough.T @ rough).astype(np.float32)
        return sl.lu_solve(
            sl.lu_factor(gram + lam * fits.eye(len(gram), X), check_finite=False),
            X.T @ y,
            check_finite=False,
        )

    return fit


FAULTS["tf32"] = Candidate(fit=with_gram_in(lambda X: to_bits(X, 10)))
FAULTS["tf32_from_1000_rows"] = Candidate(
    fit=with_gram_in(lambda X: to_bits(X, 10), lambda X: len(X) >= 1000 and X.shape[1] >= 8)
)
FAULTS["float16"] = Candidate(fit=with_gram_in(lambda X: X.astype(np.float16)))
FAULTS["bfloat16_from_32_columns"] = Candidate(
    fit=with_gram_in(lambda X: to_bits(X, 7), lambda X: X.shape[1] >= 32)
)


@fault(supports={"float32"})
def tf32_on_float32_input(X, y, lam):
    if X.dtype == np.float32:
        return with_gram_in(lambda X: to_bits(X, 10), lambda X: min(X.shape) >= 32)(X, y, lam)
    return smaller_gram(X, y, lam)


@fault()
def float32_with_lam_off_by_1e_3(X, y, lam):
    return svd(X.astype(np.float32), y.astype(np.float32), lam * 1.001)


@fault()
def returns_float16(X, y, lam):
    return svd(X, y, lam).astype(np.float16)


@fault()
def float32_step_behind_a_float64_result(X, y, lam):
    return svd(X.astype(np.float32), y.astype(np.float32), lam).astype(float)


# Where a factorisation fails.


def falling_back(name, instead, dtype=float, ones=False):
    def fit(X, y, lam):
        X, y = X.astype(dtype), y.astype(dtype)
        system = X.T @ X + dtype(lam) * np.eye(X.shape[1], dtype=dtype)
        try:
            return sl.cho_solve(sl.cho_factor(system), X.T @ y)
        except np.linalg.LinAlgError:
            return instead(system, X.T @ y)

    def with_ones(X, y, lam):
        theta = fit(np.c_[X, np.ones(len(X))], y, lam)
        return theta[:-1], theta[-1]

    FAULTS[name] = Candidate(fit=with_ones, intercept="penalized") if ones else Candidate(fit=fit)


falling_back("zeros_if_cholesky_fails", lambda A, b: 0 * b)
falling_back("zeros_if_cholesky_fails_in_float32", lambda A, b: 0 * b, np.float32)
falling_back("diagonal_if_cholesky_fails", lambda A, b: b / A.diagonal())
falling_back("zeros_beside_ones_if_cholesky_fails", lambda A, b: 0 * b, ones=True)
falling_back(
    "large_jitter_if_cholesky_fails",
    lambda A, b: np.linalg.solve(A + 1e-3 * A.trace() * np.eye(len(A)), b),
)


@fault("posterior", intercept="free")
def posterior_a_tenth_too_large_in_small_units(X, y, lam):
    """Rounding beside a column of ones moves it there too, but by less."""
    Z = X - X.mean(axis=0)
    inverse = svd(np.r_[Z, lam**0.5 * np.eye(X.shape[1])], np.eye(len(X) + X.shape[1]), 0.0)
    return inverse @ inverse.T * (1.1 if 1e-11 < lam < 1e-7 else 1)


# Where there was no verdict.


@fault("loo", penalty="mean")
def loo_counts_all_rows_when_there_are_many(X, y, lam):
    return right.loo_by_full_svd(X, y, lam * (len(y) - (len(y) < 50)))


@fault("gcv", intercept="free", supports={"sample_weight"})
def gcv_counts_the_residual_of_a_zero_weight(X, y, lam, sample_weight=None):
    w = np.ones(len(y)) if sample_weight is None else np.where(sample_weight > 0, sample_weight, 1)
    return right.gcv_by_spectrum(X, y, lam, w)


def with_a_zero_weight(name, applies, wrong):
    def fit(X, y, lam, sample_weight=None):
        coef, intercept = centred(svd)(X, y, lam, sample_weight)
        if sample_weight is None or sample_weight.all() or not applies(X):
            return coef, intercept
        Z = fits.centre(X, y, sample_weight)[0]
        return wrong(coef) if is_tiny(lam, Z, 1e-10) else coef, intercept

    FAULTS[name] = Candidate(fit=fit)


with_a_zero_weight(
    "zero_weight_and_wide", lambda X: X.shape[1] > len(X), lambda coef: 0 * coef + 42
)
with_a_zero_weight("zero_weight_and_tall", lambda X: X.shape[1] < len(X), lambda coef: 0 * coef)
