"""budget(X, y, gamma): the least RSS with |b|^2 <= gamma, and its multiplier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

import ridgecheck
from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.answers import (
    coefficients,
    expected,
    has_noisy_null_space,
)
from ridgecheck.bounds.canonical import Canonical, canonical_forms
from ridgecheck.bounds.coefficients import (
    coefficient_bounds,
)
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity
from ridgecheck.bounds.conditioning import UNCLEAR_RANK
from ridgecheck.bounds.grades import Grade, from_grade, ladder
from ridgecheck.bounds.rounding import FIRST_ORDER_LIMIT, Rounding
from ridgecheck.bounds.terms import term
from ridgecheck.bounds.truth import Truth, check_range, require_in_range, solve
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import (
    Held,
    Outcome,
    all_of,
    at_most,
    equal,
)
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import (
    mpmath_by_target,
)
from ridgecheck.operations.fit import FIT
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Operation
from ridgecheck.problems.arguments import (
    NORM_BUDGET,
)
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    if convention.intercept == "penalized":
        raise NoVerdict("the result has no place for a penalised intercept")
    (form,) = canonical_forms(problem, convention, None)
    design, gamma = form.design, problem.gamma
    check_range(rounding, design.raw_norm, norm(design.weigh(form.y)), 0.0)
    require_in_range(rounding, *filter(None, [gamma]))
    if gamma == 0:
        return _zero_budget(problem, form, rounding)
    if design.suits_oracle:
        lam = ridgecheck.oracle.budget(design.X, form.y, gamma, **design.options).lam
    else:
        lam = _multiplier(form, gamma)
    truth = solve(replace(form, lam=lam), rounding)
    if truth.coef_norm:  # the secular equation and its derivative
        moment = design.raw_norm * truth.raw_response
        squares = [moment * moment, gamma * truth.primal_inverse, gamma / truth.gram_size]
        require_in_range(rounding, *squares, truth.gram_size * truth.gram_size * truth.gram_size)
    unfair = UNCLEAR_RANK if lam == 0 and has_noisy_null_space(truth) else ""
    if not coefficient_bounds(truth)[Grade.STABLE] < sqrt(gamma):
        unfair = "the budget is smaller than the fit's rounding error"
    coef, multiplier = _bounds(problem, truth)

    def translate(values: Sequence[Array]) -> Sequence[Array]:
        if not (own := float(multiplier.compare(values[1]).got)) > 0:
            return values
        y = problem.y.astype(float)
        return values[0], np.array(convention.canonical_lam(own, problem.X, y, problem.weights))

    def judge(values: Sequence[Array]) -> list[Comparison]:
        slopes = coef.compare(values[0])
        if lam == 0 and truth.rank < problem.X.shape[1]:
            slopes = _any_least_squares(slopes, truth, gamma)
        return [slopes, multiplier.compare(values[1])]

    rules = {"translate": translate, "judge": judge, "decides_rank": lam == 0, "unfair": unfair}
    return expected([truth], coef, multiplier, required=2, **rules)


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


def _bounds(problem: Problem, truth: Truth) -> tuple[Quantity, Quantity]:
    """An error in b at a given lam moves the root of |b(lam)|^2 = gamma, which moves b again.

    |b| falls with lam at a relative rate of at least 1/|Z'Z + lam|, and by Kantorovich's
    inequality b then moves by at most the root of the condition number times the error.
    """
    coef, _ = coefficients(problem, [truth])
    radius, condition = sqrt(problem.gamma), truth.primal_inverse * truth.gram_size
    errors = coefficient_bounds(truth) + root_finder(truth.rounding) * truth.coef_norm
    if truth.lam:  # the root finder also tries penalties on either side
        errors = np.where(errors * condition < FIRST_ORDER_LIMIT * radius, errors, np.inf)
    scale = truth.gram_size + truth.design.raw_norm**2 * (not truth.spectrum_norm > 0)
    shifts = 2 * errors / radius * scale
    if not truth.lam:  # a root finder that starts from a tiny positive lam may stay there
        shifts += (
            np.maximum(root_finder(truth.rounding), truth.rounding.gram) * truth.textbook_gram_size
        )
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
    leak = np.maximum(root_finder(truth.rounding), truth.rounding.gram) * sqrt(gamma)
    leak *= 1 + truth.primal_inverse * truth.textbook_gram_size
    return slopes._replace(errors=np.array([error]), bounds=slopes.bounds + leak[:, None])


def _zero_budget(problem: Problem, form: Canonical, rounding: Rounding) -> Expected:
    """Only b = 0 is feasible. No finite multiplier need reach it, so any is accepted."""
    top = form.design.raw_norm
    natural = norm(form.design.weigh(form.y)) / top if top else 0.0
    bounds = np.maximum(root_finder(rounding), rounding.orthogonal) * natural
    scale = form.design.scale
    coef = Quantity("coef", np.zeros(problem.X.shape[1]), bounds, 0, scale)
    multiplier = Quantity("lam", np.array(np.inf), np.full(4, np.inf))
    return Expected(
        (coef, multiplier), 1.0, rounding, required=2, judge=lambda got: [coef.compare(got[0])]
    )


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[Array]]:
    yield mpmath_by_target("budget", problem, convention)


def budget_reference(X: Array, y: Array, gamma: float, **weights: Array) -> tuple[Array, float]:
    from ridgecheck import reference

    found = reference.budget(X, y, gamma, intercept=True, **weights)
    return found.coef, found.lam


BUDGET = Operation(
    name="budget",
    known_as="budget|constrained",
    further=(NORM_BUDGET,),
    results=("coef", "lam"),
    capabilities=USUAL_CAPABILITIES - {"multi_target"},
    effort=Effort(900, 10, large=((1031, 19), (23, 601), (347, 263))),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=budget_reference,
    has_one_answer=False,
)


@BUDGET.law()
def kkt_conditions(trial: Trial) -> Outcome:
    """X'(y - X b) = lam b, |b|^2 <= gamma, lam >= 0, and lam = 0 unless the budget binds."""
    problem, answer = trial.problem, trial.ask()
    if problem.gamma == 0:
        raise NoVerdict("no finite multiplier need reach a budget of zero")
    (form,) = canonical_forms(problem, trial.convention, None)
    Z, t = form.design.projected, form.design.project(form.y)
    scale = np.ones(1) if form.design.scale is None else form.design.scale
    b, error = answer.value * scale, answer.error * float(scale.max())
    lam, lam_error, radius = float(answer.values[1]), answer.errors[1], problem.gamma**0.5
    tolerance = (norm(Z) ** 2 + abs(lam)) * error + lam_error * radius
    return all_of(
        equal(Z.T @ (Z @ b) + lam * b, Z.T @ t, tolerance),
        at_most(norm(b), radius, error),
        at_most(0.0, lam, lam_error),
        equal(norm(b), radius, error) if lam > lam_error else Held(informative=False),
    )


@BUDGET.law(uses=[FIT])
def penalty_solves_budget(trial: Trial) -> Outcome:
    """Under a binding budget, b is the ridge fit at the multiplier returned."""
    answer = trial.ask()
    own = float(trial.judgements[-1].reply.values[1].item())
    if trial.problem.gamma == 0 or not float(answer.values[1]) > 2 * answer.errors[1]:
        raise NoVerdict("the budget does not bind at a finite multiplier")
    ridge = trial.ask(trial.problem.recast(FIT, lam=own))
    # |db/dlam| <= |b|/lam
    drift = 2 * norm(ridge.value) * answer.errors[1] / float(answer.values[1])
    spread = canonical_forms(trial.problem, trial.convention, None)[0].design.scale_spread
    return equal(answer.value, ridge.value, answer.error + ridge.error + drift * spread)
