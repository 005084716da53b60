"""How large a sketch may be, what it costs, and its variations at about that size."""

from collections.abc import Collection
from typing import NamedTuple

from ridgecheck.operations import Operation
from ridgecheck.operations.operation import Effort
from ridgecheck.problems.sketches import Sketch

QUICK_SIDE = 300
# Enough for a truncation or a short iteration to show.
LONGER_SHORT_SIDE = 67


class Sizes(NamedTuple):
    rows: float
    columns: float
    entries: float
    shorter_side: float

    @classmethod
    def of(cls, operation: Operation, profile: str) -> "Sizes":
        """Those of the thorough profile, except under the quick one."""
        if profile == "quick":
            return cls(QUICK_SIDE, QUICK_SIDE, 20 * QUICK_SIDE, QUICK_SIDE)
        shapes = (*operation.effort.huge, *Effort(0, 0).huge)
        rows, columns = map(max, zip(*shapes, strict=True))
        columns = min(columns, operation.most_columns)
        return cls(rows, columns, max(n * p for n, p in shapes), max(map(min, shapes)))

    def admit(self, sketch: Sketch) -> bool:
        (n, p), many = sketch.shape, max(sketch.value("targets"), sketch.value("length"))
        within = n <= self.rows and p <= self.columns and min(n, p) <= self.shorter_side
        return (
            within
            and n * p <= self.entries
            and many <= min(self.rows, self.entries / max(n, p), 5003)
            and min(n, p, many) >= 1
        )


def cost(sketch: Sketch) -> float:
    """About the milliseconds that it takes to judge a usual solver on it; 1 for a small problem.

    Solvers factorise a matrix of as many rows as X has columns, unless they have cause not to.
    """
    n, p = sketch.shape
    repeats = sketch.value("length") * sketch.value("targets") / 6
    once = 1 + n * p / 1e4 + n * p * min(n, p) / 2e6 + min(p, 3000) ** 3 / 5e7
    return once * max(repeats / 4, 1)


def variations(sketch: Sketch, supports: Collection[str]) -> list[Sketch]:
    """What may be needed, besides reaching a branch, for a fault in it to show."""
    (n, p), settings = sketch.shape, sketch.settings
    is_large = max(n, p) > LONGER_SHORT_SIDE
    fuller = {"rows" if n < p else "columns": max(min(n, p), LONGER_SHORT_SIDE if is_large else 9)}
    changes: list[dict[str, float]] = [
        fuller | {"uneven columns": 1e3, "share": 1e-5},
        {name: 1 for name in ("sample_weight", "multi_target") if name in supports},
        {"share": 0.1},
        {"share": 30},  # so easy that an iteration has no excuse
        {"mean": 30, "mean of y": 30, "share": 1e-3},
        {"collinearity": 1e5} if n > p else fuller | {"collinearity": 1e5},
        *({name: 1.0} for name in sorted(supports)),
    ]
    others = [
        sketch.but(change | {k: v for k, v in settings.items() if k not in fuller})
        for change in changes
    ]
    turned = [] if is_large else [sketch.but({"rows": p + 1, "columns": n + 1})]
    return [*others, *turned]
