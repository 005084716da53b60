"""ridgecheck in your own pytest suite."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from importlib.util import find_spec
from typing import Any, NamedTuple, TypeVar

import pytest

from ridgecheck.api import check as run_checks
from ridgecheck.candidates.loading import Target
from ridgecheck.operations import laws_of, named
from ridgecheck.report import Report, text
from ridgecheck.session import open_solver

Test = TypeVar("Test", bound=Callable[..., Any])


class _Run:
    """The checks of one operation share their problems, so they share one run, made on demand."""

    def __init__(self, candidate: Any, **options: Any) -> None:
        self.candidate, self._options = candidate, options
        self._report: Report | None = None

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
            pytest.skip(row.reason or f"the run is not whole: {report.stopped}")


def check_parameters(
    candidates: Iterable[Any], *, seeds: Sequence[int] = (), **options: Any
) -> list[Any]:
    """A `pytest.param(candidate, check)` for each candidate, check and seed."""
    only = options.pop("only", ())
    seeds = seeds or [options.get("seed", 0)]
    parameters: list[Any] = []
    for candidate in candidates:
        with closing(
            open_solver(Target(candidate, operation=named(options.get("operation", "fit"))))
        ) as solver:
            name, operations = solver.declaration.name, list(solver.declaration.supports)
        checks = laws_of(operations, [only] if isinstance(only, str) else only)
        for seed in seeds:
            for operation in operations:
                names = [check.name for check in checks if check.operation == operation]
                run = _Run(candidate, **{**options, "only": names, "seed": seed})
                label = f"{name}-seed{seed}" if len(seeds) > 1 else name
                # With `--dist loadgroup`, the tests that share a run go to one worker.
                marks = (
                    [pytest.mark.xdist_group(f"run{len(parameters)}")] if find_spec("xdist") else []
                )
                parameters += [
                    pytest.param(
                        candidate, BoundCheck(check, run), id=f"{label}-{check}", marks=marks
                    )
                    for check in names
                ]
    return parameters


def parametrize_with_checks(candidates: Iterable[Any], **options: Any) -> Callable[[Test], Test]:
    """One test for each candidate and check. The options are those of `ridgecheck.check`, and
    `seeds`, which repeats the tests for each seed.

        @parametrize_with_checks([my_fit])
        def test_ridge(candidate, check):
            check(candidate)
    """
    return pytest.mark.parametrize(("candidate", "check"), check_parameters(candidates, **options))
