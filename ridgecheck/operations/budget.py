"""budget(X, y, gamma): the least RSS with |b|^2 <= gamma, its multiplier and perhaps its
intercept."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import sqrt
from typing import Any

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.answers import coefficients, expected, has_noisy_null_space
from ridgecheck.bounds.canonical import Canonical, canonical_forms
from ridgecheck.bounds.coefficients import coefficient_bounds, intercept_bounds
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity
from ridgecheck.bounds.conditioning import UNCLEAR_RANK
from ridgecheck.bounds.grades import Grade, ladder
from ridgecheck.bounds.norm_budget import (
    NO_PLACE,
    fit_bounds,
    norm_errors,
    root_finder,
    within_budget,
)
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.bounds.truth import Truth, check_range
from ridgecheck.conventions import Convention, Form
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import Held, Outcome, all_of, at_most, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import mpmath_by_target
from ridgecheck.operations.fit import FIT
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Forms, Operation
from ridgecheck.problems.arguments import NORM_BUDGET
from ridgecheck.problems.problem import Problem

INTERCEPT_SECOND = Form(("coef", "intercept", "lam"))


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    if convention.intercept == "penalized":
        raise NoVerdict(NO_PLACE)
    (form,) = canonical_forms(problem, convention, None)
    check_range(rounding, form.design.raw_norm, norm(form.design.weigh(form.y)), 0.0)
    returned = convention.form_of(BUDGET)

    def in_order(values: Sequence[Array]) -> Sequence[Array]:
        is_swapped = returned == INTERCEPT_SECOND and len(values) == 3
        return (values[0], values[2], values[1]) if is_swapped else values

    if (gamma := problem.gamma) == 0:
        return replace(_zero_budget(problem, form, rounding), translate=in_order)
    truth = within_budget(form, gamma, rounding)
    unfair = UNCLEAR_RANK if truth.lam == 0 and has_noisy_null_space(truth) else ""
    if not coefficient_bounds(truth)[Grade.STABLE] < sqrt(gamma):
        unfair = "the budget is smaller than the fit's rounding error"
    coef, multiplier, intercept = _quantities(problem, truth)

    def translate(values: Sequence[Array]) -> Sequence[Array]:
        slopes, lam, *rest = in_order(values)
        if (own := float(multiplier.compare(lam).got)) > 0:
            y = problem.y.astype(float)
            lam = np.array(convention.canonical_lam(own, problem.X, y, problem.weights))
        return slopes, lam, *rest

    def judge(values: Sequence[Array]) -> list[Comparison]:
        slopes, level = coef.compare(values[0]), intercept
        if truth.lam == 0 and truth.rank < problem.X.shape[1]:
            slopes = _any_least_squares(slopes, truth, gamma)
            means = form.design.mean(problem.X.astype(float)) * form.design.free_intercept
            level = replace(
                intercept,
                exact=np.asarray(intercept.exact - means @ (slopes.got - coef.exact)),
                bounds=ladder(*intercept_bounds(truth, slopes.bounds[:, 0])),
            )
        return [slopes, multiplier.compare(values[1]), *map(level.compare, values[2:])]

    rules = {"translate": translate, "judge": judge, "decides_rank": truth.lam == 0}
    return expected([truth], coef, multiplier, intercept, required=2, unfair=unfair, **rules)


def _quantities(problem: Problem, truth: Truth) -> tuple[Quantity, Quantity, Quantity]:
    coef, intercept = coefficients(problem, [truth])
    radius = sqrt(problem.gamma)
    errors = norm_errors(truth, radius)
    scale = truth.gram_size + truth.design.raw_norm**2 * (not truth.spectrum_norm > 0)
    shifts = 2 * errors / radius * scale
    if not truth.lam:  # a root finder that starts from a tiny positive lam may stay there
        shifts += (
            np.maximum(root_finder(truth.rounding), truth.rounding.gram) * truth.textbook_gram_size
        )
    slopes, level = fit_bounds(truth, errors)
    return (
        replace(coef, bounds=slopes),
        Quantity("lam", np.array(truth.lam), ladder(*shifts)),
        replace(intercept, bounds=level),
    )


def _settle(calls: Sequence[tuple[Problem, Sequence[Array]]], _: Convention) -> Form | None:
    """Of two numbers, the multiplier is the one that keeps its sign when y is negated."""
    triples = [values for _, values in calls if len(values) == 3]
    is_second = any((second < 0).any() for _, second, _ in triples) and not any(
        (third < 0).any() for *_, third in triples
    )
    return INTERCEPT_SECOND if is_second else None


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
    design, root = form.design, sqrt(form.design.total_weight)
    slack = (bounds * top + rounding.orthogonal * norm(design.weigh(form.y))) / root
    intercept = Quantity("intercept", design.mean(form.y) * design.free_intercept, slack)

    def judge(values: Sequence[Array]) -> list[Comparison]:
        return [coef.compare(values[0]), *map(intercept.compare, values[2:])]

    return Expected((coef, multiplier, intercept), 1.0, rounding, required=2, judge=judge)


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[Array]]:
    yield mpmath_by_target("budget", problem, convention)


def budget_reference(X: Array, y: Array, gamma: float, **weights: Array) -> tuple[Any, ...]:
    from ridgecheck import reference

    found = reference.budget(X, y, gamma, intercept=True, **weights)
    return found.coef, found.lam, found.intercept


BUDGET = Operation(
    name="budget",
    known_as="budget|constrained",
    further=(NORM_BUDGET,),
    results=("coef", "lam", "intercept"),
    forms=Forms(_settle),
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
    at = trial.solver.declaration.results(BUDGET).index("lam")
    own = float(trial.judgements[-1].reply.values[at].item())
    if trial.problem.gamma == 0 or not float(answer.values[1]) > 2 * answer.errors[1]:
        raise NoVerdict("the budget does not bind at a finite multiplier")
    ridge = trial.ask(trial.problem.recast(FIT, lam=own))
    # |db/dlam| <= |b|/lam
    drift = 2 * norm(ridge.value) * answer.errors[1] / float(answer.values[1])
    spread = canonical_forms(trial.problem, trial.convention, None)[0].design.scale_spread
    return equal(answer.value, ridge.value, answer.error + ridge.error + drift * spread)
