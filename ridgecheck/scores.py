"""The usual scores of predictions, for a function that returns nothing else."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ridgecheck.arrays import Array

# Of the responses and their predictions.
SCORES: dict[str, Callable[[Array, Array], float]] = {
    "mean squared error": lambda y, got: np.mean((y - got) ** 2),
    "root mean squared error": lambda y, got: np.mean((y - got) ** 2) ** 0.5,
    "half of the mean squared error": lambda y, got: np.mean((y - got) ** 2) / 2,
    "sum of squared errors": lambda y, got: np.sum((y - got) ** 2),
    "mean absolute error": lambda y, got: np.mean(np.abs(y - got)),
    "R²": lambda y, got: 1 - np.mean((y - got) ** 2) / np.var(y),
    "mean squared error over the variance": lambda y, got: np.mean((y - got) ** 2) / np.var(y),
    "relative error": lambda y, got: (np.sum((y - got) ** 2) / np.sum(y**2)) ** 0.5,
    "correlation": lambda y, got: np.corrcoef(y, got)[0, 1],
}
# Ordinary numbers vary by more than the first, and stay below the second. A guard on a divisor
# (1e-8 at most) and squares that are expanded (1e-16 * 900 / 0.01) are then within AGREEMENT,
# and so are sums in float32 (6e-8 * 30 / 0.1 for each difference).
LEAST_SPREAD, LARGEST_ENTRY = 0.1, 30.0
AGREEMENT = 1e-4


def is_score(kind: str, returned: Any, y: Array, predictions: Array) -> bool:
    with np.errstate(all="ignore"):
        score = SCORES[kind](y, predictions)
    return bool(np.isclose(np.ravel(returned)[0], score, AGREEMENT, AGREEMENT))


def require_score(kind: str, returned: Any, y: Any, predictions: Any) -> None:
    """Raises AssertionError unless `returned` is that score. It tests ordinary numbers for one
    target only, since other scores depend on how they are rounded or pooled."""
    y, predictions = np.asarray(y, float), np.asarray(predictions, float)
    if y.size != len(y) or predictions.size != len(y):
        return
    y, predictions = y.ravel(), predictions.ravel()
    with np.errstate(all="ignore"):
        parts = np.array([y, predictions, y - predictions])
        is_ordinary = parts.std(axis=1).min() > LEAST_SPREAD and np.abs(parts).max() < LARGEST_ENTRY
    if is_ordinary and not is_score(kind, returned, y, predictions):
        raise AssertionError(
            f"it returned {np.ravel(returned)[0]:g}, but the {kind} of its own predictions is "
            f"{SCORES[kind](y, predictions):g}"
        )
