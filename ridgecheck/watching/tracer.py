"""Following a candidate's calls with coverage.py."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from os.path import realpath
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ridgecheck.watching.gauges import Gauge, Site
from ridgecheck.watching.own_code import (
    Line,
    Statement,
    functions,
    is_installed,
    own_files,
    source_of,
)
from ridgecheck.watching.twins import Twins

if TYPE_CHECKING:
    from coverage import Coverage

T = TypeVar("T")
# Tracing doubles the time of a library's small calls, so one in so many of them is traced.
LIBRARY_SAMPLE = 7


@dataclass
class Reach:
    """The statements of the functions that were entered, and those of them that ran."""

    statements: set[Statement] = field(default_factory=set)
    ran: set[Statement] = field(default_factory=set)

    def __iadd__(self, other: "Reach") -> "Reach":
        return Reach(self.statements | other.statements, self.ran | other.ran)

    @property
    def unreached(self) -> list[Statement]:
        return sorted(self.statements - self.ran)

    @classmethod
    def of(cls, lines: Iterable[Line]) -> "Reach":
        reach, hit = cls(), set(lines)
        for file in {line.file for line in hit}:
            numbers = {line.number for line in hit if line.file == file}
            for statements in functions(file, source_of(file)):
                ran = {
                    each
                    for each in statements
                    if not numbers.isdisjoint(range(each.start.number, each.last + 1))
                }
                reach.ran |= ran
                reach.statements.update(statements * bool(ran))
        return reach


class Sighting(NamedTuple):
    """What one call ran and compared."""

    lines: set[Line]
    gauges: dict[Site, Gauge]


class Tracer:
    def __init__(self, subjects: Iterable[Any], follows_every_call: bool) -> None:
        self._subjects, self._lines = list(subjects), set[Line]()
        # A debugger, or the user's own measure of coverage, keeps its place.
        self._follows = self._measures = follows_every_call and sys.gettrace() is None
        self._has_data = self._is_watching = False
        self._calls = self._lines_counted = 0
        self._reach = Reach()

    @cached_property
    def _files(self) -> dict[str, str]:
        """As Python names them, by the names that coverage.py gives them."""
        return {realpath(file): file for file in own_files(self._subjects)}

    @cached_property
    def _twins(self) -> Twins:
        return Twins(self._subjects, set(self._files.values()))

    @cached_property
    def _is_library(self) -> bool:
        return any(map(is_installed, self._files))

    @cached_property
    def _coverage(self) -> "Coverage":
        from coverage import Coverage

        patterns = [re.sub(r"[][*?\\]", "?", file) for file in self._files]
        coverage = Coverage(data_file=None, config_file=False, include=patterns)
        coverage.set_option("run:core", "ctrace")  # the other one reports a line only once
        coverage.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer"])
        return coverage

    @contextmanager
    def following(self, is_small: bool) -> Iterator[None]:
        self._calls += 1
        is_due = self._follows and not (
            is_small and self._calls % LIBRARY_SAMPLE and self._is_library
        )
        if not ((is_due or self._is_watching) and self._files):
            yield
            return
        outer, self._has_data = sys.gettrace(), True
        self._coverage.start()
        try:
            yield
        finally:
            self._coverage.stop()
            sys.settrace(outer)

    def reach(self) -> Reach:
        """Of all calls so far. Once nothing is left unreached, calls are no longer slowed down."""
        if self._follows:
            self._collect()
        if self._measures and len(self._lines) > self._lines_counted:
            self._reach, self._lines_counted = Reach.of(self._lines), len(self._lines)
            self._follows = not self._reach.ran or bool(self._reach.unreached)
        return self._reach

    def watch(self, call: Callable[[], T]) -> tuple[T, Sighting]:
        """The call is repeated if it enters a function that had no gauges yet."""
        self._collect()
        self._is_watching = True
        try:
            self._twins.extend(self._lines)
            while True:
                with self._twins.in_place():
                    result = call()
                read = {
                    site: each for one in self._twins.gauges for site, each in one.take().items()
                }
                lines = self._collect()
                if not self._twins.extend(lines):
                    return result, Sighting(lines, read)
        finally:
            self._is_watching = False

    def _collect(self) -> set[Line]:
        """The lines that have run since the last time."""
        if not self._has_data:
            return set()
        self._has_data = False
        data = self._coverage.get_data()
        files = data.measured_files() & self._files.keys()
        lines = {
            Line(self._files[file], number) for file in files for number in data.lines(file) or ()
        }
        data.purge_files(files)
        self._lines |= lines
        return lines
