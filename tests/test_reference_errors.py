"""Bad input to the reference raises an error that names the cause."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from ridgecheck import reference

X = np.array([[1.0, 0], [0, 2], [1, 1]])
y = np.array([1.0, 2, 4])


def with_entry(values, entry):
    changed = values.copy()
    changed.flat[-1] = entry
    return changed


def first_column(rows):
    return rows[:, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X": X[:, 0]}, "X has shape .3,.; reshape it to 2 dim"),
        ({"X": X[:, :0]}, "X is empty"),
        ({"X": X + 1j}, "X must be a dense array of real numbers"),
        ({"X": csr_matrix(X)}, r"not csr_matrix.*toarray"),
        ({"X": with_entry(X, np.nan)}, "X holds NaN or infinity"),
        ({"X": with_entry(X, np.inf), "sample_weight": [1, 1, 0]}, "X holds NaN or infinity"),
        ({"X": [[np.inf], [-np.inf], [0]]}, "X holds NaN or infinity"),
        ({"X": 1e200 * X}, "squares of X overflow"),
        ({"y": y[:2]}, "y has 2 rows but there are 3"),
        ({"y": y[:, None, None]}, "y has shape.*1 or 2 dim"),
        ({"y": with_entry(y, np.nan)}, "y holds NaN"),
        ({"lam": -0.5}, "lam must be zero or more"),
        ({"lam": np.inf}, "lam holds NaN or infinity"),
        ({"lam": [1, 2]}, "lam has shape"),
        ({"sample_weight": [1, 1]}, "sample_weight has 2 values"),
        ({"sample_weight": [1, 1, -1]}, "sample_weight must be zero or more"),
        ({"sample_weight": [0, 0, 0]}, "every sample_weight is zero"),
    ],
)
@pytest.mark.parametrize("function", [reference.fit, reference.primal, reference.loo])
def test_bad_problem(function, changes, message):
    with pytest.raises(ValueError, match=message):
        function(**({"X": X, "y": y, "lam": 1} | changes))


@pytest.mark.parametrize(
    "function",
    [
        reference.primal,
        reference.dual,
        reference.augmented_qr,
        reference.dual_coefficients,
        reference.loo,
        reference.loo_shortcut,
        reference.gcv,
    ],
)
def test_formulas_that_need_a_positive_penalty(function):
    with pytest.raises(ValueError, match="needs lam > 0"):
        function(X, y, 0)


REFUSALS = [
    (lambda: reference.loo_path(X, y, [1, 0]), "needs lam > 0"),
    (lambda: reference.path(X, y, [1, -1]), "lams must be zero or more"),
    (lambda: reference.path(X, y, []), "lams is empty"),
    (lambda: reference.predict(X, y, 1, X.T), "X_new has 3 columns but X has 2"),
    (lambda: reference.dual_predict(X, y, 1, X.T), "X_new has 3 columns"),
    (lambda: reference.tikhonov(X, y, np.eye(3)), "Gamma has 3 columns"),
    (lambda: reference.tikhonov(0 * X, y, [[0, 0]]), "share a null vector"),
    (lambda: reference.kernel_ridge(X, y, 1), "a row and a column for each sample"),
    (lambda: reference.kernel_ridge([[1, 0.01], [0, 1]], [1, 1], 1), "not symmetric"),
    (lambda: reference.kernel_ridge([[1, 0], [0, -0.01]], [1, 1], 1), "the eigenvalue -0.01"),
    (lambda: reference.kernel_ridge([[1]], [1], 0), "needs lam > 0"),
    (lambda: reference.loo([[1]], [1], 1, intercept=True), "intercept undefined"),
    (
        lambda: reference.loo_shortcut(X, y, 1, intercept=True, sample_weight=[0, 1, 0]),
        "intercept undefined",
    ),
    (
        lambda: reference.loo_refits(X, y, 1, intercept=True, sample_weight=[0, 1, 0]),
        "intercept undefined",
    ),
    (lambda: reference.gcv([[1]], [1], 1, intercept=True), "0/0 for one row"),
    (lambda: reference.loo([[1e20]], [1], 1e-300), "lam is too small"),
    (lambda: reference.budget(X, y, -1), "gamma must be zero or more"),
    (lambda: reference.kkt_certificate(X, y, 1, [1, 2, 3], 1), "coef has shape .3,."),
    (lambda: reference.cross_validate(X, y, 1, []), "folds is empty"),
    (lambda: reference.cross_validate(X, y, 1, [np.arange(0)]), "non-empty list of integer"),
    (lambda: reference.cross_validate(X, y, 1, [[0.5]]), "non-empty list of integer"),
    (lambda: reference.cross_validate(X, y, 1, [0, 1]), "non-empty list of integer"),
    (lambda: reference.cross_validate(X, y, 1, [[3]]), "distinct rows from 0 to 2"),
    (lambda: reference.cross_validate(X, y, 1, [[-1]]), "distinct rows"),
    (lambda: reference.cross_validate(X, y, 1, [[1, 1]]), "distinct rows"),
    (lambda: reference.cross_validate(X, y, 1, [[0, 1, 2]]), "leaves no row"),
    (
        lambda: reference.cross_validate(X, y, 1, [[0], [1]], sample_weight=[0, 1, 1]).per_fold,
        "weights are all zero",
    ),
    (lambda: reference.learn_scaler(X, "robust"), "unknown scaling 'robust'.*minmax"),
    (lambda: reference.learn_scaler(X[:1], "sample"), "total weight above 1"),
    (lambda: reference.learn_scaler(X).transform(X.T), "X_new has 3 columns"),
    (lambda: reference.k_fold(3, 1), "k must be an integer from 2 to 3"),
    (lambda: reference.k_fold(3, 4), "k must be"),
    (lambda: reference.k_fold(3, 2.5), "k must be"),
    (lambda: reference.leave_p_out(3, 3), "size must be an integer from 1 to 2"),
    (lambda: reference.leave_p_out(3, 0), "size must be"),
    (lambda: reference.monte_carlo_splits(3, 3, 1), "size must be an integer from 1 to 2"),
    (lambda: reference.monte_carlo_splits(3, 1, 0), "repeats must be an integer from 1"),
    (lambda: reference.mse(y, y[:, None]), "but predictions .3, 1."),
    (lambda: reference.mape([1, 0], [1, 1]), "one is zero"),
    (lambda: reference.r_squared([0.1, 0.1, 5], y, sample_weight=[1, 3, 0]), "SST = 0"),
    (lambda: reference.r_squared([[1, 2], [1, 2]], np.eye(2)), "SST = 0"),
    (lambda: reference.mse(np.nan * y, y), "y holds NaN"),
    (lambda: reference.mse(y, np.nan * y), "predictions holds NaN"),
    (lambda: reference.kernel_ridge([[np.nan]], [1], 1), "K holds NaN"),
    (lambda: reference.tikhonov_is_unique(X, [[np.nan, 1]]), "Gamma holds NaN"),
    (lambda: reference.kkt_certificate(X, y, 1, [np.nan, 1], 1), "coef holds NaN"),
    (lambda: reference.cross_validate(np.nan * X, y, 1, [[0]]), "X holds NaN"),
    (lambda: reference.one_at_a_time(first_column, [np.nan], [1]), "point holds NaN"),
    (lambda: reference.one_at_a_time(first_column, [1], [np.nan]), "steps holds NaN"),
    (lambda: reference.one_at_a_time(first_column, [1, 2], [1]), "changes has 1 col"),
    (lambda: reference.refit_sensitivity(X, y, 1, X[:, :1]), "has shape .3, 1. but X .3, 2."),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS, ids=[message for _, message in REFUSALS])
def test_refusal(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_textbook_formulas_say_what_to_use_when_rounding_defeats_them():
    with pytest.raises(np.linalg.LinAlgError, match="use fit, svd or augmented_qr"):
        reference.primal([[1, 1]], [1], 1e-30)
    with pytest.raises(np.linalg.LinAlgError, match="use loo"):
        reference.loo_shortcut([[1]], [1], 1e-30)
