"""What follows from the intercept, the scaling and the weights that a candidate declares."""

import numpy as np

from ridgecheck.arrays import norm
from ridgecheck.checks.model import (
    LINEAR_PENALTY,
    Need,
    Outcome,
    Trial,
    all_of,
    check,
    equal,
    supports,
)
from ridgecheck.problems.designs import orthonormal

FREE_INTERCEPT = Need(
    lambda declaration, _: declaration.convention.intercept == "free", "needs a free intercept"
)
RETURNS_INTERCEPT = Need(
    lambda declaration, operation: operation in declaration.returns_intercept,
    "needs the intercept to be returned",
)
STANDARDIZES = Need(
    lambda declaration, _: bool(declaration.convention.standardize), "needs standardised columns"
)
REPEATABLE_ROWS = Need(
    lambda declaration, _: declaration.convention.standardize != "sample",
    "a sample variance changes when rows are repeated",
)


@check("fit", FREE_INTERCEPT, RETURNS_INTERCEPT)
def intercept_recovery(trial: Trial) -> Outcome:
    """b0 = mean(y) - mean(X) b."""
    problem, answer = trial.problem, trial.ask()
    means = np.average(problem.X, axis=0, weights=problem.weights)
    level = np.average(problem.y, weights=problem.weights)
    tolerance = answer.errors[1] + norm(means) * answer.error
    return equal(answer.values[1], level - means @ answer.value, tolerance)


@check("fit", LINEAR_PENALTY, REPEATABLE_ROWS)
def penalty_conventions(trial: Trial) -> Outcome:
    """Repeating every row doubles the RSS: a sum's penalty must double too, a mean's must not."""
    problem, once = trial.problem, trial.ask()
    factor = {"sum": 2.0, "mean": 1.0, "squared": 2**0.5}[str(trial.convention.penalty)]
    twice = trial.ask(problem.rows(np.tile(np.arange(len(problem.y)), 2)), lam=problem.lam * factor)
    return equal(once.value, twice.value, once.error + twice.error)


@check("fit", STANDARDIZES, LINEAR_PENALTY)
def standardized_penalty(trial: Trial) -> Outcome:
    """The penalty is sum(s_j^2 b_j^2), so a column's unit changes only its own coefficient."""
    units = 2.0 ** trial.rng.integers(-2, 3, trial.problem.X.shape[1])
    before, after = trial.ask(), trial.ask(X=trial.problem.X * units)
    return equal(before.value, after.value * units, before.error + after.error * units.max())


@check("fit", LINEAR_PENALTY)
def linear_in_response(trial: Trial) -> Outcome:
    """b(y - 2 z) = b(y) - 2 b(z)."""
    y = trial.problem.y
    z = trial.rng.standard_normal(len(y)) * np.abs(y).max()
    first, second, both = trial.ask(), trial.ask(y=z), trial.ask(y=y - 2 * z)
    tolerance = both.error + first.error + 2 * second.error
    return equal(both.value, first.value - 2 * second.value, tolerance)


@check("fit", LINEAR_PENALTY)
def equivariance(trial: Trial) -> Outcome:
    """Reordering, rotating or rescaling the data, or shifting it under a free intercept, moves
    b in the matching way."""
    problem, convention, base = trial.problem, trial.convention, trial.ask()
    (n, p), rng = problem.X.shape, trial.rng
    order = rng.permutation(p)
    shuffled = trial.ask(problem.rows(rng.permutation(n)).columns(order))
    outcomes = [equal(base.value[order], shuffled.value, base.error + shuffled.error)]
    if not convention.standardize:
        turn = orthonormal(rng, p, p)
        turned = trial.ask(X=problem.X @ turn)
        outcomes.append(equal(base.value, turn @ turned.value, base.error + turned.error))
    if not convention.standardize and convention.intercept != "penalized":
        scaled = trial.ask(trial.at(9 * trial.form.lam, X=3 * problem.X))
        outcomes.append(equal(base.value, 3 * scaled.value, base.error + 3 * scaled.error))
    if convention.intercept == "free" and convention.standardize != "rms":
        X, y = problem.X + np.abs(problem.X).max(axis=0), problem.y + np.abs(problem.y).max()
        shifted = trial.ask(X=X, y=y)
        outcomes.append(equal(base.value, shifted.value, base.error + shifted.error))
    return all_of(*outcomes)


@check("fit", supports("sample_weight"), LINEAR_PENALTY)
def weights_as_repeats(trial: Trial) -> Outcome:
    """An integer weight repeats its row, and a weight of zero drops it."""
    problem = trial.problem.but(sample_weight=None)
    counts = trial.rng.integers(0, 4, len(problem.y))
    counts[0] = 2
    weighted = trial.ask(problem, sample_weight=counts.astype(float))
    repeated = trial.ask(problem.rows(np.repeat(np.arange(len(counts)), counts)))
    return equal(weighted.value, repeated.value, weighted.error + repeated.error)


@check("predict")
def training_centring(trial: Trial) -> Outcome:
    """New rows are centred with the training means, so each is predicted as it would be alone."""
    rows = np.vstack([trial.problem.X_new, trial.problem.X[:1]])
    together, alone = trial.ask(X_new=rows), trial.ask(X_new=rows[:1])
    return equal(together.value[:1], alone.value, together.error + alone.error)
