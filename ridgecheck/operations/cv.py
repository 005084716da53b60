"""cv(X, y, lam, folds): the held-out MSE, pooled or for each fold."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.answers import expected, truths
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity
from ridgecheck.bounds.grades import Grade, from_grade, ladder
from ridgecheck.bounds.held_out import (
    expanded_squares,
    held_out,
    require_squarable,
    root_mean_square,
    squared_bounds,
)
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.bounds.terms import first_order, term
from ridgecheck.bounds.truth import Truth
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import mpmath_by_target
from ridgecheck.operations.fit import FIT, held_out_by_fit
from ridgecheck.operations.loo import LOO, loo_score
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Operation
from ridgecheck.problems.arguments import FOLDS, PENALTY
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    folds, weights = problem.folds, problem.weights
    if len(folds) < 2 or min(weights[fold].sum() for fold in folds) == 0:
        raise NoVerdict("a fold has no weight")
    solved = truths(problem, convention, rounding, problem.lam)
    require_squarable(solved)
    expansion = np.mean([expanded_squares(truth) for truth in solved], axis=0)
    means, mean_bounds = [], []
    for fold in folds:
        errors, bounds = held_out(problem.recast(FIT), convention, rounding, problem.lam, fold)
        root, root_bounds = root_mean_square(errors, bounds, weights[fold])
        if not rounding.stopping:
            root_bounds += downdated_fold(solved, weights, fold, root)
        means.append(root * root)
        mean_bounds.append(squared_bounds(root, root_bounds) + expansion / weights[fold].sum())
    per_fold = Quantity("MSE of each fold", np.array(means), ladder(*np.transpose(mean_bounds)))
    shares = np.array([weights[fold].sum() for fold in folds])
    shares /= shares.sum()
    pooled = Quantity("pooled MSE", np.array(shares @ means), per_fold.bounds @ shares)

    def judge(values: Sequence[Array]) -> list[Comparison]:
        return [(pooled if values[0].size == 1 else per_fold).compare(values[0])]

    return expected(solved, pooled, judge=judge)


@term("folds from downdated sums, or from blocks of the hat matrix")
def downdated_fold(solved: Sequence[Truth], weights: Array, fold: Array, root: float) -> Array:
    """On a fold's RMSE. Both methods round at the size of the whole data set, and solving with a
    block of I - H magnifies that error again."""
    condition = max(truth.textbook_gram_size / truth.lam for truth in solved)
    perturbation = solved[0].rounding.gram * condition * condition
    if solved[0].design.free_intercept:  # nothing but the training weight holds it in place
        perturbation *= weights.sum() / np.delete(weights, fold).sum()
    whole = max(truth.data_size for truth in solved) / np.sqrt(weights[fold].sum())
    return from_grade(Grade.TEXTBOOK, first_order(perturbation, perturbation * (whole + root)))


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[Any]]:
    def score(*folds: Array) -> float:
        return float(mpmath_by_target("cv", problem.but(folds=folds), convention)[0].mean())

    yield [score(*problem.folds)]
    yield [[score(fold) for fold in problem.folds]]


def cv_reference(X: Array, y: Array, lam: float, folds: list[Array], **weights: Any) -> float:
    from ridgecheck import reference

    return reference.cross_validate(X, y, lam, folds, intercept=True, **weights).pooled


CV = Operation(
    name="cv",
    known_as=r"\bcv\b|fold|cross val",
    further=(PENALTY, FOLDS),
    results=("MSE",),
    other_shapes=lambda problem: [(len(problem.folds),)],
    capabilities=USUAL_CAPABILITIES | {"per_feature_lam"},
    effort=Effort(1000, 12),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=cv_reference,
    least_rows=2,
    refits=True,
    probing_order=7,
)


def _pooled(trial: Trial, folds: tuple[Array, ...]) -> tuple[float, float]:
    answer = trial.ask(folds=folds)
    weights = [trial.problem.weights[fold].sum() for fold in folds] if answer.value.ndim else None
    return float(np.average(answer.value, weights=weights)), answer.error


@CV.law(uses=[LOO])
def kfold_pooling(trial: Trial) -> Outcome:
    """With one row to a fold, cross-validation is leave-one-out."""
    problem = trial.problem
    pooled = _pooled(trial, tuple(np.c_[: len(problem.y)]))
    score, error = loo_score(trial, problem.lam, problem.weights)
    return equal(pooled[0], score * score, pooled[1] + error * (2 * score + error))


@CV.law(uses=[FIT])
def refits_each_fold(trial: Trial) -> Outcome:
    """The score is the mean squared error of the fits without each fold."""
    folds, weights = trial.problem.folds, trial.problem.weights
    pooled, refits = _pooled(trial, folds), [held_out_by_fit(trial, fold) for fold in folds]
    shares = np.sqrt(weights[np.concatenate(folds)] / weights.sum())
    score = norm(shares * np.concatenate([errors for errors, _ in refits]))
    error = sum(error for _, error in refits) * float(shares.max())
    return equal(pooled[0], score * score, pooled[1] + error * (2 * score + error))
