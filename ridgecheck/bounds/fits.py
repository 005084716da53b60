"""What fit, tikhonov, path, predict and dual should return."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.canonical import canonical_forms
from ridgecheck.bounds.coefficients import (
    coefficient_bounds,
    intercept_bounds,
    multiplier_bounds,
    prediction_bounds,
)
from ridgecheck.bounds.comparison import Expected, Quantity
from ridgecheck.bounds.conditioning import UNCLEAR_RANK
from ridgecheck.bounds.grades import Rounding
from ridgecheck.bounds.truth import Truth, solve
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem


def truths(problem: Problem, convention: Convention, rounding: Rounding, lam: Any) -> list[Truth]:
    """The solution for each target."""
    Gamma = None if problem.Gamma is None else problem.Gamma.astype(float)
    if Gamma is not None and convention.intercept == "penalized":
        raise NoVerdict("Gamma leaves a penalised intercept undefined")
    return [solve(form, rounding, Gamma) for form in canonical_forms(problem, convention, lam)]


def by_target(problem: Problem, values: Sequence[Any]) -> Array:
    """Targets along the last axis, which is dropped if y is a vector."""
    return np.stack(values, axis=-1) if problem.y.ndim == 2 else np.asarray(values[0])


def expected(solved: Sequence[Truth], *quantities: Quantity, **options: Any) -> Expected:
    condition = max(truth.primal_inverse * truth.gram_size for truth in solved)
    return Expected(quantities, condition, proven=solved[0].proven, **options)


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


def has_noisy_null_space(problem: Problem, truth: Truth) -> bool:
    """Whether the noise in a zero singular value could reach a cutoff of one machine epsilon."""
    if not truth.rank_deficient:
        return False
    design = truth.design
    centred_once = design.weigh(design.X - design.column_means)
    values = np.linalg.svd(centred_once, compute_uv=False)
    cancels = design.raw_norm > 4 * truth.spectrum_norm or problem.X.dtype == np.float32
    return bool(cancels or values[truth.rank] > 2.0**-53 * values[0])


def _rank_decision(problem: Problem, truth: Truth) -> dict[str, Any]:
    unfair = UNCLEAR_RANK if has_noisy_null_space(problem, truth) else ""
    return {"decides_rank": truth.rank_deficient, "unfair": unfair}


def fit(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    solved = truths(problem, convention, rounding, problem.lam)
    rank = _rank_decision(problem, solved[0])
    return expected(solved, *coefficients(problem, solved), **rank)


def path(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    solved = [truths(problem, convention, rounding, lam) for lam in problem.lams.tolist()]
    steps = [coefficients(problem, step)[0] for step in solved]
    exact, bounds = np.stack([step.exact for step in steps]), [step.bounds for step in steps]
    quantity = Quantity("coef", exact, np.stack(bounds, axis=1), 1, steps[0].scale)
    return expected([truth for step in solved for truth in step], quantity)


def predictions(problem: Problem, solved: Sequence[Truth], raw_rows: Array) -> Quantity:
    """Rounding the exact coefficients first costs a few units, against a bound of hundreds."""
    rows = solved[0].design.rows(raw_rows)
    exact = [rows @ truth.coef + truth.intercept for truth in solved]
    bounds = [prediction_bounds(truth, rows) for truth in solved]
    return Quantity("predictions", by_target(problem, exact), by_target(problem, bounds))


def predict(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    solved = truths(problem, convention, rounding, problem.lam)
    rank = _rank_decision(problem, solved[0])
    return expected(solved, predictions(problem, solved, problem.X_new), **rank)


def dual(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    solved = truths(problem, convention, rounding, problem.lam)
    exact = [problem.weights * truth.residuals / truth.lam for truth in solved]
    bounds = [multiplier_bounds(truth) for truth in solved]
    quantity = Quantity("alpha", by_target(problem, exact), by_target(problem, bounds), 0)
    return expected(solved, quantity)
