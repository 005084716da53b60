"""How far rounding can move each residual and each 1 - leverage, and what is built on them."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.coefficients import residual_bounds, with_stopping
from ridgecheck.bounds.grades import Grade, ladder, provided
from ridgecheck.bounds.truth import Truth

# Up to this many rows the left singular vectors are completed to a square matrix.
FULL_BASIS_ROWS = 160


class Rows(NamedTuple):
    slack: Array  # 1 - leverage
    residual_bounds: Array  # (grades, n), on the weighted residuals
    slack_bounds: Array  # (grades, n)


def _spectral_rows(truth: Truth) -> tuple[Array, Array, Array]:
    """The diagonal and row norms of I - H, and the row norms of Z (Z'Z + lam)^-1."""
    design, lam = truth.design, truth.lam
    Z, n = design.projected, len(truth.y)
    level = design.root_weights / sqrt(design.total_weight) * design.free_intercept
    full = n <= max(FULL_BASIS_ROWS, Z.shape[1] + 1)
    if design.free_intercept:
        # Reflect the constant direction onto the first row and drop it, so that no singular
        # vector of a rank-deficient design can overlap it.
        mirror = level + np.eye(1, n)[0]
        mirror /= sqrt(mirror[0])
        Z = (Z - np.outer(mirror, mirror @ Z))[1:]
    left, values, _ = np.linalg.svd(Z, full_matrices=full and len(Z) > Z.shape[1])
    if design.free_intercept:
        left = np.pad(left, [(1, 0), (0, 0)]) - np.outer(mirror, mirror[1:] @ left)
    values = np.concatenate([values, np.zeros(left.shape[1] - len(values))])
    shrinkage, squares = lam / (values * values + lam), left * left
    outside = 0.0
    if not full:  # a subtraction, so it is kept above its own rounding error
        outside = np.maximum(1 - squares.sum(axis=1) - level * level, 2.0**-48)
    return (
        squares @ shrinkage + outside,
        np.sqrt(squares @ (shrinkage * shrinkage) + outside),
        norms(left * (values / (values * values + lam)), 1),
    )


def row_bounds(truth: Truth) -> Rows:
    design, lam = truth.design, truth.lam
    n, p = design.X.shape
    unit, gram_unit = truth.rounding.orthogonal, truth.rounding.gram
    size, rho, inverse = design.raw_norm, truth.residual_norm, truth.primal_inverse
    slack, plain_reach, plain_gain = _spectral_rows(truth)
    reach = plain_reach + unit * size * plain_gain
    gain = plain_gain + unit * size * inverse * plain_reach
    level = design.root_weights / sqrt(design.total_weight) * design.free_intercept
    wide_reach = reach + level  # for a solver that does not split off the intercept exactly

    def start(reach: Array, unit: float) -> Array:
        residual = reach * truth.data_size + (size * gain + 1) * rho
        return np.array([unit * residual, unit * reach * (2 * size * gain + 1)])

    def primal(lengths: Array, gram: float, moment: float) -> Array:
        residual = gain * gram * truth.coef_norm + inverse * lengths * moment
        return gram_unit * np.array([residual, gain * gain * gram + inverse * lengths * lengths])

    def dual(gram: float) -> Array:
        rows = np.array([wide_reach * rho, wide_reach * wide_reach]) * (gram_unit * gram / lam)
        valid = gram_unit * gram * truth.dual_inverse < 0.5
        return np.asarray(start(wide_reach, gram_unit) + rows + provided(valid, 0.0))

    def primal_is_valid(gram: float) -> float:
        return provided(gram_unit * gram * min(inverse / slack.min(), 1 / lam) < 0.5, 0.0)

    stable = start(reach, unit)
    cancelling = np.array([[truth.data_size], [1.0]])
    direct = start(wide_reach, unit) + unit * cancelling
    shortcut = start(wide_reach, gram_unit) + gram_unit * cancelling
    if p <= n:
        lengths, moment = norms(design.projected, 1), truth.spectrum_norm * truth.response
        direct = shortcut + primal(lengths, truth.gram_size, moment)
        direct += primal_is_valid(truth.gram_size)
    if p >= n:
        direct = np.maximum(direct, dual(truth.gram_size))

    # An explicit inverse has a small residual on one side only, and its entries are rounded.
    gram, moment = truth.textbook_gram_size, truth.textbook_norm * truth.raw_response
    raw_lengths = norms(design.X, 1) + norm(design.column_means)
    raw_lengths *= design.root_weights * design.scale_spread
    one_sided = gram_unit * gram * inverse
    raw_primal = shortcut + primal(raw_lengths, gram, moment) + primal_is_valid(gram)
    raw_primal[0] += one_sided * (gain * moment + raw_lengths * truth.coef_norm)
    raw_primal[1] += one_sided * gain * raw_lengths
    raw_dual = dual(gram) + gram_unit * gram * truth.dual_inverse * cancelling
    textbook = np.maximum(raw_primal, raw_dual)
    if not truth.proven:
        direct, textbook, stable = direct + stable, textbook + stable, 2 * stable
    bounds = with_stopping(truth, stable, direct, textbook)
    return Rows(slack, bounds[:, 0], bounds[:, 1])


def shortcut_bounds(truth: Truth, rows: Rows) -> Array:
    """On each leave-one-out residual r_i / (1 - h_i); the shape is (grades, n)."""
    root = truth.design.root_weights
    held_out = np.abs(truth.residuals) * root / rows.slack
    bounds = (rows.residual_bounds + held_out * rows.slack_bounds) / rows.slack
    bounds = np.where(rows.slack_bounds < rows.slack / 2, bounds, np.inf)
    # A row without weight is held out already: its residual is an ordinary prediction error.
    return ladder(*np.where(root > 0, bounds / root, 0.0))


def gcv_bounds(truth: Truth) -> tuple[float, Array]:
    """The sum of 1 - leverage, and the bounds on GCV = n RSS / that sum squared."""
    rows, n, rho = row_bounds(truth), len(truth.y), truth.residual_norm
    spare = float(rows.slack.sum())
    spare_bounds = np.maximum(rows.slack_bounds.sum(axis=1), df_bounds(truth) * _BELOW_STABLE)
    # The residuals may also come from any fit of the same grade.
    fitted = residual_bounds(truth) * _BELOW_DIRECT
    residuals = np.fmax(norms(rows.residual_bounds, 1), fitted)
    root = sqrt(n) * (residuals + rho * spare_bounds / spare) / spare
    root = np.where(spare_bounds < spare / 2, root, np.inf)
    bounds = squared_bounds(sqrt(n) * rho / spare, root)
    return spare, ladder(*(bounds + expansion_bounds(truth) * n / (spare * spare)))


_BELOW_STABLE = np.array([0.0, 1.0, 1.0, 1.0])
_BELOW_DIRECT = np.array([0.0, 0.0, 1.0, 1.0])


def squared_bounds(root: float | Array, root_bounds: Array) -> Array:
    """From bounds on a number to bounds on its square."""
    return np.asarray(root_bounds * (2 * root + root_bounds))


def expansion_bounds(truth: Truth) -> Array:
    """On a sum of squared errors taken as y'y - 2 b'X'y + b'X'X b, which is textbook."""
    return np.asarray(truth.rounding.gram * truth.data_size * truth.data_size * _BELOW_DIRECT)


def df_bounds(truth: Truth) -> Array:
    design, lam, rounding = truth.design, truth.lam, truth.rounding
    n, p = design.X.shape
    blur, values = rounding.orthogonal * design.raw_norm, design.singular_values
    low, high = np.maximum(values - blur, 0), values + blur
    # lam/(low^2 + lam) - lam/(high^2 + lam), in a form that does not cancel
    swing = lam / (low * low + lam) * (high - low) * (high + low) / (high * high + lam)
    total = (high * high / (high * high + lam)).sum() + design.free_intercept
    stable = float(swing.sum() + rounding.orthogonal * total) * (1 if truth.proven else 2)

    def through_gram(gram: float, inverse: float, count: int) -> float:
        condition = gram * inverse
        bound = rounding.gram * (max(n, p) + sqrt(count) * condition)
        return stable + provided(rounding.gram * condition < 0.5, bound)

    inverse = max(truth.primal_inverse * (p <= n), truth.dual_inverse * (p >= n))
    direct = through_gram(truth.gram_size, inverse, min(n, p))
    inverse = max(truth.primal_inverse, truth.dual_inverse)
    one_sided = 1 + truth.gain * truth.textbook_norm
    textbook = through_gram(truth.textbook_gram_size, inverse, max(n, p)) * one_sided
    return with_stopping(truth, np.array(stable), np.array(direct), np.array(textbook))


def refit_estimates(truth: Truth, rows: Rows, predictions: Array) -> Array:
    """Bounds for refitting without each row, from the full fit's bounds on its predictions.

    Dropping a row grows the inverse by at most 1 / (1 - leverage), and it enters twice.
    """
    grades = np.arange(Grade.WRONG)[:, None]
    return np.asarray(np.where(grades >= Grade.DIRECT, predictions / rows.slack**2, 0.0))
