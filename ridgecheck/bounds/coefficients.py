"""How far rounding can move coefficients, intercepts, predictions and dual weights.

Each function returns one bound per grade: stable, direct, textbook, approximate.
"""

from math import hypot, sqrt

import numpy as np

from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.grades import Grade, ladder, provided
from ridgecheck.bounds.truth import Truth

# An iterative solver is expected to converge where |X'X + lam| |(X'X + lam)^-1| is below the
# first, and, since it may iterate in the dual, |X'X + lam| / lam is below the second.
EASY_CONDITION = 1e3
EASY_DUAL_CONDITION = 1e4
# Stopping rules guard their ratios with absolute constants, such as the machine epsilon added
# to |X| |r| in LSQR. Those are negligible while |X| and |y| are within this factor of 1.
EASY_SCALE = 2.0**20


def coefficient_bounds(truth: Truth) -> Array:
    """On the norm of the error in the canonical coefficients."""
    n, p = truth.design.X.shape
    stable = _input_rounding(truth)
    direct = _stacked_qr(truth)
    textbook = max(_raw_primal(truth), _column_of_ones(truth))
    if p <= n or not truth.lam:
        direct = max(direct, _primal(truth))
    if truth.lam:
        direct = max(direct, _dual(truth)) if p >= n else direct
        textbook = max(textbook, _raw_dual(truth))
    base = stable if truth.proven else 2 * stable
    textbook = base + max(direct, textbook)
    return ladder(base, base + direct, textbook, textbook + _stopping(truth))


def _input_rounding(truth: Truth) -> float:
    """The first-order change in b when X, y and lam each move by a relative rounding error."""
    size, b = truth.design.raw_norm, truth.coef_norm
    change = truth.primal_inverse * size * truth.residual_norm + truth.gain * truth.data_size + b
    if not truth.lam:  # a penalty matrix is rounded too; lam = 0 has no penalty and adds nothing
        reach = sqrt(truth.primal_inverse * truth.penalty_size)
        change += reach * (sqrt(truth.primal_inverse) * truth.penalty_norm + b)
    return truth.rounding.orthogonal * change


def _stacked_qr(truth: Truth) -> float:
    """Least squares on [Z; sqrt(lam) I], perturbed by rounding relative to the whole stack."""
    inverse, unit = truth.primal_inverse, truth.rounding.orthogonal
    stack = hypot(truth.design.raw_norm, sqrt(truth.penalty_size))
    return provided(
        unit * sqrt(inverse) * stack < 0.5,
        unit * (inverse * stack * truth.stacked_residual)
        + unit * sqrt(inverse) * (stack * truth.coef_norm + truth.raw_response),
    )


def _primal(truth: Truth) -> float:
    inverse, unit = truth.primal_inverse, truth.rounding.gram
    condition = inverse * truth.gram_size
    return provided(
        unit * condition < 0.5,
        unit * (condition * truth.coef_norm + inverse * truth.spectrum_norm * truth.response),
    )


def _dual(truth: Truth) -> float:
    unit = truth.rounding.gram
    return provided(
        unit * truth.gram_size * truth.dual_inverse < 0.5,
        unit * (truth.gain * truth.gram_size + truth.spectrum_norm) * truth.multiplier_norm,
    )


def _raw_primal(truth: Truth) -> float:
    """Uncentred sums, and an explicit inverse, whose error is not a backward one."""
    inverse, unit = truth.primal_inverse, truth.rounding.gram
    condition = inverse * truth.textbook_gram_size
    moment = inverse * truth.textbook_norm * truth.raw_response
    return provided(
        unit * condition < 0.5, unit * (condition * truth.coef_norm + moment * (1 + condition))
    )


def _raw_dual(truth: Truth) -> float:
    """Uncentred inner products, an explicit inverse, and b = X'alpha with X left uncentred.

    The last is exact since alpha sums to zero, but the error in that sum, which only lam damps,
    is multiplied by the column means.
    """
    design, unit, gram = truth.design, truth.rounding.gram, truth.textbook_gram_size
    means = norm(design.column_means) * sqrt(design.total_weight) * design.scale_spread
    return provided(
        unit * gram * truth.dual_inverse < 0.5,
        unit * (truth.gain * gram + truth.textbook_norm) * _inverted_multipliers(truth)
        + unit * means * (gram * truth.multiplier_norm + truth.data_size) / truth.lam,
    )


def _inverted_multipliers(truth: Truth) -> float:
    """The size of alpha, and of the terms that cancel in it when an inverse is applied."""
    return truth.multiplier_norm + truth.dual_inverse * truth.raw_response


def _column_of_ones(truth: Truth) -> float:
    """Least squares on [X 1; sqrt(lam) I 0] by an SVD, which does not see the columns' units."""
    if not truth.design.free_intercept:
        return 0.0
    inverse, shake = truth.primal_inverse, _ones_perturbation(truth)
    lever = hypot(1, norm(truth.design.column_means))
    return provided(
        shake * (sqrt(inverse) * lever + 1 / sqrt(truth.design.total_weight)) < 0.5,
        shake * sqrt(inverse) * hypot(truth.coef_norm, truth.intercept)
        + shake * inverse * lever * truth.stacked_residual,
    )


def _ones_perturbation(truth: Truth) -> float:
    return truth.rounding.orthogonal * sqrt(truth.textbook_gram_size + truth.design.total_weight)


def _stopping(truth: Truth) -> float:
    """What the usual stopping rules leave: a small gradient, residual or step."""
    if not truth.rounding.stopping:
        return 0.0
    inverse, gram = truth.primal_inverse, truth.textbook_gram_size
    reach = inverse * (gram * truth.coef_norm + sqrt(gram) * truth.raw_response)
    return provided(is_easy(truth), truth.rounding.stopping * reach)


def is_easy(truth: Truth) -> bool:
    gram = truth.textbook_gram_size
    easy_in_dual = gram <= EASY_DUAL_CONDITION * truth.lam or not truth.lam
    sizes = filter(None, [truth.design.raw_norm, truth.raw_response])
    ordinary = all(1 / EASY_SCALE <= size <= EASY_SCALE for size in sizes)
    return ordinary and easy_in_dual and gram * truth.primal_inverse <= EASY_CONDITION


def with_stopping(truth: Truth, stable: Array, direct: Array, textbook: Array) -> Array:
    """Complete a ladder: stopping at a tolerance is a backward error in the Gram system."""
    if not truth.rounding.stopping:
        return ladder(stable, direct, textbook, textbook)
    scale = provided(is_easy(truth), truth.rounding.stopping / truth.rounding.gram)
    return ladder(stable, direct, textbook, textbook + scale * np.maximum(stable, direct))


def _level_bounds(truth: Truth) -> Array:
    """On the fitted value at the column means, which is the mean response."""
    if not truth.design.free_intercept:
        return np.zeros(4)
    root = sqrt(truth.design.total_weight)
    stable = truth.rounding.orthogonal * truth.data_size / root
    theta = hypot(truth.coef_norm, truth.intercept)
    textbook = stable + _ones_perturbation(truth) * (theta + truth.stacked_residual / root) / root
    # In the dual, the intercept is the mean of y - K alpha.
    textbook += truth.rounding.gram * truth.textbook_gram_size * _inverted_multipliers(truth) / root
    stopping = truth.rounding.stopping * truth.data_size / root
    if stopping:  # the intercept may be iterated on too, and then converges with the slopes
        stopping *= 1 + truth.primal_inverse * truth.textbook_gram_size
    return np.array([stable, stable, textbook, textbook + stopping])


def intercept_bounds(truth: Truth, slopes: Array) -> Array:
    """Given the bounds on the slopes."""
    if truth.design.ones_column:
        return slopes
    if not truth.design.free_intercept:
        return np.zeros(4)
    return np.fmin(norm(truth.design.column_means) * slopes + _level_bounds(truth), np.inf)


def prediction_bounds(truth: Truth, rows: Array) -> Array:
    """On the prediction at each canonical row; the shape is (grades, rows)."""
    means = truth.design.column_means
    centred, raw = norms(rows - means, 1), norms(rows, 1) + norm(means)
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


def multiplier_bounds(truth: Truth) -> Array:
    """On the norm of the error in alpha = w r / lam."""
    design, rounding = truth.design, truth.rounding
    n, p = design.X.shape
    size, inverse = truth.multiplier_norm, truth.dual_inverse
    stable = inverse * truth.data_size + (truth.gain * design.raw_norm + 1) * size
    stable *= rounding.orthogonal
    # A solver may also take alpha from the residuals of any fit of the same grade.
    residuals = residual_bounds(truth) / truth.lam
    if not truth.proven:
        stable += residuals[Grade.STABLE]
    condition = inverse * truth.gram_size
    direct = stable + provided(rounding.gram * condition < 0.5, rounding.gram * condition * size)
    if p <= n:
        direct = max(direct, residuals[Grade.DIRECT])
    heaviest = float(design.root_weights.max())
    # Solving (W K + lam) alpha = W y unsymmetrised is normwise in the unweighted rows.
    unweighted = norm(design.X) * design.scale_spread * heaviest
    condition = inverse * max(truth.textbook_gram_size, unweighted * unweighted)
    textbook = provided(
        rounding.gram * condition < 0.5,
        direct + rounding.gram * condition * (size + inverse * truth.raw_response),
    )
    textbook = max(textbook, residuals[Grade.TEXTBOOK])
    approximate = max(textbook, residuals[Grade.APPROXIMATE])
    return heaviest * ladder(stable, direct, textbook, approximate)
