"""Least squares within the ball |b|² <= gamma, which is ridge at the ball's multiplier."""

import numpy as np

from properties.cases import on_every_shape
from properties.rational import equal, exact, rounded, size
from properties.tolerances import ROUNDING, assert_within
from ridgecheck import reference


def within_budget(case, gamma):
    return reference.budget(case.X, case.y, gamma, **case.options)


def budget_of(case):
    return float(rounded(case.b @ case.b))


@on_every_shape(whole=True)
def test_penalty_solves_budget(case):
    """No vector as short as b(lam) has a lower RSS."""
    rival = case.b + case.step() * exact(10 ** case.rng.uniform(-6, 0))
    rival *= exact(size(case.b) / size(rival) * (1 - ROUNDING))
    assert rival @ rival <= case.b @ case.b
    assert case.rss(rival) >= case.rss(case.b)
    gamma = budget_of(case)
    assert_within(within_budget(case, gamma).coef, case.b, case.bound("budget", gamma=gamma))


@on_every_shape()
def test_kkt_conditions(case):
    """Z'(Z b - t) + lam b = 0, |b|² <= gamma, lam >= 0, and lam (|b|² - gamma) = 0."""
    gamma = (budget_of(case) or 1) * 10 ** case.rng.uniform(-2, 2)
    found = within_budget(case, gamma)
    coef, lam = exact(found.coef), exact(found.lam)
    # The gradient vanishes for data within rounding of these; Z enters it twice.
    design, response = case.truth.design.raw_norm, case.truth.raw_response
    gradient_bound = 2 * ROUNDING * (design * response + (design**2 + found.lam) * size(coef))
    assert size(case.Z.T @ (case.Z @ coef - case.t) + lam * coef) <= gradient_bound
    assert coef @ coef <= exact(gamma * (1 + ROUNDING))
    assert lam >= 0
    assert size(lam * (coef @ coef - exact(gamma))) <= ROUNDING * found.lam * gamma
    limits = np.array([gradient_bound, ROUNDING * gamma, ROUNDING * found.lam * gamma])
    assert_within(np.array(found.certificate), np.zeros(3), limits, scale=gamma)


@on_every_shape(whole=True)
def test_budget_regimes_binding(case):
    """A budget below |Z⁺t|² is met exactly, by the ridge fit at a positive lam."""
    shortest = case.but(lam=0.0)
    gamma = budget_of(shortest) / 4
    found = within_budget(case, gamma)
    if size(shortest.b) > 4 * shortest.coef_bound:  # Otherwise Z⁺t is 0, to within rounding.
        assert found.lam > 0
        assert_within(found.coef @ found.coef, gamma, ROUNDING * gamma)
        case.but(lam=found.lam).assert_is_the_fit(found.coef)
    assert size(found.coef) <= np.sqrt(gamma) * (1 + ROUNDING)


@on_every_shape(whole=True)
def test_budget_regimes_slack(case):
    """A budget above |Z⁺t|² has lam = 0, and gives the minimum-norm fit."""
    shortest = case.but(lam=0.0)
    found = within_budget(case, (1.5 * (size(shortest.b) + shortest.coef_bound)) ** 2)
    assert found.lam == 0
    shortest.assert_is_the_fit(found.coef)


@on_every_shape(whole=True)
def test_budget_regimes_on_the_boundary(case):
    """At gamma = |Z⁺t|² the constraint holds with equality, and yet lam = 0."""
    shortest = case.but(lam=0.0)
    gamma = budget_of(shortest)
    found = within_budget(case, gamma)
    assert_within(found.coef, shortest.b, case.bound("budget", gamma=gamma))
    assert found.lam <= case.bound("budget", result=1, gamma=gamma)


@on_every_shape(whole=True)
def test_budget_regimes_zero(case):
    """gamma = 0 forces b = 0, which no finite lam reaches unless Z't = 0."""
    found, shortest = within_budget(case, 0.0), case.but(lam=0.0)
    assert not found.coef.any()
    assert (size(case.b) == 0) == equal(case.Z.T @ case.t, np.zeros(case.p, int))
    assert found.lam == np.inf or size(shortest.b) <= shortest.coef_bound


@on_every_shape(intercept=True)
def test_budget_free_intercept(case):
    """Only the slopes are constrained: the intercept still makes the mean residual 0."""
    found = within_budget(case, budget_of(case) * case.rng.choice([0, 0.5]))
    level = case.mean(case.y) - case.mean(case.X) @ exact(found.coef)
    terms = case.truth.raw_response + case.truth.design.raw_norm * size(found.coef)
    assert_within(
        found.intercept, level, ROUNDING * terms / np.sqrt(case.weights.sum()), scale=case.y
    )
