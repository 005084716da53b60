"""fitted(X, y, lam): the predictions for the training rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.bounds.terms import term
from ridgecheck.conventions import Convention
from ridgecheck.operations.operation import Operation
from ridgecheck.operations.predict import PREDICT
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    found = PREDICT.exact(problem.recast(PREDICT, X_new=problem.X), convention, rounding)
    (predictions,) = found.quantities
    bounds = predictions.bounds.copy()
    bounds[Grade.TEXTBOOK :] += fitted_from_residuals(problem, rounding)
    return replace(found, quantities=(replace(predictions, bounds=bounds),))


@term("fitted values as y less its residuals")
def fitted_from_residuals(problem: Problem, rounding: Rounding) -> Array:
    """Each residual is rounded at the size of its response, however small the fit is."""
    return np.asarray(rounding.orthogonal * np.abs(problem.y.astype(float)))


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
