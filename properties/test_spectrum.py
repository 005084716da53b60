"""Ridge in the coordinates of the singular value decomposition Z = U diag(s) V'."""

import numpy as np

from properties.cases import on_every_shape
from properties.rational import equal, exact, identity, is_semidefinite, rank, rounded, size
from properties.tolerances import ROUNDING, assert_within
from ridgecheck import reference
from ridgecheck.oracle import slow


@on_every_shape()
def test_singular_vectors(case):
    """Z v = s u: a right vector goes in and a left one comes out."""
    left, values, right = case.singular_triplets()
    assert_within(case.Z @ exact(right), left * values, ROUNDING * size(case.Z))


@on_every_shape()
def test_singular_values_of_a_symmetric_matrix_are_its_absolute_eigenvalues(case):
    square = case.X[: min(case.X.shape), : min(case.X.shape)]
    symmetric = square + square.T
    values = np.linalg.svd(symmetric, compute_uv=False)
    eigenvalues = np.sort(np.abs(np.linalg.eigvalsh(symmetric)))[::-1]
    assert_within(values, eigenvalues, 2 * ROUNDING * size(symmetric))


@on_every_shape()
def test_svd_form(case):
    """b = V diag(s/(s² + lam)) U't, and the fitted values are U diag(s²/(s² + lam)) U't."""
    left, values, right = case.singular_triplets()
    scaled = values / (values**2 + case.lam) * (left.T @ rounded(case.t))
    case.assert_is_the_fit(right @ scaled, error=case.coef_bound)
    assert_within(left @ (values * scaled), case.Z @ case.b, case.hat_bound * size(case.t))


@on_every_shape(whole=True)
def test_spectral_shrinkage(case):
    """Along each v, ridge keeps the share s²/(s² + lam) of the minimum-norm fit."""
    _, values, right = case.singular_triplets()
    shortest, shares = case.but(lam=0.0), values**2 / (values**2 + case.lam)
    # Each fit errs once by its own rounding, and once because V and s are of a nearby matrix.
    bound = 2 * (case.coef_bound + shares[0] * shortest.coef_bound)
    assert_within(right.T @ case.coef, shares * (right.T @ shortest.coef), bound)


@on_every_shape()
def test_penalty_improves_conditioning(case):
    """cond(Z'Z + lam I) <= 1 + |Z|²/lam, however singular Z'Z is."""
    ceiling = (case.Z * case.Z).sum() + case.penalty
    assert is_semidefinite(ceiling * identity(case.p) - case.A)
    assert is_semidefinite(case.A - case.penalty * identity(case.p))


@on_every_shape(intercept=False)
def test_hat_matrix(case):
    """H is symmetric, with rank(Z) eigenvalues strictly between 0 and 1 and the rest 0; so it is
    no projection, unless it is 0."""
    complement = identity(case.n) - case.H
    assert equal(case.H, case.H.T)
    assert is_semidefinite(case.H)
    assert is_semidefinite(complement)
    assert (rank(case.H), rank(complement)) == (rank(case.Z), case.n)
    assert equal(case.H @ case.H, case.H) == (rank(case.Z) == 0)


@on_every_shape()
def test_hat_matrix_gives_the_fitted_values(case):
    """fitted = H y. The reference's H acts on unweighted rows: it is W^(-1/2) H W^(1/2)."""
    assert equal(case.H @ (case.root * exact(case.y)), case.root * case.predictions(case.X))
    hat = exact(reference.hat_matrix(case.X, case.lam, **case.options))
    bounds = case.hat_bound * rounded(case.root)
    assert_within(case.root[:, None] * hat, case.H * case.root, bounds)


@on_every_shape()
def test_degrees_of_freedom(case):
    """df is the trace of H, and falls as lam grows."""
    for degrees in reference.degrees_of_freedom, slow.df:
        assert_within(degrees(case.X, case.lam, **case.options), case.H.trace(), case.bound("df"))
    assert case.but(lam=4 * case.lam).H.trace() < case.H.trace() or rank(case.Z) == 0


@on_every_shape(whole=True)
def test_degrees_of_freedom_run_from_the_rank_to_zero(case):
    """A free intercept adds 1 at both ends."""

    def slopes_freedom(lam):
        return reference.degrees_of_freedom(case.X, lam, **case.options) - case.intercept

    assert_within(slopes_freedom(0.0), rank(case.Z), ROUNDING * (1 + rank(case.Z)))
    # Each s²/(s² + lam) is below s²/lam, so their sum is below 1e-20 here.
    assert_within(slopes_freedom(1e20 * (case.truth.design.raw_norm**2 or 1)), 0, ROUNDING)
