"""Error on rows that the fit has not seen."""

from math import comb

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from properties.cases import on_every_shape
from properties.rational import exact, rounded, size
from properties.tolerances import ROUNDING, assert_rounds_to, assert_within, squared
from ridgecheck import reference
from ridgecheck.oracle import slow


def held_out_mse(case, fold):
    """The exact weighted MSE on a fold of the fit to the other rows, and its bound."""
    training, weights = case.without(fold), case.weights[fold]
    errors = exact(case.y[fold]) - training.predictions(case.X[fold])
    bounds = training.bound("predict", X_new=case.X[fold]) + ROUNDING * np.abs(case.y[fold])
    mse = exact(weights) @ errors**2 / exact(weights).sum()
    return mse, np.average(squared(rounded(errors), bounds), weights=weights)


def random_folds(case):
    return reference.k_fold(case.n, case.rng.integers(2, min(case.n, 3) + 1), seed=case.seed)


@on_every_shape(weights="positive", least_rows=2, share=1 / 8)
def test_kfold_pooling(case):
    """The pooled MSE is the mean of the folds' MSEs, each counted by its weight."""
    folds = random_folds(case)
    mses, bounds = map(np.array, zip(*(held_out_mse(case, fold) for fold in folds), strict=True))
    shares = (
        np.array([exact(case.weights[fold]).sum() for fold in folds]) / exact(case.weights).sum()
    )
    found = case.call(reference.cross_validate, folds)
    assert_within(found.per_fold, mses, bounds)
    for pooled in found.pooled, case.call(slow.cv, folds):
        assert_within(pooled, shares @ mses, rounded(shares) @ bounds)


def test_kfold_pooling_differs_from_averaging_the_folds():
    """Witness: for the MSE when folds are unequal, and for the RMSE even when they are equal."""
    X, y = np.zeros((4, 1)), [1, 1, 1, 3]
    unequal = reference.cross_validate(X, y, 1, [[0, 1, 2], [3]])
    assert_rounds_to([unequal.pooled, unequal.per_fold.mean()], [3, 5])
    even = reference.cross_validate(X, [1, 1, 7, 7], 1, [[0, 1], [2, 3]])
    assert_rounds_to([np.sqrt(even.pooled), np.sqrt(even.per_fold).mean()], [5, 4])


@given(st.data(), st.integers(2, 9), st.none() | st.integers(0, 2**32))
def test_split_schemes_k_fold_partitions_the_rows(data, n, seed):
    k = data.draw(st.integers(2, n))
    folds = reference.k_fold(n, k, seed=seed)
    assert len(folds) == k
    assert sorted(np.concatenate(folds)) == list(range(n))
    assert {len(fold) for fold in folds} <= {n // k, -(-n // k)}


@given(st.data(), st.integers(2, 9))
def test_split_schemes_leave_p_out_takes_every_subset(data, n):
    count = data.draw(st.integers(1, n - 1))
    folds = reference.leave_p_out(n, count)
    assert len(folds) == len({frozenset(fold) for fold in folds}) == comb(n, count)
    assert all(len(set(fold) & set(range(n))) == count for fold in folds)


@on_every_shape(weights="positive", least_rows=2, share=1 / 8)
def test_split_schemes_monte_carlo_never_trains_on_a_held_out_row(case):
    """Within a split the two sets are disjoint, though splits may overlap one another."""
    count = case.rng.integers(1, case.n)
    folds = reference.monte_carlo_splits(case.n, count, 2, seed=case.seed)
    found = case.call(reference.cross_validate, folds)
    for fold, mse in zip(folds, found.per_fold, strict=True):
        assert len(set(fold)) == count
        assert_within(mse, *held_out_mse(case, fold))


def test_split_schemes_monte_carlo_may_repeat_and_miss_rows():
    times_held_out = np.bincount(np.concatenate(reference.monte_carlo_splits(100, 10, 10)))
    assert times_held_out.max() > 1
    assert times_held_out.min() == 0


@on_every_shape(whole=True, weights="positive", least_rows=2, share=1 / 8)
def test_fold_local_scaling(case):
    """Each split is scaled by its own training rows."""
    case, fold = case.but(lam=10 ** case.rng.uniform(-2, 2)), random_folds(case)[0]
    training = case.without(fold).but(intercept=True)
    variances = (training.Z**2).sum(axis=0) / exact(training.weights).sum()
    learned = {
        "population": (rounded(training.mean(training.X)), np.sqrt(rounded(variances))),
        "minmax": (training.X.min(axis=0), np.ptp(training.X, axis=0)),
    }
    for scaling, (shift, scale) in learned.items():
        mse, bound = held_out_mse(case.but(X=(case.X - shift) / np.where(scale, scale, 1)), fold)
        found = reference.cross_validate(
            case.X, case.y, case.lam, [fold], scaling=scaling, **case.options
        )
        assert_within(found.pooled, mse, 2 * bound)  # Each side rounds the scaled columns.


def test_fold_local_scaling_differs_from_scaling_on_all_rows():
    """Witness: a far held-out row widens the scale, and so changes the penalty of its own fit."""
    X, y, folds = np.array([[0.0], [1], [4]]), [0, 1, 4], [[2]]
    local = reference.cross_validate(X, y, 1, folds, scaling="minmax")
    leaked = reference.cross_validate(reference.learn_scaler(X, "minmax").transform(X), y, 1, folds)
    assert_rounds_to([local.pooled, leaked.pooled], [4, (64 / 17) ** 2])


@on_every_shape(weights="positive", least_rows=2, share=1 / 8)
def test_mean_loss_per_fold(case):
    """A mean-loss rho is lam = |T| rho in each split, where |T| is its training weight."""
    folds, rho = random_folds(case), case.lam / case.weights.sum()
    found = reference.cross_validate(case.X, case.y, rho, folds, mean_loss=True, **case.options)
    for fold, mse in zip(folds, found.per_fold, strict=True):
        lam = float(rho * case.without(fold).weights.sum())
        assert_within(mse, *held_out_mse(case.but(lam=lam), fold))


@on_every_shape(whole=True)
def test_nested_features(case):
    """One more column never raises the least training SSE."""
    column = (np.abs(case.X).max() or 1) * case.rng.integers(-2, 3, case.n)
    fewer, more = case.but(lam=0.0), case.but(lam=0.0, X=np.column_stack([case.X, column]))
    assert more.rss(more.b) <= fewer.rss(fewer.b)
    # The residual is orthogonal to every column, so an error in b enters the SSE squared.
    assert more.rss(more.coef) <= fewer.rss(fewer.coef) + exact(size(more.Z) * more.coef_bound) ** 2


def test_nested_features_interpolate_without_predicting():
    """Witness: a cubic through four points has no training error, and misses the fifth by 8."""
    powers, y = np.vander([-1.5, -0.5, 0.5, 1.5, 2.5], 4), np.array([0, 1, 0, 1, 0])
    predictions = reference.predict(powers[:4], y[:4], 0, powers)
    assert_rounds_to(predictions, [0, 1, 0, 1, 8])


def test_validation_not_monotone():
    """Witness: the held-out error falls and then rises, while the training error only rises."""
    X, y = np.ones((2, 1)), [2, 1]
    errors = [reference.cross_validate(X, y, lam, [[1]]).pooled for lam in (0, 1, 3)]
    assert_rounds_to(errors, [1, 0, 1 / 4])
