"""What an iterative solver promises when it stops: a small gradient, on any problem."""

from collections.abc import Sequence
from math import hypot, sqrt

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.comparison import Comparison
from ridgecheck.bounds.grades import Grade, ladder
from ridgecheck.bounds.rounding import DUAL_ITERATION_ROUNDOFFS, Rounding
from ridgecheck.bounds.terms import term
from ridgecheck.bounds.truth import Truth


def graded(
    rounding: Rounding,
    stable: float | Array,
    direct: float | Array,
    textbook: float | Array,
    stopping: float | Array,
) -> Array:
    """One bound for each grade. An iterative solver is held to its promise even where a direct
    method would break down, so that no looser bound can excuse it."""
    bounds = ladder(stable, direct, textbook, textbook)
    return _capped(bounds, np.fmin(stable + stopping, np.inf)) if rounding.stopping else bounds


def _capped(bounds: Array, ceiling: float | Array) -> Array:
    capped: Array = np.minimum(bounds, ceiling)
    capped[Grade.APPROXIMATE] = ceiling
    return capped


def gradient_bound(truth: Truth) -> float:
    """On |Z'(t - Z b) - lam b|."""
    if not truth.rounding.stopping:
        return 0.0
    return stopping_early(truth) + iterating_on_the_intercept(truth) + iterating_in_the_dual(truth)


@term("an iteration that stops at a small gradient, residual or step")
def stopping_early(truth: Truth) -> float:
    gram = truth.textbook_gram_size
    return truth.rounding.unfinished * (gram * truth.coef_norm + sqrt(gram) * truth.raw_response)


@term("an iteration in which the intercept is the coefficient of a column of ones")
def iterating_on_the_intercept(truth: Truth) -> float:
    """The ones count in the norms, and the intercept's own gradient enters through the means."""
    return joint_gradient(truth) * hypot(1, norm(truth.design.column_means))


def joint_gradient(truth: Truth) -> float:
    if not (truth.design.free_intercept and truth.rounding.iterates_intercept):
        return 0.0
    gram = truth.textbook_gram_size + truth.design.total_weight
    terms = gram * hypot(truth.coef_norm, truth.intercept) + sqrt(gram) * truth.raw_response
    return truth.rounding.unfinished * terms


@term("an iteration on (ZZ' + lam I) alpha = t")
def iterating_in_the_dual(truth: Truth) -> float:
    """alpha holds r/lam, whose rounding b = Z'alpha does not cancel."""
    roundoff = DUAL_ITERATION_ROUNDOFFS * truth.rounding.precision.unit
    return roundoff * truth.textbook_gram_size * truth.textbook_norm * truth.multiplier_norm


def by_gradient(solved: Sequence[Truth], slopes: Comparison) -> Comparison:
    """Tighten the bound on each column of coefficients to the direction of its error.

    The gradient is the curvature times the error, so a small one allows a large error only where
    the objective is flat.
    """
    quantity, design = slopes.quantity, solved[0].design
    if not solved[0].rounding.stopping or design.ones_column:
        return slopes
    errors = (slopes.got - quantity.exact) * (1 if quantity.scale is None else quantity.scale)
    columns = np.moveaxis(errors, quantity.axis or 0, -1).reshape(len(solved), -1)
    reaches = []
    for truth, error in zip(solved, columns, strict=True):
        Z, Gamma, direction = truth.design.projected, truth.Gamma, error / norm(error)
        penalty = truth.lam * direction if Gamma is None else Gamma.T @ (Gamma @ direction)
        curvature = norm(Z.T @ (Z @ direction) + penalty)
        reaches.append(
            along(truth.rounding, gradient_bound(truth), curvature, truth.textbook_gram_size)
        )
    return tightened(slopes, reaches)


def along(rounding: Rounding, gradient: float, curvature: float, gram: float) -> float:
    """The error that a gradient allows along a direction. Curvature within rounding of zero is
    none: a backward stable solver may put anything there."""
    return (
        gradient / (curvature - rounding.gram * gram)
        if curvature > rounding.gram * gram
        else np.inf
    )


def tightened(comparison: Comparison, reaches: Sequence[float]) -> Comparison:
    bounds = comparison.bounds
    ceiling = np.fmin(bounds[Grade.APPROXIMATE], bounds[Grade.STABLE] + np.array(reaches))
    return comparison._replace(bounds=_capped(bounds, ceiling))
