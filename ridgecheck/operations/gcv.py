"""gcv(X, y, lam): (RSS/n)/(1 - df/n)^2, summed over targets."""

from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

import numpy as np

import ridgecheck
from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.answers import expected, truths
from ridgecheck.bounds.coefficients import residual_bounds
from ridgecheck.bounds.comparison import Expected, Quantity, nearest
from ridgecheck.bounds.grades import Grade, ladder
from ridgecheck.bounds.held_out import expanded_squares, require_squarable, squared_bounds
from ridgecheck.bounds.leverages import Rows, row_bounds
from ridgecheck.bounds.rounding import FIRST_ORDER_LIMIT, Rounding
from ridgecheck.bounds.terms import term
from ridgecheck.bounds.truth import Truth, require_in_range
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import LINEAR_PENALTY, RAW_COLUMNS, Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.df import DF
from ridgecheck.operations.engines import mpmath_by_target, reference_formula
from ridgecheck.operations.fit import FIT, fitted
from ridgecheck.operations.loo import CANCELLING, FROM_THE_SVD, WITHOUT_SUBTRACTING
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Operation, Remedy
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.problems.designs import orthonormal
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    readings = [counting_every_row(each, convention, rounding) for each in counted_rows(problem)]
    loosest = min(readings, key=Expected.grade_without_answer)
    return replace(loosest, judge=lambda got: nearest(*(each.compare(got) for each in readings)))


def require_two_rows(problem: Problem) -> None:
    if np.count_nonzero(problem.weights) < 2:
        raise NoVerdict("only one row has a weight")


def counted_rows(problem: Problem) -> list[Problem]:
    """A row without weight may count in n, or not."""
    require_two_rows(problem)
    return [problem, *[problem.rows(np.flatnonzero(problem.weights))] * (not problem.weights.all())]


def counting_every_row(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    solved, n = truths(problem, convention, rounding, problem.lam), len(problem.y)
    require_squarable(solved)
    total, bounds = 0.0, np.zeros(4)
    for truth in solved:
        design, rows = truth.design, row_bounds(truth)
        spare = float(rows.slack.sum())  # n - df
        squares = [(spare / n) ** 2, truth.residual_norm * truth.residual_norm]
        require_in_range(rounding, *filter(None, squares))
        if truth.proven:
            total += ridgecheck.oracle.gcv(design.X, truth.y, truth.lam, **design.options)
        else:
            total += n * (norm(rows.hat.times(design.project(truth.y), truth.lam)) / spare) ** 2
        bounds += _bounds(truth, rows, spare)
    return expected(solved, Quantity("GCV", np.array(total), bounds))


def _bounds(truth: Truth, rows: Rows, spare: float) -> Array:
    """On n RSS / spare^2, through its square root."""
    n, rho = len(truth.y), truth.residual_norm
    spare_bounds = rows.slack_bounds.sum(axis=1)
    residuals = np.fmax(norms(rows.residual_bounds, 1), rss_from_a_fit(truth))
    root = sqrt(n) * (residuals + rho * spare_bounds / spare) / spare
    root = np.where(spare_bounds < FIRST_ORDER_LIMIT * spare, root, np.inf)
    bounds = squared_bounds(sqrt(n) * rho / spare, root)
    return ladder(*(bounds + expanded_squares(truth) * n / (spare * spare)))


@term("GCV from the residuals of a textbook fit")
def rss_from_a_fit(truth: Truth) -> Array:
    return np.where(np.arange(Grade.WRONG) >= Grade.TEXTBOOK, residual_bounds(truth), 0.0)


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[Array]]:
    for reading in counted_rows(problem):
        yield [mpmath_by_target("gcv", reading, convention)[0].sum()]


def _without_the_intercept(problem: Problem, convention: Convention, right: Expected) -> Array:
    spare = row_bounds(right.solved[0]).slack.sum()
    return np.asarray(right.quantities[0].exact * (spare / (spare + 1)) ** 2)


GCV = Operation(
    name="gcv",
    is_from_residuals=True,
    known_as="gcv|generali[sz]ed cross",
    rescalings=("{} * len(y)", "{} / len(y)"),
    further=(PENALTY,),
    results=("GCV",),
    capabilities=USUAL_CAPABILITIES | {"per_feature_lam"},
    effort=Effort(1500, 14),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=reference_formula("gcv"),
    least_rows=2,
    probing_order=4,
    remedy=Remedy(
        CANCELLING,
        FROM_THE_SVD,
        WITHOUT_SUBTRACTING + "GCV = len(y) * np.sum((left * (U.T @ y)) ** 2) / left.sum() ** 2",
    ),
    slips={
        "The degrees of freedom leave out the intercept. Add 1 to them.": _without_the_intercept
    },
)


@GCV.law(RAW_COLUMNS, LINEAR_PENALTY)
def gcv_rotation_invariance(trial: Trial) -> Outcome:
    """Rotating the rows, about the ones vector if there is an intercept, leaves GCV unchanged."""
    problem = trial.problem.but(sample_weight=None)
    n, fixed = len(problem.y), int(trial.convention.intercept != "none")
    basis = np.linalg.qr(np.ones((n, 1)), mode="complete")[0]
    turned = basis.copy()
    turned[:, fixed:] = -basis[:, fixed:] @ orthonormal(trial.rng, n - fixed, n - fixed)
    turn = turned @ basis.T
    before, after = trial.ask(problem), trial.ask(problem, X=turn @ problem.X, y=turn @ problem.y)
    return equal(before.value, after.value, before.error + after.error)


@GCV.law(uses=[FIT, DF])
def gcv_definition(trial: Trial) -> Outcome:
    """GCV (1 - df/n)^2 = RSS/n."""
    score, df, fit = trial.ask(), trial.ask(trial.problem.recast(DF)), fitted(trial)
    n, gcv = len(fit.t), abs(float(score.value))
    spare, residual = 1 - float(df.value) / n, norm(fit.t - fit.Z @ fit.b)
    slack, drift = df.error / n, trial.form.design.raw_norm * fit.error
    tolerance = (gcv + score.error) * slack * (2 * abs(spare) + slack) + score.error * spare**2
    tolerance += drift * (2 * residual + drift) / n
    return equal(score.value * spare**2, residual**2 / n, tolerance)
