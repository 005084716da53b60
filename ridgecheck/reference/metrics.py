"""Summaries of the errors e = y - predictions, taken over every row and target."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.dense import length
from ridgecheck.reference.inputs import as_finite, as_weights


def mse(y: ArrayLike, predictions: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean of e²."""
    return _mean(_errors(y, predictions) ** 2, sample_weight)


def rmse(y: ArrayLike, predictions: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The square root of the MSE."""
    return float(np.sqrt(mse(y, predictions, sample_weight=sample_weight)))


def mae(y: ArrayLike, predictions: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean of |e|."""
    return _mean(np.abs(_errors(y, predictions)), sample_weight)


def mape(y: ArrayLike, predictions: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The mean of |e/y|, as a percentage."""
    errors = _errors(y, predictions)
    if not np.all(y):
        raise ValueError("MAPE divides by each response, and one is zero; use mae instead")
    return 100 * _mean(np.abs(errors / np.asarray(y)), sample_weight)


def mdse(y: ArrayLike, predictions: ArrayLike) -> float:
    """The median of e²."""
    return float(np.median(_errors(y, predictions) ** 2))


def mdae(y: ArrayLike, predictions: ArrayLike) -> float:
    """The median of |e|."""
    return float(np.median(np.abs(_errors(y, predictions))))


def r_squared(
    y: ArrayLike, predictions: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """1 - SSE/SST, where SST is taken about the mean of these same responses."""
    errors = _errors(y, predictions)
    data = Centred(np.ones((len(errors), 1)), y, True, sample_weight)
    if not np.ptp(data.y[data.kept], axis=0).any():
        raise ValueError("R² is undefined when all responses are equal (SST = 0); use mse instead")
    return 1 - (length(errors[data.kept].T * data.root_weights) / length(data.targets)) ** 2


def _errors(y: ArrayLike, predictions: ArrayLike) -> Array:
    observed, predicted = as_finite(y, "y", (1, 2)), as_finite(predictions, "predictions", (1, 2))
    if observed.shape != predicted.shape:
        raise ValueError(
            f"y has shape {observed.shape} but predictions {predicted.shape}; make them match"
        )
    errors: Array = observed - predicted
    return errors


def _mean(losses: Array, sample_weight: ArrayLike | None) -> float:
    return float(np.average(losses, axis=0, weights=as_weights(sample_weight, len(losses))).mean())
