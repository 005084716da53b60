"""Held-out error over any list of splits."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.fitting import predict
from ridgecheck.reference.inputs import as_finite, as_responses, as_weights
from ridgecheck.reference.scaling import Scaling, lam_from_mean_loss, learn_scaler


class Validation(NamedTuple):
    """For each fold, the sum of w e² over its rows, averaged over targets, and the sum of w."""

    squared_errors: Array
    weights: Array

    @property
    def pooled(self) -> float:
        """The MSE in which every held-out row counts by its weight."""
        return float(_mean(self.squared_errors.sum(), self.weights.sum()))

    @property
    def per_fold(self) -> Array:
        """The MSE of each fold. Their mean counts folds equally, whatever their sizes."""
        return _mean(self.squared_errors, self.weights)


def cross_validate(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    folds: Iterable[ArrayLike],
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
    scaling: Scaling | None = None,
    mean_loss: bool = False,
) -> Validation:
    """Hold out each array of row indices in turn, and fit to all the other rows.

    `scaling` is learned from each split's training rows. With `mean_loss`, lam is the rho of
    RSS/n + rho |b|², where n is each split's training weight.
    """
    design = as_finite(X, "X", (2,))
    responses, weights = as_responses(y, len(design)), as_weights(sample_weight, len(design))
    totals = []
    for fold in folds:
        held_out = _as_fold(fold, len(design))
        training = weights.copy()
        training[held_out] = 0
        if not training.any():
            raise ValueError("a fold leaves no row of positive weight to fit; hold out fewer rows")
        rows = design
        if scaling is not None:
            rows = learn_scaler(design, scaling, sample_weight=training).transform(design)
        penalty = lam_from_mean_loss(lam, training.sum()) if mean_loss else lam
        errors = responses[held_out] - predict(
            rows, responses, penalty, rows[held_out], intercept=intercept, sample_weight=training
        )
        totals.append((np.mean(weights[held_out] @ errors**2), weights[held_out].sum()))
    if not totals:
        raise ValueError("folds is empty; give at least one array of row indices")
    return Validation(*np.transpose(totals))


def _as_fold(fold: ArrayLike, n: int) -> Array:
    rows = np.asarray(fold)
    if rows.ndim != 1 or rows.size == 0 or rows.dtype.kind not in "iu":
        raise ValueError(f"each fold must be a non-empty list of integer row indices, not {fold!r}")
    if rows.min() < 0 or rows.max() >= n or len(np.unique(rows)) < len(rows):
        raise ValueError(f"a fold must name distinct rows from 0 to {n - 1}, not {fold!r}")
    return rows


def _mean(squared_errors: Array, weights: Array) -> Array:
    if not weights.all():
        raise ValueError(
            "the MSE of held-out rows whose weights are all zero is undefined; "
            "put a row of positive weight in each fold"
        )
    mean: Array = squared_errors / weights
    return mean
