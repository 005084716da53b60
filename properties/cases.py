"""One ridge problem with its exact solution and error bounds, and the strategy that draws it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from properties.rational import exact, identity, pseudoinverse, size, solve
from properties.tolerances import ROUNDING, assert_within, some_comparison_informative
from ridgecheck import reference
from ridgecheck.bounds.answers import truths
from ridgecheck.bounds.coefficients import coefficient_bounds
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import Arithmetic, Rounding
from ridgecheck.conventions import Convention
from ridgecheck.judge import expect
from ridgecheck.operations import FIT, named
from ridgecheck.oracle import slow
from ridgecheck.problems.build import build
from ridgecheck.problems.problem import Problem
from ridgecheck.search.strategies import recipes

LARGEST = 12
_SIDES = range(1, LARGEST + 1)
SHAPES = {
    "tall": [(n, p) for n in _SIDES for p in _SIDES if n > p],
    "square": [(n, n) for n in _SIDES],
    "wide": [(n, p) for n in _SIDES for p in _SIDES if n < p],
    "rank-deficient": [(n, p) for n in _SIDES for p in _SIDES if min(n, p) > 1],
}


@dataclass(frozen=True, eq=False)
class Case:
    """Z, t, A, b and the like are exact, and named as in the formulas.

    The inputs are floats or, where only those exact values are asked for, rationals.
    """

    X: np.ndarray
    y: np.ndarray
    lam: float
    intercept: bool = False
    sample_weight: np.ndarray | None = None
    seed: int = 0

    def but(self, **changes):
        return replace(self, **changes)

    def without(self, rows):
        weights = None if self.sample_weight is None else np.delete(self.sample_weight, rows)
        X, y = np.delete(self.X, rows, axis=0), np.delete(self.y, rows)
        return self.but(X=X, y=y, sample_weight=weights)

    def call(self, function, *arguments):
        return function(self.X, self.y, self.lam, *arguments, **self.options)

    @property
    def options(self):
        return {"intercept": self.intercept, "sample_weight": self.sample_weight}

    @property
    def n(self):
        return len(self.X)

    @property
    def p(self):
        return self.X.shape[1]

    @cached_property
    def rng(self):
        return np.random.default_rng(self.seed)

    def new_rows(self):
        """Three rows of the size of the training rows, but unlike them."""
        return (np.abs(self.X).max() or 1) * self.rng.normal(1, 3, (3, self.p))

    def step(self):
        """A random vector of about the size of the coefficients."""
        return exact(self.rng.standard_normal(self.p) * (size(self.b) or 1))

    def reflection(self, count):
        """A random orthogonal matrix with rational entries."""
        normal = exact(self.rng.integers(1, 5, count) * self.rng.choice([-1, 1], count))
        return identity(count) - 2 * np.outer(normal, normal) / (normal @ normal)

    # The mathematics.

    @cached_property
    def weights(self):
        return np.ones(self.n) if self.sample_weight is None else self.sample_weight

    @cached_property
    def root(self):
        """sqrt(w). Weights and penalties are drawn as perfect squares, to keep this rational."""
        return exact(np.sqrt(self.weights))

    def mean(self, values):
        """The weighted mean of the rows, or zero if there is no intercept."""
        return int(self.intercept) * (self.root**2 @ exact(values)) / (self.root @ self.root)

    @cached_property
    def Z(self):
        return self.root[:, None] * (exact(self.X) - self.mean(self.X))

    @cached_property
    def t(self):
        return self.root * (exact(self.y) - self.mean(self.y))

    @cached_property
    def penalty(self):
        return exact(self.lam)

    @cached_property
    def A(self):
        return self.Z.T @ self.Z + self.penalty * identity(self.p)

    @cached_property
    def b(self):
        """The minimiser; at lam = 0, the shortest one."""
        return solve(self.A, self.Z.T @ self.t) if self.lam else pseudoinverse(self.Z) @ self.t

    @cached_property
    def H(self):
        """The hat matrix of the weighted rows, with the intercept's part."""
        level = int(self.intercept) * np.outer(self.root, self.root) / (self.root @ self.root)
        return self.Z @ solve(self.A, self.Z.T) + level

    def predictions(self, rows):
        return self.mean(self.y) + (exact(rows) - self.mean(self.X)) @ self.b

    def rss(self, coef):
        residuals = self.t - self.Z @ exact(coef)
        return residuals @ residuals

    def loss(self, coef):
        return self.rss(coef) + self.penalty * (exact(coef) @ exact(coef))

    # The floating-point side.

    @cached_property
    def coef(self):
        return self.call(reference.fit).coef

    @cached_property
    def convention(self):
        return Convention("free" if self.intercept else "none")

    def problem(self, operation, **arguments):
        fit = Problem(FIT, self.X, self.y, lam=self.lam, sample_weight=self.sample_weight)
        return fit.recast(named(operation), **arguments)

    def bound(self, operation, grade=Grade.STABLE, *, result=0, **arguments):
        """The error that a grade allows in one of the results of an operation."""
        expected = expect(self.problem(operation, **arguments), self.convention)
        return expected.quantities[result].bounds[grade]

    @cached_property
    def truth(self):
        """The norms and condition numbers from which the bounds are made."""
        problem = self.problem("fit")
        with np.errstate(all="ignore"):
            return truths(problem, self.convention, Rounding.of(problem, Arithmetic()), self.lam)[0]

    @cached_property
    def coef_bound(self):
        with np.errstate(all="ignore"):
            return float(coefficient_bounds(self.truth)[Grade.STABLE])

    @property
    def hat_bound(self):
        """When Z moves by d, H moves by at most 2 d |(Z'Z + lam I)⁻¹ Z'|."""
        return ROUNDING * (2 * self.truth.design.raw_norm * self.truth.gain + 1)

    def assert_is_the_fit(self, claimed, error=0.0):
        """A formula, give or take its own error, agrees with the reference and with mpmath."""
        assert_within(self.coef, claimed, self.coef_bound + error)
        error += slow.noise(self.X, self.y)
        assert_within(self.call(slow.fit).coef, claimed, self.coef_bound + error)


def _nearest_square(values):
    """The nearest numbers whose square roots are exact."""
    return np.sqrt(values).astype(np.float32).astype(float) ** 2


@st.composite
def shaped_recipes(draw, shape, operation="fit", least_rows=1, most_entries=LARGEST**2, **options):
    sizes = st.sampled_from(
        [(n, p) for n, p in SHAPES[shape] if n >= least_rows and n * p <= most_entries]
    )
    if shape == "rank-deficient":
        scaling = draw(st.sampled_from(["even", "uneven rows", "uneven columns", "standardised"]))
        options = {"base": "low rank", "scaling": scaling, "defect": "no defect"} | options
    return draw(recipes(named(operation), sizes, **options))


@st.composite
def cases(draw, shape, *, intercept=None, weights="any", whole=False, least_rows=1):
    """Cases of every family.

    `intercept` may be fixed, and `weights` is "any", "positive" or "none". A `whole` design is
    small integers times a power of two, whose rank rounding cannot turn.
    """
    supports = () if weights == "none" else ("sample_weight",)
    recipe = draw(shaped_recipes(shape, least_rows=least_rows, supports=supports))
    intercept = draw(st.booleans()) if intercept is None else intercept
    if whole:
        recipe = recipe._replace(weights=draw(st.sampled_from(["integer weights", "zero weights"])))
    problem = build(recipe, centred=intercept)
    X, lam, sample_weight = problem.X, problem.lam, problem.sample_weight
    rng = np.random.default_rng(recipe.seed)
    if whole:
        n, p = X.shape
        X = rng.integers(-4, 5, (n, p))
        if shape == "rank-deficient":
            count = rng.integers(1, min(n, p))
            X = X[:, :count] @ rng.integers(-1, 2, (count, p))
        X = X * 8.0**recipe.design_decade
        lam = (size(X) or 1) ** 2 * 10**recipe.penalty_decade
    if sample_weight is not None:
        sample_weight = _nearest_square(sample_weight)
        needed = len(X) if weights == "positive" else least_rows
        sample_weight[:needed] += sample_weight[:needed] == 0
    lam = float(_nearest_square(lam))
    return Case(X, problem.y, lam, intercept, sample_weight, recipe.seed)


def plain_case(shape, *, intercept=None, **_):
    """Small integers, on which every bound is tight, whatever Hypothesis goes on to draw."""
    rng = np.random.default_rng(0)
    n, p = {"tall": (9, 4), "wide": (4, 9)}.get(shape, (5, 5))
    X = rng.integers(-4, 5, (n, p))
    X = X[:, :2] @ rng.integers(-1, 2, (2, p)) if shape == "rank-deficient" else X
    return Case(X.astype(float), rng.standard_normal(n), 4.0, bool(intercept))


def with_share_of_examples(share):
    """Tests come in fours, one for each kind of design, so each takes a share of the profile's."""
    return settings(max_examples=max(2, round(share * settings().max_examples)))


def on_every_shape(*, share=1 / 5, **options):
    """Make a claim about a case into one Hypothesis test for each kind of design."""

    def decorate(claim):
        def test(shape):
            @with_share_of_examples(share)
            @example(plain_case(shape, **options))
            @given(cases(shape, **options))
            def holds(case):
                claim(case.but())  # a copy, whose random numbers start afresh

            with some_comparison_informative():
                holds()

        test.__name__ = test.__qualname__ = claim.__name__
        test.__doc__, test.__module__ = claim.__doc__, claim.__module__
        return pytest.mark.hypothesis(pytest.mark.parametrize("shape", SHAPES)(test))

    return decorate
