"""The same fit in sample space, through K = ZZ' and one coefficient alpha per row."""

from itertools import product

import numpy as np

from properties.cases import on_every_shape
from properties.rational import equal, exact, identity, inverse, rank, size, solve
from properties.tolerances import assert_within
from ridgecheck import reference
from ridgecheck.oracle import slow


def shifted_kernel(case):
    return case.Z @ case.Z.T + case.penalty * identity(case.n)


def alpha_of(case):
    """The multipliers of the weighted rows, carried back to the unweighted ones."""
    return case.root * solve(shifted_kernel(case), case.t)


@on_every_shape()
def test_push_through(case):
    """(Z'Z + lam I)⁻¹ Z' = Z'(ZZ' + lam I)⁻¹, so the primal and dual fits are one."""
    dual_map = case.Z.T @ inverse(shifted_kernel(case))
    assert equal(solve(case.A, case.Z.T), dual_map)
    case.assert_is_the_fit(dual_map @ case.t)


@on_every_shape()
def test_dual_system(case):
    """K is symmetric, (K + lam I) alpha = t, and b = Xc' alpha."""
    assert equal(shifted_kernel(case), shifted_kernel(case).T)
    assert equal((exact(case.X) - case.mean(case.X)).T @ alpha_of(case), case.b)
    for alpha in case.call(reference.dual_coefficients), case.call(slow.dual):
        assert_within(alpha, alpha_of(case), case.bound("dual"))


@on_every_shape()
def test_dual_residual(case):
    """w (y - fitted) = lam alpha, and the fitted values are K (K + lam I)⁻¹ t."""
    residuals = exact(case.weights) * (exact(case.y) - case.predictions(case.X))
    assert equal(case.Z @ case.b, case.Z @ case.Z.T @ solve(shifted_kernel(case), case.t))
    assert equal(residuals, case.penalty * alpha_of(case))


@on_every_shape(intercept=True)
def test_dual_coefficients_sum_to_zero_under_a_free_intercept(case):
    assert alpha_of(case).sum() == 0


@on_every_shape()
def test_dual_prediction(case):
    """x·b = (Xc x)·alpha: a prediction needs only inner products with the training rows."""
    rows = case.new_rows()
    new, training = exact(rows) - case.mean(case.X), exact(case.X) - case.mean(case.X)
    assert equal(new @ case.b, new @ training.T @ alpha_of(case))
    # By Cauchy-Schwarz, the error in alpha is multiplied by at most the norms of both factors.
    carried = size(new) * size(training) * case.bound("dual")
    bound = case.bound("predict", X_new=rows) + carried
    assert_within(case.call(reference.dual_predict, rows), case.call(slow.predict, rows), bound)


@on_every_shape()
def test_row_space(case):
    """b is a combination of the rows of Z, so equal columns get equal coefficients."""
    assert rank(np.vstack([case.Z, case.b])) == rank(case.Z)
    doubled = case.but(X=np.column_stack([case.X, case.X[:, 0]]))
    assert doubled.b[0] == doubled.b[-1]


def kernel_fit(case, K):
    """The reference's alpha for a kernel, checked against mpmath, with its bound."""
    on_kernel = case.but(X=K, lam=(size(K) or 1) * 10 ** case.rng.uniform(-8, 2))
    alpha, oracle = (
        solver(K, case.y, on_kernel.lam, sample_weight=case.sample_weight)
        for solver in (reference.kernel_ridge, slow.kernel)
    )
    bound = on_kernel.bound("kernel")
    assert_within(alpha, oracle, bound)
    return on_kernel.lam, alpha, bound


@on_every_shape(intercept=False, whole=True)
def test_kernel_ridge_with_a_feature_map_is_the_primal_fit(case):
    """The kernel (x·z)² belongs to the features x_i x_j."""
    pairs = product(case.X.T, repeat=2)
    features = np.column_stack([first * second for first, second in pairs])
    lam, alpha, bound = kernel_fit(case, (case.X @ case.X.T) ** 2)
    primal = case.but(X=features, lam=lam)
    carried = exact(features).T @ exact(alpha)
    assert_within(carried, primal.coef, size(features) * bound + primal.coef_bound)


@on_every_shape(intercept=False, weights="none")
def test_kernel_ridge_is_the_gaussian_process_mean(case):
    """Given y, with noise variance lam, the mean of a new observation is k·alpha."""
    points = np.vstack([case.X, case.new_rows()[0]]) / (np.abs(case.X).max() or 1)
    gaussian = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / (8 * case.p))
    lam, alpha, bound = kernel_fit(case, gaussian[:-1, :-1])
    precision = inverse(exact(gaussian) + exact(lam) * identity(case.n + 1))
    conditional_mean = -(precision[-1, :-1] @ exact(case.y)) / precision[-1, -1]
    similarities = gaussian[-1, :-1]
    assert_within(exact(similarities) @ exact(alpha), conditional_mean, size(similarities) * bound)
