"""What loo, select, cv, gcv and df should return.

A held-out error comes from a real refit, in which the convention is applied afresh: scales and
mean-loss penalties are learned from the training rows alone.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import ridgecheck  # for its reference, which loads SciPy and so is reached only when needed
from ridgecheck import oracle
from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.coefficients import prediction_bounds
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity, nearest
from ridgecheck.bounds.fits import by_target, expected, predictions, truths
from ridgecheck.bounds.grades import Grade, Rounding, ladder
from ridgecheck.bounds.leverages import (
    df_bounds,
    expansion_bounds,
    gcv_bounds,
    refit_estimates,
    row_bounds,
    shortcut_bounds,
    squared_bounds,
)
from ridgecheck.bounds.truth import Truth, require_in_range
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem

# Beyond this many rows, n refits give way to the reference's form that does not cancel.
MOST_REFITS = 32


def held_out(
    problem: Problem, convention: Convention, rounding: Rounding, lam: Any, fold: Array
) -> tuple[Array, Array]:
    """The errors on a fold of the fit to all other rows, and their bounds."""
    training = np.delete(np.arange(len(problem.y)), fold)
    solved = truths(problem.but(folds=None).rows(training), convention, rounding, lam)
    predicted, y = predictions(problem, solved, problem.X[fold]), problem.y[fold].astype(float)
    return y - predicted.exact, predicted.bounds + rounding.orthogonal * np.abs(y)


def _loo_residuals(
    problem: Problem, convention: Convention, rounding: Rounding, lam: Any
) -> tuple[list[Truth], Quantity]:
    solved, n = truths(problem, convention, rounding, lam), len(problem.y)
    if n <= MOST_REFITS:
        refits = [held_out(problem, convention, rounding, lam, row) for row in np.c_[:n]]
        exact = np.concatenate([errors for errors, _ in refits])
        refitting = np.concatenate([bounds for _, bounds in refits], axis=1)
    elif convention.standardize or convention.penalty not in ("sum", "squared"):
        raise NoVerdict("too many rows to learn the convention again without each one")
    else:
        solved = [replace(truth, proven=False) for truth in solved]
    rows = [row_bounds(truth) for truth in solved]
    pairs = list(zip(solved, rows, strict=True))
    if n > MOST_REFITS:
        exact = by_target(
            problem, [_by_reference(ridgecheck.reference.loo, truth) for truth in solved]
        )
        refitting = by_target(
            problem,
            [
                refit_estimates(truth, each, prediction_bounds(truth, truth.design.X))
                for truth, each in pairs
            ],
        )
        unweighted = [prediction_bounds(truth, truth.design.X) for truth in solved]
        refitting[:, problem.weights == 0] = by_target(problem, unweighted)[:, problem.weights == 0]
    shortcut = by_target(problem, [shortcut_bounds(*pair) for pair in pairs])
    return solved, Quantity("residuals", exact, ladder(*np.maximum(shortcut, refitting)))


def _by_reference(formula: Any, truth: Truth) -> Any:
    design = truth.design
    options = {"intercept": design.free_intercept, "sample_weight": design.sample_weight}
    return formula(design.X, truth.y, truth.lam, **options)


def loo(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    return expected(*_loo_residuals(problem, convention, rounding, problem.lam))


def _root_mean_square(errors: Array, bounds: Array, weights: Array) -> tuple[float, Array]:
    """Over rows and targets, with its bounds."""
    errors, counted = errors.reshape(len(errors), -1), weights > 0
    shares = np.sqrt(weights[counted] / (weights.sum() * errors.shape[1]))[:, None]
    bounds = bounds.reshape(4, *errors.shape)[:, counted] * shares
    return norm(errors[counted] * shares), norms(bounds.reshape(4, -1), 1)


def _require_squarable(solved: Sequence[Truth]) -> None:
    sizes = [truth.raw_response for truth in solved if truth.raw_response]
    require_in_range(solved[0].rounding, *(size * size for size in sizes))


def select(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    """Any penalty is right whose score is within rounding of the least. With weights, the
    held-out errors may be weighted or not."""
    lams = problem.lams
    steps = [_loo_residuals(problem, convention, rounding, lam) for lam in lams.tolist()]
    solved = [truth for step, _ in steps for truth in step]
    _require_squarable(solved)

    def scores(weights: Array) -> tuple[Array, Array]:
        pairs = [_root_mean_square(step.exact, step.bounds, weights) for _, step in steps]
        return np.array([score for score, _ in pairs]), np.array([bound for _, bound in pairs]).T

    readings = [scores(problem.weights), scores(np.ones(len(problem.y)))]
    least = Quantity("lam", np.array(lams[readings[0][0].argmin()]), readings[0][1].max(axis=1))

    def judge(values: Sequence[Array]) -> list[Comparison]:
        got = least.compare(values[0]).got
        chosen = int(np.abs(lams - got).argmin())
        on_grid = abs(got - lams[chosen]) <= rounding.orthogonal * lams[chosen]
        options = []
        for score, bounds in readings:
            best = score.argmin()
            excess = score[chosen] - score[best] if on_grid else np.inf
            # A score with no bound may come out as NaN, which an argmin then picks or trips on.
            allowed = np.where(
                bounds.max(axis=1) < np.inf, bounds[:, chosen] + bounds[:, best], np.inf
            )
            parts = np.array([excess]), np.array([score.max() - score[best]]), allowed[:, None]
            options.append([Comparison(least, got, *parts)])
        return nearest(*options)

    return expected(solved, least, judge=judge)


def cv(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    folds, weights = problem.folds, problem.weights
    if len(folds) < 2 or min(weights[fold].sum() for fold in folds) == 0:
        raise NoVerdict("a fold has no weight")
    solved = truths(problem, convention, rounding, problem.lam)
    _require_squarable(solved)
    expansion = np.mean([expansion_bounds(truth) for truth in solved], axis=0)
    # Subtracting a fold's sums from the totals rounds at the size of the whole data set. So does
    # forming the hat matrix, whose error is then magnified again by solving with a block of I - H.
    condition = max(truth.textbook_gram_size / truth.lam for truth in solved)
    whole = max(truth.data_size for truth in solved)

    means, mean_bounds = [], []
    for fold in folds:
        errors, bounds = held_out(problem, convention, rounding, problem.lam, fold)
        root, root_bounds = _root_mean_square(errors, bounds, weights[fold])
        lever = 1 / np.sqrt(weights[fold].sum())
        downdating = rounding.gram * condition * condition
        if convention.intercept == "free":  # nothing but the training weight holds it in place
            downdating *= weights.sum() / np.delete(weights, fold).sum()
        root_bounds[Grade.TEXTBOOK :] += (
            downdating * (whole * lever + root) if downdating < 0.5 else np.inf
        )
        means.append(root * root)
        mean_bounds.append(squared_bounds(root, root_bounds) + expansion / weights[fold].sum())
    per_fold = Quantity("MSE of each fold", np.array(means), ladder(*np.transpose(mean_bounds)))
    shares = np.array([weights[fold].sum() for fold in folds])
    shares /= shares.sum()
    pooled = Quantity("pooled MSE", np.array(shares @ means), per_fold.bounds @ shares)

    def judge(values: Sequence[Array]) -> list[Comparison]:
        return [(pooled if values[0].size == 1 else per_fold).compare(values[0])]

    return expected(solved, pooled, judge=judge)


def gcv(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    if problem.weights.min() == 0:
        raise NoVerdict("GCV does not say whether a row without weight counts in n")
    solved, n = truths(problem, convention, rounding, problem.lam), len(problem.y)
    _require_squarable(solved)
    total, bounds = 0.0, np.zeros(4)
    for truth in solved:
        total += _by_reference(oracle.gcv if truth.proven else ridgecheck.reference.gcv, truth)
        spare, target_bounds = gcv_bounds(truth)
        squares = [(spare / n) ** 2, truth.residual_norm * truth.residual_norm]
        require_in_range(rounding, *filter(None, squares))
        bounds += target_bounds
    return expected(solved, Quantity("GCV", np.array(total), bounds))


def df(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    truth, *others = truths(problem, convention, rounding, problem.lam)
    if any(other.lam != truth.lam for other in others):
        raise NoVerdict("the declared penalty gives each target its own hat matrix")
    design = truth.design
    exact = (oracle.df if truth.proven else ridgecheck.reference.degrees_of_freedom)(
        design.X, truth.lam, intercept=design.free_intercept, sample_weight=design.sample_weight
    )
    return expected([truth], Quantity("df", np.array(exact), df_bounds(truth)))
