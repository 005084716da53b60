"""A kind of input, as limits on its traits, learned from the problems that fail and that pass.

A limit is set only where many passes lie beyond it. So a region errs on the wide side, and holds
the failures that other seeds will find.
"""

from collections.abc import Sequence
from math import ceil, inf
from typing import NamedTuple, TypeAlias

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.problems.traits import FLAGS, MAGNITUDES, TRAITS, Traits

Rule: TypeAlias = dict[str, tuple[float, float]]  # each trait lies strictly between two limits
Region: TypeAlias = tuple[Rule, ...]  # any one of them
EVERYWHERE: Region = ({},)

# A limit stands where this many failures would have been met by now, had the fault gone on.
EVIDENCE = 16
# A magnitude's limit also stays this factor away from every failure.
MARGIN = 30.0
# A limit that leaves out less than this share of the cases is more likely to mislead than to help.
LEAST_SHARE = 0.1
MOST_RULES = 4


def contains(region: Region, traits: Traits) -> bool:
    return any(
        all(low < traits[name] < high for name, (low, high) in rule.items()) for rule in region
    )


def learn(failing: Sequence[Traits], passing: Sequence[Traits]) -> Region:
    def table(rows: Sequence[Traits]) -> Array:
        return np.array([[row[name] for name in TRAITS] for row in rows]).reshape(-1, len(TRAITS))

    return _cover(table(failing), table(passing), MOST_RULES) if failing else EVERYWHERE


class _Limit(NamedTuple):
    excluded: int
    column: int
    sign: int
    value: float  # sign * trait is below this


def _cover(failing: Array, passing: Array, rules: int) -> Region:
    """One rule, or several if two kinds of input fail and no one rule can leave out the rest."""
    rule, inside = _rule(failing, passing)
    if rules == 1 or (part := _purest(failing, passing[inside])) is None:
        return (rule,)
    region = (_rule(failing[part], passing)[0], *_cover(failing[~part], passing, rules - 1))
    admitted = sum(
        contains(region, dict(zip(TRAITS, row, strict=True))) for row in passing.tolist()
    )
    return region if admitted < np.count_nonzero(inside) / 2 else (rule,)


def _rule(failing: Array, passing: Array) -> tuple[Rule, Array]:
    """Add the limit that leaves out the most passes, until none is left that holds."""
    rule: Rule = {}
    inside = np.ones(len(passing), bool)
    while True:
        limits = [
            _limit(failing, passing[inside], column, sign)
            for column in range(len(TRAITS))
            for sign in (1, -1)
        ]
        best = max(limits, key=lambda limit: limit.excluded)
        if best.excluded <= LEAST_SHARE * (len(failing) + np.count_nonzero(inside)):
            return rule, inside
        low, high = rule.get(TRAITS[best.column], (-inf, inf))
        rule[TRAITS[best.column]] = (
            (low, best.value) if best.sign > 0 else (-best.value + 0.0, high)
        )
        inside &= best.sign * passing[:, best.column] < best.value


def _limit(failing: Array, passing: Array, column: int, sign: int) -> _Limit:
    fails, passes = np.sort(sign * failing[:, column]), np.sort(sign * passing[:, column])
    beyond, edge = passes[passes > fails[-1]], fails[-min(4, len(fails))]
    near = np.count_nonzero(fails >= edge)
    rate = near / (near + np.count_nonzero(passes >= edge) - len(beyond))
    # The rate at the edge may be luck, so the rate over all the cases must show the gap too.
    overall = len(fails) / (len(fails) + len(passes))
    needed = ceil(EVIDENCE / rate)
    if len(beyond) < max(needed, EVIDENCE / overall):
        return _Limit(0, column, sign, inf)
    value = float(beyond[needed - 1])
    if TRAITS[column] in MAGNITUDES:
        value = max(value, fails[-1] * MARGIN**sign)
    excluded = int(np.count_nonzero(beyond >= value))
    return _Limit(excluded * (excluded * overall >= EVIDENCE), column, sign, value)


def _purest(failing: Array, passing: Array) -> Array | None:
    """The failures under the one limit that best sets some of them apart from the passes."""
    best, part = 0.0, None
    for column, name in enumerate(TRAITS):
        fails, passes = failing[:, column], passing[:, column]
        for value in np.unique(np.quantile(fails, np.linspace(0, 1, 21), method="nearest")):
            tests = [
                np.less_equal,
                np.greater_equal,
                *[np.equal] * (name not in (*FLAGS, *MAGNITUDES)),
            ]
            for test in tests:
                caught, admitted = test(fails, value), np.count_nonzero(test(passes, value))
                count = np.count_nonzero(caught)
                score = count * (count / (count + admitted)) ** 4
                if best < score and min(count, len(fails) - count) >= EVIDENCE:
                    best, part = score, caught
    return part
