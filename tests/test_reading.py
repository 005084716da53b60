"""Code is checked as people write it, and working out the call hides no fault."""

import json

import numpy as np
import pytest

from ridgecheck import UsageError, check
from tests.checking import quick
from tests.zoo import as_written
from tests.zoo.as_written import FORMS, centred, slopes


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.__name__)
@pytest.mark.sampled(11)
def test_a_right_solver_passes_and_a_wrong_one_fails(form, monkeypatch):
    operations, library = FORMS[form]
    if library:
        pytest.importorskip(library)
    report = quick(form, only=["matches_oracle", "returns", "right_shape"])
    assert report.passed, str(report)
    assert " ".join(map(str, report.declaration.supports)) == operations
    for fault in (2e-3, 0.3)[
        : 1 + ("loo" not in operations)
    ]:  # the second is beyond any convention
        monkeypatch.setattr(as_written, "FAULT", fault)
        wrong = quick(form, only="matches_oracle", fail_fast=True)
        assert wrong.verdict == "failed"
        assert list(wrong.declaration.supports) == list(report.declaration.supports)


@pytest.mark.parametrize(
    ("form", "capability"),
    [
        (as_written.required_weights, "sample_weight"),
        (as_written.weights_by_another_name, "sample_weight"),
        (as_written.two_dimensional_response, "multi_target"),
        (as_written.samples_in_columns, "multi_target"),
    ],
)
def test_a_promised_capability_is_swept(form, capability):
    assert quick(form, only="returns").tally.coverage[capability] > 20


def test_an_annotation_is_a_promise():
    def fit(X: "np.ndarray | csr_matrix", y, lam):  # noqa: F821
        return slopes(X, y, lam)

    (finding,) = quick(fit, only="returns").findings
    assert "sparse" in finding.problem.features


def test_other_capabilities_are_tried_once_and_do_not_count():
    def fit(X, y, lam):
        coef = slopes(X - X.mean(axis=0), y, lam)
        return coef, y.mean() - X.mean(axis=0) @ coef

    report = check(fit, profile="quick")
    assert report.passed
    assert {name: report.tried[name] for name in ("multi_target", "integer", "per_target_lam")} == {
        "multi_target": "wrong without complaint",
        "integer": "works",
        "per_target_lam": "not taken",
    }
    assert "wrong without complaint: multi_target" in str(report)


def forgets_to_centre(X, y, lam):
    return slopes(X, y, lam), y.mean()


def wrong_bias_beside_right_slopes(X, y, lam):
    return {"w": centred(X, y, lam)[0], "bias": abs(y.mean())}


def right_in_a_spare_result(X, y, lam):
    return {"coef": 1.1 * slopes(X, y, lam), "check": slopes(X, y, lam)}


def wrong_slopes_beside_right_predictions(X, y, X_test, lam):
    coef = 1.1 * slopes(X, y, lam)
    return X_test @ slopes(X, y, lam), coef


def path_in_another_order(X, y, lams):
    return np.array([slopes(X, y, lam) for lam in np.sort(lams)])


def dual_beside_wrong_slopes(X, y, lam):
    beta = 1.1 * slopes(X, y, lam)
    return beta, np.linalg.solve(X @ X.T + lam * np.eye(len(y)), y)


def fit(X, y, lam):
    """In the documented form, so its name says that these should be coefficients."""
    return X @ slopes(X, y, lam)


def clipped(X, y, lam):
    return np.maximum(slopes(X, y, lam), 0)


class RightOnlyInAnotherMethod:
    def fit(self, X, y, lam):
        self.w = 1.1 * slopes(X, y, lam)

    def solve(self, X, y, lam):
        return slopes(X, y, lam)


@pytest.mark.parametrize(
    "wrong",
    [
        forgets_to_centre,
        wrong_bias_beside_right_slopes,
        right_in_a_spare_result,
        wrong_slopes_beside_right_predictions,
        path_in_another_order,
        dual_beside_wrong_slopes,
        fit,
        clipped,
        RightOnlyInAnotherMethod,
    ],
)
def test_a_right_part_hides_no_wrong_one(wrong):
    assert quick(wrong, fail_fast=True).verdict == "failed"


def test_a_column_without_a_penalty_is_taken_for_ones_only_once_confirmed():
    def fit(X, y, lam):
        penalty = np.diag(np.sqrt(lam) * (np.arange(X.shape[1]) > 0))
        Q, R = np.linalg.qr(np.r_[X, penalty])
        return np.linalg.solve(R, Q[: len(y)].T @ y)

    report = check(fit, profile="quick", only="matches_oracle")
    assert (report.verdict, report.to_dict()["other_objective"]["flags"]) == (
        "failed",
        "--intercept first",
    )
    assert quick(fit, intercept="first", only="matches_oracle").passed


def test_another_objective_gets_its_verdict_and_its_flag_but_no_pass(folder):
    target = folder.solver("lam = 2 * len(y) * lam")
    status, report = folder.check(target, "--html", "page.html")
    other = report["other_objective"]
    assert (status, report["verdict"]) == (1, "failed")
    assert (other["flags"], other["verdict"], other["grade"]) == (
        "--penalty '2*n*lam'",
        "passed",
        "stable",
    )
    assert "FAILED" not in report["text"] + (folder.path / "page.html").read_text()
    assert folder.check(target, "--penalty", "2*n*lam", "--html", "page.html")[0] == 0


def test_a_fault_under_another_objective_is_shown_under_that():
    report = check(
        lambda X, y, lam: slopes(X, y, lam * len(y) * (1 + (len(y) == 2))), profile="quick"
    )
    assert repr(report).startswith("<Report FAILED  <lambda>: with --penalty mean it still fails")
    assert len(report.other.findings[0].problem.y) == 2


@pytest.mark.slow
def test_a_choice_under_another_objective_is_named():
    def select_by_loo(X, y, lams):
        return as_written.best_by_leave_one_out(X, y, lams * (len(y) - 1)) / (len(y) - 1)

    assert check(select_by_loo, profile="quick", only="matches_oracle").flags == {"penalty": "mean"}


@pytest.mark.parametrize(
    "formula", ["__import__('os')", "lam.real", "2*n", "lam*k", "lam[0]", "9**9**9*lam"]
)
def test_a_formula_is_only_arithmetic_in_lam(formula):
    with pytest.raises(UsageError, match="penalty must be"):
        quick(slopes, penalty=formula)


def rbf(X, Z):
    return np.exp(-((X[:, None] - Z) ** 2).sum(axis=2) / 50)


def rbf_dual(X, y, lam):
    return np.linalg.solve(rbf(X, X) + lam * np.eye(len(y)), y)


def lasso(X, y, lam):
    coef, squares = np.zeros(X.shape[1]), (X * X).sum(axis=0)
    for column in list(range(X.shape[1])) * 50:
        pull = X[:, column] @ (y - X @ coef) + squares[column] * coef[column]
        coef[column] = np.sign(pull) * max(abs(pull) - lam, 0) / squares[column]
    return coef


def never_negative(X, y, lam):
    from scipy.optimize import nnls

    return nnls(np.r_[X, lam**0.5 * np.eye(X.shape[1])], np.r_[y, 0 * X[0]])[0]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (lasso, "lasso"),
        (never_negative, "negative"),
        (rbf_dual, "kernel that is not the linear one"),
        (lambda X, y, lam, X_new: rbf(X_new, X) @ rbf_dual(X, y, lam), "RBF"),
    ],
)
def test_what_is_not_linear_ridge_is_told_so(model, words):
    with pytest.raises(UsageError, match=f"not linear ridge.*{words}"):
        quick(model)


def test_no_value_is_invented_and_with_supplies_one():
    def fit(X, y, lam, out_file, rate):
        calls.append((out_file, rate))
        return slopes(X, y, lam)

    calls = []
    with pytest.raises(UsageError, match="--with out_file=VALUE --with rate=VALUE"):
        quick(fit)
    assert calls == []
    hostile = "'); import os #"
    assert quick(fit, with_={"out_file": hostile, "rate": np.sqrt}, only="returns").passed
    assert set(calls) == {(hostile, np.sqrt)}
    with pytest.raises(UsageError, match="names rat, but"):
        quick(fit, with_={"rat": 1})


def test_without_a_reading_it_shows_what_was_tried_and_a_wrapper():
    with pytest.raises(UsageError, match=r"(?s)raised KeyError: 'a'.*def fit\(X, y, lam\):"):
        quick(lambda data, labels, alpha: {}["a"])


def test_a_file_without_a_name_is_listed_and_not_run(folder):
    folder.write("mine.py", "open('ran', 'w')\ndef ridge(A, b, k): ...\nclass Model: ...\n")
    done = folder.run("check", "mine.py")
    assert (done.returncode, (folder.path / "ran").exists()) == (2, False)
    assert "mine.py:ridge  (A, b, k)\n    mine.py:Model" in done.stderr


def test_the_snippet_and_the_replay_use_the_call(folder):
    source = """
        import numpy as np
        def fit(y, X, scale, *, l2):
            U, s, Vt = np.linalg.svd(X, full_matrices=False)
            return {"w": scale * Vt.T @ (s / (s * s + l2 * (1 + FAULT)) * (U.T @ y))}
        FAULT = 1e-6
    """
    folder.write("mine.py", source)
    _, report = folder.check("mine.py:fit", "--with", "scale=1", "--only", "matches_oracle")
    assert report["called_as"] == "result = solver(y, X, 1, l2=lam); coef = result['w']"
    folder.write("snippet.py", report["findings"][0]["snippet"])
    replay = report["text"].partition("ridgecheck replay ")[2].splitlines()[0].split()
    assert "AssertionError" in folder.python("-B", "snippet.py").stderr
    assert folder.run("replay", *replay).returncode == 1
    folder.write("mine.py", source.replace("1e-6", "0"))
    assert folder.python("snippet.py").returncode == 0


def test_a_baseline_pins_the_reading(tmp_path):
    file = tmp_path / "known.json"
    options = {"baseline": file, "only": "matches_oracle", "fail_fast": True}
    quick(as_written.intercept_first, update_baseline=True, **options)
    assert quick(as_written.intercept_first, **options).passed
    assert quick(as_written.intercept_last, **options).verdict == "failed"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"reading": "exit()"}))
    with pytest.raises(UsageError, match="pins the call"):
        quick(as_written.intercept_first, **options)


def test_degrees_of_freedom_need_no_response():
    def effective_size(X, lam):
        squares = np.linalg.svd(X, compute_uv=False) ** 2
        return np.sum(squares / (squares + lam))

    assert "PASSED" in (said := repr(quick(effective_size, only="matches_oracle")))
    assert "read as df" in said


@pytest.mark.parametrize("slip", [lambda X, coef: X.T @ X @ coef, lambda X, coef: coef[len(coef)]])
def test_right_coefficients_hide_no_broken_predictions(slip):
    class Model:
        def __init__(self, alpha):
            self.alpha = alpha

        def fit(self, X, y):
            self.w = slopes(X, y, self.alpha)

        def predict(self, X):
            return slip(X, self.w)

    report = quick(Model, only=["returns", "right_shape"])
    assert {each.problem.operation.name for each in report.findings} == {"predict"}
