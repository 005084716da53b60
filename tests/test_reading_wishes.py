"""What code asks of its caller is given to it. The same code without that wish is wrong."""

import numpy as np
import pytest
from scipy.sparse.linalg import lsqr

from ridgecheck import Candidate, UsageError
from tests.checking import explained, quick, read, remark, verdicts
from tests.zoo import as_written
from tests.zoo.as_written import centred, slopes

pytestmark = pytest.mark.usefixtures("short_sweep")


def test_columns_are_centred_only_for_code_that_says_so():
    def forgetful(X, y, alpha):
        """Ridge on centred data."""
        return slopes(X, y - y.mean(), alpha), y.mean()

    assert verdicts(forgetful) == {"fit": False}
    assert "asks for centred columns" in remark(as_written.on_centred_columns)


def test_centred_columns_hide_no_wrong_intercept():
    def by_the_median(X_centered, y, alpha):
        intercept = np.median(y)
        return slopes(X_centered, y, alpha), intercept, len(y)

    assert verdicts(by_the_median) == {"fit": False}


@pytest.mark.parametrize("fault", [0, 0.01])
def test_standardised_columns_are_named_as_another_objective(fault, monkeypatch):
    monkeypatch.setattr(as_written, "FAULT", fault)
    report = explained(as_written.on_standardised_columns)
    assert ("with --standardize population it passes" in repr(report)) == (not fault)


def test_a_penalty_that_is_added_to_every_entry_is_no_matrix():
    def without_the_identity(X, y, alpha):
        """alpha: what is added to the diagonal of the Gram matrix."""
        return np.linalg.solve(X.T @ X + alpha, X.T @ y)

    assert verdicts(without_the_identity) == {"fit": False}


def raises_on_a_matrix(x, y, alpha):
    return sum(float(a) * b for a, b in zip(x, y, strict=True)) / (x @ x + alpha)


def returns_on_a_matrix(x, y, alpha):
    top = sum((x[i] - x.mean()) * y[i] for i in range(len(x)))
    slope = top / (sum((each - x.mean()) ** 2 for each in x) + alpha)
    return slope, y.mean() - slope * x.mean()


@pytest.mark.parametrize("line", [raises_on_a_matrix, returns_on_a_matrix])
def test_code_for_one_feature_is_not_blamed_for_more(line):
    with pytest.raises(UsageError, match=r"(?s)one feature only.*X\[:, 0\].*accepts="):
        read(line)


@pytest.mark.parametrize("slip", [1, 1.01])
def test_the_wrapper_for_one_feature_gives_a_verdict(slip):
    def fit(X, y, lam):
        return np.atleast_1d(raises_on_a_matrix(X[:, 0], y, slip * lam))

    report = quick(Candidate(fit=fit, accepts=lambda X, y: X.shape[1] == 1))
    assert report.verdict == ("passed" if slip == 1 else "failed")


def test_code_that_takes_each_column_alone_is_wrong():
    def diagonal_only(X, y, alpha):
        return X.T @ y / (np.sum(X**2, axis=0) + alpha)

    assert verdicts(diagonal_only) == {"fit": False}


def test_a_count_of_classes_is_no_riddle():
    def one_hot(X, labels, n_classes, alpha):
        return slopes(X, np.eye(n_classes)[labels], alpha)

    with pytest.raises(UsageError, match="takes class labels"):
        read(one_hot)


def test_only_what_cannot_be_supplied_is_asked_for():
    def descent(X, y, initial_w, step_size, lam): ...

    with pytest.raises(UsageError, match="also needs step_size, which"):
        read(descent)


@pytest.mark.parametrize(
    ("published", "expected"),
    [
        (lambda w, b, mean, sd: (w / sd, b - mean @ (w / sd)), {"fit": True, "predict": True}),
        (lambda w, b, mean, sd: (w, b), {"predict": True}),
        (lambda w, b, mean, sd: (w * sd, b - mean @ (w * sd)), {"fit": False, "predict": True}),
        (lambda w, b, mean, sd: (w / sd, b), {"fit": False, "predict": True}),
    ],
)
def test_right_predictions_from_standardised_columns_hide_no_wrong_fit(published, expected):
    class Scaling:
        def __init__(self, alpha):
            self.alpha = alpha

        def fit(self, X, y):
            self.mean, self.sd = X.mean(axis=0), X.std(axis=0)
            self._w, self._b = centred((X - self.mean) / self.sd, y, self.alpha)
            self.coef_, self.intercept_ = published(self._w, self._b, self.mean, self.sd)

        def predict(self, X):
            return (X - self.mean) / self.sd @ self._w + self._b

    assert verdicts(Scaling, standardize="population") == expected
    assert "with --standardize population it" in repr(explained(Scaling))


@pytest.mark.parametrize("slip", [1, 1.01])
def test_new_rows_pass_through_the_scaler_that_comes_with_a_model(slip):
    preprocessing = pytest.importorskip("sklearn.preprocessing")
    from sklearn.linear_model import Ridge

    def train(X, y, alpha):
        scaler = preprocessing.StandardScaler().fit(X)
        return Ridge(slip * alpha).fit(scaler.transform(X), y), scaler

    assert verdicts(train, standardize="population") == {"predict": slip == 1}


@pytest.mark.parametrize("spared", [0, -1])
def test_a_column_of_ones_goes_where_the_docstring_says(spared):
    def normal_equation(A, y, alpha):
        """The first column of A holds ones."""
        penalty = np.full(A.shape[1], float(alpha))
        penalty[spared] = 0
        return np.linalg.solve(A.T @ A + np.diag(penalty), A.T @ y)

    assert verdicts(normal_equation) == {"fit": spared == 0}


@pytest.mark.parametrize("axis", [0, None])
def test_many_targets_are_swept_if_the_docstring_offers_them(axis):
    def ridge(X, y, alpha):
        """y : (n,) or (n, k)"""
        coef = slopes(X - X.mean(axis=0), y, alpha)
        return coef, y.mean(axis=axis) - X.mean(axis=0) @ coef

    assert quick(ridge, only="matches_oracle").passed == (axis == 0)


def test_an_iteration_without_a_parameter_for_it_is_judged_under_a_tolerance():
    def ridge(X, y, lam):
        return lsqr(X, y, damp=lam**0.5)[0]

    assert "UNDECLARED TOLERANCE" in repr(explained(ridge))


def test_an_iteration_behind_a_direct_solve_is_offered_no_tolerance():
    def ridge(X, y, lam):
        if X.shape[1] > 2:
            return lsqr(X, y, damp=lam**0.5, iter_lim=2)[0]
        return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)

    assert "--accuracy" not in repr(report := explained(ridge))
    assert report.verdict == "failed"
