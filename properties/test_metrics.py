"""Summaries of prediction error, and sensitivity to the inputs."""

import numpy as np
import pytest

from properties.cases import on_every_shape
from properties.rational import exact, rounded, size
from properties.tolerances import ROUNDING, assert_rounds_to, assert_within
from ridgecheck import reference


def median(values):
    ordered = sorted(values)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def assert_same_sum(got, wanted):
    """A sum of terms of one sign has a small relative error."""
    assert_within(got, wanted, ROUNDING * size(wanted))


@on_every_shape()
def test_error_metrics(case):
    """MSE, RMSE, MAE and MAPE are weighted means, and MdSE and MdAE are medians."""
    predictions, weighted = case.call(reference.predict, case.X), {"sample_weight": case.weights}
    errors, shares = exact(case.y) - exact(predictions), case.root**2 / (case.root @ case.root)
    assert_same_sum(reference.mse(case.y, predictions, **weighted), shares @ errors**2)
    assert_same_sum(reference.rmse(case.y, predictions, **weighted) ** 2, shares @ errors**2)
    assert_same_sum(reference.mae(case.y, predictions, **weighted), shares @ abs(errors))
    assert_same_sum(reference.mdse(case.y, predictions), median(errors**2))
    assert_same_sum(reference.mdae(case.y, predictions), median(abs(errors)))
    if case.y.all():
        percentage = 100 * shares @ abs(errors / exact(case.y))
        assert_same_sum(reference.mape(case.y, predictions, **weighted), percentage)
    else:
        with pytest.raises(ValueError, match="one is zero"):
            reference.mape(case.y, predictions)


@on_every_shape()
def test_error_metrics_rmse_ranks_as_mse_does(case):
    rivals = [
        case.but(lam=case.lam * factor).call(reference.predict, case.X) for factor in (9, 1, 3)
    ]
    rivals.sort(key=lambda predictions: reference.mse(case.y, predictions))
    roots = [reference.rmse(case.y, predictions) for predictions in rivals]
    assert roots == sorted(roots)


def test_error_metrics_mae_may_rank_differently():
    """Witness: one large error against two moderate ones."""
    y, uneven, even = [0, 0], [3, 0], [2, 2]
    assert reference.mse(y, uneven) > reference.mse(y, even)
    assert reference.mae(y, uneven) < reference.mae(y, even)


@on_every_shape(intercept=True)
def test_r_squared(case):
    """On the training rows, a fit with a free constant has 0 <= R² <= 1; SST = 0 leaves none."""
    total, fitted = case.t @ case.t, case.call(reference.predict, case.X)
    if total == 0:
        with pytest.raises(ValueError, match="SST = 0"):
            reference.r_squared(case.y, fitted, sample_weight=case.sample_weight)
        return
    for fit in case, case.but(lam=0.0):
        assert 0 <= 1 - case.rss(fit.b) / total <= 1
    unexplained = case.root**2 @ (exact(case.y) - exact(fitted)) ** 2 / total
    computed = reference.r_squared(case.y, fitted, sample_weight=case.sample_weight)
    assert_within(computed, 1 - unexplained, ROUNDING * (1 + size(unexplained)))


def test_r_squared_can_be_negative_when_held_out():
    """Witness: the trend of the first two rows reverses in the other two."""
    predictions = reference.predict([[0], [1]], [0, 1], 0, [[2], [3]], intercept=True)
    assert_rounds_to(reference.r_squared([1, 0], predictions), -19)


def test_r_squared_is_undefined_on_a_fold_of_one_row():
    with pytest.raises(ValueError, match="SST = 0"):
        reference.r_squared([2], [1])


@on_every_shape()
def test_sensitivity_of_a_linear_model_is_additive(case):
    """Without interactions, the joint effect is the sum of the one-at-a-time effects b_j d_j."""
    point, steps, _ = case.new_rows()

    def model(rows):
        return rows @ case.coef

    # Both evaluations of the model round at the size of their terms.
    bound = ROUNDING * (size(point) + size(steps)) * size(case.coef)
    effects = exact(case.coef) * exact(steps)
    assert_within(reference.one_at_a_time(model, point, steps), effects, bound)
    assert_within(reference.joint_sensitivity(model, point, [steps]), [effects.sum()], bound)


def test_sensitivity_one_at_a_time_can_miss_a_joint_effect():
    """Witness: x1 x2 at the origin, with steps of 1/5."""

    def product(rows):
        return rows.prod(axis=1)

    assert reference.one_at_a_time(product, [0, 0], [1 / 5, 1 / 5]).tolist() == [0, 0]
    assert_rounds_to(reference.joint_sensitivity(product, [0, 0], [[1 / 5, 1 / 5]]), [1 / 25])


@on_every_shape()
def test_sensitivity_by_refitting(case):
    changed = case.but(X=case.X * case.rng.uniform(0.5, 2, case.X.shape))
    effects = changed.predictions(changed.X) - case.predictions(case.X)
    bounds = sum(fit.bound("predict", X_new=fit.X) for fit in (case, changed))
    bounds += ROUNDING * np.abs(rounded(effects))
    assert_within(case.call(reference.refit_sensitivity, changed.X), effects, bounds)


def test_sensitivity_of_a_fixed_model_differs_from_refitting():
    """Witness: doubling the input doubles a fixed model's output, but not a refitted one's."""
    coef = reference.fit([[1]], [2], 1).coef
    assert_rounds_to(reference.joint_sensitivity(lambda rows: rows @ coef, [1], [[1]]), [1])
    assert_rounds_to(reference.refit_sensitivity([[1]], [2], 1, [[2]]), [3 / 5])
