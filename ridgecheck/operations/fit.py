"""fit(X, y, lam): the coefficients, and perhaps the intercept."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.answers import coefficients, expected_fit, rank_decision, truths
from ridgecheck.bounds.canonical import canonical_forms
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import LINEAR_PENALTY, Need, Outcome, all_of, at_most, equal, supports
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import reference_formula, slow_oracle
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Operation
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.problems.designs import orthonormal
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    solved = truths(problem, convention, rounding, problem.lam)
    return expected_fit(solved, *coefficients(problem, solved), **rank_decision(solved[0]))


def _with_x_uncentred(problem: Problem, convention: Convention, right: Expected) -> Array:
    if min(problem.X.shape) < 2 or not np.ptp(problem.y):
        raise NoVerdict("too much else would give the same answer")
    level = np.average(problem.y, axis=0, weights=problem.weights)
    plain = problem.but(y=problem.y - level), replace(convention, intercept="none")
    return exact(*plain, right.rounding).quantities[0].exact


FIT = Operation(
    name="fit",
    is_usual=True,
    further=(PENALTY,),
    results=("coef", "intercept"),
    capabilities=USUAL_CAPABILITIES | {"per_target_lam", "per_feature_lam", "zero_lam"},
    effort=Effort(
        3300,
        20,
        large=((2311, 7), (1061, 131), (71, 1103), (9, 2063), (263, 521), (613, 523)),
        huge=(
            *((5_003, 11), (11, 4_513), (20_011, 203), (1_201, 1_103)),
            *((200_003, 50), (2_003, 2_000), (100, 50_021)),
        ),
    ),
    exact=exact,
    in_mpmath=slow_oracle("fit"),
    reference=reference_formula("fit"),
    probing_order=0,
    slips={
        "It centres y but not X, so it is right only if each column of X has mean zero. Centre X "
        "too, and take the intercept as mean(y) - mean(X) @ coef.": _with_x_uncentred,
    },
)


class Fitted(NamedTuple):
    """Z and t are the weighted design and response, centred if the intercept is free."""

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
    """The candidate's fit to the data of a problem, in canonical coordinates."""
    problem = (problem or trial.problem).recast(FIT)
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


def predicted_by_fit(trial: Trial, training: Problem, raw_rows: Array) -> tuple[Array, float]:
    """What the candidate's own coefficients predict, and how far off that can be."""
    training = training.recast(FIT)
    fit, (form,) = (
        fitted(trial, training),
        canonical_forms(training, trial.convention, training.lam),
    )
    rows = form.design.rows(raw_rows)
    level = float(form.design.mean(form.y)) - form.lost_level if form.design.free_intercept else 0.0
    reach = norm(rows) + len(rows) ** 0.5 * norm(form.design.column_means)
    error = reach * fit.error + trial.rounding * len(rows) ** 0.5 * float(np.abs(form.y).max())
    return (rows - form.design.column_means) @ fit.b + level, error


def held_out_by_fit(trial: Trial, fold: Array) -> tuple[Array, float]:
    problem = trial.problem
    training = problem.rows(np.delete(np.arange(len(problem.y)), fold))
    predicted, error = predicted_by_fit(trial, training, problem.X[fold])
    return problem.y[fold] - predicted, error


@FIT.law()
def normal_equations(trial: Trial) -> Outcome:
    """(X'X + lam I) b = X'y."""
    Z, t, lam, b, error = fit = fitted(trial)
    return equal(Z.T @ (Z @ b) + lam * b, Z.T @ t, fit.curvature * error)


@FIT.law()
def unique_minimum(trial: Trial) -> Outcome:
    """L(b + h) = L(b) + h'(X'X + lam I) h, so every step h away from b raises the objective."""
    Z, t, lam, b, error = fit = fitted(trial)
    # A step of this length raises the objective by about its own size, so nothing cancels.
    step = trial.rng.standard_normal(len(b)) * (norm(t) / fit.curvature**0.5 + norm(b))
    rise = norm(Z @ step) ** 2 + lam * norm(step) ** 2
    tolerance = (
        2 * norm(step) * fit.curvature * error + trial.rounding * fit.curvature * norm(step) ** 2
    )
    return equal(fit.objective(b + step) - fit.objective(b), rise, tolerance)


@FIT.law()
def push_through(trial: Trial) -> Outcome:
    """b = X'alpha with alpha = (y - X b)/lam: the primal solution solves the dual system."""
    Z, t, lam, b, error = fit = fitted(trial)
    return equal(b, Z.T @ (t - Z @ b) / lam, fit.curvature * error / lam)


@FIT.law()
def augmented_least_squares(trial: Trial) -> Outcome:
    """The residual of [X; sqrt(lam) I] b = [y; 0] is orthogonal to that matrix's columns."""
    Z, t, lam, b, error = fit = fitted(trial)
    stack, target = np.vstack([Z, lam**0.5 * np.eye(len(b))]), np.append(t, 0 * b)
    basis = np.linalg.qr(stack)[0]
    tolerance = fit.curvature**0.5 * error + trial.rounding * norm(t) * (fit.curvature / lam) ** 0.5
    return equal(basis.T @ (stack @ b), basis.T @ target, tolerance)


@FIT.law()
def svd_form(trial: Trial) -> Outcome:
    """b = V diag(s/(s^2 + lam)) U'y."""
    Z, t, lam, b, error = fitted(trial)
    U, s, Vt = np.linalg.svd(Z, full_matrices=False)
    return equal(b, Vt.T @ (s / (s * s + lam) * (U.T @ t)), error)


@FIT.law()
def spectral_shrinkage(trial: Trial) -> Outcome:
    """Along each singular direction the fitted value is s^2/(s^2 + lam) times the response."""
    Z, t, lam, b, error = fitted(trial)
    U, s, _ = np.linalg.svd(Z, full_matrices=False)
    return equal(U.T @ (Z @ b), s * s / (s * s + lam) * (U.T @ t), norm(Z) * error)


@FIT.law()
def row_space(trial: Trial) -> Outcome:
    """b lies in the row space of X, so two copies of a column get equal coefficients."""
    p = trial.problem.X.shape[1]
    Z, _, _, b, error = fitted(trial, trial.problem.columns(np.append(np.arange(p), 0)))
    span = np.linalg.svd(Z, full_matrices=False)[2]
    return all_of(equal(b[0], b[p], 2 * error), equal(b, span.T @ (span @ b), 2 * error))


@FIT.law(supports("multi_target"))
def multi_target(trial: Trial) -> Outcome:
    """A matrix Y gives the fits to its columns, one by one."""
    y = trial.problem.y
    other = y[::-1] * np.linspace(1, 2, len(y))
    together, *apart = (trial.ask(y=each) for each in (np.column_stack([y, other]), y, other))
    columns = np.column_stack([answer.value for answer in apart])
    return equal(together.value, columns, together.error + sum(answer.error for answer in apart))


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


@FIT.law(FREE_INTERCEPT, RETURNS_INTERCEPT)
def intercept_recovery(trial: Trial) -> Outcome:
    """b0 = mean(y) - mean(X) b."""
    problem, answer = trial.problem, trial.ask()
    means = np.average(problem.X, axis=0, weights=problem.weights)
    level = np.average(problem.y, weights=problem.weights)
    tolerance = answer.errors[1] + norm(means) * answer.error
    return equal(answer.values[1], level - means @ answer.value, tolerance)


@FIT.law(LINEAR_PENALTY, REPEATABLE_ROWS)
def penalty_conventions(trial: Trial) -> Outcome:
    """Repeating every row doubles the RSS: a sum's penalty must double too, a mean's must not."""
    problem, once = trial.problem, trial.ask()
    factor = {"sum": 2.0, "mean": 1.0, "squared": 2**0.5}[str(trial.convention.penalty)]
    twice = trial.ask(problem.rows(np.tile(np.arange(len(problem.y)), 2)), lam=problem.lam * factor)
    return equal(once.value, twice.value, once.error + twice.error)


@FIT.law(STANDARDIZES, LINEAR_PENALTY)
def standardized_penalty(trial: Trial) -> Outcome:
    """The penalty is sum(s_j^2 b_j^2), so a column's unit changes only its own coefficient."""
    units = 2.0 ** trial.rng.integers(-2, 3, trial.problem.X.shape[1])
    before, after = trial.ask(), trial.ask(X=trial.problem.X * units)
    return equal(before.value, after.value * units, before.error + after.error * units.max())


@FIT.law(LINEAR_PENALTY)
def linear_in_response(trial: Trial) -> Outcome:
    """b(y - 2 z) = b(y) - 2 b(z)."""
    y = trial.problem.y
    z = trial.rng.standard_normal(len(y)) * np.abs(y).max()
    first, second, both = trial.ask(), trial.ask(y=z), trial.ask(y=y - 2 * z)
    tolerance = both.error + first.error + 2 * second.error
    return equal(both.value, first.value - 2 * second.value, tolerance)


@FIT.law(LINEAR_PENALTY)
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
    if not convention.standardize and convention.intercept in ("none", "free"):
        scaled = trial.ask(trial.at(9 * trial.form.lam, X=3 * problem.X))
        outcomes.append(equal(base.value, 3 * scaled.value, base.error + 3 * scaled.error))
    if convention.intercept == "free" and convention.standardize != "rms":
        X, y = problem.X + np.abs(problem.X).max(axis=0), problem.y + np.abs(problem.y).max()
        shifted = trial.ask(X=X, y=y)
        outcomes.append(equal(base.value, shifted.value, base.error + shifted.error))
    return all_of(*outcomes)


@FIT.law(supports("sample_weight"), LINEAR_PENALTY)
def weights_as_repeats(trial: Trial) -> Outcome:
    """An integer weight repeats its row, and a weight of zero drops it."""
    problem = trial.problem.but(sample_weight=None)
    counts = trial.rng.integers(0, 4, len(problem.y))
    counts[0] = 2
    weighted = trial.ask(problem, sample_weight=counts.astype(float))
    repeated = trial.ask(problem.rows(np.repeat(np.arange(len(counts)), counts)))
    return equal(weighted.value, repeated.value, weighted.error + repeated.error)


@FIT.law()
def monotone_tradeoff(trial: Trial) -> Outcome:
    """As lam grows, |b| never rises and the RSS never falls."""
    light, heavy = fitted(trial), fitted(trial, trial.at(1.5 * trial.form.lam))
    Z, t, error = light.Z, light.t, light.error + heavy.error
    return all_of(
        at_most(norm(heavy.b), norm(light.b), error),
        at_most(
            norm(t - Z @ light.b), norm(t - Z @ heavy.b), norm(Z) * error + trial.rounding * norm(t)
        ),
    )


@FIT.law()
def large_penalty_limit(trial: Trial) -> Outcome:
    """lam b tends to X'y as lam grows: the gap is at most |X|^2 |b|."""
    size = norm(trial.form.design.projected) ** 2
    Z, t, lam, b, error = fit = fitted(trial, trial.at(1e6 * size or 1.0))
    return equal(lam * b, Z.T @ t, size * norm(b) + 2 * fit.curvature * error)


@FIT.law()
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
