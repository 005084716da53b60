"""loo_path(X, y, lams): the leave-one-out residuals at each penalty, in the order given."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.answers import expected
from ridgecheck.bounds.comparison import Expected, Quantity
from ridgecheck.bounds.held_out import loo_residuals
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import mpmath_by_target, reference_formula
from ridgecheck.operations.loo import LOO
from ridgecheck.operations.operation import Operation
from ridgecheck.operations.path import order_of_penalties
from ridgecheck.operations.select import SELECT
from ridgecheck.problems.arguments import PENALTY_GRID
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    steps = [loo_residuals(problem, convention, rounding, lam) for lam in problem.lams.tolist()]
    residuals = np.stack([step.exact for _, step in steps])
    bounds = np.stack([step.bounds for _, step in steps], axis=1)
    solved = [truth for truths, _ in steps for truth in truths]
    return expected(solved, Quantity("residuals", residuals, bounds))


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[Array]]:
    steps = (problem.recast(LOO, lam=lam) for lam in problem.lams.tolist())
    yield [np.stack([mpmath_by_target("loo", step, convention)[0] for step in steps])]


def _at_each_penalty(slip: Callable[..., Array], problem: Problem, *rest: Any) -> Array:
    return np.stack([slip(problem.recast(LOO, lam=lam), *rest) for lam in problem.lams.tolist()])


LOO_PATH = Operation(
    name="loo_path",
    known_as=LOO.known_as,
    equivalents=LOO.equivalents,
    rescalings=LOO.rescalings,
    further=(PENALTY_GRID,),
    results=("residuals",),
    effort=SELECT.effort,
    exact=exact,
    in_mpmath=in_mpmath,
    reference=reference_formula("loo_path"),
    least_rows=2,
    refits=True,
    probing_order=9,
    remedy=LOO.remedy,
    slips={words: partial(_at_each_penalty, slip) for words, slip in LOO.slips.items()},
)
LOO_PATH.law()(order_of_penalties)


@LOO_PATH.law(uses=[LOO])
def rows_are_leave_one_out(trial: Trial) -> Outcome:
    """Each row holds the leave-one-out residuals at that lam."""
    path = trial.ask()
    steps = [trial.ask(trial.problem.recast(LOO, lam=lam)) for lam in trial.problem.lams.tolist()]
    tolerance = path.error + sum(step.error for step in steps)
    return equal(path.value, np.array([step.value for step in steps]), tolerance)
