"""Fits with one planted fault each. Apart from it, each is the correct `ridge` below."""

import numpy as np
import scipy.linalg as sl
import scipy.sparse as sp

from ridgecheck import Candidate
from tests.zoo import correct_fits as fits
from tests.zoo.correct_fits import centred, smaller_gram, svd
from tests.zoo.correct_iterations import by_conjugate_gradients

ridge = centred(smaller_gram)
FAULTS = {}


def fault(name=None, **fields):
    def plant(function):
        FAULTS[name or function.__name__] = Candidate(fit=function, **fields)
        return function

    return plant


def core_fault(core):
    """A fault in the solver behind the centring."""
    FAULTS[core.__name__] = Candidate(fit=lambda X, y, lam: centred(core)(X, y, lam))
    return core


def changed_penalty(name, change):
    fault(name)(lambda X, y, lam: ridge(X, y, change(lam, X)))


def only_when(name, applies, size=1e-3):
    """The coefficients are slightly off, but only on one kind of input."""

    @fault(name)
    def fit(X, y, lam):
        coef, intercept = ridge(X, y, lam)
        return coef * (1 + size * bool(applies(X, y, lam))), intercept


changed_penalty("lam_off_by_1e-9", lambda lam, X: lam * (1 + 1e-9))
changed_penalty("jitter_1e-14", lambda lam, X: lam + 1e-14)
changed_penalty("relative_jitter_1e-10", lambda lam, X: lam + 1e-10 * np.sum(X * X))
changed_penalty("lam_floor_1e-12", lambda lam, X: max(lam, 1e-12))
changed_penalty("lam_ceiling_1e12", lambda lam, X: min(lam, 1e12))
changed_penalty("lam_in_float32", lambda lam, X: float(np.float32(lam)))
changed_penalty("lam_times_n", lambda lam, X: lam * len(X))
changed_penalty("lam_squared", lambda lam, X: lam * lam)
changed_penalty("lam_halved", lambda lam, X: lam / 2)

only_when("two_rows_and_wide", lambda X, y, lam: len(X) == 2 and X.shape[1] > 8)
only_when("one_column", lambda X, y, lam: X.shape[1] == 1)
only_when("square", lambda X, y, lam: len(X) == X.shape[1])
only_when("one_more_column_than_rows", lambda X, y, lam: X.shape[1] == len(X) + 1)
only_when("exactly_17_by_13", lambda X, y, lam: X.shape == (17, 13))
only_when("very_wide", lambda X, y, lam: X.shape[1] > 10 * len(X))
only_when("between_50_and_200_rows", lambda X, y, lam: 50 < len(X) < 200)
only_when("zero_column", lambda X, y, lam: not X.any(axis=0).all())
only_when("zero_row", lambda X, y, lam: not X.any(axis=1).all())
only_when("duplicate_rows", lambda X, y, lam: len(np.unique(X, axis=0)) < len(X) and X.all())
only_when("symmetric", lambda X, y, lam: len(X) > 2 and np.array_equal(X, X.T) and X.all())
only_when("all_negative", lambda X, y, lam: X.size > 12 and (X < 0).all())
only_when("binary_response", lambda X, y, lam: set(y) == {0, 1})
only_when("lam_exactly_one", lambda X, y, lam: lam == 1)
only_when("huge_entries", lambda X, y, lam: np.abs(X).max() > 1e8)
only_when("tiny_response", lambda X, y, lam: np.abs(y).max() < 1e-8)
only_when("above_2000_rows", lambda X, y, lam: len(X) > 2000, 1e-5)
only_when("above_2000_columns", lambda X, y, lam: X.shape[1] > 2000, 1e-5)
only_when("both_above_500", lambda X, y, lam: min(X.shape) > 500, 1e-5)


@core_fault
def float32_gram(Z, t, lam):
    gram = (Z.T @ Z).astype(np.float32).astype(float)
    return np.linalg.solve(gram + lam * np.eye(len(gram)), Z.T @ t)


@core_fault
def float32_moment(Z, t, lam):
    return np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), (Z.T @ t).astype(np.float32))


def truncated(Z, t, lam, keep):
    U, s, Vt = np.linalg.svd(Z, full_matrices=False)
    return Vt.T @ (keep(s) * s / (s * s + lam) * (U.T @ t))


@core_fault
def spectrum_cut_at_1e_10(Z, t, lam):
    return truncated(Z, t, lam, lambda s: s > 1e-10 * s[0])


@core_fault
def absolute_cutoff(Z, t, lam):
    return truncated(Z, t, lam, lambda s: s > 1e-12)


@core_fault
def rank_capped_at_300(Z, t, lam):
    return truncated(Z, t, lam, lambda s: np.arange(len(s)) < 300)


@core_fault
def tail_dropped_when_large(Z, t, lam):
    return truncated(Z, t, lam, lambda s: (s > 1e-4 * s[0]) | (len(s) < 400))


@core_fault
def last_partial_block_dropped(Z, t, lam):
    whole = len(Z) // 512 * 512 or len(Z)
    return smaller_gram(Z[:whole], t[:whole], lam)


@core_fault
def float32_when_large(Z, t, lam):
    return smaller_gram(Z.astype(np.float32) if Z.size > 100_000 else Z, t, lam)


@core_fault
def iterates_when_large(Z, t, lam):
    return by_conjugate_gradients(Z, t, lam, 1e-3) if Z.shape[1] > 500 else svd(Z, t, lam)


@core_fault
def small_coefficients_zeroed(Z, t, lam):
    coef = svd(Z, t, lam)
    return np.where(np.abs(coef) < 1e-12, 0, coef)


@core_fault
def coefficients_clipped(Z, t, lam):
    return svd(Z, t, lam).clip(-1e10, 1e10)


@core_fault
def penalty_added_everywhere(Z, t, lam):
    return np.linalg.solve(Z.T @ Z + lam, Z.T @ t)


@core_fault
def duplicate_columns_dropped(Z, t, lam):
    _, first = np.unique(Z, axis=1, return_index=True)
    coef = np.zeros(Z.shape[1])
    coef[first] = svd(Z[:, first], t, lam)
    return coef


@core_fault
def nan_on_constant_column(Z, t, lam):
    lengths = np.linalg.norm(Z, axis=0)
    return smaller_gram(Z, t, lam) * lengths / lengths


@core_fault
def nan_on_constant_response(Z, t, lam):
    return svd(Z, t / np.abs(t).max(), lam) * np.abs(t).max()


@fault(precision="float64")
def float32_result(X, y, lam):
    return svd(X, y, lam).astype(np.float32)


@fault()
def rounded_to_12_decimals(X, y, lam):
    return svd(X, y, lam).round(12)


@fault()
def intercept_penalised(X, y, lam):
    return fits.penalised_ones(X, y, lam, np.ones(len(y)))


@fault()
def intercept_nearly_free(X, y, lam):
    A, system = fits.ones_system(X, lam, np.ones(len(y)))
    system[0, 0] += 1e-8
    theta = np.linalg.solve(system, A.T @ y)
    return theta[1:], theta[0]


@fault()
def intercept_is_mean_response(X, y, lam):
    return ridge(X, y, lam)[0], y.mean()


@fault()
def tiny_means_ignored(X, y, lam):
    if np.abs(X.mean(axis=0)).max() < 1e-8 * np.abs(X).max():
        return svd(X, y - y.mean(), lam), y.mean()
    return ridge(X, y, lam)


@fault()
def squeezed(X, y, lam):
    return svd(X, y, lam).squeeze()


@fault()
def column_vector(X, y, lam):
    return svd(X, y, lam)[:, None]


@fault()
def raises_on_one_row(X, y, lam):
    return svd(X, y, lam) * (1 / (len(y) - 1)) * (len(y) - 1)


@fault()
def centres_in_place(X, y, lam):
    means, level = X.mean(axis=0), y.mean()
    X -= means
    coef = svd(X, y - level, lam)
    return coef, level - means @ coef


@fault()
def overwrites_fortran_input(X, y, lam):
    U, s, Vt = sl.svd(X, full_matrices=False, overwrite_a=X.shape[1] > 1 < len(X))
    return Vt.T @ (s / (s * s + lam) * (U.T @ y))


@fault()
def assumes_c_order(X, y, lam):
    return svd(X.ravel(order="K").reshape(X.shape), y, lam)


@fault()
def assumes_contiguous_response(X, y, lam):
    return svd(X, np.lib.stride_tricks.as_strided(y, strides=[y.itemsize]), lam)


_memory = {}


@fault()
def caches_by_identity(X, y, lam):
    if _memory.get("X") is not X:
        _memory.update(X=X, parts=np.linalg.svd(X, full_matrices=False))
    U, s, Vt = _memory["parts"]
    return Vt.T @ (s / (s * s + lam) * (U.T @ y))


@fault()
def cache_forgets_lam(X, y, lam):
    key = X.shape, X.tobytes(), y.tobytes()
    if _memory.get("key") != key:
        _memory.update(key=key, coef=svd(X, y, lam))
    return _memory["coef"].copy()


@fault()
def caches_by_shape(X, y, lam):
    gram = _memory.setdefault(("gram", X.shape), X.T @ X)
    return np.linalg.solve(gram + lam * np.eye(len(gram)), X.T @ y)


@fault()
def reuses_its_output(X, y, lam):
    output = _memory.setdefault(("output", X.shape[1]), np.empty(X.shape[1]))
    output[:] = svd(X, y, lam)
    return output


def changed_weights(name, change):
    @fault(name)
    def fit(X, y, lam, sample_weight=None):
        return ridge(X, y, lam, None if sample_weight is None else change(sample_weight))


changed_weights("weights_squared", np.square)
changed_weights("weights_normalised", lambda w: w / w.mean())
changed_weights("weights_capped", lambda w: np.minimum(w, 1e6))
changed_weights("zero_weights_floored", lambda w: np.where(w == 0, 1e-8, w))


@fault()
def unweighted_centring(X, y, lam, sample_weight=None):
    root = np.sqrt(fits.floats(X, y, sample_weight)[2])
    coef = svd((X - X.mean(axis=0)) * root[:, None], (y - y.mean()) * root, lam)
    return coef, y.mean() - X.mean(axis=0) @ coef


@fault()
def divides_by_weights(X, y, lam, sample_weight=None):
    w = fits.floats(X, y, sample_weight)[2]
    return X.T @ sl.solve(X @ X.T + lam * np.diag(1 / w), y)


@fault(supports={"integer"})
def centres_in_the_input_type(X, y, lam):
    means = X.mean(axis=0).astype(X.dtype)
    coef = svd(X.astype(float) - means, y - y.mean(), lam)
    return coef, y.mean() - means @ coef


@fault(supports={"integer"})
def integer_gram_overflows(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y.astype(float))


@fault(supports={"float32"})
def three_digits_in_float32(X, y, lam):
    if X.dtype == np.float32:
        return svd(X.astype(float), y, lam) * (1 + 2.0**-9)
    return svd(X, y, lam)


@fault(supports={"multi_target"})
def one_mean_for_all_targets(X, y, lam):
    coef, _ = ridge(X, y, lam)
    return coef, y.mean() - X.mean(axis=0) @ coef


@fault(supports={"multi_target"})
def transposed_when_square(X, y, lam):
    coef = svd(X, y, lam)
    return coef.T if coef.shape == coef.T.shape else coef


@fault(supports={"multi_target"})
def more_targets_than_rows(X, y, lam):
    return svd(X, y, lam * (1 + (y.ndim == 2 and y.shape[1] > len(y))))


@fault(supports={"per_target_lam"})
def first_lam_for_all_targets(X, y, lam):
    return ridge(X, y, float(np.ravel(lam)[0]))


@fault(supports={"per_feature_lam"})
def per_feature_lam_when_wide(X, y, lam):
    if X.shape[1] > len(X):
        return svd(X, y, float(np.ravel(lam)[0]))
    return np.linalg.solve(X.T @ X + np.eye(X.shape[1]) * lam, X.T @ y)


@fault(supports={"sparse"})
def sparse_not_centred(X, y, lam):
    if sp.issparse(X):
        coef = svd(X.toarray(), y - y.mean(), lam)
        return coef, y.mean() - np.ravel(X.mean(axis=0)) @ coef
    return ridge(X, y, lam)


@fault(supports={"sparse", "multi_target", "float32"})
def sparse_weighted_and_many_targets(X, y, lam, sample_weight=None):
    return ridge(X, y, lam, None if sp.issparse(X) and y.ndim == 2 else sample_weight)


@fault(supports={"zero_lam"})
def not_minimum_norm(X, y, lam):
    if lam:
        return svd(X, y, lam)
    kept = sl.qr(X, pivoting=True)[2][: np.linalg.matrix_rank(X)]
    coef = np.zeros(X.shape[1])
    coef[kept] = np.linalg.lstsq(X[:, kept], y, rcond=None)[0]
    return coef


@fault(supports={"zero_lam"})
def zero_lam_without_cutoff(X, y, lam):
    return svd(X, y, lam)


@fault(supports={"zero_lam"})
def zero_lam_is_tiny_lam(X, y, lam):
    return svd(X, y, lam or 1e-10)


@fault(standardize="population")
def wrong_ddof(X, y, lam):
    return fits.standardised(X, y, lam, np.ones(len(y)), ddof=1)


@fault(penalty="mean")
def mean_loss_counts_rows(X, y, lam, sample_weight=None):
    return ridge(X, y, lam * len(y), sample_weight)


@fault(accuracy="direct")
def wrong_gram_side(X, y, lam):
    return centred(fits.dual_cholesky)(X, y, lam)


@fault(accuracy="stable")
def gram_claimed_stable(X, y, lam):
    return ridge(X, y, lam)


@fault(accuracy="direct")
def large_means_uncentred(X, y, lam):
    return fits.sufficient_statistics(X, y, lam, np.ones(len(y)))


@fault()
def undeclared_iterative(X, y, lam):
    return by_conjugate_gradients(X, y, lam, 1e-6)


@fault(accuracy=1e-6)
def stops_after_three_steps(X, y, lam):
    return by_conjugate_gradients(X, y, lam, 1e-6, steps=3)


@fault(accuracy=1e-4)
def step_ignores_weights(X, y, lam, sample_weight=None):
    """Gradient descent, which diverges once the weights are above 1."""
    w = fits.floats(X, y, sample_weight)[2]
    gram, moment = (X.T * w) @ X + lam * np.eye(X.shape[1]), X.T @ (w * y)
    step = 1 / (np.linalg.norm(X, 2) ** 2 + lam)
    coef, contraction = step * moment, np.eye(len(gram)) - step * gram
    for _ in range(20):  # each pass doubles the number of steps taken
        coef, contraction = coef + contraction @ coef, contraction @ contraction
    return coef
