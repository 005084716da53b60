"""From a recipe to arrays."""

from collections.abc import Callable
from math import prod

import numpy as np
from numpy.random import Generator

from ridgecheck.arrays import Array, norm
from ridgecheck.problems.arguments.kind import Setting
from ridgecheck.problems.designs import BASES, DEFECTS, SCALINGS, one_of, whole
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.recipes import Recipe
from ridgecheck.problems.responses import RESPONSES, WEIGHTS

# Each integer type, and a largest entry. The last three overflow if multiplied unconverted.
INTEGER_TYPES = (
    *[("int64", 4)] * 3,
    ("int32", 9),
    ("int64", 1000),
    ("uint8", 200),
    ("int32", 10**5),
    ("int64", 10**10),
)


def build(recipe: Recipe, *, centred: bool = False, standardized: bool = False) -> Problem:
    """The problem of a recipe, with canonical penalties.

    The penalty is placed against the spectrum that the solver will see, so it matters whether
    the solver centres or standardises the columns.
    """
    rng = np.random.default_rng(recipe.seed)
    X = BASES[recipe.base](rng, recipe.n, recipe.p)
    X = DEFECTS[recipe.defect](rng, SCALINGS[recipe.scaling](rng, X))
    y = _responses(rng, recipe, X)
    X = np.ascontiguousarray(X * 10.0**recipe.design_decade) + 0.0
    weights = None
    if "sample_weight" in recipe.features:
        weights = WEIGHTS[recipe.weights](rng, recipe.n)
    if "integer" not in recipe.features:
        X = recipe.operation.design.from_design(rng, X)
    X, y, weights = _with_dtypes(rng, recipe, X, y, weights)
    problem = Problem(recipe.operation, X, y, sample_weight=weights, layout=recipe.layout)
    # Large means hide in the uncentred spectrum, so some penalties are placed against that one.
    insists = any(kind.needs_centred_design for kind in recipe.operation.arguments)
    centred = centred and recipe.operation.design.has_columns and (insists or rng.random() < 0.8)

    def penalty(design: Array) -> float:
        top = top_singular_value(design) or norm(X.astype(float)) or 1.0
        lam = prod([top] * recipe.operation.design.gram_power) * 10.0**recipe.penalty_decade
        return (
            float(f"1e{round(np.log10(lam))}") if rng.random() < 0.25 and 0 < lam < np.inf else lam
        )

    return complete(problem, rng, penalty, recipe.features, centred, standardized)


def complete(
    problem: Problem,
    rng: Generator,
    penalty: Callable[[Array], float],
    features: frozenset[str],
    centred: bool,
    standardized: bool,
) -> Problem:
    """Give data a penalty, chosen for the design as the solver sees it, and its other arguments."""
    first, further = problem.operation.design, problem.operation.further
    design, response = first.as_penalized(problem, centred, standardized)
    setting = Setting(problem.X, problem.y, design, response, penalty(design), features)
    return problem.but(**{kind.name: kind.draw(rng, setting) for kind in further})


def _responses(rng: Generator, recipe: Recipe, X: Array) -> Array:
    y = RESPONSES[recipe.response](rng, X)
    if recipe.features & {"multi_target", "per_target_lam"}:
        # As many targets as rows or columns hides a transposition from any test of shapes.
        small = max(X.shape) <= 8
        count = one_of(rng, [1, 2, 2, 3, *([recipe.p, recipe.n, recipe.n + 1] if small else [])])
        kinds = [
            one_of(rng, [recipe.response, "noisy", "small integer y"]) for _ in range(count - 1)
        ]
        others = [RESPONSES[kind](rng, X) * one_of(rng, [1, 1, 1e3]) for kind in kinds]
        y = np.column_stack([y, *others])
    return np.asarray(y * 10.0**recipe.response_decade + 0.0)


def _with_dtypes(
    rng: Generator, recipe: Recipe, X: Array, y: Array, weights: Array | None
) -> tuple[Array, Array, Array | None]:
    if "float32" in recipe.features:
        single = None if weights is None else weights.astype(np.float32)
        return X.astype(np.float32), y.astype(np.float32), single
    if "integer" not in recipe.features:
        return X, y, weights
    dtype, largest = INTEGER_TYPES[rng.integers(len(INTEGER_TYPES))]
    which = one_of(rng, ["both", "both", "X", "y"])
    X = recipe.operation.design.in_integers(rng, X, None if which == "y" else dtype, largest)
    if weights is not None and (weights % 1 == 0).all():
        weights = weights.astype(np.int64)
    return X, y if which == "X" else whole(y, dtype, largest), weights


def top_singular_value(design: Array) -> float:
    """Within a small factor, by two steps of the power method from the longest row."""
    size = np.abs(design).max()
    if not 0 < size < np.inf:
        return 0.0
    unit = design / size
    direction = unit[(unit * unit).sum(axis=1).argmax()]
    direction = (unit @ direction) @ unit
    return float(size * norm(unit @ direction) / norm(direction))
