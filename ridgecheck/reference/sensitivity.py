"""How predictions respond to changed inputs, with the model held fixed or fitted again."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.fitting import predict
from ridgecheck.reference.inputs import as_finite, as_matrix

Model: TypeAlias = Callable[[Array], Array]
"""Takes a matrix of input rows to a prediction for each."""


def joint_sensitivity(model: Model, point: ArrayLike, changes: ArrayLike) -> Array:
    """f(x + d) - f(x) for each row d of changes: chosen scenarios, or Monte Carlo draws."""
    start = as_finite(point, "point", (1,))
    effects: Array = model(start + as_matrix(changes, "changes", len(start))) - model(start[None])
    return effects


def one_at_a_time(model: Model, point: ArrayLike, steps: ArrayLike) -> Array:
    """f(x + step_j e_j) - f(x) for each input j."""
    return joint_sensitivity(model, point, np.diag(as_finite(steps, "steps", (1,))))


def refit_sensitivity(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    X_changed: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """The change in the fitted values when the model is fitted again to changed training rows."""
    if np.shape(X_changed) != np.shape(X):
        raise ValueError(
            f"X_changed has shape {np.shape(X_changed)} but X {np.shape(X)}; make them match"
        )
    before, after = (
        predict(rows, y, lam, rows, intercept=intercept, sample_weight=sample_weight)
        for rows in (X, X_changed)
    )
    effects: Array = after - before
    return effects
