"""path(X, y, lams): the coefficients, and perhaps the intercept, at each penalty, in the order
given."""

from collections.abc import Iterator

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.answers import coefficients, expected_fit, rank_decision, truths
from ridgecheck.bounds.comparison import Expected, Quantity
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import mpmath_by_target, reference_formula
from ridgecheck.operations.fit import FIT
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Operation
from ridgecheck.problems.arguments import PENALTY_GRID
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    solved = [truths(problem, convention, rounding, lam) for lam in problem.lams.tolist()]
    steps, levels = zip(*(coefficients(problem, step) for step in solved), strict=True)
    rows, bounds = np.stack([step.exact for step in steps]), [step.bounds for step in steps]
    quantity = Quantity("coef", rows, np.stack(bounds, axis=1), 1, steps[0].scale)
    intercepts = Quantity(
        "intercept",
        np.stack([level.exact for level in levels]),
        np.stack([level.bounds for level in levels], axis=1),
    )
    rank = {} if problem.lams.all() else rank_decision(solved[problem.lams.argmin()][0])
    return expected_fit([truth for step in solved for truth in step], quantity, intercepts, **rank)


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[Array]]:
    steps = (problem.recast(FIT, lam=lam) for lam in problem.lams.tolist())
    fits = [mpmath_by_target("fit", step, convention) for step in steps]
    yield [np.stack(parts) for parts in zip(*fits, strict=True)]


PATH = Operation(
    name="path",
    is_usual=True,
    further=(PENALTY_GRID,),
    results=("coef", "intercept"),
    capabilities=USUAL_CAPABILITIES | {"zero_lam"},
    effort=Effort(1000, 12),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=reference_formula("path"),
    probing_order=2,
)


@PATH.law()
def order_of_penalties(trial: Trial) -> Outcome:
    """Each row of a path belongs to its own lam, whatever order the penalties come in."""
    forward, backward = trial.ask(), trial.ask(lams=trial.problem.lams[::-1].copy())
    return equal(forward.value, backward.value[::-1], forward.error + backward.error)


@PATH.law(uses=[FIT])
def one_svd_path(trial: Trial) -> Outcome:
    """Each row of the path is the fit at that lam."""
    path = trial.ask()
    fits = [trial.ask(trial.problem.recast(FIT, lam=lam)) for lam in trial.problem.lams.tolist()]
    tolerance = path.error + sum(fit.error for fit in fits)
    return equal(path.value, np.array([fit.value for fit in fits]), tolerance)
