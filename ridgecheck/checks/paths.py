"""How a fit changes with its penalty, and the budget that a penalty stands for."""

import numpy as np

from ridgecheck.arrays import norm
from ridgecheck.bounds.canonical import canonical_forms
from ridgecheck.checks.fitting import fitted
from ridgecheck.checks.model import Outcome, Trial, all_of, at_most, check, equal
from ridgecheck.errors import NoVerdict


@check("fit")
def monotone_tradeoff(trial: Trial) -> Outcome:
    """As lam grows, |b| never rises and the RSS never falls."""
    light, heavy = fitted(trial), fitted(trial, trial.at(1.5 * trial.form.lam))
    Z, t, error = light.Z, light.t, light.error + heavy.error
    return all_of(
        at_most(norm(heavy.b), norm(light.b), error),
        at_most(norm(t - Z @ light.b), norm(t - Z @ heavy.b), norm(Z) * error + 2**-45 * norm(t)),
    )


@check("fit")
def large_penalty_limit(trial: Trial) -> Outcome:
    """lam b tends to X'y as lam grows: the gap is at most |X|^2 |b|."""
    size = norm(trial.form.design.projected) ** 2
    Z, t, lam, b, error = fit = fitted(trial, trial.at(1e6 * size or 1.0))
    return equal(lam * b, Z.T @ t, size * norm(b) + 2 * fit.curvature * error)


@check("fit")
def minimum_norm_limit(trial: Trial) -> Outcome:
    """|b - pinv(X) y| <= lam/(s^2 + lam) |pinv(X) y|, with s the least nonzero singular value."""
    design = trial.form.design
    U, s, Vt = np.linalg.svd(design.projected, full_matrices=False)
    rank = min(len(design.X) - design.free_intercept, len(s))
    if rank == 0 or not s[rank - 1] > 1e-3 * design.raw_norm:
        raise NoVerdict("the least singular value is too small to take the limit")
    least = float(s[rank - 1]) ** 2
    _, t, lam, b, error = fitted(trial, trial.at(1e-3 * least))
    shortest = Vt[:rank].T @ (U[:, :rank].T @ t / s[:rank])
    return equal(b, shortest, lam / (least + lam) * norm(shortest) + 2 * error)


@check("df")
def degrees_of_freedom(trial: Trial) -> Outcome:
    """df falls as lam grows, from at most the rank to 0, or to 1 with a free intercept."""
    form = trial.form
    light, heavy = trial.ask(), trial.ask(trial.at(2 * form.lam))
    (n, p), floor = form.design.X.shape, form.design.free_intercept
    return all_of(
        at_most(float(light.value), min(n, p + floor), light.error),
        at_most(float(heavy.value), float(light.value), light.error + heavy.error),
        at_most(floor, float(heavy.value), heavy.error),
    )


@check("path")
def order_of_penalties(trial: Trial) -> Outcome:
    """Each row of a path belongs to its own lam, whatever order the penalties come in."""
    forward, backward = trial.ask(), trial.ask(lams=trial.problem.lams[::-1].copy())
    return equal(forward.value, backward.value[::-1], forward.error + backward.error)


@check("budget")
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
        equal(norm(b), radius, error) if lam > lam_error else False,
    )
