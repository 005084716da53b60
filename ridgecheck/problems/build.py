"""From a recipe to arrays."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ridgecheck.arrays import Array, norm, norms
from ridgecheck.problems.arguments import FURTHER_ARGUMENTS, Setting, kernel_matrix
from ridgecheck.problems.designs import BASES, DEFECTS, SCALINGS, one_of, uneven
from ridgecheck.problems.problem import ARGUMENTS, Problem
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
    if recipe.operation == "kernel" and "integer" not in recipe.features:
        X = kernel_matrix(rng, X, whole=False)
    X, y, weights = _with_dtypes(rng, recipe, X, y, weights)
    problem = Problem(recipe.operation, X, y, sample_weight=weights, layout=recipe.layout)
    # Large means hide in the uncentred spectrum, so some penalties are placed against that one.
    centred = centred and (recipe.operation == "budget" or rng.random() < 0.8)
    return complete(problem, rng, recipe.penalty_decade, recipe.features, centred, standardized)


def complete(
    problem: Problem,
    rng: Generator,
    penalty_decade: float,
    features: frozenset[str],
    centred: bool,
    standardized: bool,
) -> Problem:
    """Give data a penalty, and whatever else its operation takes."""
    X = problem.X.astype(float)
    design, response = _as_penalized(problem, centred, standardized)
    top = _top_singular_value(design) or norm(X) or 1.0
    lam = (top if problem.operation == "kernel" else top * top) * 10.0**penalty_decade
    if rng.random() < 0.25 and 0 < lam < np.inf:
        lam = float(f"1e{round(np.log10(lam))}")
    arguments: dict[str, Any] = {}
    if "lam" in ARGUMENTS[problem.operation]:
        arguments["lam"] = _penalties(rng, problem, features, lam)
    if further := FURTHER_ARGUMENTS.get(problem.operation):
        arguments |= further(rng, Setting(X, design, response, lam))
    if "X_new" in arguments:
        rows = arguments["X_new"]
        if problem.X.dtype.kind != "f":
            rows = rows.clip(np.iinfo(problem.X.dtype).min, np.iinfo(problem.X.dtype).max).round()
        arguments["X_new"] = rows.astype(problem.X.dtype)
    if "Gamma" in arguments and problem.X.dtype == np.float32:
        arguments["Gamma"] = arguments["Gamma"].astype(np.float32)
    return problem.but(**arguments)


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
    if recipe.operation == "kernel":
        X = kernel_matrix(rng, _whole(X, "int64", 4), whole=True)
    elif which != "y":
        X = _whole(X, dtype, largest)
    if weights is not None and (weights % 1 == 0).all():
        weights = weights.astype(np.int64)
    return X, y if which == "X" else _whole(y, dtype, largest), weights


def _whole(values: Array, dtype: str, largest: int) -> Array:
    values = np.abs(values) if dtype.startswith("u") else values
    return np.asarray(np.round(values / (np.abs(values).max() or 1) * largest), dtype=dtype)


def _as_penalized(problem: Problem, centred: bool, standardized: bool) -> tuple[Array, Array]:
    X, y, weights = problem.X.astype(float), problem.y.astype(float), problem.weights
    root = np.sqrt(weights)[:, None]
    if problem.operation == "kernel":
        return root * X * root.T, y
    shares = weights / weights.sum()
    if centred or standardized:
        shifted = X - X[shares.argmax()]  # so that a constant column becomes exactly zero
        deviations = shifted - shares @ shifted
        X, y = (deviations, y - shares @ y) if centred else (X, y)
        if standardized:
            spread = norms(np.sqrt(shares)[:, None] * deviations, 0)
            X = X / np.where(spread > 0, spread, np.inf)
    return root * X, (root.T * y.T).T.reshape(y.shape)


def _top_singular_value(design: Array) -> float:
    """Within a small factor, by two steps of the power method from the longest row."""
    size = np.abs(design).max()
    if not 0 < size < np.inf:
        return 0.0
    unit = design / size
    direction = unit[(unit * unit).sum(axis=1).argmax()]
    direction = (unit @ direction) @ unit
    return float(size * norm(unit @ direction) / norm(direction))


def _penalties(rng: Generator, problem: Problem, features: frozenset[str], lam: float) -> Any:
    if "zero_lam" in features:
        return 0.0
    if "per_target_lam" in features:
        return lam * uneven(rng, problem.y.shape[1], 4)
    if "per_feature_lam" in features:
        return lam * uneven(rng, problem.X.shape[1], one_of(rng, [1, 2, 6]))
    return lam
