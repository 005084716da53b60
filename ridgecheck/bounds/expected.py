"""The exact answer to any problem under any convention, with its bounds."""

from collections.abc import Callable

import numpy as np

from ridgecheck.bounds import budgets, fits, kernels, validation
from ridgecheck.bounds.canonical import OUT_OF_RANGE
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.grades import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem

_BY_OPERATION: dict[str, Callable[[Problem, Convention, Rounding], Expected]] = {
    "fit": fits.fit,
    "predict": fits.predict,
    "dual": fits.dual,
    "kernel": kernels.kernel,
    "tikhonov": fits.fit,
    "path": fits.path,
    "loo": validation.loo,
    "gcv": validation.gcv,
    "df": validation.df,
    "select": validation.select,
    "cv": validation.cv,
    "budget": budgets.budget,
}


def expect(problem: Problem, convention: Convention, tolerance: float = 0.0) -> Expected:
    """Raises NoVerdict if the problem is undefined or unfair.

    `tolerance` is that of an iterative solver, and sets the bounds of the approximate grade.
    """
    rounding = Rounding.of(problem, tolerance)
    try:
        with np.errstate(all="ignore"):  # overflow and 0 * inf both end as infinite bounds
            return _BY_OPERATION[problem.operation](problem, convention, rounding)
    except (ArithmeticError, np.linalg.LinAlgError):
        raise NoVerdict(OUT_OF_RANGE) from None
