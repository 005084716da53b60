"""Exact held-out errors and their mean squares, with their bounds.

A held-out error comes from a real refit, in which the convention is applied afresh: scales and
mean-loss penalties are learned from the training rows alone.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.answers import by_target, predictions, truths
from ridgecheck.bounds.coefficients import prediction_bounds
from ridgecheck.bounds.comparison import Quantity
from ridgecheck.bounds.grades import Grade, from_grade, ladder
from ridgecheck.bounds.leverages import Rows, row_bounds
from ridgecheck.bounds.rounding import FIRST_ORDER_LIMIT, Rounding
from ridgecheck.bounds.terms import term
from ridgecheck.bounds.truth import Truth, require_in_range
from ridgecheck.conventions import Convention
from ridgecheck.problems.problem import Problem

# Beyond this many rows, n refits give way to r/(1 - h) in a form that does not cancel.
MOST_REFITS = 32
# Unless the convention is learned from the rows. Refits may then take this many multiplications.
REFIT_WORK = 3_000_000
FEWEST_REFITS = 8


def held_out(
    problem: Problem, convention: Convention, rounding: Rounding, lam: Any, fold: Array
) -> tuple[Array, Array]:
    """The errors on a fold of the fit to all other rows, and their bounds."""
    training = np.delete(np.arange(len(problem.y)), fold)
    solved = truths(problem.rows(training), convention, rounding, lam)
    predicted, y = predictions(problem, solved, problem.X[fold]), problem.y[fold].astype(float)
    return y - predicted.exact, predicted.bounds + rounding.orthogonal * np.abs(y)


def loo_residuals(
    problem: Problem, convention: Convention, rounding: Rounding, lam: Any
) -> tuple[list[Truth], Quantity]:
    solved, n = truths(problem, convention, rounding, lam), len(problem.y)
    if (n <= MOST_REFITS or convention.is_learned) and not rounding.is_rough:
        # Where refits are too many, rows spread from the first to the last stand for the others.
        affordable = max(REFIT_WORK // (problem.X.size * min(problem.X.shape)), FEWEST_REFITS)
        rows = np.linspace(0, n - 1, n if n <= max(MOST_REFITS, affordable) else affordable)
        exact, refitting = np.zeros(problem.y.shape), np.full((4, *problem.y.shape), np.inf)
        for row in rows.round().astype(int)[:, None]:
            exact[row], refitting[:, row] = held_out(problem, convention, rounding, lam, row)
        pairs = [(truth, row_bounds(truth)) for truth in solved]
    else:
        solved = [replace(truth, proven=False) for truth in solved]
        pairs = [(truth, row_bounds(truth)) for truth in solved]
        exact = by_target(problem, [_by_shortcut(*pair) for pair in pairs])
        refitting = by_target(problem, [_refit_estimates(*pair) for pair in pairs])
    shortcut = by_target(problem, [dividing_by_slack(*pair) for pair in pairs])
    skipped = ~np.isfinite(refitting[Grade.STABLE])
    if skipped.any():  # the shortcut is near enough to give those rows their sizes
        exact = np.where(
            skipped, by_target(problem, [_by_shortcut(*pair) for pair in pairs]), exact
        )
    bounds = np.maximum(shortcut, refitting)
    return solved, Quantity("residuals", exact, ladder(*bounds))


def _by_shortcut(truth: Truth, rows: Rows) -> Array:
    """A row without weight is held out already: its residual is an ordinary prediction error."""
    root = truth.design.root_weights
    weighted = rows.hat.times(truth.design.project(truth.y), truth.lam)
    return np.asarray(np.where(root > 0, weighted / rows.slack / root, truth.residuals))


@term("leave-one-out as r/(1 - h)")
def dividing_by_slack(truth: Truth, rows: Rows) -> Array:
    """The shape is (grades, n)."""
    root = truth.design.root_weights
    errors = np.abs(truth.residuals) * root / rows.slack
    bounds = (rows.residual_bounds + errors * rows.slack_bounds) / rows.slack
    bounds = np.where(rows.slack_bounds < FIRST_ORDER_LIMIT * rows.slack, bounds, np.inf)
    return ladder(*np.where(root > 0, bounds / root, 0.0))


def _refit_estimates(truth: Truth, rows: Rows) -> Array:
    """Bounds for refitting without each row, from the full fit's bounds on its predictions.

    Dropping a row grows the inverse by at most 1 / (1 - leverage), and it enters twice.
    """
    fitted = prediction_bounds(truth, truth.design.X)
    grown = np.where(np.c_[: Grade.WRONG] >= Grade.DIRECT, fitted / rows.slack**2, 0.0)
    return np.asarray(np.where(truth.design.root_weights > 0, grown, fitted))


def root_mean_square(errors: Array, bounds: Array, weights: Array) -> tuple[float, Array]:
    """Over rows and targets, with its bounds."""
    errors, counted = errors.reshape(len(errors), -1), weights > 0
    shares = np.sqrt(weights[counted] / (weights.sum() * errors.shape[1]))[:, None]
    bounds = bounds.reshape(4, *errors.shape)[:, counted] * shares
    return norm(errors[counted] * shares), norms(bounds.reshape(4, -1), 1)


def squared_bounds(root: float | Array, root_bounds: Array) -> Array:
    """From bounds on a number to bounds on its square."""
    return np.asarray(root_bounds * (2 * root + root_bounds))


@term("a sum of squared errors expanded as y'y - 2 b'X'y + b'X'X b, from uncentred sums")
def expanded_squares(truth: Truth) -> Array:
    return from_grade(Grade.TEXTBOOK, truth.rounding.gram * truth.data_size * truth.data_size)


def require_squarable(solved: Sequence[Truth]) -> None:
    sizes = [truth.raw_response for truth in solved if truth.raw_response]
    require_in_range(solved[0].rounding, *(size * size for size in sizes))
