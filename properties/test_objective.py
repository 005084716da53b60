"""The objective L(b) = |t - Z b|² + lam |b|², and its one minimiser.

Z and t are X and y, centred if the intercept is free and multiplied by sqrt(w). A is Z'Z + lam I.
"""

import numpy as np
import pytest

from properties.cases import on_every_shape
from properties.rational import (
    determinant,
    equal,
    exact,
    identity,
    is_semidefinite,
    pseudoinverse,
    rank,
    size,
    solve,
)
from properties.tolerances import ROUNDING, assert_within
from ridgecheck import reference
from ridgecheck.bounds.grades import Grade
from ridgecheck.oracle import slow


@on_every_shape()
def test_positive_definite(case):
    """At any rank, no eigenvalue of Z'Z + lam I or ZZ' + lam I is below lam: |b| <= |Z't|/lam."""
    assert is_semidefinite(case.A - case.penalty * identity(case.p))
    assert is_semidefinite(case.Z @ case.Z.T)
    moment = case.Z.T @ case.t
    assert case.penalty**2 * (case.b @ case.b) <= moment @ moment


@on_every_shape()
def test_normal_equations(case):
    """(Z'Z + lam I) b = Z't."""
    assert equal(case.Z.T @ (case.t - case.Z @ case.b), case.penalty * case.b)
    case.assert_is_the_fit(solve(case.A, case.Z.T @ case.t))


@on_every_shape()
def test_gradient_of_the_objective(case):
    """The gradient at c is 2 (A c - Z't). On a quadratic, a central difference is exact."""
    point, step = case.step(), case.step()
    slope = (case.loss(point + step) - case.loss(point - step)) / 2
    assert slope == step @ (2 * (case.A @ point - case.Z.T @ case.t))


@on_every_shape()
def test_unique_minimum(case):
    """L(b + h) = L(b) + h'Ah, which is larger for every h but 0."""
    step = case.step()
    assert case.loss(case.b + step) - case.loss(case.b) == step @ case.A @ step > 0


@on_every_shape()
def test_matches_oracle(case):
    """Every solver agrees with mpmath, as closely as its grade promises."""
    oracle = case.call(slow.fit)
    grades = {
        reference.fit: Grade.STABLE,
        reference.svd: Grade.STABLE,
        reference.augmented_qr: Grade.STABLE,
        reference.primal: Grade.DIRECT if case.p <= case.n else Grade.TEXTBOOK,
        reference.dual: Grade.DIRECT if case.p >= case.n else Grade.TEXTBOOK,
    }
    for solver, grade in grades.items():
        bound = case.bound("fit", grade)
        if bound < np.inf:  # Otherwise lam is lost in the Gram matrix, and Cholesky may refuse.
            fitted = case.call(solver)
            assert_within(fitted.coef, oracle.coef, bound)
            assert_within(fitted.intercept, oracle.intercept, case.bound("fit", grade, result=1))


@on_every_shape()
def test_augmented_least_squares(case):
    """[Z; sqrt(lam) I] has full column rank, and least squares on it is the ridge problem."""
    stacked = np.vstack([case.Z, exact(np.sqrt(case.lam)) * identity(case.p)])
    padded = np.concatenate([case.t, exact(np.zeros(case.p))])
    point = case.step()
    residuals = padded - stacked @ point
    assert rank(stacked) == case.p
    assert residuals @ residuals == case.loss(point)
    assert equal(pseudoinverse(stacked) @ padded, case.b)
    assert_within(case.call(reference.augmented_qr).coef, case.b, case.coef_bound)


@on_every_shape()
def test_posterior_mode(case):
    """With noise N(0, sigma²) and the prior N(0, sigma²/lam), the negative log posterior is
    L/(2 sigma²) plus a constant."""
    mp, sigma = slow.mp, exact(size(case.t) or 1.0)

    def precise(value):
        return mp.mpf(int(value.p)) / int(value.q)

    def negative_log_posterior(coef):
        noise, prior = precise(sigma), precise(sigma) / mp.sqrt(case.lam)
        densities = [mp.npdf(precise(error), 0, noise) for error in case.t - case.Z @ coef]
        return -mp.log(mp.fprod(densities + [mp.npdf(precise(c), 0, prior) for c in coef]))

    mode, other = exact(case.coef), case.step()
    levels = negative_log_posterior(mode), negative_log_posterior(other)
    gap = precise((case.loss(other) - case.loss(mode)) / (2 * sigma**2))
    # Sums of a few terms at 150 digits keep 100 of them with ease.
    assert abs(levels[1] - levels[0] - gap) <= 1e-100 * (1 + abs(levels[0]) + abs(levels[1]))
    assert gap >= -size(case.A) * case.coef_bound**2 / precise(2 * sigma**2)


@on_every_shape()
def test_multi_target(case):
    """A matrix Y gives the column-by-column fits."""
    other = case.but(y=case.rng.standard_normal(case.n))
    together = solve(case.A, case.Z.T @ np.column_stack([case.t, other.t]))
    assert equal(together, np.column_stack([case.b, other.b]))


@on_every_shape(whole=True)
def test_tikhonov_uniqueness(case):
    """Under the penalty |Gamma b|², the minimiser is unique exactly when Z and Gamma share no null
    vector."""
    for count in range(1, case.p + 1, 2):
        Gamma = (np.abs(case.X).max() or 1) * case.rng.integers(-1, 2, (count, case.p))
        unique = rank(np.vstack([case.Z, exact(Gamma)])) == case.p
        assert reference.tikhonov_is_unique(case.X, Gamma, **case.options) == unique
        if unique:
            claimed = solve(case.Z.T @ case.Z + exact(Gamma).T @ exact(Gamma), case.Z.T @ case.t)
            fitted = reference.tikhonov(case.X, case.y, Gamma, **case.options)
            assert_within(fitted.coef, claimed, case.bound("tikhonov", Gamma=Gamma))
        else:
            with pytest.raises(ValueError, match="share a null vector"):
                reference.tikhonov(case.X, case.y, Gamma, **case.options)


@on_every_shape()
def test_tikhonov_generalizes_ridge(case):
    """Gamma = sqrt(lam) I is the ridge penalty."""
    Gamma = exact(np.sqrt(case.lam)) * identity(case.p)
    assert equal(solve(case.Z.T @ case.Z + Gamma.T @ Gamma, case.Z.T @ case.t), case.b)


@on_every_shape()
def test_squared_condition(case):
    """The eigenvalues of X'X are the squared singular values, so cond(X'X) = cond(X)²."""
    side = min(case.n, case.p)
    values = exact(10 ** np.sort(case.rng.uniform(-8, 8, side)))
    X = case.reflection(case.n)[:, :side] * values @ case.reflection(case.p)[:side]
    for square in values**2:
        assert determinant(X.T @ X - square * identity(case.p)) == 0
    assert (X.T @ X).trace() == values @ values  # so any other eigenvalue is 0


def test_squared_condition_costs_the_normal_equations_their_digits():
    """Witness: at cond(X) = 1e7, QR keeps half of its digits and the Gram matrix almost none."""
    X = np.array([[1, 1], [1e-7, 0], [0, 1e-7]])
    y, lam = X @ [1, -1], 1e-30
    oracle = slow.fit(X, y, lam).coef
    assert size(reference.augmented_qr(X, y, lam).coef - oracle) < ROUNDING * 1e7
    assert size(reference.primal(X, y, lam).coef - oracle) > 100 * ROUNDING * 1e7
