"""A few plain, well-conditioned problems, for first calls and for probing conventions."""

from collections.abc import Iterator

import numpy as np

from ridgecheck.problems.problem import Problem


def plain_examples(operation: str) -> Iterator[Problem]:
    """No column count is 2, so that a pair cannot be mistaken for coefficients. Means, spreads
    and penalties are all far from 0 and 1, so that no two conventions agree."""
    for n, p, lam in ((7, 3, 0.6), (11, 4, 2.7), (4, 6, 1.9), (5, 5, 0.8), (6, 1, 1.3), (40, 3, 3)):
        rng = np.random.default_rng([n, p])
        X = rng.standard_normal((n, p)) * rng.uniform(0.5, 3, p) + rng.uniform(0.5, 1.5, p)
        y = X @ rng.uniform(0.5, 1.5, p) + rng.standard_normal(n) + 3
        problem = Problem(
            "fit",
            X @ X.T if operation == "kernel" else X,
            y,
            lam=float(lam),
            X_new=X[:3] + 1,
            Gamma=np.diag(np.arange(1.0, p + 1)),
            lams=lam * np.array([1, 10, 0.1]),
            folds=tuple(np.array_split(np.arange(n), 3)),
            gamma=0.25,
        )
        yield problem.recast(operation)
