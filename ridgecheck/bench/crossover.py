"""The width at which the dual form overtakes the primal."""

import math
import statistics
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

from ridgecheck.bench.shapes import Shape

STEP = 1.25
MOST_STEPS = 10
# The names of the separate searches behind a crossing, as asv lists them.
SEARCHES = ("measured", "measured again", "measured once more")


class Crossing(NamedTuple):
    """The p/n that several searches found: the median, and the two extremes."""

    aspect: float
    low: float
    high: float

    @classmethod
    def of(cls, searches: Iterable[float]) -> Self | None:
        found = [aspect for aspect in searches if math.isfinite(aspect)]
        return cls(statistics.median(found), min(found), max(found)) if found else None

    def __str__(self) -> str:
        return f"{self.aspect:.2f} ({self.low:.2f} to {self.high:.2f})"


def crossover(n: int, primal_over_dual: Callable[[Shape], float]) -> float:
    """Return the p/n at which the ratio passes 1, or NaN if it does not between 0.1 and 9.

    Walks from the square shape towards the crossing, then interpolates on logarithmic scales,
    where the ratio is nearly a straight line.
    """
    p, excess = n, math.log(primal_over_dual(Shape(n, n)))
    dual_wins = excess > 0
    for _ in range(MOST_STEPS):
        next_p = max(1, math.floor(p / STEP)) if dual_wins else math.ceil(p * STEP)
        next_excess = math.log(primal_over_dual(Shape(n, next_p)))
        if (next_excess > 0) != dual_wins:
            return p / n * math.pow(next_p / p, excess / (excess - next_excess))
        p, excess = next_p, next_excess
    return math.nan
