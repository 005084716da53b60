"""No right part of a result hides a wrong one."""

import numpy as np
import pytest

from tests.checking import explained, quick, read, verdicts
from tests.zoo.as_written import centred, loo_by_inverse, slopes

pytestmark = pytest.mark.usefixtures("short_sweep")
right_and_wrong = pytest.mark.parametrize("slip", [1, 1.01])


def trace(X, lam):
    squares = np.linalg.svd(X, compute_uv=False) ** 2
    return np.sum(squares / (squares + lam))


@right_and_wrong
@pytest.mark.parametrize(
    ("name", "operation", "part"),
    [
        ("fitted", "fitted", lambda X, y, lam: X @ slopes(X, y, lam)),
        ("residuals", "fitted", lambda X, y, lam: y - X @ slopes(X, y, lam)),
        ("resid", "fitted", lambda X, y, lam: X @ slopes(X, y, lam) - y),
        ("edf", "df", lambda X, y, lam: trace(X, lam)),
        ("df", "df", lambda X, y, lam: len(y) - trace(X, lam)),
        ("loo_residuals", "loo", loo_by_inverse),
        ("press", "loo_mse", lambda X, y, lam: np.sum(loo_by_inverse(X, y, lam) ** 2)),
    ],
)
def test_a_part_is_held_to_what_its_name_says(name, operation, part, slip):
    def summary(X, y, alpha):
        return {"coef": slopes(X, y, alpha), name: part(X, y, slip * alpha)}

    assert verdicts(summary) == {"fit": True, operation: slip == 1}


def test_a_count_of_rows_less_columns_is_not_held_to_the_trace():
    def summary(X, y, alpha):
        return {"coef": slopes(X, y, alpha), "df": len(y) - X.shape[1]}

    assert verdicts(summary) == {"fit": True}


def test_a_form_that_garbles_the_wrong_part_does_not_leave_the_right_one():
    def ridge_with_loo(X, y, lam):
        hat = X @ slopes(X, np.eye(len(y)), lam)
        errors = (y - hat @ y) * (1 - hat.diagonal())
        return {"coef": np.linalg.pinv(X) @ hat @ y, "loo_residuals": errors}

    def scaled(X, y, lam):
        spreads = X.std(axis=0)
        Z = (X - X.mean(axis=0)) / spreads
        w = np.linalg.solve(Z.T @ Z + lam * np.eye(len(spreads)), Z.T @ y)
        return {"beta": w * spreads, "beta_std": w, "scale": spreads}

    assert verdicts(ridge_with_loo) == {"loo": False}
    assert verdicts(scaled, intercept="free", standardize="population") == {"fit": False}


@right_and_wrong
def test_public_coefficients_come_before_private_ones(slip):
    class Model:
        def __init__(self, alpha):
            self.alpha = alpha

        def fit(self, X, y):
            self._theta = slopes(X, y, self.alpha)

        coef_ = property(lambda self: slip * self._theta)

    assert verdicts(Model) == {"fit": slip == 1}


def test_an_intercept_that_is_added_afterwards_is_not_read_away_by_a_column_of_ones():
    def afterwards(Z, y, alpha):
        beta = slopes(Z, y, alpha)
        b0 = y.mean() - Z.mean(axis=0) @ beta
        return beta, b0, len(y)

    assert "ones" not in read(afterwards).declaration.called_as
    assert verdicts(afterwards) == {"fit": False}


@pytest.mark.parametrize("forgets", [True, False])
def test_a_stream_is_read_between_batches_if_that_matters(forgets):
    class Online:
        def __init__(self, alpha):
            self.alpha, self.seen, self.kept = alpha, [], None

        def partial_fit(self, X, y):
            self.seen.append((X, y))
            self.kept = None if forgets else self.kept

        @property
        def coef_(self):
            if self.kept is None:
                self.kept = slopes(*map(np.concatenate, zip(*self.seen, strict=True)), self.alpha)
            return self.kept

    assert verdicts(Online) == {"stream": forgets}


@pytest.mark.parametrize("pick", [np.argmin, np.argmax])
def test_a_choice_by_squared_errors_on_folds_is_judged(pick):
    def tune(X, y, lambdas, k=5):
        errors = np.zeros(len(lambdas))
        for fold in np.array_split(np.arange(len(y)), k):
            for at, lam in enumerate(lambdas):
                w = slopes(np.delete(X, fold, 0), np.delete(y, fold), lam)
                errors[at] += np.sum((y[fold] - X[fold] @ w) ** 2)
        best = lambdas[pick(errors)]
        return best, slopes(X, y, best)

    report = explained(tune)
    assert report.passed == (pick is np.argmin)
    assert ("It chooses the largest error" in str(report)) == (pick is np.argmax)
    assert "k=len(y)" not in report.declaration.sources[next(iter(report.declaration.supports))]


def test_the_headline_says_that_another_choice_was_not_checked():
    def tune(X, y, lambdas):
        best = min(lambdas, key=lambda lam: abs(y[0] - X[0] @ slopes(X[1:], y[1:], lam)))
        return best, slopes(X, y, best)

    assert "which penalty it chooses was not checked" in repr(
        quick(tune, only="tuned.matches_oracle")
    )


def test_a_wrong_prediction_beside_a_right_fit_is_traced_to_its_own_line():
    class Model:
        def __init__(self, alpha):
            self.alpha = alpha

        def fit(self, X, y):
            self.coef_, self.intercept_ = centred(X, y, self.alpha)

        def predict(self, X):
            return (X - X.mean(axis=0)) @ self.coef_ + self.intercept_

    (finding,) = explained(Model).findings
    assert "X - X.mean(axis=0)" in finding.suspects[0].text


def test_a_wrong_trace_fails_although_it_takes_no_response():
    def effective_df(X, lam):
        values = np.linalg.svd(X, compute_uv=False)
        return np.sum(values / (values + lam))

    assert verdicts(effective_df) == {"df": False}


def test_an_intercept_and_a_criterion_are_named_in_one_run():
    def ridge_gcv(X, y, lambdas):
        def score(lam):
            coef, intercept = centred(X, y, lam)
            spare = len(y) - 1 - trace(X - X.mean(axis=0), lam)
            return np.sum((y - X @ coef - intercept) ** 2) / spare**2

        best = min(lambdas, key=score)
        return {"best_lambda": best, "coef": centred(X, y, best)[0]}

    assert "with --intercept free --criterion gcv it" in repr(explained(ridge_gcv))


@right_and_wrong
def test_a_list_of_float32_numbers_is_judged_in_float32(slip):
    def export(X, y, alpha):
        return {"coef": np.float32(slip * slopes(X, y, alpha)).tolist()}

    report = quick(export, only="matches_oracle")
    assert (report.passed, report.precision) == (slip == 1, "float32")
