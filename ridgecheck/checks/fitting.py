"""Identities that a fit obeys. Z and t are the weighted design and response, centred if the
intercept is free; b is the candidate's coefficients in the same coordinates."""

from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.canonical import canonical_forms
from ridgecheck.checks.model import Outcome, Trial, all_of, check, equal, supports
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem


class Fitted(NamedTuple):
    Z: Array
    t: Array
    lam: float
    b: Array
    error: float  # the most that b can be off

    @property
    def curvature(self) -> float:
        """At least |Z'Z + lam|: how much an error in b can grow in the gradient."""
        return norm(self.Z) ** 2 + self.lam

    def objective(self, b: Array) -> float:
        return norm(self.t - self.Z @ b) ** 2 + self.lam * norm(b) ** 2


def fitted(trial: Trial, problem: Problem | None = None) -> Fitted:
    problem = problem or trial.problem
    answer = trial.ask(problem)
    (form,) = canonical_forms(problem, trial.convention, problem.lam)
    design, b = form.design, answer.value
    if design.ones_column:
        if len(answer.values) < 2:
            raise NoVerdict("the penalised intercept is not returned")
        b = np.append(b, answer.values[1])
    scale = np.ones(len(b)) if design.scale is None else design.scale
    error = (answer.error + answer.errors[-1] * design.ones_column) * float(scale.max())
    return Fitted(design.projected, design.project(form.y), form.lam, b * scale, error)


@check("fit")
def normal_equations(trial: Trial) -> Outcome:
    """(X'X + lam I) b = X'y."""
    Z, t, lam, b, error = fit = fitted(trial)
    return equal(Z.T @ (Z @ b) + lam * b, Z.T @ t, fit.curvature * error)


@check("fit")
def unique_minimum(trial: Trial) -> Outcome:
    """L(b + h) = L(b) + h'(X'X + lam I) h, so every step h away from b raises the objective."""
    Z, t, lam, b, error = fit = fitted(trial)
    # A step of this length raises the objective by about its own size, so nothing cancels.
    step = trial.rng.standard_normal(len(b)) * (norm(t) / fit.curvature**0.5 + norm(b))
    rise = norm(Z @ step) ** 2 + lam * norm(step) ** 2
    tolerance = 2 * norm(step) * fit.curvature * error + 2**-45 * fit.curvature * norm(step) ** 2
    return equal(fit.objective(b + step) - fit.objective(b), rise, tolerance)


@check("fit")
def push_through(trial: Trial) -> Outcome:
    """b = X'alpha with alpha = (y - X b)/lam: the primal solution solves the dual system."""
    Z, t, lam, b, error = fit = fitted(trial)
    return equal(b, Z.T @ (t - Z @ b) / lam, fit.curvature * error / lam)


@check("fit")
def augmented_least_squares(trial: Trial) -> Outcome:
    """The residual of [X; sqrt(lam) I] b = [y; 0] is orthogonal to that matrix's columns."""
    Z, t, lam, b, error = fit = fitted(trial)
    stack, target = np.vstack([Z, lam**0.5 * np.eye(len(b))]), np.append(t, 0 * b)
    basis = np.linalg.qr(stack)[0]
    tolerance = fit.curvature**0.5 * error + 2**-45 * norm(t) * (fit.curvature / lam) ** 0.5
    return equal(basis.T @ (stack @ b), basis.T @ target, tolerance)


@check("fit")
def svd_form(trial: Trial) -> Outcome:
    """b = V diag(s/(s^2 + lam)) U'y."""
    Z, t, lam, b, error = fitted(trial)
    U, s, Vt = np.linalg.svd(Z, full_matrices=False)
    return equal(b, Vt.T @ (s / (s * s + lam) * (U.T @ t)), error)


@check("fit")
def spectral_shrinkage(trial: Trial) -> Outcome:
    """Along each singular direction the fitted value is s^2/(s^2 + lam) times the response."""
    Z, t, lam, b, error = fitted(trial)
    U, s, _ = np.linalg.svd(Z, full_matrices=False)
    return equal(U.T @ (Z @ b), s * s / (s * s + lam) * (U.T @ t), norm(Z) * error)


@check("fit")
def row_space(trial: Trial) -> Outcome:
    """b lies in the row space of X, so two copies of a column get equal coefficients."""
    p = trial.problem.X.shape[1]
    Z, _, _, b, error = fitted(trial, trial.problem.columns(np.append(np.arange(p), 0)))
    span = np.linalg.svd(Z, full_matrices=False)[2]
    return all_of(equal(b[0], b[p], 2 * error), equal(b, span.T @ (span @ b), 2 * error))


@check("fit", supports("multi_target"))
def multi_target(trial: Trial) -> Outcome:
    """A matrix Y gives the fits to its columns, one by one."""
    y = trial.problem.y
    other = y[::-1] * np.linspace(1, 2, len(y))
    together, *apart = (trial.ask(y=each) for each in (np.column_stack([y, other]), y, other))
    columns = np.column_stack([answer.value for answer in apart])
    return equal(together.value, columns, together.error + sum(answer.error for answer in apart))
