"""A solver under the clock: in a process of its own, with every answer judged."""

import math
import statistics
import time
from dataclasses import dataclass, field, replace
from typing import cast

from ridgecheck.bench.accuracy import relative_error
from ridgecheck.bench.datasets import Dataset
from ridgecheck.bench.records import Status
from ridgecheck.bench.shapes import Shape
from ridgecheck.bench.timing import SAMPLE_SECONDS
from ridgecheck.bounds.comparison import INFORMATIVE_SHARE, Expected
from ridgecheck.candidates.isolated import IsolatedSolver
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.meeting import meet
from ridgecheck.errors import NoVerdict, UsageError
from ridgecheck.judge import Expect, Miss, conclude, expect, prepare
from ridgecheck.operations import FIT
from ridgecheck.problems.problem import Problem


@dataclass
class Showing:
    """One entrant on one problem. `error` is the worst relative error of its coefficients."""

    problem: Problem
    expected: Expected | None = field(default=None, repr=False)
    status: Status = "ok"
    reason: str = ""
    error: float | None = None
    changes_inputs: bool = False

    def stop(self, status: Status, reason: str) -> "Showing":
        self.status, self.reason = status, reason
        return self


class Entrant:
    def __init__(self, name: str, target: Target, timeout: float) -> None:
        start = time.perf_counter()
        self._solver = IsolatedSolver(target, timeout)
        self.load_seconds = time.perf_counter() - start
        self.first_call_seconds: float | None = None
        self.name, self.declaration = name, self._solver.declaration
        self._too_slow: dict[Shape, str] = {}  # with the reason to skip whatever is as large

    def close(self) -> None:
        self._solver.close()

    def warm_up(self) -> None:
        """Make the first calls, which show whether there is an intercept."""
        first = meet(self._solver)
        if FIT not in self._solver.declaration.supports:
            raise UsageError(
                f"{self.name} has no `fit`, which is what is timed. Name one that has."
            )
        self.first_call_seconds = first.first_seconds
        # However loose a bound, an answer without a right digit is not one to rank.
        self.declaration = self._solver.declaration = replace(self._solver.declaration, digits=0)
        if first.fatal and (failure := first.fatal[1].failure) and failure.kind == "hung":
            self._too_slow[Shape(1, 1)] = f"on its first calls, {failure.message}"

    def attempt(self, dataset: Dataset, expect: Expect = expect) -> Showing:
        """Make one untimed call, and judge it against the entrant's own objective."""
        showing = self._pose(dataset)
        if showing.status == "ok":
            try:
                showing.expected = prepare(self._solver, showing.problem, expect)
            except NoVerdict as reason:
                return showing.stop("skipped", str(reason))
            self._call(showing)
        return showing

    def sample(self, showing: Showing) -> float | None:
        """Return the seconds of a call, as timed in the child; None once it gives no answer."""
        seconds: list[float] = []
        deadline = time.perf_counter() + SAMPLE_SECONDS
        while not seconds or time.perf_counter() < deadline:
            if showing.status not in ("ok", "wrong") or (taken := self._call(showing)) is None:
                return None
            seconds.append(taken)
        return statistics.median(seconds)

    def _pose(self, dataset: Dataset) -> Showing:
        showing = Showing(Problem(FIT, **dataset._asdict()))
        for shape, reason in self._too_slow.items():
            if Shape(*dataset.X.shape).covers(shape):
                return showing.stop("skipped", reason)
        try:
            return Showing(self.declaration.convention.restate(showing.problem))
        except NoVerdict as reason:
            return showing.stop("skipped", str(reason))

    def _call(self, showing: Showing) -> float | None:
        assert showing.expected is not None
        reply = self._solver.call(showing.problem)
        kind, shape = reply.failure and reply.failure.kind, Shape(*showing.problem.X.shape)
        if reply.failure and kind == "hung":  # the user's limit is on time, and accuses nobody
            self._too_slow[shape] = f"it timed out at {shape}"
            showing.stop("timed out", reply.failure.message)
            return None
        try:
            made = conclude(self._solver, showing.problem, showing.expected, reply)
        except NoVerdict as reason:
            showing.stop("out of memory" if kind == "out of memory" else "skipped", str(reason))
            return None
        if failure := made.reply.failure:
            status = "skipped" if made.is_right else cast(Status, failure.kind)
            showing.stop(status, failure.message)
            return None
        coef = made.comparisons[0]
        error = relative_error(coef.got, coef.quantity.exact)
        showing.error = max(showing.error or 0.0, math.inf if math.isnan(error) else error)
        showing.changes_inputs |= bool(reply.changed_inputs)
        if not made.is_right:
            showing.stop("wrong", made.charge or _describe(made.miss(made.required)))
        elif not (made.is_informative or error <= INFORMATIVE_SHARE):
            showing.stop("no verdict", made.excuse or "its error is large, but so is the bound")
            return None
        return reply.seconds


def _describe(miss: Miss) -> str:
    name = miss.comparison.quantity.name
    if not math.isfinite(miss.error):
        return f"{name} is not finite"
    return f"the error in {name} is {miss.error:.2g}, where rounding allows {miss.bound:.2g}"
