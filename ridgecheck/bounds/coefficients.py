"""How far rounding can move coefficients, intercepts and predictions.

Each `*_bounds` function returns one bound per grade: stable, direct, textbook, approximate.
"""

from math import hypot, sqrt

import numpy as np

from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.grades import ladder
from ridgecheck.bounds.stopping import graded, gradient_bound, joint_gradient
from ridgecheck.bounds.terms import first_order, term
from ridgecheck.bounds.truth import Truth


def coefficient_bounds(truth: Truth) -> Array:
    """On the norm of the error in the canonical coefficients."""
    n, p = truth.design.X.shape
    stable, direct, textbook = input_rounding(truth), stacked_qr(truth), raw_primal(truth)
    if truth.design.free_intercept:
        textbook = max(textbook, column_of_ones(truth), normal_equations_with_ones(truth))
    if p <= n or not truth.lam:
        direct = max(direct, primal_gram(truth))
    if truth.lam:
        direct = max(direct, dual_gram(truth)) if p >= n else direct
        textbook = max(textbook, raw_dual(truth) + uncentred_rows_times_alpha(truth))
    base = stable if truth.proven else 2 * stable
    textbook = base + max(direct, textbook)
    stopping = truth.primal_inverse * gradient_bound(truth)
    return graded(truth.rounding, base, base + direct, textbook, stopping)


@term("any method, even the SVD")
def input_rounding(truth: Truth) -> float:
    """The first-order change in b when X, y and lam each move by a relative rounding error."""
    size, b = truth.design.raw_norm, truth.coef_norm
    change = truth.primal_inverse * size * truth.residual_norm + truth.gain * truth.data_size + b
    if not truth.lam:  # a penalty matrix is rounded too; lam = 0 has no penalty and adds nothing
        reach = sqrt(truth.primal_inverse * truth.penalty_size)
        change += reach * (sqrt(truth.primal_inverse) * truth.penalty_norm + b)
    return truth.rounding.orthogonal * change


@term("plain QR of [Z; sqrt(lam) I]")
def stacked_qr(truth: Truth) -> float:
    """Its rounding is relative to the whole stack."""
    inverse, unit = truth.primal_inverse, truth.rounding.orthogonal
    stack = hypot(truth.design.raw_norm, sqrt(truth.penalty_size))
    return first_order(
        unit * sqrt(inverse) * stack,
        unit * (inverse * stack * truth.stacked_residual)
        + unit * sqrt(inverse) * (stack * truth.coef_norm + truth.raw_response),
    )


@term("Cholesky of Z'Z + lam I")
def primal_gram(truth: Truth) -> float:
    inverse, unit = truth.primal_inverse, truth.rounding.gram
    condition = inverse * truth.gram_size
    moment = inverse * truth.spectrum_norm * truth.response
    return first_order(unit * condition, unit * (condition * truth.coef_norm + moment))


@term("Cholesky of ZZ' + lam I")
def dual_gram(truth: Truth) -> float:
    unit = truth.rounding.gram
    return first_order(
        unit * truth.gram_size * truth.dual_inverse,
        unit * (truth.gain * truth.gram_size + truth.spectrum_norm) * truth.multiplier_norm,
    )


@term("the normal equations from uncentred sums, or by an explicit inverse")
def raw_primal(truth: Truth) -> float:
    """The error of an inverse is not a backward one, hence the condition number twice."""
    inverse, unit = truth.primal_inverse, truth.rounding.gram
    condition = inverse * truth.textbook_gram_size
    moment = inverse * truth.textbook_norm * truth.raw_response
    return first_order(
        unit * condition, unit * (condition * truth.coef_norm + moment * (1 + condition))
    )


@term("the dual from uncentred inner products, or by an explicit inverse")
def raw_dual(truth: Truth) -> float:
    unit, gram = truth.rounding.gram, truth.textbook_gram_size
    return first_order(
        unit * gram * truth.dual_inverse,
        unit * (truth.gain * gram + truth.textbook_norm) * _inverted_multipliers(truth),
    )


@term("b = X'alpha with X left uncentred")
def uncentred_rows_times_alpha(truth: Truth) -> float:
    """That is exact since alpha sums to zero, but the error in the sum, which only lam damps,
    is multiplied by the column means."""
    design = truth.design
    means = norm(design.column_means) * sqrt(design.total_weight) * design.scale_spread
    terms = truth.textbook_gram_size * truth.multiplier_norm + truth.data_size
    return truth.rounding.gram * means * terms / truth.lam


def _inverted_multipliers(truth: Truth) -> float:
    """The size of alpha, and of the terms that cancel in it when an inverse is applied."""
    return truth.multiplier_norm + truth.dual_inverse * truth.raw_response


@term("least squares on [X 1; sqrt(lam) I 0] by an SVD")
def column_of_ones(truth: Truth) -> float:
    """An SVD does not see the columns' units, so the ones count in the norm."""
    inverse, shake = truth.primal_inverse, _ones_perturbation(truth)
    lever = hypot(1, norm(truth.design.column_means))
    return first_order(
        shake * (sqrt(inverse) * lever + 1 / sqrt(truth.design.total_weight)),
        shake * sqrt(inverse) * hypot(truth.coef_norm, truth.intercept)
        + shake * inverse * lever * truth.stacked_residual,
    )


def _ones_perturbation(truth: Truth) -> float:
    return truth.rounding.orthogonal * sqrt(truth.textbook_gram_size + truth.design.total_weight)


@term("the normal equations with a column of ones, solved by QR")
def normal_equations_with_ones(truth: Truth) -> float:
    """QR perturbs each column of that system relative to the column's own norm."""
    design, unit = truth.design, truth.rounding.orthogonal
    lever, means = (
        hypot(1, norm(design.column_means)),
        norm(design.column_means) * design.scale_spread,
    )
    ones = design.total_weight * hypot(1, means)
    others = truth.textbook_gram_size + design.total_weight * means
    moved = ones * abs(truth.intercept) + others * truth.coef_norm
    return unit * truth.primal_inverse * lever * moved


def with_stopping(truth: Truth, stable: Array, direct: Array, textbook: Array) -> Array:
    """For a result that is no fit: stopping is a backward error in the Gram system."""
    rounding = truth.rounding
    scale = rounding.unfinished / rounding.gram
    return graded(rounding, stable, direct, textbook, scale * np.maximum(stable, direct))


def _level_bounds(truth: Truth) -> Array:
    """On the fitted value at the column means, which is the mean response."""
    if not truth.design.free_intercept:
        return np.zeros(4)
    root = sqrt(truth.design.total_weight)
    stable = mean_response(truth)
    textbook = stable + level_from_ones(truth) + level_from_kernel(truth)
    if not truth.rounding.stopping:
        return np.array([stable, stable, textbook, textbook])
    stopping = truth.rounding.unfinished * truth.data_size / root + joint_gradient(truth) / root**2
    return graded(truth.rounding, stable, stable, textbook, stopping)


@term("any method with a free intercept")
def mean_response(truth: Truth) -> float:
    return truth.rounding.orthogonal * truth.data_size / sqrt(truth.design.total_weight)


@term("an intercept solved for as the coefficient of a column of ones")
def level_from_ones(truth: Truth) -> float:
    root, theta = sqrt(truth.design.total_weight), hypot(truth.coef_norm, truth.intercept)
    return _ones_perturbation(truth) * (theta + truth.stacked_residual / root) / root


@term("an intercept taken in the dual, as the mean of y - K alpha")
def level_from_kernel(truth: Truth) -> float:
    size = truth.textbook_gram_size * _inverted_multipliers(truth)
    return truth.rounding.gram * size / sqrt(truth.design.total_weight)


def intercept_bounds(truth: Truth, slopes: Array) -> Array:
    """Given the bounds on the slopes."""
    if truth.design.ones_column:
        return slopes
    if not truth.design.free_intercept:
        return np.zeros(4)
    lever = norm(truth.design.column_means) + _blur_of_means(truth)
    return np.fmin(lever * slopes + _level_bounds(truth), np.inf)


def _blur_of_means(truth: Truth) -> float:
    """Means that should be zero are not, once rounded, and then carry the slopes' error."""
    design = truth.design
    blur = truth.rounding.orthogonal * design.raw_norm / sqrt(design.total_weight)
    return blur * design.free_intercept


def prediction_bounds(truth: Truth, rows: Array) -> Array:
    """On the prediction at each canonical row; the shape is (grades, rows)."""
    means = truth.design.column_means
    centred = norms(rows - means, 1) + _blur_of_means(truth)
    raw = np.maximum(norms(rows, 1) + norm(means), centred)
    levers = np.array([centred, centred, raw, raw])
    product = truth.rounding.orthogonal * raw * truth.coef_norm
    bounds = levers * coefficient_bounds(truth)[:, None] + _level_bounds(truth)[:, None] + product
    return ladder(*bounds)


def residual_bounds(truth: Truth) -> Array:
    """On the norm of the weighted residuals y - X b - b0 of a fit of each grade."""
    design = truth.design
    level = sqrt(design.total_weight) * _level_bounds(truth)
    subtraction = truth.rounding.orthogonal * truth.data_size
    return np.asarray(design.raw_norm * coefficient_bounds(truth) + level + subtraction)
