"""How the fit moves with lam, and where it ends."""

import numpy as np

from properties.cases import on_every_shape
from properties.rational import equal, exact, identity, pseudoinverse, rank, size, solve
from properties.tolerances import ROUNDING, assert_rounds_to, assert_within
from ridgecheck import reference
from ridgecheck.oracle import slow


@on_every_shape()
def test_one_svd_path(case):
    """One decomposition gives the fit at every lam, in any order."""
    lams = case.lam * np.array([1, 1e3, 1e-2])
    for lam, coef in zip(lams, reference.path(case.X, case.y, lams, **case.options), strict=True):
        step = case.but(lam=float(lam))
        assert_within(coef, step.call(slow.fit).coef, step.coef_bound)


@on_every_shape()
def test_monotone_tradeoff(case):
    """As lam grows, |b|² never rises and the RSS never falls."""
    harder = case.but(lam=case.lam * (1 + 10 ** case.rng.uniform(-2, 2)))
    assert harder.b @ harder.b <= case.b @ case.b
    assert case.rss(harder.b) >= case.rss(case.b)


def test_coefficient_not_monotone():
    """Witness: a coefficient that least squares sets to 0 grows with lam, before it shrinks."""
    second = reference.path([[1, 1], [0, 1]], [1, 0], [0, 1, 10])[:, 1]
    assert_rounds_to(second, [0, 1 / 5, 10 / 131])


@on_every_shape()
def test_large_penalty_limit(case):
    """lam b tends to Z't, the downhill direction at b = 0, within the share |Z|²/lam. The
    predictions tend to mean(y), or to 0 with no intercept."""
    raw_design, raw_response = case.truth.design.raw_norm, case.truth.raw_response
    limit, share = case.Z.T @ case.t, 10 ** case.rng.uniform(-12, -2)
    computed = reference.large_penalty_limit(case.X, case.y, **case.options)
    assert_within(computed, limit, ROUNDING * raw_design * raw_response)

    heavy = case.but(lam=((case.Z * case.Z).sum() or 1) / exact(share))
    gap, rows = heavy.penalty * heavy.b - limit, case.new_rows()
    assert gap @ gap <= exact(share) ** 2 * (limit @ limit)
    moved, centred = heavy.predictions(rows) - case.mean(case.y), exact(rows) - case.mean(case.X)
    assert moved @ moved <= (centred * centred).sum() * (limit @ limit) / heavy.penalty**2


@on_every_shape(whole=True)
def test_minimum_norm_limit(case):
    """|b - Z⁺t| <= lam/(s_r² + lam) |Z⁺t|, where s_r is the least nonzero singular value."""
    shortest, inverse = case.but(lam=0.0), pseudoinverse(case.Z)
    shortest.assert_is_the_fit(reference.minimum_norm(case.X, case.y, **case.options).coef)
    ratio = case.penalty * (inverse * inverse).sum()  # at least lam/s_r²
    gap = case.b - shortest.b
    assert gap @ gap <= (ratio / (1 + ratio)) ** 2 * (shortest.b @ shortest.b)


@on_every_shape(whole=True)
def test_minimum_norm_limit_is_the_shortest_least_squares_fit(case):
    """The least-squares fits are Z⁺t plus the null space of Z, which is orthogonal to Z⁺t."""
    shortest = case.but(lam=0.0)
    null = (identity(case.p) - pseudoinverse(case.Z) @ case.Z) @ case.step()
    other = shortest.b + null
    assert equal(case.Z.T @ case.Z @ other, case.Z.T @ case.t)
    assert other @ other == shortest.b @ shortest.b + null @ null
    assert_within(shortest.coef, shortest.b, shortest.coef_bound)


@on_every_shape(whole=True)
def test_zero_penalty_is_ordinary_least_squares(case):
    """At full column rank, which rows of the identity ensure, lam = 0 solves Z'Z b = Z't."""
    units = (np.abs(case.X).max() or 1) * np.eye(case.p + 1, case.p)
    X, y = np.vstack([case.X, units]), np.resize(case.y, case.n + case.p + 1)
    full = case.but(X=X, y=y, lam=0.0, sample_weight=None)
    full.assert_is_the_fit(solve(full.Z.T @ full.Z, full.Z.T @ full.t))


@on_every_shape(whole=True, weights="positive")
def test_interpolation(case):
    """If the rows are independent, the minimum-norm fit reproduces every y; if not, it projects."""
    shortest = case.but(lam=0.0)
    fitted = shortest.predictions(case.X)
    if rank(case.Z) + case.intercept == case.n:
        assert equal(fitted, exact(case.y))
    assert equal(case.Z.T @ (case.root * (exact(case.y) - fitted)), np.zeros(case.p, int))
    assert_within(
        case.Z @ exact(shortest.coef), case.Z @ shortest.b, size(case.Z) * shortest.coef_bound
    )
