"""ridgecheck in your own pytest suite."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from importlib.util import find_spec
from itertools import product
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

import pytest

from ridgecheck import options as tables
from ridgecheck.api import check as run_checks
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.meeting import meet
from ridgecheck.operations import laws_of
from ridgecheck.report import Report, text
from ridgecheck.session import open_solver

Test = TypeVar("Test", bound=Callable[..., Any])


class _Run:
    """The checks of one operation share their problems, so they share one run, made on demand."""

    def __init__(self, candidate: Any, **options: Any) -> None:
        self.candidate, self._options = candidate, options
        self._report: Report | None = None
        self.is_steered = options.get("search") == "hypothesis"

    def report(self, candidate: Any) -> Report:
        if candidate is not self.candidate:
            return run_checks(candidate, **self._options)
        if self._report is None:
            self._report = run_checks(candidate, **self._options)
        return self._report


class BoundCheck(NamedTuple):
    """Call it, with or without the candidate, to fail, skip or pass the current test."""

    name: str
    run: _Run
    label: str  # of the candidate, the search and the seed

    @property
    def id(self) -> str:
        return f"{self.label}-{self.name}"

    @property
    def marks(self) -> list[pytest.MarkDecorator]:
        # With `--dist loadgroup`, the tests that share a run go to one worker.
        group = f"run{crc32(self.id.rpartition('.')[0].encode())}"
        marks = [pytest.mark.xdist_group(group)] if find_spec("xdist") else []
        return marks + [pytest.mark.hypothesis] * self.run.is_steered

    def __call__(self, candidate: Any = None) -> None:
        __tracebackhide__ = True
        report = self.run.report(self.run.candidate if candidate is None else candidate)
        row = next(row for row in report.checks if row.name == self.name)
        if row.status == "failed":
            raise AssertionError(text.failure_of(self.name, report))
        if row.status == "known":
            pytest.xfail(row.reason)
        if self.name.endswith(".matches_oracle") and (report.grade_fell or report.stopped):
            raise AssertionError(str(report))
        if row.status == "skipped" or report.stopped:
            pytest.skip(row.reason or f"the check did not finish: {report.stopped}")


def bound_checks(
    candidate: Any, *, seeds: Sequence[int] = (), searches: Sequence[str] = (), **options: Any
) -> Iterator[BoundCheck]:
    """One for each check, seed and search. Nothing is judged until it is called."""
    only = options.pop("only", ())
    declared = {name: options[name] for name in options.keys() & tables.OF_TARGET}
    with closing(open_solver(Target.of(candidate, **declared))) as solver:
        meet(solver)  # which may show what a function computes
        name, operations = solver.declaration.name, solver.declaration.supports
    laws = laws_of(operations, [only] if isinstance(only, str) else only)
    seeds = seeds or [options.get("seed", 0)]
    for search, seed, operation in product(
        searches or [options.get("search", "sweep")], seeds, operations
    ):
        names = [
            law.name
            for law in laws
            if law.operation is operation and not (law.shapes and search != "sweep")
        ]
        run = _Run(candidate, **{**options, "only": names, "seed": seed, "search": search})
        label = "-".join([name, *[search] * run.is_steered, *[f"seed{seed}"] * (len(seeds) > 1)])
        yield from (BoundCheck(each, run, label) for each in names)


def parametrize_with_checks(candidates: Iterable[Any], **options: Any) -> Callable[[Test], Test]:
    """One test for each candidate and check. The options are those of `ridgecheck.check`, and
    `seeds`, which repeats the tests for each seed.

        @parametrize_with_checks([my_fit])
        def test_ridge(candidate, check):
            check(candidate)
    """
    parameters = [
        pytest.param(candidate, check, id=check.id, marks=check.marks)
        for candidate in candidates
        for check in bound_checks(candidate, **options)
    ]
    return pytest.mark.parametrize(("candidate", "check"), parameters)
