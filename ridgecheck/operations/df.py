"""df(X, y, lam): the trace of the hat matrix."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

import ridgecheck
from ridgecheck.arrays import Array
from ridgecheck.bounds.answers import expected, require_own_penalty, truths
from ridgecheck.bounds.coefficients import with_stopping
from ridgecheck.bounds.comparison import Expected, Quantity
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.bounds.terms import first_order, term
from ridgecheck.bounds.truth import Truth
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import Outcome, all_of, at_most, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import mpmath_options, single_targets
from ridgecheck.operations.fit import FIT, predicted_by_fit
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Operation, Remedy
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    require_own_penalty(problem, convention)
    truth, *others = truths(problem, convention, rounding, problem.lam)
    if any(other.lam != truth.lam for other in others):
        raise NoVerdict("the declared penalty gives each target its own hat matrix")
    design = truth.design
    if truth.proven:
        trace = ridgecheck.oracle.df(design.X, truth.lam, **design.options)
    else:
        squares = design.singular_values**2
        trace = (squares / (squares + truth.lam)).sum() + design.free_intercept
    return expected([truth], Quantity("df", np.array(trace), df_bounds(truth)))


def df_bounds(truth: Truth) -> Array:
    stable = df_under_input_rounding(truth) * (1 if truth.proven else 2)
    one_sided = 1 + truth.gain * truth.textbook_norm
    direct, textbook = stable + df_by_gram(truth), (stable + df_by_inverse(truth)) * one_sided
    return with_stopping(truth, np.array(stable), np.array(direct), np.array(textbook))


@term("df from the singular values")
def df_under_input_rounding(truth: Truth) -> float:
    design, lam, unit = truth.design, truth.lam, truth.rounding.orthogonal
    blur, values = unit * design.raw_norm, design.singular_values
    low, high = np.maximum(values - blur, 0), values + blur
    # lam/(low^2 + lam) - lam/(high^2 + lam), in a form that does not cancel
    swing = lam / (low * low + lam) * (high - low) * (high + low) / (high * high + lam)
    total = (high * high / (high * high + lam)).sum() + design.free_intercept
    return float(swing.sum() + unit * total)


@term("df from the eigenvalues of the smaller Gram matrix")
def df_by_gram(truth: Truth) -> float:
    n, p = truth.design.X.shape
    inverse = max(truth.primal_inverse * (p <= n), truth.dual_inverse * (p >= n))
    return _through_gram(truth, truth.gram_size * inverse, min(n, p))


@term("df as the trace of a product with an explicit inverse")
def df_by_inverse(truth: Truth) -> float:
    inverse = max(truth.primal_inverse, truth.dual_inverse)
    return _through_gram(truth, truth.textbook_gram_size * inverse, max(truth.design.X.shape))


def _through_gram(truth: Truth, condition: float, count: int) -> float:
    unit = truth.rounding.gram
    return first_order(
        unit * condition, unit * (max(truth.design.X.shape) + sqrt(count) * condition)
    )


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[float]]:
    from ridgecheck.oracle import slow

    one = single_targets(problem)[0]
    yield [slow.df(one.X, one.lam, **mpmath_options(one, convention))]


def df_reference(X: Array, y: Array, lam: float, **weights: Array) -> float:
    from ridgecheck import reference

    return reference.degrees_of_freedom(X, lam, intercept=True, **weights)


DF = Operation(
    name="df",
    known_as=r"\b(e?do?f|freedom)\b",
    claimed_as=r"^(eff(ective)?_?)?(e?do?f|degrees_of_freedom)(_eff(ective)?)?_?$",
    needs_response=False,
    variants=("{} + 1", "len(y) - {}", "len(y) - {} + 1"),
    further=(PENALTY,),
    results=("df",),
    capabilities=USUAL_CAPABILITIES | {"per_feature_lam"},
    effort=Effort(1800, 14),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=df_reference,
    probing_order=5,
    remedy=Remedy(
        "the small eigenvalues of a Gram matrix are lost in its rounding",
        "use the singular values of X",
        "s = np.linalg.svd(X, compute_uv=False)\ndf = np.sum(s * s / (s * s + lam))",
    ),
    slips={"The intercept is left out. Add 1.": lambda _, __, right: right.quantities[0].exact - 1},
)


@DF.law()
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


@DF.law(uses=[FIT])
def hat_matrix(trial: Trial) -> Outcome:
    """df is the sum over rows of how much a fitted value moves with its own response."""
    problem, df = trial.problem, trial.ask()
    if callable(trial.convention.penalty):
        raise NoVerdict("the declared penalty may depend on the response")
    units = np.eye(len(problem.y))
    moves = [predicted_by_fit(trial, problem.but(y=unit), problem.X[unit > 0]) for unit in units]
    trace = sum(float(move[0]) for move, _ in moves)
    return equal(df.value, trace, df.error + sum(error for _, error in moves))
