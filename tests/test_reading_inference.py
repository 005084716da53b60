"""Values that are supplied, and models that are excused, hide no fault."""

import numpy as np
import pytest

from ridgecheck import UsageError, check, probe
from ridgecheck.operations import FIT
from ridgecheck.search import running
from ridgecheck.search.plan import Plan
from ridgecheck.search.sweep import Task
from tests.checking import read, remark, verdicts
from tests.zoo import as_written
from tests.zoo.as_written import GUESSED_FORMS, RARER_FORMS, centred, slopes

pytestmark = pytest.mark.usefixtures("short_sweep")
FORMS = RARER_FORMS | GUESSED_FORMS


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.__name__)
@pytest.mark.sampled(4)
def test_a_right_solver_is_right_and_a_wrong_one_is_wrong(form, monkeypatch):
    operation, library = FORMS[form]
    if library:
        pytest.importorskip(library)
    assert verdicts(form) == {operation: True}
    for fault in (2e-3, *[0.3] * (form in RARER_FORMS)):
        monkeypatch.setattr(as_written, "FAULT", fault)
        assert verdicts(form) == {operation: False}


def test_a_choice_by_folds_is_judged_with_one_row_to_a_fold():
    def skips_the_last(X, y, alphas, n_splits=5):
        return as_written.best_by_folds(X, y, alphas[:-1] if len(y) < 9 else alphas, n_splits)

    for form, verdict in ((as_written.best_by_folds, "passed"), (skips_the_last, "failed")):
        report = check(form, profile="quick", only="matches_oracle", explain=False)
        assert report.verdict == verdict
        assert "n_splits=len(y)" in report.declaration.called_as


def test_scores_that_happen_to_be_as_many_as_the_coefficients_are_not_read_as_them():
    def evaluate(X, y, alpha):
        return {"by_part": np.ravel(X @ slopes(X, y, alpha))[:5]}

    with pytest.raises(UsageError, match="No way of calling"):
        read(evaluate)


def test_a_jitter_under_another_objective_is_not_taken_for_a_tolerance():
    report = check(lambda A, b, alpha: slopes(A, b, len(b) * alpha + 1e-8), profile="quick")
    assert (report.flags, report.other.verdict) == ({"penalty": "mean"}, "failed")


def test_the_noise_of_a_singular_kernel_system_is_not_taken_for_a_curve():
    def forgets_the_identity(X, y, X_test, kernel, lam):
        return kernel(X_test, X) @ np.linalg.solve(kernel(X, X) + lam, y)

    assert verdicts(forgets_the_identity) == {"predict": False}


def test_a_guess_is_reported_and_stands_only_if_the_answer_is_ridge():
    def not_factors(X, y, lam, penalty_factor):
        return slopes(X, y, lam) + 0.1 * y.mean() * penalty_factor

    assert "chose penalty_factor" in remark(as_written.penalty_factors)
    with pytest.raises(UsageError, match="--with penalty_factor=VALUE"):
        read(not_factors)


def test_a_switch_is_not_turned_until_the_answer_is_right():
    def ridge(X, y, lam, fit_intercept):
        return (slopes(X, y, lam), y.mean()) if fit_intercept else slopes(X, y, lam)

    with pytest.raises(UsageError, match="--with fit_intercept=VALUE"):
        read(ridge)


def test_a_constant_is_put_back():
    read(as_written.penalty_as_a_constant)
    assert as_written.RIDGE == 1.0


def test_standardised_coefficients_are_said_to_be_and_their_intercept_is_judged():
    def half_converted(X, y, alpha):
        coef, _ = centred(X / X.std(axis=0), y, alpha)
        return coef, y.mean() - X.mean(axis=0) @ coef

    form = as_written.standardised_coefficients
    assert verdicts(form, standardize="population") == {"fit": True}
    assert "does not return the scales" in remark(form)
    assert verdicts(half_converted, standardize="population") == {"fit": False}


def test_the_means_and_scales_that_come_with_a_fit_are_judged_with_it():
    def forms(slip):
        def with_means(X, y, lam):
            return {"w": centred(X, y, lam)[0], "b": y.mean(), "x_mean": slip * X.mean(axis=0)}

        def with_scales(X, y, lam):
            mu, sd = slip * X.mean(axis=0), X.std(axis=0)
            return np.r_[y.mean(), centred(X / sd, y, lam)[0]], mu, sd

        def in_a_tuple(X, y, lam):
            mu, level = slip * X.mean(axis=0), y.mean()
            return centred(X, y, lam)[0], mu, level

        return [
            verdicts(with_means),
            verdicts(in_a_tuple),
            verdicts(with_scales, standardize="population"),
        ]

    assert forms(1) == [{"fit": True}] * 3
    assert forms(0) == [{"fit": False}] * 3


def misspelt(X, y, alpha):
    return np.linalg.solve(X.T @ X + alpah * np.eye(X.shape[1]), X.T @ y)  # noqa: F821


def identity_of_the_rows(y, X, alpha):
    return np.linalg.solve(X.T @ X + alpha * np.eye(len(X)), X.T @ y)


def leaves_out_the_transpose(X, y, alpha):
    # On the transpose of X, these are the right dual coefficients.
    return np.linalg.inv(X.T @ X + alpha * np.eye(X.shape[1])) @ y


class CallsWhatIsGone:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        self.w = np.linalg.solve_ridge(X, y, self.alpha)


@pytest.mark.parametrize(
    "broken", [misspelt, identity_of_the_rows, leaves_out_the_transpose, CallsWhatIsGone]
)
@pytest.mark.sampled(4)
def test_code_that_raises_by_its_own_fault_fails(broken):
    report = check(broken, profile="quick", only="returns", explain=False, fail_fast=True)
    assert report.verdict == "failed"
    assert "Traceback" in str(report)


def on_unit_rows(X, y, alpha):
    return slopes(X / np.linalg.norm(X, axis=1, keepdims=True), y, alpha)


def huber(X, y, alpha):
    weights = np.ones(len(y))
    for _ in range(40):
        coef, intercept = centred(X, y, alpha, weights)
        weights = 1 / np.maximum(np.abs(y - X @ coef - intercept), 0.3)
    return coef, intercept


def labels(X, y, X_test, alpha):
    return np.sign(X_test @ slopes(X, y, alpha))


def never_below_zero(X, y, X_test, alpha):
    return np.clip(X_test @ slopes(X, y, alpha), 0, None)


def recodes_labels(X, y, alpha):
    return slopes(X, 2 * y - 1, alpha)


def one_hot(X, y, alpha):
    return slopes(X, np.eye(10)[y], alpha)


def on_logarithms(X, y, X_test, alpha):
    return np.expm1(X_test @ slopes(X, np.log1p(y), alpha))


def shrinks_the_mean(X, y, X_test, alpha):
    Z, new = (np.c_[(rows - X.mean(0)) / X.std(0), np.ones(len(rows))] for rows in (X, X_test))
    return new @ slopes(Z, y, alpha)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (on_unit_rows, "each row to length 1"),
        (huber, "outlier"),
        (on_logarithms, "logarithm of y"),
        (labels, "class labels"),
        (recodes_labels, "takes y for class labels"),
        (one_hot, "takes class labels"),
        (never_below_zero, "clips"),
    ],
)
def test_another_model_is_told_so(model, words):
    with pytest.raises(UsageError, match=f"not linear ridge.*{words}"):
        read(model)


def test_a_penalised_intercept_beside_standardised_columns_is_another_objective():
    report = check(shrinks_the_mean, profile="quick", only="matches_oracle")
    assert report.flags == {"intercept": "shrunk", "standardize": "population"}
    assert report.other.passed


def wrong_on_unit_rows(X, y, alpha):
    return 1.2 * on_unit_rows(X, y, alpha)


def drops_a_row(X, y, alpha):
    return slopes(np.delete(X, 7 % len(y), 0), np.delete(y, 7 % len(y)), alpha)


def wrong_on_logarithms(X, y, alpha):
    return slopes(X, np.log(np.abs(y)), alpha) * 1.1


def truncates(X, y, X_test, alpha):
    return (1e3 * X_test @ slopes(X, y, alpha)).astype(int) / 1e3


def wrong_and_shrinks_the_mean(X, y, X_test, alpha):
    return shrinks_the_mean(X, y + (y - y.mean()) / 5, X_test, alpha)


@pytest.mark.parametrize(
    "wrong",
    [wrong_on_unit_rows, drops_a_row, wrong_on_logarithms, truncates, wrong_and_shrinks_the_mean],
)
def test_a_fault_that_resembles_another_model_is_judged(wrong):
    assert list(verdicts(wrong).values()) == [False]


@pytest.mark.parametrize("factor", [1, 1.1])
def test_the_coefficients_of_a_classifier_are_judged(factor):
    class Classifier:
        def __init__(self, alpha):
            self.alpha = alpha

        def fit(self, X, y):
            self.w = factor * slopes(X, y, self.alpha)

        def predict(self, X):
            return np.sign(X @ self.w)

    assert verdicts(Classifier) == {"fit": factor == 1}
    assert "predictions went unchecked" in remark(Classifier)


@pytest.mark.parametrize("slip", [1, 1.2])
def test_a_descent_that_stops_short_is_wrong_and_is_told_if_its_gradient_is_right(slip):
    def descend(X, y, l2, lr=1e-3, epochs=50):
        w = np.zeros(X.shape[1])
        for _ in range(epochs):
            w -= lr * (X.T @ (X @ w - slip * y) / len(y) + l2 * w)
        return w

    assert verdicts(descend, penalty="mean") == {"fit": False}
    assert ("not at its gradient" in read(descend).declaration.reading.cause) == (slip == 1)


def guarded(scales_of):
    def fit(X, y, lam):
        scales = scales_of(X.std(axis=0))
        coef, intercept = centred(X / scales, y, lam)
        return coef / scales, intercept

    return fit


@pytest.mark.parametrize(
    ("scales_of", "formula"),
    [
        (lambda sd: sd + 1e-12, "lam*(1+1e-12/sd_x)**2"),
        (lambda sd: np.sqrt(sd**2 + 1e-8), "lam*(1+1e-8/sd_x**2)"),
        (lambda sd: np.maximum(sd, 1e-6), "lam*max(1,1e-6/sd_x)**2"),
        (lambda sd: np.where(sd < 1e-9, 1, sd), "lam*where(sd_x<1e-9,1/sd_x**2,1)"),
        (lambda sd: np.where(sd < 1e-6, 7 * sd, sd), "sum"),
    ],
)
def test_a_guard_on_the_scales_is_named_and_a_fault_there_is_not(scales_of, formula):
    assert str(probe(guarded(scales_of)).match.convention.penalty) == formula


def test_a_guard_is_another_objective_under_which_it_passes():
    report = check(guarded(lambda sd: sd + 1e-8), profile="quick", only="matches_oracle")
    assert (report.verdict, report.other.verdict) == ("failed", "passed")


def test_weights_under_any_name_stand_only_if_they_count_rows(monkeypatch):
    def weighted(X, y, pi, lam):
        return centred(X, y, lam, 1 * pi)

    def scaled(X, y, pi, lam):
        return slopes(X, pi * y, lam)

    assert "sample_weight" in next(iter(read(weighted).declaration.supports.values()))
    assert verdicts(weighted) == {"fit": True}
    with pytest.raises(UsageError, match="--with pi=VALUE"):
        read(scaled)
    monkeypatch.setattr(as_written, "FAULT", 2e-3)
    assert verdicts(weighted) == {"fit": False}


def test_a_parameter_that_comes_near_text_is_given_nothing():
    seen = []

    def tagged(X, y, lam, tag):
        seen.append(f"{tag}.npy")
        return slopes(X, y * tag, lam)

    with pytest.raises(UsageError, match="--with tag=VALUE"):
        read(tagged)
    assert not any("1. 1." in name for name in seen)


@pytest.mark.parametrize("slip", [1, 1.2])
def test_a_fixed_step_is_named_as_the_cause_of_divergence(slip):
    def descend(X, y, l2, lr=0.02, epochs=3000):
        w = np.zeros(X.shape[1])
        for _ in range(epochs):
            w -= lr * (X.T @ (X @ w - slip * y) / len(y) + l2 * w)
        return w

    assert ("its step is fixed" in read(descend).declaration.reading.cause) == (slip == 1)


@pytest.mark.parametrize(("factor", "verdict"), [(0, "passed"), (0.5, "failed")])
def test_a_column_of_ones_that_is_taken_for_the_intercept_is_another_objective(factor, verdict):
    def ridge(X, y, alpha):
        if not (X[:, 0] == 1).all():
            return slopes(X, y, alpha)
        coef, intercept = centred(X[:, 1:], y, alpha * (1 - factor))
        return np.r_[intercept, coef]

    report = check(ridge, profile="quick", only="matches_oracle")
    assert (report.verdict, report.flags) == ("failed", {"intercept": "first"})
    assert report.other.verdict == verdict


def test_none_is_excused_only_where_raising_would_be():
    def giving_up_above(condition):
        def fit(X, y, lam):
            system = X.T @ X + lam * np.eye(X.shape[1])
            return None if np.linalg.cond(system) > condition else slopes(X, y, lam)

        return check(fit, profile="quick", only=["matches_oracle", "right_shape"], explain=False)

    assert "it raised, or returned None, where" in str(report := giving_up_above(1e15))
    assert report.passed
    assert giving_up_above(1e8).verdict == "failed"


def looping(fault):
    def fit(X, y, lam):
        for _ in range(len(X) * X.shape[1] ** 2):
            pass
        return slopes(X, y, lam) * fault(*X.shape)

    return fit


def test_loops_in_python_get_the_long_side_of_each_large_problem():
    def shape(profile, subject):
        return Plan(profile, 0).problem(Task(FIT, "large", 4), read(subject).declaration)[0].X.shape

    slow = looping(lambda n, p: 1)
    assert shape("thorough", slow) == shape("default", slopes) == (71, 1103)
    rows, columns = shape("default", slow)
    assert (rows < 10, columns) == (True, 1103)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "verdict"),
    [
        (lambda n, p: 1, "passed"),
        (lambda n, p: 2 if p > 1000 else 1, "failed"),
        (lambda n, p: 2 if min(n, p) > 200 else 1, "failed"),
    ],
)
def test_loops_in_python_hide_no_fault_at_a_large_size(fault, verdict):
    report = check(looping(fault), only="matches_oracle", explain=False, fail_fast=True)
    assert report.verdict == verdict
    assert ("the largest problems were cut down" in repr(report)) == report.passed


def test_a_slow_run_ends_once_it_has_failed(monkeypatch):
    monkeypatch.setattr(running, "SECONDS_ONCE_WRONG", 0.0)
    right, wrong = (
        check(each, profile="quick", only="matches_oracle", explain=False)
        for each in (slopes, drops_a_row)
    )
    assert (right.verdict, right.stopped) == ("passed", "")
    assert (wrong.verdict, wrong.stopped) == ("failed", running.SLOW_AND_WRONG)


def probing(score, slip=1.0):
    def probe(z_train, y_train, z_test, y_test, ridge):
        w = slopes(z_train, y_train, ridge)
        guesses = slip * (z_test @ w)
        return {"rows": len(y_test), "score": score(y_test, guesses)}

    return probe


def r_squared(y, got):
    return 1 - float(np.sum((y - got) ** 2)) / float(np.sum((y - y.mean()) ** 2))


def test_a_function_that_returns_only_a_score_is_judged_by_the_predictions_behind_it():
    report = check(probing(r_squared), profile="quick", only=["matches_oracle", "returns"])
    assert report.passed
    assert "its variable guesses is judged, and the score is held to be the R²" in str(report)
    assert "leave a score undefined" in str(report)
    assert "checked on data of ordinary scale only" in repr(report)
    assert verdicts(probing(r_squared, slip=1.01)) == {"predict": False}


def test_its_coefficients_serve_where_it_keeps_no_predictions():
    def test_error(X, y, X_test, y_test, lam):
        coef, intercept = centred(X, y, lam)
        return np.abs(X_test @ coef + intercept - y_test).mean()

    assert verdicts(test_error) == {"fit": True}


def test_a_right_variable_does_not_excuse_a_wrong_score():
    with pytest.raises(UsageError, match="No way of calling"):
        read(probing(lambda y, got: np.mean((y - got[::-1]) ** 2)))

    def wrong_when_wide(X, y, X_test, y_test, lam):
        guesses = X_test @ slopes(X, y, lam)
        return np.mean((guesses - y_test) ** 2) if len(X) >= X.shape[1] else 42.0

    with pytest.raises(UsageError, match="No way of calling"):
        read(wrong_when_wide)


@pytest.mark.parametrize("has_predictions", [True, False])
@pytest.mark.parametrize("slip", [1, 1.001])
def test_the_score_is_checked_on_shapes_that_no_trial_call_has(slip, has_predictions):
    def by_predictions(X, y, X_test, y_test, lam):
        guesses = X_test @ slopes(X, y, lam)
        return np.mean((guesses - y_test) ** 2) * slip ** (X.shape == (4, 3))

    def by_coefficients(X, y, X_test, y_test, lam):
        coef, intercept = centred(X, y, lam)
        return np.mean((X_test @ coef + intercept - y_test) ** 2) * slip ** (X.shape == (4, 3))

    subject = by_predictions if has_predictions else by_coefficients
    report = check(subject, only="returns", explain=False)
    assert report.passed == (slip == 1)
    assert ("the mean squared error of its own predictions is" in str(report)) == (slip != 1)


def test_raising_is_excused_only_where_the_score_is_undefined():
    def fussy(y, got):
        return r_squared(y, got) if len(y) != 2 else 1 / 0

    def mistaken(y, got):
        return r_squared(y, got) if len(y) > 1 else got[3]

    for score in (fussy, mistaken):
        report = check(probing(score), profile="quick", only="returns", explain=False)
        assert report.verdict == "failed"


@pytest.mark.parametrize("slip", [1, 1.01])
def test_a_forgetting_factor_is_switched_off_and_is_not_the_penalty(slip):
    class Filter:
        """With forgetting."""

        def __init__(self, dim, lam=0.99, delta=1.0):
            self.lam, self.gram, self.moments = lam, slip * delta * np.eye(dim), np.zeros(dim)

        def update(self, x, y):
            self.gram = self.lam * self.gram + np.outer(x, x)
            self.moments = self.lam * self.moments + y * x
            self.w = np.linalg.solve(self.gram, self.moments)

    assert verdicts(Filter) == {"stream": slip == 1}
    assert "chose lam" in remark(Filter)


@pytest.mark.parametrize("slip", [0, 1])
def test_rows_that_are_left_out_on_purpose_are_told_from_a_slip(slip):
    def readout(states, targets, ridge, washout=3):
        return slopes(states[washout + slip :], targets[washout + slip :], ridge)

    def with_a_split(X, y, alpha):
        split = len(y) // 2
        return slopes(X[:split], y[:split], alpha * (1 + slip / 7))

    assert verdicts(readout) == {"fit": not slip}
    if slip:
        assert verdicts(with_a_split) == {"fit": False}
    else:
        with pytest.raises(UsageError, match="keeps the others for testing"):
            read(with_a_split)


def test_a_loss_beside_the_coefficients_is_no_intercept_whatever_the_text_speaks_of():
    def ridge(A, b, alpha):
        """The caller standardises."""
        found = slopes(A, b, alpha), np.sum(b * b)
        return found[0], found[1]

    assert verdicts(ridge) == {"fit": True}


def test_an_intercept_is_no_score_whatever_the_docstring_speaks_of():
    def ridge(A, b, alpha):
        """Called for each step of leave-one-out."""
        found = centred(A, b, alpha * A.shape[1])
        return found[0], found[1]

    assert verdicts(ridge, penalty="lam*p") == {"fit": True}


def test_a_score_for_each_target_promises_no_pooled_one():
    def loo_error(X, Y, alpha):
        _, _ = Y.shape
        return [np.mean(as_written.loo_by_inverse(X, y, alpha) ** 2) for y in Y.T]

    assert list(read(loo_error).declaration.supports.values()) == [set()]


def test_an_unpenalised_column_and_a_mean_loss_are_named_in_one_run():
    def solve(X, y, lam):
        coef, level = centred(X[:, 1:], y, len(y) * lam)
        return np.r_[level, coef]

    report = check(solve, profile="quick", only="matches_oracle")
    assert report.flags == {"intercept": "first", "penalty": "mean"}
    assert report.other.passed


@pytest.mark.parametrize("are_weights", [False, True])
def test_a_constructors_w_is_swept_only_if_it_weighs_rows(are_weights):
    class Ridge:
        def __init__(self, alpha, w=None):
            self.alpha, self.given = alpha, w

        def fit(self, X, y):
            self.coef, self.bias = centred(X, y, self.alpha, self.given if are_weights else None)

    assert ("sample_weight" in read(Ridge).declaration.supports[FIT]) == are_weights


def test_a_baseline_pins_a_reading_from_inside(tmp_path):
    options = {"profile": "quick", "only": "matches_oracle", "baseline": tmp_path / "held.json"}
    check(probing(r_squared), update_baseline=True, **options)
    assert check(probing(r_squared), **options).passed
    assert check(probing(r_squared, slip=1.01), **options).verdict == "failed"
