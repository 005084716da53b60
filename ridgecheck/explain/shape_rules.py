"""The simplest rule that tells the shapes on which a solver fails from those on which it passes."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from math import gcd, inf
from typing import NamedTuple, TypeAlias

from ridgecheck.problems.problem import Problem
from ridgecheck.problems.regions import Rule

Shape: TypeAlias = tuple[int, int]


class Measure(NamedTuple):
    of: Callable[[int, int], float]
    trait: str
    words: Callable[[float, float], str]  # from the least and the greatest value that fail


def _counting(noun: str, owner: str = "") -> Callable[[float, float], str]:
    def words(low: float, high: float) -> str:
        if high in (low, 1):
            return f"with exactly {high:,} {noun[: -1 if high == 1 else None]}{owner}"
        if high == inf:
            return f"from {low:,} {noun}{owner}"
        return f"with {f'{low:,} to' if low > -inf else 'at most'} {high:,} {noun}{owner}"

    return words


def _difference(low: float, high: float) -> str:
    known = {
        (1, inf): "p > n (more columns than rows)",
        (0, inf): "p >= n (at least as many columns as rows)",
        (0, 0): "p = n (as many columns as rows)",
        (-inf, 0): "p <= n (at most as many columns as rows)",
        (-inf, -1): "p < n (more rows than columns)",
        (-inf, -2): "p < n - 1",
    }
    if low == high:
        return "when " + known.get((low, high), f"p = {_beside_n(low)}")
    sides = [f"p >= {_beside_n(low)}"] * (low > -inf) + [f"p <= {_beside_n(high)}"] * (high < inf)
    return "when " + known.get((low, high), " and ".join(sides))


def _beside_n(gap: float) -> str:
    return f"n {'+-'[gap < 0]} {abs(gap):,}" if gap else "n"


def _plain(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"


def _proportion(low: float, high: float) -> str:
    if high == inf:
        return f"with at least {_plain(low)} times as many columns as rows"
    if low == -inf:
        return f"with at least {_plain(1 / high)} times as many rows as columns"
    return f"when p/n is from {low:.3g} to {high:.3g}"


def _parity(noun: str) -> Callable[[float, float], str]:
    return lambda low, _: f"with an {'odd' if low == 1 else 'even'} number of {noun}"


# From the one that a report prefers.
MEASURES = (
    Measure(lambda n, p: n, "rows", _counting("rows")),
    Measure(lambda n, p: p, "columns", _counting("columns")),
    Measure(lambda n, p: p - n, "columns minus rows", _difference),
    Measure(min, "shorter side", _counting("rows", " and as many columns")),
    Measure(lambda n, p: n * p, "entries", _counting("entries", " in X")),
    Measure(lambda n, p: p / n, "columns over rows", _proportion),
    Measure(max, "", _counting("rows", " or columns")),
    Measure(lambda n, p: n % 2, "odd rows", _parity("rows")),
    Measure(lambda n, p: p % 2, "odd columns", _parity("columns")),
)


class Limit(NamedTuple):
    words: str
    admits: Callable[[int, int], bool]
    rule: Rule  # for a baseline
    weight: float  # how much it complicates a sentence

    def covers(self, problem: Problem) -> bool:
        return self.admits(*problem.X.shape)


def shape_rule(trials: Mapping[Shape, bool]) -> tuple[Limit, ...] | None:
    """Empty if every shape failed; None if no rule of up to three limits fits the trials."""
    passing = [shape for shape, failed in trials.items() if not failed]
    limits = list(_limits([shape for shape, failed in trials.items() if failed]))
    rules = (rule for count in range(4) for rule in combinations(limits, count))
    fitting = [
        rule
        for rule in rules
        if not any(all(limit.admits(*shape) for limit in rule) for shape in passing)
    ]
    return min(fitting, key=lambda rule: sum(limit.weight for limit in rule), default=None)


def _limits(failing: list[Shape]) -> Iterator[Limit]:
    for rank, measure in enumerate(MEASURES if len(failing) > 1 else MEASURES[:2]):
        values = [measure.of(*shape) for shape in failing]
        low, high = min(values), max(values)
        for ends in ((low, inf), (-inf, high), (low, high)):
            is_window = ends == (low, high)
            yield _limit(measure, *ends, 1 + rank / 20 + is_window * (0.3 + (low < high) / 2))
    for axis, noun in enumerate(("rows", "columns")):
        sides = {shape[axis] for shape in failing}
        if len(sides) > 1 and (step := gcd(*sides)) > 2:
            words = f"when the number of {noun} is a multiple of {step:,}"
            yield Limit(words, lambda *shape, axis=axis, step=step: not shape[axis] % step, {}, 1.6)


def _limit(measure: Measure, low: float, high: float, weight: float) -> Limit:
    # A baseline's limits are strict, and err on the wide side.
    is_exact = measure.trait and measure.trait not in ("columns over rows", "entries")
    rule = {measure.trait: (low - 1, high + 1)} if is_exact else {}
    rule |= {measure.trait: (low / 2, high * 2)} if measure.trait and not is_exact else {}
    return Limit(
        measure.words(low, high), lambda n, p: low <= measure.of(n, p) <= high, rule, weight
    )
