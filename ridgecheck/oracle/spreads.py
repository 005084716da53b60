"""Exact covariances of linear functions of the slopes, for noise of variance 1."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.oracle.balls import Balls, exact, matrix, proven, solve
from ridgecheck.oracle.objective import Objective


def spread(
    X: Array,
    lam: float,
    rows: Array,
    centred: Array,
    is_sampling: bool,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """R M R', where M is A⁻¹Z'ZA⁻¹ or else A⁻¹. The `centred` rows of R lose the training means."""
    objective = Objective.of(X, np.zeros(len(X)), intercept, sample_weight)

    def compute() -> list[Balls]:
        curvature, _ = objective.curvature_and_slope()
        directions = exact(np.pad(rows, [(0, 0), (0, int(intercept))]))
        if intercept:
            *sums, total = curvature.tolist()[-1]
            directions -= exact(centred * 1.0) * matrix([[*(each / total for each in sums), 0]])
        solved = solve(objective.penalized(curvature, lam), directions.transpose())
        return [(solved.transpose() * curvature if is_sampling else directions) * solved]

    return proven(compute)[0]
