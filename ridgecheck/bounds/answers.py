"""Exact coefficients and predictions in the candidate's own terms, with their bounds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.canonical import canonical_forms
from ridgecheck.bounds.coefficients import coefficient_bounds, intercept_bounds, prediction_bounds
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity
from ridgecheck.bounds.conditioning import UNCLEAR_RANK
from ridgecheck.bounds.rounding import FLOAT64, Rounding
from ridgecheck.bounds.stopping import by_gradient
from ridgecheck.bounds.truth import Truth, solve_each
from ridgecheck.conventions import Convention
from ridgecheck.problems.problem import Problem


def truths(problem: Problem, convention: Convention, rounding: Rounding, lam: Any) -> list[Truth]:
    """The solution for each target."""
    return solve_each(canonical_forms(problem, convention, lam), rounding)


def require_own_penalty(problem: Problem, convention: Convention) -> None:
    """For a result that depends on the penalty even where y is constant and the slopes do not."""
    if callable(convention.penalty):
        canonical_forms(problem, replace(convention, intercept="none"), problem.lam)


def by_target(problem: Problem, values: Sequence[Any] | Array) -> Array:
    """Targets along the last axis, which is dropped if y is a vector."""
    return np.stack(list(values), axis=-1) if problem.y.ndim == 2 else np.asarray(values[0])


def expected(solved: Sequence[Truth], *quantities: Quantity, **options: Any) -> Expected:
    condition = max(truth.primal_inverse * truth.gram_size for truth in solved)
    return Expected(
        quantities, condition, solved[0].rounding, solved, proven=solved[0].proven, **options
    )


def expected_fit(
    solved: Sequence[Truth], slopes: Quantity, *others: Quantity, **options: Any
) -> Expected:
    """For a result that starts with a column of coefficients for each solved problem."""

    def judge(values: Sequence[Array]) -> list[Comparison]:
        rest = (want.compare(got) for want, got in zip(others, values[1:], strict=False))
        return [by_gradient(solved, slopes.compare(values[0])), *rest]

    return expected(solved, slopes, *others, judge=judge, **options)


def coefficients(problem: Problem, solved: Sequence[Truth]) -> tuple[Quantity, Quantity]:
    """The slopes in raw units, and the intercept."""
    design, p = solved[0].design, problem.X.shape[1]
    scale = None if design.scale is None else design.scale[:p]
    slopes = [truth.coef[:p] if scale is None else truth.coef[:p] / scale for truth in solved]
    intercepts = [truth.coef[p] if design.ones_column else truth.intercept for truth in solved]
    bounds = [coefficient_bounds(truth) for truth in solved]
    levels = [intercept_bounds(*pair) for pair in zip(solved, bounds, strict=True)]
    if scale is not None and problem.y.ndim == 2:
        scale = scale[:, None]
    return (
        Quantity("coef", by_target(problem, slopes), by_target(problem, bounds), 0, scale),
        Quantity("intercept", by_target(problem, intercepts), by_target(problem, levels)),
    )


def has_noisy_null_space(truth: Truth, roundoffs: float = 1.0) -> bool:
    """Whether the noise in a zero singular value could reach a cutoff of twice so many
    roundoffs."""
    if not truth.rank_deficient:
        return False
    design = truth.design
    centred_once = design.weigh(design.X - design.column_means)
    values = np.linalg.svd(centred_once, compute_uv=False)
    cancels = design.raw_norm > 4 * truth.spectrum_norm or truth.rounding.precision is not FLOAT64
    return bool(cancels or values[truth.rank] > roundoffs * FLOAT64.unit * values[0])


def rank_decision(truth: Truth, roundoffs: float = 1.0) -> dict[str, Any]:
    """The fields of `Expected` for a fit that may have to tell which singular values are zero."""
    unfair = UNCLEAR_RANK if has_noisy_null_space(truth, roundoffs) else ""
    return {"decides_rank": truth.rank_deficient, "unfair": unfair}


def predictions(problem: Problem, solved: Sequence[Truth], raw_rows: Array) -> Quantity:
    """Rounding the exact coefficients first costs a few units, against a bound of hundreds."""
    rows = solved[0].design.rows(raw_rows)
    exact = [rows @ truth.coef + truth.intercept for truth in solved]
    bounds = [prediction_bounds(truth, rows) for truth in solved]
    return Quantity("predictions", by_target(problem, exact), by_target(problem, bounds))
