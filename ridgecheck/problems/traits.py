"""What can be measured on a problem, to say on which kind of input something happens.

Baselines store these names, so a trait keeps its meaning once it is released.
"""

from typing import TypeAlias

import numpy as np

from ridgecheck.arrays import norm, norms
from ridgecheck.problems.dials import ratio
from ridgecheck.problems.problem import CAPABILITIES, Problem
from ridgecheck.problems.structures import repeats

Traits: TypeAlias = dict[str, float]

COUNTS = ("columns", "rows", "columns minus rows", "shorter side", "entries", "targets")
FLAGS = (
    *CAPABILITIES,
    *("layout", "odd rows", "odd columns", "zero column", "constant column", "duplicate columns"),
    *("zero row", "duplicate rows", "symmetric", "one sign", "constant y", "two-valued y"),
    *("zero weight", "lam is 1"),
)
MAGNITUDES = (
    *("columns over rows", "lam", "lam over X squared", "condition", "largest X", "largest y"),
    *("mean over spread", "least column spread", "ratio of column spreads", "ratio of row norms"),
    *("largest weight", "ratio of weights"),
)
TRAITS = (*COUNTS, *FLAGS, *MAGNITUDES)


def traits(problem: Problem, condition: float) -> Traits:
    X, y, weights = problem.X.astype(float), problem.y.astype(float), problem.weights
    (n, p), features, penalty = X.shape, problem.features, problem.operation.penalty
    lam = float(np.min(getattr(problem, penalty))) if penalty else 1.0
    with np.errstate(all="ignore"):
        spreads, lengths = norms(X - X[0], 0) / n**0.5, norms(X, 1)
        varying = spreads > 0
        counts = p, n, p - n, min(n, p), n * p, y.size // n
        flags = (
            *(name in features for name in (*CAPABILITIES, "layout")),
            *(n % 2, p % 2, not X.any(axis=0).all(), not varying.all(), repeats(X.T)),
            *(not lengths.all(), repeats(X), np.array_equal(X, X.T), X.min() * X.max() > 0),
            *(y.min() == y.max(), len(np.unique(y)) == 2, not weights.all(), lam == 1),
        )
        magnitudes = (
            *(p / n, lam, lam / np.float64(norm(X)) ** problem.operation.design.gram_power),
            *(condition, np.abs(X).max(), np.abs(y).max()),
            np.max(np.abs(X.mean(axis=0))[varying] / spreads[varying], initial=0),
            np.min(spreads[varying], initial=np.inf),
            *(ratio(spreads), ratio(lengths), weights.max(), ratio(weights)),
        )
    values = np.nan_to_num(np.array([*counts, *flags, *magnitudes], dtype=float), posinf=1e300)
    return dict(zip(TRAITS, values.tolist(), strict=True))
