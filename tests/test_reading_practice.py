"""Standard errors, online models and norms are read as people write them."""

import sys

import numpy as np
import pytest

from ridgecheck import reference
from tests.checking import explained

pytestmark = pytest.mark.usefixtures("short_sweep")


def forms(factor):
    """Each is right if its penalty, or its norm, is multiplied by 1."""

    def inverse(X, lam):
        return np.linalg.inv(X.T @ X + factor * lam * np.eye(X.shape[1]))

    def ridge_with_errors(X, y, alpha):
        coef = reference.fit(X, y, alpha).coef
        noise = np.sum((y - X @ coef) ** 2) / len(y)
        se = np.sqrt(noise * np.diag(inverse(X, alpha) @ X.T @ X @ inverse(X, alpha)))
        return coef, se

    def posterior_cov(X, lam):
        return inverse(X, lam)

    def predictive_std(X, lam, X_test):
        return np.sqrt(1 + ((X_test @ inverse(X, lam)) * X_test).sum(axis=1))

    def gaussian_process(X_train, y_train, X_test, lam):
        cross, system = (
            X_test @ X_train.T,
            X_train @ X_train.T + factor * lam * np.eye(len(X_train)),
        )
        mean = reference.predict(X_train, y_train, lam, X_test)
        var = (X_test**2).sum(axis=1) - (cross * np.linalg.solve(system, cross.T).T).sum(axis=1)
        return mean, var

    def from_chunks(chunks, alpha):
        return reference.stream(chunks, factor * alpha).coef

    def shrink_to(X, y, frac):
        return reference.fraction(X, y, frac / factor).coef

    def within_budget(X, y, gamma):
        return reference.budget(X, y, factor * gamma, intercept=True)

    def ridge_path(X, y, alphas):
        fits = [reference.fit(X, y, alpha, intercept=True) for alpha in alphas]
        return [each.coef for each in fits], [factor * each.intercept for each in fits]

    class Accumulator:
        def __init__(self, ridge):
            self.ridge, self.gram, self.moments = ridge, 0, 0

        def accumulate(self, X, y):
            self.gram, self.moments = self.gram + X.T @ X, self.moments + X.T @ y

        def solve(self):
            penalty = factor * self.ridge * np.eye(len(self.gram))
            return np.linalg.solve(self.gram + penalty, self.moments)

    class RowByRow:
        def __init__(self, n_features, lam):
            self.P, self.w = np.eye(n_features) / lam / factor, np.zeros(n_features)

        def update(self, x, y):
            gain = self.P @ x / (1 + x @ self.P @ x)
            self.w, self.P = self.w + gain * (y - x @ self.w), self.P - np.outer(gain, self.P @ x)

    class BothWays:
        def __init__(self, alpha=1.0):
            self.alpha, self.seen = alpha, []

        def fit(self, X, y):
            self.coef_ = reference.fit(X, y, self.alpha).coef

        def partial_fit(self, X, y):
            self.seen.append((X, y))
            self.coef_ = reference.stream(self.seen, factor * self.alpha).coef

    return {
        "fit covariance": ridge_with_errors,
        "posterior": posterior_cov,
        "variance": predictive_std,
        "predict variance": gaussian_process,
        "stream": from_chunks,
        "stream, then solved": Accumulator,
        "stream, by rows": RowByRow,
        "fit stream": BothWays,
        "fraction": shrink_to,
        "budget": within_budget,
        "path": ridge_path,
    }


@pytest.mark.parametrize("name", forms(1))
@pytest.mark.sampled(4)
def test_a_right_one_passes_and_a_wrong_one_fails(name):
    for factor, verdict in ((1, "passed"), (1.003, "failed")):
        report = explained(forms(factor)[name], explain=False)
        assert report.verdict == verdict, str(report)
        assert " ".join(map(str, report.declaration.supports)) == name.partition(",")[0]


@pytest.mark.parametrize(
    ("used", "verdict"),
    [
        (lambda alpha: np.ravel(alpha)[0], "failed"),
        (lambda alpha: np.sort(np.ravel(alpha)), "failed"),
        (np.flip, "failed"),
        (lambda alpha: alpha, "passed"),
        (np.min, "passed"),  # as from a grid
    ],
)
def test_code_for_many_targets_that_takes_their_penalties_is_held_to_them(used, verdict):
    def ridge(X, Y, alpha):
        targets = Y.reshape(len(Y), -1).T
        pairs = zip(targets, np.broadcast_to(used(alpha), len(targets)), strict=True)
        return np.transpose([reference.fit(X, *each).coef for each in pairs]).reshape(
            -1, *Y.shape[1:]
        )

    assert explained(ridge, explain=False).verdict == verdict


def test_the_form_of_an_uncertainty_is_named():
    objective = explained(forms(1)["fit covariance"], explain=False).to_dict()["objective"]
    assert "noise variance RSS/n, the diagonal only, square roots" in objective


def test_a_model_that_is_fitted_twice_must_answer_for_its_second_data():
    class Cached:
        def __init__(self, alpha=1.0):
            self.alpha, self.gram = alpha, None

        def fit(self, X, y):
            self.gram = X.T @ X if self.gram is None else self.gram
            self.coef_ = np.linalg.solve(self.gram + self.alpha * np.eye(X.shape[1]), X.T @ y)

    (finding,) = explained(Cached, explain=False).findings
    assert finding.check == "refit.matches_oracle"


@pytest.mark.parametrize(
    "name", ["stream_penalises_each_batch", "budget_loses_its_intercept", "diagonal_in_lams_type"]
)
@pytest.mark.slow
def test_the_snippet_and_the_saved_case_show_the_fault(name, folder):
    folder.write(
        "mine.py",
        f"import sys; sys.path[:0] = {sys.path!r}\nfrom tests.zoo.practice import FAULTS\nit "
        f"= FAULTS[{name!r}]\n",
    )
    _, report = folder.check("mine.py:it", "--only", "matches_oracle")
    finding = report["findings"][0]
    assert "AssertionError" in folder.python("-c", finding["snippet"]).stderr
    assert folder.run("replay", finding["case_file"], "mine.py:it").returncode == 1
