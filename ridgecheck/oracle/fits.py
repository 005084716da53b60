"""Exact coefficients, predictions and dual weights."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.oracle.balls import Balls, exact, proven, solve
from ridgecheck.oracle.objective import Objective


class Solution(NamedTuple):
    coef: Array
    intercept: Any  # a float, or one per target


def fit(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Solution:
    """The minimiser of the ridge objective; at lam = 0, the shortest one."""
    objective, lam = Objective.of(X, y, intercept, sample_weight), checked_penalty(lam)
    return solution(objective, *proven(lambda: [objective.minimiser(lam)]))


def predict(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    X_new: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """The fitted function at new rows."""
    objective, lam = Objective.of(X, y, intercept, sample_weight), checked_penalty(lam)
    rows = objective.design(np.asarray(X_new, dtype=float))
    (values,) = proven(lambda: [exact(rows) * objective.minimiser(lam)])
    return like_targets(values, objective.y)


def dual(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """The multiplier of each row: its weighted residual over lam."""
    objective, lam = Objective.of(X, y, intercept, sample_weight), checked_penalty(lam)

    def compute() -> list[Balls]:
        rows = objective.weighted(objective.design(objective.X))
        targets = objective.weighted(objective.y.reshape(len(objective.y), -1))
        return [(targets - rows * objective.minimiser(lam)) / lam]

    return like_targets(proven(compute)[0], objective.y)


def kernel(
    K: ArrayLike, y: ArrayLike, lam: float, *, sample_weight: ArrayLike | None = None
) -> Array:
    """The alpha with lam alpha = w (y - K alpha)."""
    objective, lam = Objective.of(K, y, False, sample_weight), checked_penalty(lam)
    targets = objective.y.reshape(len(objective.y), -1)

    def compute() -> list[Balls]:
        system = objective.penalized(objective.weighted(objective.X), lam)
        return [solve(system, objective.weighted(targets))]

    return like_targets(proven(compute)[0], objective.y)


def tikhonov(
    X: ArrayLike,
    y: ArrayLike,
    Gamma: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Solution:
    """The minimiser under the penalty |Gamma b|^2; ArithmeticError if it is not unique."""
    objective = Objective.of(X, y, intercept, sample_weight)
    penalty = np.asarray(Gamma, dtype=float)
    return solution(objective, *proven(lambda: [objective.tikhonov_minimiser(penalty)]))


def with_residuals(
    X: Array,
    y: Array,
    lam: float,
    Gamma: Array | None,
    *,
    intercept: bool,
    sample_weight: Array | None,
) -> tuple[Solution, Array]:
    """A fit under lam or Gamma, and its residuals, which rounded coefficients could not give."""
    objective = Objective(X, y, sample_weight, intercept)

    def compute() -> list[Balls]:
        theta = objective.minimiser(lam) if Gamma is None else objective.tikhonov_minimiser(Gamma)
        return [theta, objective.residuals(theta)]

    theta, residuals = proven(compute)
    return solution(objective, theta), like_targets(residuals, objective.y)


def checked_penalty(lam: float) -> float:
    if not 0 <= lam < np.inf:
        raise ValueError(f"lam must be finite and at least 0; got {lam}.")
    return float(lam)


def like_targets(values: Array, y: Array) -> Array:
    """One column per target, or a vector if y is one."""
    return values if y.ndim == 2 else values[:, 0]


def solution(objective: Objective, theta: Array) -> Solution:
    theta = like_targets(theta, objective.y)
    if objective.intercept:
        return Solution(theta[:-1], theta[-1])
    return Solution(theta, 0.0 if theta.ndim == 1 else np.zeros(theta.shape[1]))
