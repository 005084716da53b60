"""What budget should return."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

import ridgecheck  # for its reference, which loads SciPy and so is reached only when needed
from ridgecheck import oracle
from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.canonical import Canonical, canonical_forms
from ridgecheck.bounds.coefficients import coefficient_bounds
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity
from ridgecheck.bounds.conditioning import UNCLEAR_RANK
from ridgecheck.bounds.fits import coefficients, expected, has_noisy_null_space
from ridgecheck.bounds.grades import Grade, Rounding, ladder
from ridgecheck.bounds.truth import (
    Truth,
    check_range,
    require_in_range,
    solve,
)
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem

# No formula gives the multiplier, so a textbook solver runs a root finder, and those are
# commonly stopped at half the digits. This is that relative error in |b|, by grade.
ROOT_TOLERANCE = np.array([0.0, 0.0, 2.0**-26, 2.0**-26])


def budget(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    if convention.intercept == "penalized":
        raise NoVerdict("the result has no place for a penalised intercept")
    (form,) = canonical_forms(problem, convention, None)
    design, gamma = form.design, problem.gamma
    check_range(rounding, design.raw_norm, norm(design.weigh(form.y)), 0.0)
    require_in_range(rounding, *filter(None, [gamma]))
    if gamma == 0:
        return _zero_budget(problem, form, rounding)
    solver = oracle.budget if design.suits_oracle else ridgecheck.reference.budget
    lam = solver(
        design.X, form.y, gamma, intercept=design.free_intercept, sample_weight=design.sample_weight
    ).lam
    truth = solve(replace(form, lam=lam), rounding)
    if truth.coef_norm:  # the secular equation and its derivative
        moment = design.raw_norm * truth.raw_response
        squares = [moment * moment, gamma * truth.primal_inverse, gamma / truth.gram_size]
        require_in_range(rounding, *squares, truth.gram_size * truth.gram_size * truth.gram_size)
    unfair = UNCLEAR_RANK if lam == 0 and has_noisy_null_space(problem, truth) else ""
    if not coefficient_bounds(truth)[Grade.STABLE] < sqrt(gamma):
        unfair = "the budget is smaller than the fit's rounding error"
    coef, multiplier = _bounds(problem, truth)

    def judge(values: Sequence[Array]) -> list[Comparison]:
        slopes, own = coef.compare(values[0]), multiplier.compare(values[1]).got
        if own > 0:
            y = problem.y.astype(float)
            own = np.array(convention.canonical_lam(float(own), problem.X, y, problem.weights))
        if lam == 0 and truth.rank < problem.X.shape[1]:
            slopes = _any_least_squares(slopes, truth, gamma)
        return [slopes, multiplier.compare(own)]

    return expected(
        [truth], coef, multiplier, required=2, judge=judge, decides_rank=lam == 0, unfair=unfair
    )


def _bounds(problem: Problem, truth: Truth) -> tuple[Quantity, Quantity]:
    """An error in b at a given lam moves the root of |b(lam)|^2 = gamma, which moves b again.

    |b| falls with lam at a relative rate of at least 1/|Z'Z + lam|, and by Kantorovich's
    inequality b then moves by at most the root of the condition number times the error.
    """
    coef, _ = coefficients(problem, [truth])
    radius, condition = sqrt(problem.gamma), truth.primal_inverse * truth.gram_size
    errors = coefficient_bounds(truth) + ROOT_TOLERANCE * truth.coef_norm
    if truth.lam:  # the root finder also tries penalties on either side
        errors = np.where(errors * condition < radius / 2, errors, np.inf)
    scale = truth.gram_size + truth.design.raw_norm**2 * (not truth.spectrum_norm > 0)
    shifts = 2 * errors / radius * scale
    if not truth.lam:  # a root finder that starts from a tiny positive lam may stay there
        shifts += np.maximum(ROOT_TOLERANCE, truth.rounding.gram) * truth.textbook_gram_size
    return (
        replace(coef, bounds=ladder(*(errors * (1 + sqrt(condition))))),
        Quantity("lam", np.array(truth.lam), ladder(*shifts)),
    )


def _any_least_squares(slopes: Comparison, truth: Truth, gamma: float) -> Comparison:
    """With a slack budget and a null space, any least-squares fit inside the ball is right."""
    design = truth.design
    got = slopes.got if design.scale is None else slopes.got * design.scale
    row_space = np.linalg.svd(design.projected, full_matrices=False)[2][: truth.rank]
    overshoot = max(norm(got) - sqrt(gamma), 0)
    error = norm(row_space @ (got - truth.coef)) + overshoot
    # A null component as long as the radius leaks into the row space through rounding.
    leak = np.maximum(ROOT_TOLERANCE, truth.rounding.gram) * sqrt(gamma)
    leak *= 1 + truth.primal_inverse * truth.textbook_gram_size
    return slopes._replace(errors=np.array([error]), bounds=slopes.bounds + leak[:, None])


def _zero_budget(problem: Problem, form: Canonical, rounding: Rounding) -> Expected:
    """Only b = 0 is feasible. No finite multiplier need reach it, so any is accepted."""
    top = form.design.raw_norm
    natural = norm(form.design.weigh(form.y)) / top if top else 0.0
    bounds = np.maximum(ROOT_TOLERANCE, rounding.orthogonal) * natural
    scale = form.design.scale
    coef = Quantity("coef", np.zeros(problem.X.shape[1]), bounds, 0, scale)
    multiplier = Quantity("lam", np.array(np.inf), np.full(4, np.inf))
    return Expected((coef, multiplier), 1.0, required=2, judge=lambda got: [coef.compare(got[0])])
