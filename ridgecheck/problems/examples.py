"""Plain, well-conditioned problems, for first calls and for probing conventions."""

from collections.abc import Iterator

import numpy as np

from ridgecheck.problems.problem import Problem

# Rows, columns and penalty. No column count is 2, so a pair cannot be mistaken for coefficients.
SMALL = ((7, 3, 0.6), (11, 4, 2.7), (4, 6, 1.9), (5, 5, 0.8), (6, 1, 1.3), (40, 3, 3.0))


def example(operation: str, n: int, p: int, lam: float) -> Problem:
    """Means and spreads are far from 0 and 1, so that no two conventions agree."""
    rng = np.random.default_rng([n, p])
    X = rng.standard_normal((n, p)) * rng.uniform(0.5, 3, p) + rng.uniform(0.5, 1.5, p)
    problem = Problem(
        "fit",
        X @ X.T if operation == "kernel" else X,
        X @ rng.uniform(0.5, 1.5, p) + rng.standard_normal(n) + 3,
        lam=lam,
        X_new=X[:3] + 1,
        Gamma=np.diag(np.linspace(1, 2, p) * lam**0.5),
        lams=lam * np.array([1, 10, 0.1]),
        folds=tuple(np.array_split(np.arange(n), 3)),
        gamma=0.25,
    )
    return problem.recast(operation)


def plain_examples(operation: str) -> Iterator[Problem]:
    return (example(operation, *sizes) for sizes in SMALL)
