"""Estimators with no adapter, built-in candidates, and the kinds of fault that libraries have."""

import numpy as np
import pytest

from ridgecheck import UsageError, check, oracle
from ridgecheck.candidates.builtin import BUILT_IN, built_in
from tests.libraries import require
from tests.proof.scoreboard import page
from tests.proof.scoreboard.causes import CAUSES
from tests.proof.scoreboard.judging import Row
from tests.proof.scoreboard.reproducing import with_output
from tests.proof.scoreboard.sentences import FAILED, PASSED
from tests.zoo.correct_fits import svd
from tests.zoo.faulty_fits import FAULTS
from tests.zoo.faulty_operations import FAULTS as OPERATION_FAULTS


class Homemade:
    def __init__(self, lam=1.0):
        self.lam = lam

    def fit(self, X, y):
        self.coef_ = svd(X, y, self.lam)
        return self

    def predict(self, X):
        return X @ self.coef_


class Mispredicting(Homemade):
    def predict(self, X):
        return np.abs(X) @ self.coef_


def test_a_plain_class_or_instance_needs_no_adapter():
    assert check(Homemade, profile="quick").grade == "stable"
    assert check(Homemade(5.0), profile="quick").grade == "stable"
    (finding,) = check(Mispredicting, profile="quick").findings
    assert finding.check == "predict.matches_oracle"


def test_an_estimator_without_a_penalty_is_refused():
    linear_model = pytest.importorskip("sklearn.linear_model")
    with pytest.raises(UsageError, match="X, y and a penalty"):
        check(linear_model.LinearRegression)


@pytest.mark.slow
def test_scikit_learn_ridge_by_name_and_as_an_instance(folder):
    linear_model = pytest.importorskip("sklearn.linear_model")
    status, report = folder.check("sklearn.linear_model:Ridge")
    assert (status, report["grade"]) == (0, "direct")
    assert report["coverage"]["capabilities"]["multi_target"] > 50
    report = check(linear_model.Ridge(fit_intercept=False), profile="quick")
    assert (report.grade, report.declaration.convention.intercept) == ("direct", "none")


@pytest.mark.slow
def test_the_snippet_for_an_estimator_needs_only_that_library(folder):
    pytest.importorskip("sklearn")
    _, report = folder.check(
        "sklearn.linear_model:Ridge", "--accuracy", "stable", "--only", "fit.m*"
    )
    snippet = report["findings"][0]["snippet"]
    folder.write("snippet.py", snippet)
    assert "ridgecheck" not in snippet
    assert "AssertionError" in folder.python("snippet.py").stderr


def test_a_tensor_with_gradients_converts():
    class Tensor:
        def __init__(self, values, attached=True):
            self.values, self.attached = values, attached

        def detach(self):
            return Tensor(self.values, attached=False)

        def cpu(self):
            return self

        def __array__(self, *arguments, **options):
            assert not self.attached
            return self.values

    assert check(lambda X, y, lam: Tensor(svd(X, y, lam)), profile="quick").passed


@pytest.mark.parametrize(
    ("name", "grade"),
    [
        ("sklearn.ridge", "direct"),
        ("sklearn.ridge_sparse", "approximate"),
        ("scipy.lsqr", "approximate"),
        ("himalaya.ridge", "stable"),
        ("r.glmnet", "approximate"),
    ],
)
@pytest.mark.slow
def test_built_in_candidates_pass(name, grade):
    require(name)
    report = check(name, profile="quick")
    assert (report.verdict, report.grade) == ("passed", grade)


def adapter(name):
    require(name)
    return built_in(name)


def test_himalaya_stays_direct_with_a_penalty_for_each_target():
    rng, lams = np.random.default_rng(0), np.array([800.0, 10.0])
    X, Y = rng.normal(size=(30, 40)), rng.normal(size=(30, 2))
    got = adapter("himalaya.kernel_ridge").predict(X, Y, lams, X)
    for column, y, lam in zip(got.T, Y.T, lams, strict=True):
        assert column == pytest.approx(oracle.predict(X, y, lam, X, intercept=True), abs=1e-10)


@pytest.mark.slow
def test_glmnet_gets_the_iterations_that_its_threshold_needs():
    X, y = np.array([[0.0, 0], [1, 1]]), np.array([1.0, 0])
    coef, _ = adapter("r.glmnet").fit(X, y, 1e-5)
    assert np.sum(coef) == pytest.approx(-1, rel=1e-4)


def test_bayesian_ridge_is_held_at_the_given_penalty():
    model = adapter("sklearn.bayesian_ridge")
    X, y = np.array([[9.0, 0], [11, 0]]), np.array([1.0, 50])
    assert model.posterior(X, y, 2.0) == pytest.approx(np.diag([1 / 4, 1 / 2]), rel=1e-14)
    assert model.variance(X, y, 2.0, np.array([[10.0, 0]])) == pytest.approx([1], rel=1e-14)


def test_each_library_has_one_sentence_and_each_failure_a_cause():
    assert sorted([*PASSED, *FAILED]) == sorted(n for n in BUILT_IN if "reference." not in n)
    assert {name for cause in CAUSES for name in cause.explains} == set(FAILED)
    assert not any("ridgecheck" in cause.code for cause in CAUSES)


def test_a_reproduction_shows_what_its_lines_give():
    lines = with_output("x = 2\nprint(x)\nx // 0", "python")
    assert lines[:2] == ["x = 2", "print(x)  # 2"]
    assert lines[2].startswith("x // 0  # ZeroDivisionError")


@pytest.mark.parametrize(
    ("name", "reason"), [("scipy.lsqr", "No sentence"), ("r.lm_ridge", "No known cause")]
)
def test_the_scoreboard_refuses_a_failure_that_its_words_do_not_cover(name, reason):
    report = check(lambda X, y, lam: 2 * svd(X, y, lam) + X[0], fail_fast=True, explain=False)
    convention = report.declaration.convention
    row = Row(name, "1", "quick", convention, report.verdict, None, 1, report.findings, "")
    with pytest.raises(page.Unpublishable, match=reason):
        page.render([row], "quick")


A, RESPONSE = np.arange(4.0)[:, None], np.array([1.0, 0, 2, 5])
LINE, FREE = A[:3], {"intercept": True}
WIDE = 1e7 * np.array([[1, 0, 2, 1], [0, 1, 1, 3], [2, 2, 0, 1]])
UNEVEN = np.array([[1e4, 0], [-1e4, 0], [0, 1], [0, -1]])


def line(*arguments, **options):
    fit = oracle.fit(*arguments, **FREE, **options)
    return [*fit.coef, fit.intercept]


# Each kind of fault seen in a library: its planted twin, and a worked value from the oracle.
KINDS = {
    "integer dtype": ("centres_in_the_input_type", line(A, RESPONSE, 1), [7 / 6, 1 / 4]),
    "held-out predictions left centred": (
        "loo_predictions_left_centred",
        RESPONSE - oracle.loo(A, RESPONSE, 1, **FREE),
        [-1, 2, 48 / 17, 5 / 3],
    ),
    "wrong Gram side": ("wrong_gram_side", line(A, RESPONSE, 1e-16), [1.4, -0.1]),
    "wide at a large scale": (
        "loo_cancels_when_wide",
        round(np.mean(oracle.loo(WIDE, [1, 2, 4], 1, **FREE) ** 2), 3),
        3.284,
    ),
    "a zero weight": (
        "loo_divides_by_weights",
        line(A, RESPONSE, 1, sample_weight=[1, 0, 1, 1]),
        [1, 1],
    ),
    "weights above 1": (
        "step_ignores_weights",
        line(LINE, [0, 1, 2], 1, sample_weight=[4, 4, 4])[0],
        8 / 9,
    ),
    "absolute cutoff": ("absolute_cutoff", oracle.fit([[1e-16]], [1e-16], 1e-32).coef, [0.5]),
    "stops early on uneven columns": (
        "undeclared_iterative",
        line(UNEVEN, [1, -1, 1, -1], 1)[1],
        2 / 3,
    ),
    "high leverage": (
        "gram_claimed_stable",
        np.round(line([[1e8, 1e8], [1, 0], [0, 1]], [0, 1, 2], 1)[:2], 6),
        [-0.25, 0.25],
    ),
    "per-feature lam when wide": (
        "per_feature_lam_when_wide",
        oracle.tikhonov([[1, 1]], [1], np.diag([1, 3**0.5])).coef,
        [3 / 7, 1 / 7],
    ),
    "weights with an intercept": (
        "unweighted_centring",
        oracle.predict(LINE, [0, 1, 3], 1, LINE, **FREE, sample_weight=[1, 1, 4]),
        [1 / 3, 14 / 9, 25 / 9],
    ),
    "large column mean": ("large_means_uncentred", line(1e8 + LINE, [0, 1, 2], 1)[0], 2 / 3),
    "intercept's leverage omitted": (
        "loo_omits_intercept_leverage",
        np.mean(oracle.loo(A[:2], [0, 1], 1e-6, **FREE) ** 2),
        1,
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_library_fault_has_a_twin_and_a_right_value(kind):
    twin, value, right = KINDS[kind]
    assert value == pytest.approx(right, rel=1e-14)
    report = check((FAULTS | OPERATION_FAULTS)[twin], fail_fast=True, explain=False)
    assert report.verdict == "failed"
