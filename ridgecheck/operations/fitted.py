"""fitted(X, y, lam): the predictions for the training rows."""

from collections.abc import Iterable, Sequence
from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.operations.operation import Operation
from ridgecheck.operations.predict import PREDICT
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    return PREDICT.exact(problem.recast(PREDICT, X_new=problem.X), convention, rounding)


def in_mpmath(problem: Problem, convention: Convention) -> Iterable[Sequence[Any]]:
    return PREDICT.in_mpmath(problem.recast(PREDICT, X_new=problem.X), convention)


def fitted_reference(X: Array, y: Array, lam: float, **weights: Array) -> Array:
    from ridgecheck import reference

    return reference.predict(X, y, lam, X, intercept=True, **weights)


FITTED = Operation(
    name="fitted",
    known_as=r"fitted|smooth|\bhat\b|residuali[sz]|(partial|regress)\w* out|deconfound",
    claimed_as=r"^(fitted(_?values)?|y_?(hat|fit(ted)?)|resid(ual)?s?)_?$",
    summarises=PREDICT,
    rescalings=("y - {}",),
    variants=("y - {}", "y + {}"),
    further=(PENALTY,),
    results=("fitted",),
    effort=PREDICT.effort._replace(problems=900),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=fitted_reference,
    probing_order=10,
)
