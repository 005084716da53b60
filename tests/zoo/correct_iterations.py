"""Correct iterative solvers. Each stops by a relative rule, or says that it did not converge."""

import warnings

import numpy as np
import scipy.linalg as sl
from scipy.optimize import minimize
from scipy.sparse import linalg

from ridgecheck import Candidate
from tests.zoo.correct_fits import centred, generalised, with_ones

norm = np.linalg.norm


def gave_up():
    warnings.warn("the iteration did not converge", RuntimeWarning, stacklevel=2)


def at_unit_scale(core):
    """For a library routine whose stopping rule has an absolute constant in it."""

    def scaled(Z, t, lam):
        size, length = np.hypot(norm(Z), lam**0.5), norm(t) or 1.0
        return core(Z / size, t / length, lam / size / size) * (length / size)

    return scaled


def conjugate_gradients(
    times, right_side, tolerance, steps=500, precondition=lambda values: values
):
    solution, residual = 0 * right_side, right_side
    direction = image = precondition(residual)
    for _ in range(steps):
        if norm(residual) <= tolerance * norm(right_side):
            return solution, True
        moved = times(direction)
        step = residual @ image / (direction @ moved)
        solution, fresh = solution + step * direction, residual - step * moved
        fresh_image = precondition(fresh)
        direction = fresh_image + fresh @ fresh_image / (residual @ image) * direction
        residual, image = fresh, fresh_image
    return solution, False


def by_conjugate_gradients(Z, t, lam, tolerance=1e-4, steps=500):
    return conjugate_gradients(lambda b: Z.T @ (Z @ b) + lam * b, Z.T @ t, tolerance, steps)[0]


def by_preconditioned_gradients(Z, t, lam):
    gram = Z.T @ Z + lam * np.eye(Z.shape[1])
    coef, converged = conjugate_gradients(gram.dot, Z.T @ t, 1e-9, 200, lambda r: r / np.diag(gram))
    if not converged:
        raise RuntimeError("no convergence")
    return coef


def by_dual_gradients(Z, t, lam):
    alpha, converged = conjugate_gradients(lambda a: Z @ (Z.T @ a) + lam * a, t, 1e-8)
    if not converged:
        gave_up()
    return Z.T @ alpha


def by_lsqr(Z, t, lam):
    return linalg.lsqr(Z, t, damp=lam**0.5, atol=1e-6, btol=1e-6, conlim=0, iter_lim=10_000)[0]


def by_lsmr(Z, t, lam):
    return linalg.lsmr(Z, t, damp=lam**0.5, atol=1e-4, btol=1e-4, conlim=0, maxiter=1000)[0]


def by_minres(Z, t, lam):
    coef, info = linalg.minres(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T @ t, None, maxiter=2000)
    if info:
        gave_up()
    return coef


def ones_gradients(X, y, lam, w):
    """The intercept is iterated on with the slopes."""
    A, penalties = with_ones(X), np.r_[0, np.full(X.shape[1], lam)]
    theta, converged = conjugate_gradients(
        lambda v: A.T @ (w * (A @ v)) + penalties * v, A.T @ (w * y), 1e-8
    )
    if not converged:
        gave_up()
    return theta[1:], theta[0]


def by_coordinate_descent(Z, t, lam):
    """Gauss-Seidel sweeps, each one triangular solve, until the largest step is small."""
    gram, moment = Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T @ t
    coef, lower, upper = np.zeros(len(gram)), np.tril(gram), np.triu(gram, 1)
    for _ in range(200):
        before, coef = coef, sl.blas.dtrsv(lower, moment - upper @ coef, lower=1)
        if np.abs(coef - before).max() <= 1e-4 * np.abs(coef).max():
            return coef
    gave_up()
    return coef


def by_gradient_descent(Z, t, lam):
    """Each pass doubles the number of steps taken."""
    gram, moment = Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T @ t
    step = 1 / np.trace(gram)
    coef, contraction = step * moment, np.eye(len(gram)) - step * gram
    for _ in range(14):
        if norm(gram @ coef - moment) <= 1e-6 * norm(moment):
            return coef
        coef, contraction = coef + contraction @ coef, contraction @ contraction
    gave_up()
    return coef


def by_lbfgs(Z, t, lam):
    def loss(coef):
        residual = Z @ coef - t
        return residual @ residual + lam * coef @ coef, 2 * (Z.T @ residual + lam * coef)

    options = {"gtol": 1e-6, "ftol": 0, "maxiter": 60}
    found = minimize(loss, np.zeros(Z.shape[1]), jac=True, method="L-BFGS-B", options=options)
    if not found.success:
        gave_up()
    return found.x


def by_random_rows(Z, t, lam):
    """Dual coordinate ascent in a shuffled order, which is Kaczmarz's method."""
    rng, alpha, kernel = np.random.default_rng(0), np.zeros(len(t)), Z @ Z.T + lam * np.eye(len(t))
    for _ in range(40):
        residual, order = t - kernel @ alpha, rng.permutation(len(t))
        if norm(residual) <= 1e-5 * norm(t):
            return Z.T @ alpha
        alpha[order] += sl.blas.dtrsv(kernel[np.ix_(order, order)], residual[order], lower=1)
    gave_up()
    return Z.T @ alpha


def kernel_by_gradients(K, y, lam):
    alpha, converged = conjugate_gradients(lambda a: K @ a + lam * a, y, 1e-8)
    if not converged:
        gave_up()
    return alpha


def _fit(fit, tolerance):
    return Candidate(fit=fit, supports={"sparse", "integer"}, accuracy=tolerance), "approximate"


def _alone(tolerance, **operation):
    return Candidate(**operation, accuracy=tolerance), "approximate"


ITERATIONS = {
    "lsqr": _fit(centred(at_unit_scale(by_lsqr)), 1e-6),
    "lsmr": _fit(centred(at_unit_scale(by_lsmr)), 1e-4),
    "minres": _fit(centred(at_unit_scale(by_minres)), 1e-5),
    "conjugate_gradients": _fit(centred(by_conjugate_gradients), 1e-4),
    "preconditioned_gradients": _fit(centred(by_preconditioned_gradients), 1e-9),
    "dual_gradients": _fit(centred(by_dual_gradients), 1e-8),
    "ones_gradients": _fit(generalised(ones_gradients), 1e-8),
    "coordinate_descent": _fit(centred(by_coordinate_descent), 1e-4),
    "gradient_descent": _fit(centred(by_gradient_descent), 1e-6),
    "lbfgs": _fit(centred(at_unit_scale(by_lbfgs)), 1e-6),
    "random_rows": _fit(centred(by_random_rows), 1e-5),
    "kernel_by_gradients": _alone(1e-8, kernel=kernel_by_gradients),
    "dual_by_gradients": _alone(1e-8, dual=lambda X, y, lam: kernel_by_gradients(X @ X.T, y, lam)),
    "predict_by_gradients": _alone(
        1e-6, predict=lambda X, y, lam, new: new @ by_conjugate_gradients(X, y, lam, 1e-6)
    ),
}
