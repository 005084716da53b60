"""loo_mse(X, y, lam): the mean of the squared leave-one-out residuals."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.answers import expected
from ridgecheck.bounds.comparison import Expected, Quantity, nearest
from ridgecheck.bounds.held_out import (
    loo_residuals,
    require_squarable,
    root_mean_square,
    squared_bounds,
)
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.operations.engines import mpmath_by_target
from ridgecheck.operations.loo import LOO
from ridgecheck.operations.operation import Operation
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    """With weights, the mean may be weighted or not."""
    solved, residuals = loo_residuals(problem, convention, rounding, problem.lam)
    require_squarable(solved)
    readings = []
    for weights in (problem.weights, np.ones(len(problem.y))):
        root, bounds = root_mean_square(residuals.exact, residuals.bounds, weights)
        readings.append(Quantity("MSE", np.array(root * root), squared_bounds(root, bounds)))
    loosest = max(readings, key=lambda each: np.isinf(each.bounds).sum())
    return expected(
        solved, loosest, judge=lambda got: nearest(*([each.compare(got[0])] for each in readings))
    )


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[Any]]:
    squares = mpmath_by_target("loo", problem.recast(LOO), convention)[0] ** 2
    for weights in (problem.weights, None):
        yield [np.average(squares, axis=0, weights=weights).mean()]


def loo_mse_reference(X: Array, y: Array, lam: float, sample_weight: Array | None = None) -> float:
    import numpy as np

    from ridgecheck import reference

    squares = reference.loo(X, y, lam, intercept=True, sample_weight=sample_weight) ** 2
    return float(np.average(squares, axis=0, weights=sample_weight).mean())


def _mean_square(slip: Callable[..., Array], problem: Problem, *rest: Any) -> Array:
    return np.asarray(np.average(slip(problem, *rest) ** 2, axis=0, weights=problem.weights).mean())


LOO_MSE = Operation(
    name="loo_mse",
    known_as=LOO.known_as,
    claimed_as=r"^(loo(cv)?_?r?mse|press)_?$",
    summarises=LOO,
    equivalents=("{} / y.size", "{} ** 2"),
    further=(PENALTY,),
    results=("MSE",),
    effort=LOO.effort,
    exact=exact,
    in_mpmath=in_mpmath,
    reference=loo_mse_reference,
    least_rows=2,
    refits=True,
    probing_order=11,
    remedy=LOO.remedy,
    slips={words: partial(_mean_square, slip) for words, slip in LOO.slips.items()},
)
