"""Problems small enough to work by hand."""

import numpy as np
import pytest

from properties.tolerances import assert_rounds_to, assert_within
from ridgecheck import reference

SOLVERS = [reference.fit, reference.primal, reference.dual, reference.augmented_qr, reference.svd]


def test_worked_examples_mean_and_median_errors():
    metrics = reference.mse, reference.mdse, reference.mae, reference.mdae, reference.mape
    values = [metric([1, 2, 3, 7], [1, 2, 0, 0]) for metric in metrics]
    assert values == [14.5, 4.5, 2.5, 1.5, 50]


def test_worked_examples_predictions_worse_than_the_mean():
    metrics = reference.mse, reference.mae, reference.rmse, reference.r_squared
    assert_rounds_to([metric([0, 2], [3, 3]) for metric in metrics], [5, 2, np.sqrt(5), -4])


@pytest.mark.parametrize(
    ("scaling", "shift", "scale", "transformed"),
    [("population", 1, 1, [-1, 1, 3]), ("minmax", 0, 2, [0, 1, 2])],
)
def test_worked_examples_a_new_input_takes_the_training_scale(scaling, shift, scale, transformed):
    scaler = reference.learn_scaler([[0], [2]], scaling)
    assert_rounds_to(np.concatenate(scaler), [shift, scale])
    assert_rounds_to(scaler.transform([[0], [2], [4]])[:, 0], transformed)


def test_worked_examples_a_constant_model_left_one_out():
    X, y = np.zeros((3, 1)), np.array([0, 2, 4])
    fitted = reference.predict(X, y, 1, X, intercept=True)
    assert_rounds_to(fitted, [2, 2, 2])
    assert_rounds_to([np.sum((y - fitted) ** 2), reference.mse(y, fitted)], [8, 8 / 3])
    held_out = y - reference.loo(X, y, 1, intercept=True)
    assert_rounds_to(held_out, [3, 2, 1])
    assert_rounds_to(reference.mse(y, held_out), 6)


@pytest.mark.parametrize("solver", SOLVERS)
def test_worked_examples_ridge_trades_residual_for_size(solver):
    X, y = np.diag([1, 2]), np.array([2, 2])
    ridge, least_squares = solver(X, y, 1).coef, reference.fit(X, y, 0).coef

    def rss_size_and_objective(coef):
        rss = np.sum((y - X @ coef) ** 2)
        return [rss, coef @ coef, rss + coef @ coef]

    assert_rounds_to(reference.large_penalty_limit(X, y), [2, 4])
    assert_rounds_to(ridge, [1, 4 / 5])
    assert_rounds_to([X @ ridge, y - X @ ridge], [[1, 8 / 5], [1, 2 / 5]])
    assert_rounds_to(rss_size_and_objective(ridge), [29 / 25, 41 / 25, 14 / 5])
    assert_rounds_to(least_squares, [2, 1])
    assert_rounds_to(rss_size_and_objective(least_squares), [0, 5, 5])
    assert_rounds_to([ridge / least_squares, reference.leverages(X, 1)], [[1 / 2, 4 / 5]] * 2)


@pytest.mark.parametrize("solver", SOLVERS)
def test_worked_examples_duplicate_columns(solver):
    X = np.ones((2, 2))
    assert_rounds_to(reference.degrees_of_freedom(X, 2), 4 / 6)  # the eigenvalues are 2 and 6
    assert_rounds_to(solver(X, [2, 2], 2).coef, [2 / 3, 2 / 3])


def test_worked_examples_three_folds_choose_lam_one():
    X, y, folds = np.arange(6)[:, None], [1, 2, 2, 4, 4, 5], reference.k_fold(6, 3)
    pooled = [
        reference.cross_validate(X, y, lam, folds, intercept=True, scaling="population").pooled
        for lam in (0, 1, 4)
    ]
    half_of_the_last_digit = np.full(3, 5e-7)
    assert_within(pooled, [0.263829, 0.179066, 0.808482], half_of_the_last_digit)


def test_worked_examples_mean_loss_on_five_rows():
    assert reference.lam_from_mean_loss(0.2, 5) == 1


@pytest.mark.parametrize(
    ("gamma", "coef", "lam"), [(1 / 4, 1 / 2, 3), (1, 1, 1), (4, 2, 0), (9, 2, 0)]
)
def test_worked_examples_scalar_budget(gamma, coef, lam):
    """For X = [1] and y = 2, b = 2/(1 + lam) = min(2, sqrt(gamma))."""
    found = reference.budget([[1]], [2], gamma)
    assert_rounds_to([*found.coef, found.lam, *found.certificate], [coef, lam, 0, 0, 0])
    assert_rounds_to(reference.fit([[1]], [2], lam).coef, [coef])


def test_worked_examples_scalar_budget_of_zero():
    found = reference.budget([[1]], [2], 0)
    assert (*found.coef, found.lam) == (0, np.inf)
    assert reference.fit([[1]], [2], 1e300).coef > 0
