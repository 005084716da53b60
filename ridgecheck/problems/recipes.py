"""The choices that define a problem. NumPy and Hypothesis make them through one protocol."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from numpy.random import Generator

from ridgecheck.problems.arguments.kind import DENSE_LAYOUTS, SPARSE_LAYOUTS
from ridgecheck.problems.designs import BASES, DEFECTS, SCALINGS
from ridgecheck.problems.problem import CAPABILITIES
from ridgecheck.problems.responses import RESPONSES, WEIGHTS

if TYPE_CHECKING:
    from ridgecheck.operations.operation import Operation

T = TypeVar("T")
SHAPES = ("tall", "square", "wide", "one column", "one row", "very wide", "very tall")


class Chooser(Protocol):
    def __call__(self, low: int, high: int, /) -> int:
        """An integer from low to high inclusive. Lower values give simpler problems."""


def numpy_chooser(rng: Generator) -> Chooser:
    draws = chain.from_iterable(rng.random(32).tolist() for _ in count())
    return lambda low, high: low + int(next(draws) * (high - low + 1))


class Recipe(NamedTuple):
    operation: Operation
    n: int
    p: int
    seed: int
    base: str = "gaussian"
    scaling: str = "even"
    defect: str = "no defect"
    response: str = "noisy"
    weights: str = "integer weights"
    design_decade: int = 0
    response_decade: int = 0
    penalty_decade: float = 0.0  # relative to the top squared singular value
    features: frozenset[str] = frozenset()
    layout: str = "C"

    @property
    def families(self) -> tuple[str, ...]:
        """What this recipe covers, for the report."""
        weights = (self.weights,) if "sample_weight" in self.features else ()
        shape = shape_name(self.n, self.p)
        return shape, self.base, self.scaling, self.defect, self.response, *weights


def shape_name(n: int, p: int) -> str:
    if min(n, p) == 1:
        return "one row" if n == 1 else "one column"
    if n == p:
        return "square"
    return ("very " if max(n, p) >= 8 * min(n, p) else "") + ("tall" if n > p else "wide")


def pick(choose: Chooser, options: Sequence[T]) -> T:
    return options[choose(0, len(options) - 1)]


def _favouring_first(options: Iterable[str], copies: int) -> tuple[str, ...]:
    """Plain problems have the tightest bounds, so they are what exposes a subtle fault."""
    first, *others = options
    return (first,) * copies + tuple(others)


_BASES = (*_favouring_first(BASES, 7), "small integers", "low rank", "graded", "gapped")
_SCALINGS = _favouring_first(SCALINGS, 8)
_DEFECTS = _favouring_first(DEFECTS, 10)
_RESPONSES = (*_favouring_first(RESPONSES, 8), "small integer y", "exact")


def choose_shape(choose: Chooser, largest: int, name: str = "", least: int = 2) -> tuple[int, int]:
    """Of any kind, or of the kind named. `least` is for the shorter side, unless that is 1."""
    short = choose(least, max(largest - 1, least))
    long = choose(short + 1, max(largest, short + 1))
    narrow = choose(least, max(largest // 4, least))
    stretched = narrow * choose(8, 12)
    shapes = {
        "tall": (long, short),
        "square": (short, short),
        "wide": (short, long),
        "one column": (choose(1, largest), 1),
        "one row": (1, choose(1, largest)),
        "very wide": (narrow, stretched),
        "very tall": (stretched, narrow),
    }
    return shapes[name or pick(choose, (*SHAPES, "tall", "tall", "wide", "wide"))]


def choose_features(
    choose: Chooser, operation: Operation, supports: Collection[str]
) -> frozenset[str]:
    """A quarter of the problems are plain; in the rest, capabilities cross at random."""
    offered = [name for name in CAPABILITIES if name in supports and name in operation.capabilities]
    if not offered or not choose(0, 3):
        return frozenset()
    features = {name for name in offered if choose(0, 9) >= (5 if name == "sample_weight" else 7)}
    for rivals in _RIVALS:
        present = [name for name in rivals if name in features]
        if len(present) > 1:
            features -= set(present) - {pick(choose, present)}
    return frozenset(features)


_RIVALS = (
    ("float32", "integer"),
    ("per_target_lam", "per_feature_lam", "zero_lam"),
    ("multi_target", "per_feature_lam"),
)


def choose_layout(choose: Chooser, features: Collection[str]) -> str:
    return pick(choose, SPARSE_LAYOUTS if "sparse" in features else ("C",) * 8 + DENSE_LAYOUTS)


def choose_recipe(
    choose: Chooser,
    operation: Operation,
    shape: tuple[int, int],
    features: frozenset[str],
    decades: int = 9,
) -> Recipe:
    """Cross one member of every family. Overall scales reach 10^-decades and 10^decades."""

    def decade() -> int:
        reach = pick(choose, (0, 0, 0, 0, 3, 9, 9, decades))
        return choose(0, reach) * pick(choose, (1, -1))

    low, high = pick(choose, ((-2, 1), (-2, 1), (-1, 2), (-6, 0), (-14, -4), (-14, 14)))
    return Recipe(
        operation,
        n=max(shape[0], operation.least_rows),
        p=shape[1],
        base=pick(choose, _BASES),
        scaling=pick(choose, _SCALINGS),
        defect=pick(choose, _DEFECTS),
        response=pick(choose, _RESPONSES),
        weights=pick(choose, tuple(WEIGHTS)),
        design_decade=decade(),
        response_decade=decade(),
        penalty_decade=high - choose(0, 8 * (high - low)) / 8,
        features=features,
        layout=choose_layout(choose, features),
        seed=choose(0, 2**40),
    )
