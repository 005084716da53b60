"""Plain, well-conditioned problems, for first calls and for probing conventions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.problems.problem import Problem

if TYPE_CHECKING:
    from ridgecheck.operations.operation import Operation

# Rows, columns and penalty. No column count is 2, so a pair cannot be mistaken for coefficients.
SMALL = ((7, 3, 0.6), (11, 4, 2.7), (4, 6, 1.9), (5, 5, 0.8), (6, 1, 1.3), (40, 3, 3.0))
# Of the penalised Gram matrix of `gaussian`, at most.
PLAIN_CONDITION = 17


def example(operation: Operation, n: int, p: int, lam: float) -> Problem:
    """Means and spreads are far from 0 and 1, so that no two conventions agree."""
    rng = np.random.default_rng([n, p])
    X = rng.standard_normal((n, p)) * rng.uniform(0.5, 3, p) + rng.uniform(0.5, 1.5, p)
    y = X @ rng.uniform(0.5, 1.5, p) + rng.standard_normal(n) + 3
    return _posed(operation, X, y, lam)


def with_two_targets(problem: Problem) -> Problem:
    return problem.but(y=np.c_[problem.y, problem.y[::-1] * 3 - 1])


def gaussian(operation: Operation, n: int, p: int) -> Problem:
    """As easy as a problem of its shape can be: standard normal X, and a heavy penalty."""
    rng = np.random.default_rng([n, p])
    X = rng.standard_normal((n, p))
    y = X @ rng.standard_normal(p) / p**0.5 + rng.standard_normal(n) / 2
    return _posed(operation, X, y, max(n, p) / 4 * 1.01)


def _posed(operation: Operation, X: Array, y: Array, lam: float) -> Problem:
    kinds = (operation.design, *operation.further)
    return Problem(operation, y=y, **{kind.name: kind.example(X, lam) for kind in kinds})


def plain_examples(operation: Operation) -> Iterator[Problem]:
    return (example(operation, *sizes) for sizes in SMALL)
