"""Code that chooses its own penalty, or has one written into it."""

import numpy as np
import pytest

from ridgecheck import UsageError
from tests.checking import explained, read, remark, verdicts
from tests.zoo import as_written
from tests.zoo.as_written import loo_by_inverse, slopes

pytestmark = pytest.mark.usefixtures("short_sweep")


def searching(score, keeps_the_last=False, factor=1.0):
    def ridge(X, y, alphas):
        least, best_alpha = np.inf, None
        for alpha in alphas:
            if (error := score(X, y, alpha)) < least:
                least, best_alpha = error, alpha
        coef = factor * slopes(X, y, 1 * (alpha if keeps_the_last else best_alpha))
        return coef, best_alpha

    return ridge


def by_leverages(X, y, lam):
    U, s, _ = np.linalg.svd(X, full_matrices=False)
    H = U * (s * s / (s * s + lam)) @ U.T
    return np.sum(((y - H @ y) / (1 - H.diagonal())) ** 2)


def on_odd_rows(X, y, lam):
    return np.sum((y[1::2] - X[1::2] @ slopes(X[::2], y[::2], lam)) ** 2)


@pytest.mark.parametrize("score", [by_leverages, on_odd_rows])
def test_the_fit_that_comes_with_a_choice_is_judged(score):
    choice = {"select": True} if score is by_leverages else {}
    assert verdicts(searching(score)) == {"fit": True, "tuned": True, **choice}
    assert not verdicts(searching(score, factor=1.01))["fit"]
    last = explained(searching(score, keeps_the_last=True), explain=False)
    assert {each.problem.operation.name for each in last.findings} == {"tuned"}


def test_a_search_with_no_score_is_excused_only_where_leave_one_out_breaks_down():
    def nan_below(share):
        return lambda X, y, lam: by_leverages(X, y, lam) / (not 0 < lam < share * np.sum(X * X))

    report = explained(searching(nan_below(1e-15)), explain=False)
    assert report.passed
    assert "it raised, or returned None, where" in str(report)
    assert explained(searching(nan_below(1e-9)), explain=False).verdict == "failed"


def with_a_local(X, y):
    ridge = 0.1
    return slopes(X, y, ridge)


def with_a_loop(X, y):
    scores = {lam: np.sum(loo_by_inverse(X, y, lam) ** 2) for lam in np.logspace(-2, 2, 5)}
    return min(scores, key=scores.get)


def ignores_its_penalty(X, y, strength):
    lam = 0.1
    return slopes(X, y, lam)


def with_a_jitter(X, y, q):
    reg = 1e-4
    return slopes(X, y, q + reg)


def finds_a_penalty(X, y):
    lam = 0.1 * y.var()
    return slopes(X, y, lam)


def test_a_penalty_in_the_body_is_replaced_and_the_report_says_so(monkeypatch):
    assert verdicts(with_a_local) == {"fit": True}
    assert "in place of the one in its code" in remark(with_a_local)
    assert verdicts(with_a_loop) == {"select": True}
    monkeypatch.setattr(as_written, "FAULT", 2e-3)
    assert verdicts(with_a_local) == {"fit": False}


@pytest.mark.parametrize("wrong", [ignores_its_penalty, with_a_jitter])
def test_a_constant_does_not_stand_in_for_a_parameter(wrong):
    assert verdicts(wrong) == {"fit": False}


def test_a_penalty_that_follows_from_the_data_is_left_alone():
    with pytest.raises(UsageError, match="no parameters that could take"):
        read(finds_a_penalty)


def test_a_fault_is_traced_to_its_line_and_the_snippet_runs(tmp_path, monkeypatch):
    (tmp_path / "fixed.py").write_text(
        "import numpy as np\n"
        "def ridge(X, y):\n"
        "    lam = 0.5\n"
        "    if X.shape[1] > len(X):\n"
        "        y = y / 2\n"
        "    U, s, Vt = np.linalg.svd(X, full_matrices=False)\n"
        "    return Vt.T @ (s / (s * s + lam) * (U.T @ y))\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (finding,) = explained("fixed.py:ridge").to_dict()["findings"]
    assert finding["lines"][0]["line"] == 5
    with pytest.raises(AssertionError):
        exec(finding["snippet"], {})


def with_a_zero_of_its_own(X, y):
    scores = {lam: np.sum(loo_by_inverse(X, y, lam) ** 2) * (lam > 0) for lam in [0, 0.1, 1, 10]}
    return min(scores, key=scores.get)


def test_only_a_grid_that_may_hold_a_zero_is_given_one():
    def passed(X, y, lams):
        return min(lams, key=lambda lam: np.sum(loo_by_inverse(X, y, lam) ** 2) * (lam > 0))

    assert "none of them is zero" in str(explained(with_a_loop, explain=False))
    assert explained(with_a_zero_of_its_own, explain=False).verdict == "failed"
    assert explained(passed, explain=False).verdict == "failed"


def test_a_number_times_the_identity_is_a_penalty():
    def ridge(X, y):
        return np.linalg.solve(X.T @ X + 10 * np.eye(X.shape[1]), X.T @ y)

    assert verdicts(ridge) == {"fit": True}


def test_a_rule_that_agrees_with_another_on_a_few_problems_is_not_held_to_it():
    def two_columns_apart(X, y, lam):
        return by_leverages(X, y, lam * (1 + 9 * (X.shape[1] not in (4, 6))))

    assert verdicts(searching(two_columns_apart)) == {"fit": True, "tuned": True}
    assert "that choice went unchecked" in remark(searching(two_columns_apart))


@pytest.mark.parametrize("slip", [1, 1.01])
def test_predictions_from_its_own_folds_are_judged_with_one_row_to_a_fold(slip):
    def out_of_fold(X, y, alpha, folds=5):
        got = np.zeros(len(y))
        for rows in np.array_split(np.arange(len(y)), folds):
            got[rows] = X[rows] @ slopes(np.delete(X, rows, 0), np.delete(y, rows), slip * alpha)
        return got

    assert verdicts(out_of_fold) == {"loo": slip == 1}


def test_a_grid_that_is_relative_to_the_data_is_replaced():
    def ridge(X, y):
        lams = len(y) * np.logspace(-3, 1, 5)
        return searching(on_odd_rows)(X, y, lams)[0]

    assert verdicts(ridge, penalty="mean") == {"fit": True}


@pytest.mark.parametrize("power", [2, 4])
def test_a_models_choice_is_judged_on_the_shape_of_y_that_its_score_needs(power):
    class Probe:
        """By leave-one-out."""

        def __init__(self, alphas=(0.1, 1, 10)):
            self.alphas = alphas

        def fit(self, X, Y):
            def score(lam):
                H = X @ slopes(X, np.eye(len(X)), lam)
                return np.sum(((Y - H @ Y) / (1 - H.diagonal())[:, None] ** (power / 2)) ** 2)

            self.best_alpha = min(self.alphas, key=score)
            self.w = slopes(X, Y, self.best_alpha)

    report = explained(Probe, explain=False)
    assert [each.problem.operation.name for each in report.findings] == ["select"] * (power != 2)
    assert list(map(str, report.declaration.supports)) == ["fit", "select", "tuned"]


def test_the_variable_of_a_loop_is_not_taken_for_the_choice():
    def ridge(X, y, alphas):
        coef, lam = searching(on_odd_rows)(X, y, alphas)
        return {"alpha": float(alphas[-1]), "lam": lam, "coef": coef}

    assert verdicts(ridge) == {"fit": True, "tuned": True}


def test_on_one_row_it_may_give_no_answer_but_not_a_wrong_one():
    def on_one_row(answer):
        return lambda X, y, alphas: slopes(X, y, alphas[0]) + (answer if len(X) == 1 else 0)

    assert "gave no answer on one row" in str(
        report := explained(on_one_row(np.nan), explain=False)
    )
    assert report.passed
    assert explained(on_one_row(42), explain=False).verdict == "failed"
