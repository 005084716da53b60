"""Exact held-out errors by real refits, and exact degrees of freedom and GCV."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.oracle.balls import Ball, Balls, exact, matrix, proven, solve
from ridgecheck.oracle.fits import checked_penalty, like_targets
from ridgecheck.oracle.objective import Objective


def _held_out_residuals(objective: Objective, lam: float, fold: Array) -> Balls:
    """The errors on a fold of the fit to every other row."""
    training = np.setdiff1d(np.arange(len(objective.y)), fold)
    return objective.only(fold).residuals(objective.only(training).minimiser(lam))


def loo(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """Each response minus its prediction by the fit without that row."""
    objective, lam = Objective.of(X, y, intercept, sample_weight), checked_penalty(lam)
    folds = np.arange(len(objective.y))[:, None]
    rows = proven(lambda: [_held_out_residuals(objective, lam, fold) for fold in folds])
    return like_targets(np.vstack(rows), objective.y)


def cv(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    folds: Sequence[Array],
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The weighted mean of the squared held-out errors, pooled over folds and targets."""
    objective, lam = Objective.of(X, y, intercept, sample_weight), checked_penalty(lam)
    held_out = objective.only(np.concatenate(folds))

    def compute() -> list[Balls]:
        errors = [_held_out_residuals(objective, lam, fold).tolist() for fold in folds]
        pooled = _sum_of_squares(held_out, matrix([row for fold in errors for row in fold]))
        count = _sum_of_squares(held_out, exact(np.ones_like(held_out.y)))
        return [matrix([[pooled / count]])]

    return float(proven(compute)[0].item())


def df(
    X: ArrayLike, lam: float, *, intercept: bool = False, sample_weight: ArrayLike | None = None
) -> float:
    """The trace of the hat matrix; at lam = 0, the exact rank, plus one for an intercept."""
    objective = Objective.of(X, np.zeros(np.shape(X)[:1]), intercept, sample_weight)
    if checked_penalty(lam) == 0:
        return float(len(objective.row_space()) + intercept)
    return float(proven(lambda: [matrix([[_hat_trace(objective, float(lam))]])])[0].item())


def gcv(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> float:
    """(RSS/n) / (1 - df/n)^2, with the RSS weighted, and summed over targets."""
    objective, lam = Objective.of(X, y, intercept, sample_weight), checked_penalty(lam)
    n = len(objective.y)

    def compute() -> list[Balls]:
        rss = _sum_of_squares(objective, objective.residuals(objective.minimiser(lam)))
        unspent = 1 - _hat_trace(objective, lam) / n
        return [matrix([[rss / n / (unspent * unspent)]])]

    return float(proven(compute)[0].item())


def _hat_trace(objective: Objective, lam: float) -> Ball:
    """Column j of the hat matrix is the fit to the j-th unit response."""
    n, p = objective.X.shape
    if n < p:
        units = Objective(objective.X, np.eye(n), objective.weights, objective.intercept)
        return (objective.rows * units.minimiser(lam)).trace()
    curvature, _ = objective.curvature_and_slope()
    return solve(objective.penalized(curvature, lam), curvature).trace()


def _sum_of_squares(objective: Objective, errors: Balls) -> Ball:
    weights = np.ones(len(objective.y)) if objective.weights is None else objective.weights
    rows = zip(errors.tolist(), weights.tolist(), strict=True)
    return sum(error * error * weight for row, weight in rows for error in row)
