"""tuned(X, y, lams): one of the penalties, chosen by any rule, and the fit at that penalty."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.operations.fit import FIT
from ridgecheck.operations.gcv import require_two_rows
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Operation
from ridgecheck.problems.arguments import PENALTY_GRID
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    """Until a result says which it chose, the least penalty stands for all: it is the hardest."""
    require_two_rows(problem)
    lams = problem.lams
    fits = [FIT.exact(problem.recast(FIT, lam=lam), convention, rounding) for lam in lams.tolist()]

    def choice(at: int) -> Quantity:
        return Quantity("lam", np.array(lams[at]), np.full(4, rounding.orthogonal * lams[at]))

    def judge(values: Sequence[Array]) -> list[Comparison]:
        returned = choice(0).compare(values[1]).got
        at = int((np.abs(lams - returned) if np.isfinite(returned) else lams).argmin())
        slopes, *level = fits[at].compare_canonical([values[0], *values[2:]])
        return [slopes, choice(at).compare(returned), *level]

    hardest = fits[least := int(lams.argmin())]
    slopes, level = hardest.quantities
    return replace(hardest, quantities=(slopes, choice(least), level), required=2, judge=judge)


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[Any]]:
    for lam in problem.lams.tolist():
        for coef, intercept in FIT.in_mpmath(problem.recast(FIT, lam=lam), convention):
            yield [coef, lam, intercept]


def _at_the_last(problem: Problem, convention: Convention, right: Expected) -> Array:
    last = problem.recast(FIT, lam=float(problem.lams[-1]))
    return FIT.exact(last, convention, right.rounding).quantities[0].exact


def tuned_reference(X: Array, y: Array, lams: Array, **weights: Array) -> tuple[Any, ...]:
    from ridgecheck import reference

    lam = reference.select_by_loo(X, y, lams, intercept=True, **weights)
    coef, intercept = reference.fit(X, y, lam, intercept=True, **weights)
    return coef, lam, intercept


TUNED = Operation(
    name="tuned",
    in_words="the fit at its chosen penalty",
    is_companion=True,
    further=(PENALTY_GRID,),
    results=("coef", "lam", "intercept"),
    capabilities=USUAL_CAPABILITIES - {"multi_target"},
    effort=Effort(300, 7, large=((307, 7), (31, 263)), huge=(), crosses=False),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=tuned_reference,
    least_rows=2,
    has_one_answer=False,
    slips={"This is the fit at the last penalty. Refit at the chosen one.": _at_the_last},
)
