"""What every reference function does with dtypes, layouts, targets, weights and the intercept."""

import subprocess
import sys

import numpy as np
import pytest

from properties.tolerances import assert_rounds_to
from ridgecheck import reference

# Small integers of mild conditioning, which every dtype holds exactly.
TALL = np.array([[1, 0], [0, 2], [1, 1], [3, 1], [2, 2], [0, 1]])
WIDE = np.array([[1, 0, 2, 1, 0], [0, 1, 1, 3, 2], [2, 2, 0, 1, 0], [1, 3, 1, 0, 3]])
TARGETS = np.array([[1, 2, 0], [2, 0, 1], [4, 1, 3], [0, 3, 1], [2, 2, 5], [1, 0, 0]])
WEIGHTS = np.array([2, 0, 1, 3, 1, 1])
LAMS = [4, 0.5, 32]

# The result of each has the targets along its last axis.
BY_TARGET = {
    "fit": lambda X, y, **options: reference.fit(X, y, 2, **options).coef,
    "intercept": lambda X, y, **options: reference.fit(X, y, 2, **options).intercept,
    "primal": lambda X, y, **options: reference.primal(X, y, 2, **options).coef,
    "dual": lambda X, y, **options: reference.dual(X, y, 2, **options).coef,
    "augmented_qr": lambda X, y, **options: reference.augmented_qr(X, y, 2, **options).coef,
    "svd": lambda X, y, **options: reference.svd(X, y, 2, **options).coef,
    "minimum_norm": lambda X, y, **options: reference.minimum_norm(X, y, **options).coef,
    "large_penalty_limit": reference.large_penalty_limit,
    "standardized": lambda X, y, **options: reference.standardized_fit(X, y, 2, **options).coef,
    "path": lambda X, y, **options: reference.path(X, y, LAMS, **options),
    "predict": lambda X, y, **options: reference.predict(X, y, 2, X, **options),
    "dual_predict": lambda X, y, **options: reference.dual_predict(X, y, 2, X, **options),
    "alpha": lambda X, y, **options: reference.dual_coefficients(X, y, 2, **options),
    "loo_path": lambda X, y, **options: reference.loo_path(X, y, LAMS, **options),
    "loo_shortcut": lambda X, y, **options: reference.loo_shortcut(X, y, 2, **options),
    "loo_refits": lambda X, y, **options: reference.loo_refits(X, y, 2, **options),
}
each_function = pytest.mark.parametrize("function", BY_TARGET.values(), ids=BY_TARGET)


@pytest.fixture(params=[TALL, WIDE], ids=["tall", "wide"])
def X(request):
    return request.param.astype(float)


@pytest.fixture
def Y(X):
    return TARGETS[: len(X)].astype(float)


@pytest.fixture(params=["plain", "intercept", "weights", "intercept and weights"])
def options(request, X):
    chosen = {"intercept": True} if "intercept" in request.param else {}
    return chosen | ({"sample_weight": WEIGHTS[: len(X)]} if "weights" in request.param else {})


@each_function
def test_targets_are_independent(function, X, Y, options):
    separately = np.stack([function(X, y, **options) for y in Y.T], axis=-1)
    assert_rounds_to(function(X, Y, **options), separately)
    assert_rounds_to(function(X, Y[:, :1], **options), separately[..., :1])


@each_function
def test_any_dtype_or_layout_gives_float64_and_is_left_unchanged(function, X, Y, options):
    wanted = function(X, Y, **options)
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    for design in X, X.astype(np.float32), X.astype(np.uint8), np.asfortranarray(X), strided:
        given, responses = design.copy(), Y.astype(design.dtype)
        got = function(design, responses, **options)
        assert got.dtype == np.float64
        assert_rounds_to(got, wanted)
        assert np.array_equal(design, given)
        assert np.array_equal(responses, Y)


def test_one_target_has_a_float_intercept_which_is_zero_unless_asked_for(X, Y):
    assert reference.fit(X, Y[:, 0], 1).intercept == 0
    assert type(reference.fit(X, Y[:, 0], 1, intercept=True).intercept) is float


def test_routes_to_the_same_fit_agree(X, Y, options):
    wanted = reference.fit(X, Y, 4, **options)
    Gamma, gamma = 2 * np.eye(X.shape[1]), np.sum(wanted.coef**2)
    solvers = reference.primal, reference.dual, reference.augmented_qr, reference.svd
    budgeted = reference.budget(X, Y, gamma, **options)
    for fitted in (
        *(solver(X, Y, 4, **options) for solver in solvers),
        reference.tikhonov(X, Y, Gamma, **options),
        budgeted,
    ):
        assert_rounds_to(fitted.coef, wanted.coef)
        assert_rounds_to(fitted.intercept, wanted.intercept)
    assert_rounds_to(budgeted.lam, 4)
    assert_rounds_to(reference.path(X, Y, LAMS, **options)[0], wanted.coef)
    shortest = reference.minimum_norm(X, Y, **options).coef
    assert_rounds_to(reference.fit(X, Y, 0, **options).coef, shortest)
    limit = reference.large_penalty_limit(X, Y, **options)
    assert_rounds_to(1e30 * reference.fit(X, Y, 1e30, **options).coef, limit)


def test_routes_to_the_same_predictions_agree(X, Y, options):
    """Rows of zero weight are predicted too."""
    coef, intercept = reference.fit(X, Y, 4, **options)
    hat = reference.hat_matrix(X, 4, **options)
    for predictions in (
        reference.predict(X, Y, 4, X, **options),
        reference.dual_predict(X, Y, 4, X, **options),
        hat @ Y,
    ):
        assert_rounds_to(predictions, X @ coef + intercept)
    assert_rounds_to(reference.leverages(X, 4, **options), hat.diagonal())
    assert_rounds_to(reference.degrees_of_freedom(X, 4, **options), hat.trace())
    alpha = reference.dual_coefficients(X, Y, 4, **options)
    weights = np.reshape(options.get("sample_weight", 1), (-1, 1))
    assert_rounds_to(4 * alpha, weights * (Y - hat @ Y))
    rss, n = np.sum(weights * (Y - hat @ Y) ** 2), len(X)
    assert_rounds_to(reference.gcv(X, Y, 4, **options), rss / n / (1 - hat.trace() / n) ** 2)
    effects = reference.predict(2 * X, Y, 4, 2 * X, **options) - hat @ Y
    assert_rounds_to(reference.refit_sensitivity(X, Y, 4, 2 * X, **options), effects)


def test_routes_to_the_same_held_out_errors_agree(X, Y, options):
    refits = np.array([reference.loo_refits(X, Y, lam, **options) for lam in LAMS])
    assert_rounds_to(reference.loo_path(X, Y, LAMS, **options), refits)
    assert_rounds_to(reference.loo(X, Y, 4, **options), refits[0])
    assert_rounds_to(reference.loo_shortcut(X, Y, 4, **options), refits[0])
    pooled = reference.cross_validate(X, Y, 4, reference.k_fold(len(X), len(X)), **options).pooled
    assert_rounds_to(
        pooled, reference.mse(Y, Y - refits[0], sample_weight=options.get("sample_weight"))
    )


def test_selection_on_a_fine_grid(X, Y, options):
    lams, weights = np.logspace(-1, 2, 12), options.get("sample_weight")
    residuals = reference.loo_path(X, Y, lams, **options)
    scores = [reference.mse(errors, 0 * errors, sample_weight=weights) for errors in residuals]
    assert reference.select_by_loo(X, Y, lams, **options) == lams[np.argmin(scores)]
    scores = [reference.gcv(X, Y, lam, **options) for lam in lams]
    assert reference.select_by_gcv(X, Y, lams, **options) == lams[np.argmin(scores)]


def test_a_fit_to_no_rows_predicts_zero():
    for residuals in reference.loo, reference.loo_refits, reference.loo_shortcut:
        assert_rounds_to(residuals([[1, 2]], [3], 1), [3])
    assert_rounds_to(reference.gcv([[1, 2]], [3], 1), 9)


def test_one_row_with_an_intercept_leaves_nothing_to_the_slopes(capfd):
    coef, intercept = reference.fit([[1, 2]], [3], 1, intercept=True)
    assert (*coef, intercept) == (0, 0, 3)
    assert reference.dual_coefficients([[1, 2]], [3], 1, intercept=True) == 0
    assert reference.budget([[1, 2]], [3], 0, intercept=True).lam == 0
    assert capfd.readouterr() == ("", "")  # LAPACK prints a complaint about an empty matrix.


def test_zero_kernel_is_a_kernel():
    assert_rounds_to(reference.kernel_ridge(np.zeros((2, 2)), [2, 4], 2), [1, 2])


def test_linear_kernel_gives_the_dual_coefficients(X, Y):
    weights = WEIGHTS[: len(X)]
    alpha = reference.kernel_ridge(X @ X.T, Y, 4, sample_weight=weights)
    assert_rounds_to(alpha, reference.dual_coefficients(X, Y, 4, sample_weight=weights))


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_kernel_rounded_to_float32_is_accepted_at_any_scale(scale):
    K = scale * np.array([[1, 1e-7], [0, -1e-7]])
    assert_rounds_to(scale * reference.kernel_ridge(K, [2, 3], scale), [1, 3])


def test_certificate_measures_each_condition():
    """For X = [1] and y = 2, the gradient at b is (1 + lam) b - 2."""
    assert reference.kkt_certificate([[1]], [2], 4, [3], 2) == (7, 5, 10)
    assert reference.kkt_certificate([[1]], [2], 4, [1], 3) == (2, 0, 9)
    assert reference.budget([[1]], [2], 0).certificate == (0, 0, 0)


def test_zero_budget_is_slack_when_there_is_nothing_to_fit():
    assert reference.budget([[1]], [0], 0).lam == 0


def test_certificate_of_the_budget_is_that_of_its_answer(X, Y, options):
    found = reference.budget(X, Y, 0.25, **options)
    assert (
        reference.kkt_certificate(X, Y, 0.25, found.coef, found.lam, **options) == found.certificate
    )


def test_budget_does_not_spend_itself_on_rounding_noise():
    found = reference.budget(np.diag([1, 1e-17]), [2, 1e17], 1)
    assert_rounds_to([*found.coef, found.lam], [1, 0, 1])


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_uniqueness_does_not_depend_on_either_scale(scale):
    assert reference.tikhonov_is_unique([[scale, 0]], [[0, 1]])
    assert reference.tikhonov_is_unique([[1, 0]], [[0, scale]])
    assert not reference.tikhonov_is_unique([[0.1 * scale, 0.7 * scale]], [[1, 7]])


def test_uniqueness_follows_the_intercept_and_the_weights():
    X, Gamma = [[1], [1], [2]], [[0]]
    assert reference.tikhonov_is_unique(X, Gamma, sample_weight=[1, 1, 0])
    assert reference.tikhonov_is_unique(X, Gamma, intercept=True)
    assert not reference.tikhonov_is_unique(X, Gamma, intercept=True, sample_weight=[1, 1, 0])


@pytest.mark.parametrize(
    ("scaling", "shift", "scale"),
    [
        ("population", [1, 0.1, 0], [np.sqrt(3) / 4, 1, 1]),
        ("sample", [1, 0.1, 0], [1 / 2, 1, 1]),
        ("rms", [0, 0, 0], [np.sqrt(19) / 4, 0.1, 1]),
        ("minmax", [0.25, 0.1, 0], [1, 1, 1]),
    ],
)
def test_scalers_count_weights_as_repeats_and_spare_constant_columns(scaling, shift, scale):
    X, weights = np.array([[0.25, 0.1, 0], [1.25, 0.1, 0], [9, 9, 9]]), [1, 3, 0]
    assert_rounds_to(reference.learn_scaler(X, scaling, sample_weight=weights), [shift, scale])


@pytest.mark.parametrize("scaling", ["population", "sample", "rms", "minmax"])
def test_standardized_fit_is_a_diagonal_penalty(scaling, X, Y, options):
    scale = reference.learn_scaler(X, scaling, sample_weight=options.get("sample_weight")).scale
    wanted = reference.tikhonov(X, Y, 2 * np.diag(scale), **options)
    fitted = reference.standardized_fit(X, Y, 4, scaling=scaling, **options)
    assert_rounds_to(fitted.coef, wanted.coef)
    assert_rounds_to(fitted.intercept, wanted.intercept)


def test_scalers_serve_small_ranges_and_two_rows():
    assert_rounds_to(reference.learn_scaler([[1], [1.5]], "minmax").scale, [0.5])
    assert_rounds_to(reference.learn_scaler([[0], [2]], "sample").scale, [np.sqrt(2)])
    assert reference.learn_scaler([[0.1]]).transform([[0.1]]) == 0


def test_penalty_conventions_convert():
    assert (reference.lam_from_damping(3), reference.lam_from_mean_loss(3, 5)) == (9, 15)


def test_sensitivity_is_a_difference_from_the_starting_point():
    def model(rows):
        return rows[:, 0] * rows[:, 1] ** 2

    assert reference.one_at_a_time(model, [2, 3], [1, 2]).tolist() == [9, 32]
    assert reference.joint_sensitivity(model, [2, 3], [[1, 2]]).tolist() == [57]


@pytest.mark.parametrize("scaling", ["population", "minmax"])
def test_validation_learns_scale_and_penalty_from_the_training_weights(scaling, X, Y):
    weights = WEIGHTS[: len(X)]
    training = {"intercept": True, "sample_weight": weights[:-1]}
    coef, level = reference.standardized_fit(
        X[:-1], Y[:-1], weights[:-1].sum() / 2, scaling=scaling, **training
    )
    found = reference.cross_validate(
        X,
        Y,
        1 / 2,
        [[len(X) - 1]],
        intercept=True,
        sample_weight=weights,
        scaling=scaling,
        mean_loss=True,
    )
    assert_rounds_to(found.per_fold, [reference.mse(Y[-1], X[-1] @ coef + level)])


def test_metrics_weight_rows_and_pool_targets():
    Y, predictions = [[1, 2], [2, 4], [8, 8]], [[0, 2], [4, 1], [0, 0]]
    metrics = reference.mse, reference.rmse, reference.mae, reference.mape, reference.r_squared
    values = [metric(Y, predictions, sample_weight=[3, 1, 0]) for metric in metrics]
    assert_rounds_to(values, [2, np.sqrt(2), 1, 475 / 8, 1 - 16 / 3.75])


def test_leave_p_out_lists_the_subsets_in_order():
    assert np.array_equal(reference.leave_p_out(3, 2), [[0, 1], [0, 2], [1, 2]])


def test_a_seed_fixes_the_splits():
    def shuffled(seed):
        return np.concatenate(reference.k_fold(20, 4, seed=seed)).tolist()

    def sampled(**seed):
        return np.concatenate(reference.monte_carlo_splits(20, 10, 3, **seed)).tolist()

    assert shuffled(1) == shuffled(1) != shuffled(2) != shuffled(None) == list(range(20))
    assert sampled() == sampled(seed=0) != sampled(seed=1)
    assert all(len(set(fold)) == 10 for fold in reference.monte_carlo_splits(20, 10, 3))


def test_importing_the_reference_loads_only_linear_algebra():
    code = "import sys, ridgecheck.reference; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"scipy.optimize", "scipy.stats", "hypothesis", "flint", "mpmath"} & set(
        loaded.stdout.split()
    )
