"""How far rounding can move each residual and each 1 - leverage."""

from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.coefficients import with_stopping
from ridgecheck.bounds.hat import Complement, complement
from ridgecheck.bounds.terms import first_order, term
from ridgecheck.bounds.truth import Truth


class Rows(NamedTuple):
    hat: Complement
    slack: Array  # 1 - leverage
    residual_bounds: Array  # (grades, n), on the weighted residuals
    slack_bounds: Array  # (grades, n)


class Levers(NamedTuple):
    """For each row, how strongly it responds, at worst over designs within rounding.

    Each term below returns two rows: bounds on the residuals, and on the slacks.
    """

    truth: Truth
    slack: Array
    reach: Array  # the row norms of I - H
    wide_reach: Array  # the same for a solver that does not split off the intercept exactly
    gain: Array  # the row norms of Z (Z'Z + lam)^-1

    def perturbed(self, reach: Array, unit: float) -> Array:
        """The effect of a relative change in X and y."""
        truth, size = self.truth, self.truth.design.raw_norm
        residual = reach * truth.data_size + (size * self.gain + 1) * truth.residual_norm
        return np.array([unit * residual, unit * reach * (2 * size * self.gain + 1)])

    @property
    def cancelling(self) -> Array:
        """The sizes of the terms in y - H y and in 1 - h."""
        return np.array([[self.truth.data_size], [1.0]])

    def primal(self, lengths: Array, gram: float, moment: float) -> Array:
        truth, gain = self.truth, self.gain
        unit, inverse = truth.rounding.gram, truth.primal_inverse
        residual = gain * gram * truth.coef_norm + inverse * lengths * moment
        solving = unit * np.array([residual, gain * gain * gram + inverse * lengths * lengths])
        shortcut = self.perturbed(self.wide_reach, unit) + unit * self.cancelling
        valid = first_order(unit * gram * min(inverse / self.slack.min(), 1 / truth.lam), 0.0)
        return np.asarray(shortcut + solving + valid)

    def dual(self, gram: float) -> Array:
        truth, reach, unit = self.truth, self.wide_reach, self.truth.rounding.gram
        rows = np.array([reach * truth.residual_norm, reach * reach]) * (unit * gram / truth.lam)
        valid = first_order(unit * gram * truth.dual_inverse, 0.0)
        return np.asarray(self.perturbed(reach, unit) + rows + valid)


def row_bounds(truth: Truth) -> Rows:
    design, lam, hat = truth.design, truth.lam, complement(truth.design)
    n, p = design.X.shape
    blur = truth.rounding.orthogonal * design.raw_norm
    plain_reach = np.sqrt(hat.left * hat.left @ hat.shares(lam) ** 2 + hat.outside)
    plain_gain = norms(hat.left * (hat.values / (hat.values * hat.values + lam)), 1)
    reach = plain_reach + blur * plain_gain
    gain = plain_gain + blur * truth.primal_inverse * plain_reach
    levers = Levers(truth, hat.slack(lam), reach, reach + hat.level, gain)

    stable = rows_under_input_rounding(levers)
    direct = rows_by_primal_gram(levers) if p <= n else rows_by_subtraction(levers)
    if p >= n:
        direct = np.maximum(direct, rows_by_dual_gram(levers))
    textbook = rows_by_inverse(levers)
    if not truth.proven:
        direct, textbook, stable = direct + stable, textbook + stable, 2 * stable
    bounds = with_stopping(truth, stable, direct, textbook)
    return Rows(hat, levers.slack, bounds[:, 0], bounds[:, 1])


@term("residuals and leverages by any method")
def rows_under_input_rounding(levers: Levers) -> Array:
    return levers.perturbed(levers.reach, levers.truth.rounding.orthogonal)


@term("y - H y and 1 - h by subtraction, from an SVD")
def rows_by_subtraction(levers: Levers) -> Array:
    unit = levers.truth.rounding.orthogonal
    return np.asarray(levers.perturbed(levers.wide_reach, unit) + unit * levers.cancelling)


@term("residuals and leverages from a factorisation of Z'Z + lam I")
def rows_by_primal_gram(levers: Levers) -> Array:
    truth = levers.truth
    lengths = norms(truth.design.projected, 1)
    return levers.primal(lengths, truth.gram_size, truth.spectrum_norm * truth.response)


@term("residuals and leverages from a factorisation of ZZ' + lam I")
def rows_by_dual_gram(levers: Levers) -> Array:
    return levers.dual(levers.truth.gram_size)


@term("the hat matrix from an explicit inverse of either uncentred Gram matrix")
def rows_by_inverse(levers: Levers) -> Array:
    """An explicit inverse has a small residual on one side only, and its entries are rounded."""
    truth, design, gain = levers.truth, levers.truth.design, levers.gain
    gram, moment = truth.textbook_gram_size, truth.textbook_norm * truth.raw_response
    lengths = norms(design.X, 1) + norm(design.column_means)
    lengths *= design.root_weights * design.scale_spread
    one_sided = truth.rounding.gram * gram * truth.primal_inverse
    extra = np.array([gain * moment + lengths * truth.coef_norm, gain * lengths])
    primal = levers.primal(lengths, gram, moment) + one_sided * extra
    dual = levers.dual(gram) + truth.rounding.gram * gram * truth.dual_inverse * levers.cancelling
    return np.asarray(np.maximum(primal, dual))
