"""What the conditions in a candidate's code compare, as it runs."""

from contextlib import suppress
from math import inf, log
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ridgecheck.watching.own_code import Line

# A "test" asks something of the data, as np.allclose does. An "outcome" follows from other sites,
# or from a setting.
Kind: TypeAlias = Literal["order", "equality", "multiple", "test", "outcome"]
MOST_LISTED = 16


class Site(NamedTuple):
    """One place where two numbers meet, or where a truth is tested."""

    line: Line
    number: int
    kind: Kind
    entry: int = 0  # of a tuple that is compared


class Gauge(NamedTuple):
    """What one call showed at a site."""

    signs: frozenset[int]  # of left - right; 1 for true and -1 for false
    left: float = 0.0  # where they were nearest
    right: float = 0.0

    @property
    def distance(self) -> float:
        return abs(log(self.left / self.right)) if self.left * self.right > 0 else inf


TRUE, FALSE = Gauge(frozenset([1])), Gauge(frozenset([-1]))


class Gauges:
    """The instrumented code passes each operand through one of these methods, which return it."""

    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.read: dict[Site, Gauge] = {}
        self._left: dict[int, Any] = {}

    def take(self) -> dict[Site, Gauge]:
        read, self.read, self._left = self.read, {}, {}
        return read

    def left(self, number: int, value: Any) -> Any:
        self._left[number] = value
        return value

    def extent(self, number: int, axis: int, value: Any) -> Any:
        with suppress(Exception):
            self._left[number] = value.shape[axis] if axis else len(value)
        return value

    def right(self, number: int, value: Any) -> Any:
        with suppress(Exception), np.errstate(all="ignore"):  # the operands may be anything
            site, left = self.sites[number], self._left.pop(number)
            if isinstance(left, set | frozenset):
                self._note(
                    site._replace(kind="test"),
                    Gauge(frozenset([1 if left == value else -1 + (left < value)])),
                )
            elif isinstance(value, tuple | list | set | frozenset | dict):
                for entry, each in enumerate(sorted(value) if type(value) is set else value):
                    if entry < MOST_LISTED:
                        own = left[entry] if isinstance(left, tuple) else left
                        self._compare(site._replace(entry=entry), own, each)
            else:
                self._compare(site, left, value)
        return value

    def truth(self, number: int, value: Any) -> Any:
        if isinstance(value, int | float | np.bool_ | np.number):
            self._note(self.sites[number], TRUE if value else FALSE)
        return value

    def _compare(self, site: Site, left: Any, right: Any) -> None:
        are_counts = isinstance(left, int | np.integer) and isinstance(right, int | np.integer)
        if site.kind == "multiple" and not are_counts:
            return
        if not (isinstance(left, int | float) and isinstance(right, int | float)):
            lefts, rights = map(np.ravel, np.broadcast_arrays(_numbers(left), _numbers(right)))
            at = np.nan_to_num(np.abs(np.log(lefts / rights)), nan=inf).argmin()
            tests = {-1: np.less, 0: np.equal, 1: np.greater}
            signs = frozenset(sign for sign, test in tests.items() if test(lefts, rights).any())
            self._note(site, Gauge(signs, float(lefts[at]), float(rights[at])))
        elif not isinstance(left, bool):
            sign = int(left > right) - int(left < right)
            self._note(site, Gauge(frozenset([sign]), float(left), float(right)))

    def _note(self, site: Site, gauge: Gauge) -> None:
        if (before := self.read.setdefault(site, gauge)) == gauge:
            return
        nearest = gauge if gauge.distance < before.distance else before
        self.read[site] = nearest._replace(signs=before.signs | gauge.signs)


def _numbers(value: Any) -> Any:
    """Raises if the value is not numbers."""
    if not (isinstance(value, int | float) or hasattr(value, "__array__")):
        raise TypeError
    array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
    if array.dtype.kind not in "fiu":
        raise TypeError
    return array
