"""Identities of the dual form and of the validation scores, each on one operation."""

import numpy as np

from ridgecheck.arrays import norm
from ridgecheck.checks.model import (
    LINEAR_PENALTY,
    RAW_COLUMNS,
    Outcome,
    Trial,
    check,
    equal,
)
from ridgecheck.problems.designs import orthonormal


@check("dual")
def dual_system(trial: Trial) -> Outcome:
    """(K + lam I) alpha = y, with K = X X'."""
    form, answer = trial.form, trial.ask()
    design, weights = form.design, trial.problem.weights
    X, y = design.X, form.y
    if design.free_intercept:
        X, y = design.centre(X), design.centre(y)
    left = weights * (X @ (X.T @ answer.value)) + form.lam * answer.value
    curvature = weights.max() * norm(design.X) * norm(X) + form.lam
    return equal(left, weights * y, 2 * curvature * answer.error)


@check("loo")
def row_order(trial: Trial) -> Outcome:
    """Reordering the rows reorders their held-out residuals."""
    order = trial.rng.permutation(len(trial.problem.y))[::-1]
    base, moved = trial.ask(), trial.ask(trial.problem.rows(order))
    return equal(base.value[order], moved.value, base.error + moved.error)


@check("gcv", RAW_COLUMNS, LINEAR_PENALTY)
def gcv_rotation_invariance(trial: Trial) -> Outcome:
    """Rotating the rows, about the ones vector if there is an intercept, leaves GCV unchanged."""
    problem = trial.problem.but(sample_weight=None)
    n, fixed = len(problem.y), int(trial.convention.intercept != "none")
    basis = np.linalg.qr(np.ones((n, 1)), mode="complete")[0]
    turned = basis.copy()
    turned[:, fixed:] = -basis[:, fixed:] @ orthonormal(trial.rng, n - fixed, n - fixed)
    turn = turned @ basis.T
    before, after = trial.ask(problem), trial.ask(problem, X=turn @ problem.X, y=turn @ problem.y)
    return equal(before.value, after.value, before.error + after.error)
