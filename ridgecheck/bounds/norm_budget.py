"""The fit within a norm budget, and how far rounding and a root finder can move it."""

from dataclasses import replace
from math import sqrt

import numpy as np

import ridgecheck
from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.canonical import Canonical
from ridgecheck.bounds.coefficients import coefficient_bounds, intercept_bounds
from ridgecheck.bounds.grades import Grade, from_grade, ladder
from ridgecheck.bounds.rounding import FIRST_ORDER_LIMIT, Rounding
from ridgecheck.bounds.terms import term
from ridgecheck.bounds.truth import Truth, require_in_range, solve

NO_PLACE = "the result has no place for a penalised intercept"


def within_budget(form: Canonical, gamma: float, rounding: Rounding) -> Truth:
    design = form.design
    require_in_range(rounding, gamma)
    if design.suits_oracle:
        lam = ridgecheck.oracle.budget(design.X, form.y, gamma, **design.options).lam
    else:
        lam = _multiplier(form, gamma)
    truth = solve(replace(form, lam=lam), rounding)
    if truth.coef_norm:  # the secular equation and its derivative
        moment = design.raw_norm * truth.raw_response
        squares = [moment * moment, gamma * truth.primal_inverse, gamma / truth.gram_size]
        require_in_range(rounding, *squares, truth.gram_size * truth.gram_size * truth.gram_size)
    return truth


def _multiplier(form: Canonical, gamma: float) -> float:
    """Newton's method on 1/|b(lam)|, which is concave and rising, so that no step overshoots."""
    design = form.design
    left, values, _ = design.decomposition
    kept = np.flatnonzero(values[: len(form.y) - design.free_intercept] > 0)
    squares, moments = values[kept] ** 2, values[kept] * (design.project(form.y) @ left[:, kept])
    lam, radius = 0.0, sqrt(gamma)
    while (size := norm(coef := moments / (squares + lam))) > radius:
        step = (size / radius - 1) / float(((coef / size) ** 2 / (squares + lam)).sum())
        if not lam + step > lam:
            break
        lam += step
    return lam


@term("a root finder that stops at half the digits, as they commonly do")
def root_finder(rounding: Rounding) -> Array:
    """The relative error that it leaves in |b|."""
    return from_grade(Grade.TEXTBOOK, sqrt(2 * rounding.precision.unit))


def norm_errors(truth: Truth, radius: float, of_radius: float | Array = 0.0) -> Array:
    """The error in b at a given lam, with that which the root finder and the radius bring."""
    errors = coefficient_bounds(truth) + root_finder(truth.rounding) * truth.coef_norm + of_radius
    if not truth.lam:
        return errors
    # The root finder also tries penalties on either side.
    condition = truth.primal_inverse * truth.gram_size
    return np.where(errors * condition < FIRST_ORDER_LIMIT * radius, errors, np.inf)


def fit_bounds(truth: Truth, errors: Array) -> tuple[Array, Array]:
    """On the slopes and the intercept. An error in b moves the root of |b(lam)| = radius, which
    moves b again.

    |b| falls with lam at a relative rate of at least 1/|Z'Z + lam|, and by Kantorovich's
    inequality b then moves by at most the root of the condition number times the error.
    """
    slopes = ladder(*(errors * (1 + sqrt(truth.primal_inverse * truth.gram_size))))
    return slopes, ladder(*intercept_bounds(truth, slopes))
