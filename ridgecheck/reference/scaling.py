"""Penalty conventions, and feature scales learned from training rows."""

from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred, Fit
from ridgecheck.reference.dense import length
from ridgecheck.reference.fitting import fit
from ridgecheck.reference.inputs import as_matrix, as_penalty

Scaling: TypeAlias = Literal["population", "sample", "rms", "minmax"]


class Scaler(NamedTuple):
    """The map x -> (x - shift)/scale."""

    shift: Array
    scale: Array

    def transform(self, X: ArrayLike) -> Array:
        scaled: Array = (as_matrix(X, "X_new", len(self.scale)) - self.shift) / self.scale
        return scaled


def lam_from_mean_loss(rho: float, total_weight: float) -> float:
    """RSS/n + rho |b|² has the same minimiser as lam = n rho; with weights, n is their sum."""
    return as_penalty(total_weight * rho)


def lam_from_damping(alpha: float) -> float:
    """RSS + alpha² |b|² is lam = alpha²."""
    return as_penalty(alpha**2)


def learn_scaler(
    X: ArrayLike, scaling: Scaling = "population", *, sample_weight: ArrayLike | None = None
) -> Scaler:
    """The shift and scale of each column. A column with no spread keeps the scale 1.

    "population" and "sample" use the mean and the standard deviation, with sum(w) or sum(w) - 1
    as the divisor; "rms" uses 0 and the root mean square; "minmax" the minimum and the range.
    """
    if scaling not in get_args(Scaling):
        raise ValueError(f"unknown scaling {scaling!r}; choose from {get_args(Scaling)}")
    data = Centred(X, None, scaling != "rms", sample_weight)
    rows = data.X[data.kept]
    spread = np.ptp(rows, axis=0)
    if scaling == "minmax":
        return Scaler(rows.min(axis=0), np.where(spread > 0, spread, 1.0))
    divisor = data.weights.sum() - (scaling == "sample")
    if divisor <= 0:
        raise ValueError(
            'the "sample" standard deviation needs a total weight above 1; use "population"'
        )
    deviation = np.array([length(column) for column in data.design.T]) / np.sqrt(divisor)
    if scaling == "rms":
        return Scaler(data.x_mean, np.where(deviation > 0, deviation, 1.0))
    return Scaler(np.where(spread > 0, data.x_mean, rows[0]), np.where(spread > 0, deviation, 1.0))


def standardized_fit(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    scaling: Scaling = "population",
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Fit:
    """Ridge on columns divided by their scales s, in raw units: the penalty is lam sum (s b)².

    Columns are shifted only with an intercept, which is what absorbs the shift.
    """
    scale = learn_scaler(X, scaling, sample_weight=sample_weight).scale
    data = Centred(X, y, intercept, sample_weight)
    scaled = fit(
        (data.X - data.x_mean) / scale, y, lam, intercept=intercept, sample_weight=sample_weight
    )
    return data.fit(scaled.coef.reshape(len(scale), -1) / scale[:, None])
