"""Ridge in the coordinates of the singular value decomposition Z = U diag(s) V'."""

import numpy as np

from properties.cases import Case, on_every_shape
from properties.rational import equal, exact, identity, is_semidefinite, rank, rounded
from properties.tolerances import ROUNDING, assert_within
from ridgecheck import reference
from ridgecheck.oracle import slow
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.spectrum import decompose


def with_known_spectrum(case):
    """A case whose U, s and V are rational, and those three."""
    side = min(case.n, case.p)
    left, right = case.reflection(case.n)[:, :side], case.reflection(case.p)[:, :side]
    values = exact(np.sqrt(case.lam) * case.rng.choice([0, 1e-3, 0.5, 1, 3, 1e3], side))
    return Case(left * values @ right.T, case.y, case.lam), left, values, right


@on_every_shape()
def test_singular_vectors(case):
    """Z v = s u: a right vector goes in and a left one comes out."""
    left, values, right, _ = decompose(Centred(case.X, case.y, **case.options))
    images = (case.Z @ exact(right))[case.weights > 0]
    assert_within(left * values, images, ROUNDING * case.truth.design.raw_norm)


@on_every_shape()
def test_svd_form(case):
    """b = V diag(s/(s² + lam)) U't, and the fitted values are U diag(s²/(s² + lam)) U't."""
    known, left, values, right = with_known_spectrum(case)
    scaled = values / (values**2 + known.penalty) * (left.T @ known.t)
    assert equal(right @ scaled, known.b)
    assert equal(left @ (values * scaled), known.Z @ known.b)


@on_every_shape()
def test_spectral_shrinkage(case):
    """Along each v, ridge keeps the share s²/(s² + lam) of the minimum-norm fit."""
    known, _, values, right = with_known_spectrum(case)
    shares = values**2 / (values**2 + known.penalty)
    assert equal(right.T @ known.b, shares * (right.T @ known.but(lam=0.0).b))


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
    assert_within(slopes_freedom(1e20 * (case.truth.design.raw_norm**2 or 1)), 0, ROUNDING, scale=1)
