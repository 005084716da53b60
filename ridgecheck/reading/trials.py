"""Trial calls on a few ordinary problems."""

import signal
import threading
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.candidates.marshalling import read_result
from ridgecheck.candidates.program import ProgramDied
from ridgecheck.operations import OPERATIONS, Operation
from ridgecheck.problems.examples import example
from ridgecheck.problems.problem import Problem
from ridgecheck.reading.answers import Answer
from ridgecheck.reading.calls import Call

# Unsorted, and fine enough that another criterion would choose another penalty.
GRID = np.array([1, 9, 0.11, 3, 0.33, 27, 1.7, 5.2, 0.58])
LONGEST_SECONDS = 60


class Example(NamedTuple):
    """No two of n, p, p + 1, the grid's length and the three new rows are equal."""

    n: int
    p: int
    lam: float
    response: float = 1.0  # a factor on y
    is_mild: bool = False  # its columns have unit scale, as a plain descent needs


FIRST, SECOND = Example(14, 4, 0.6), Example(17, 6, 2.7)
# An intercept follows y through this change, and a loss does not.
FLIPPED = FIRST._replace(response=-2.0)
EXAMPLES = FIRST, FLIPPED, SECOND
# Two rules for choosing a penalty often agree on a few problems.
TELLING_CHOICES = [Example(*each) for each in product((7, 11, 19), (2, 5, 9), (0.3, 4.0))]


@cache
def posed(operation: Operation, sample: Example) -> Problem:
    problem = example(operation, *sample[:3]).scaled(response=sample.response)
    if sample.is_mild:
        problem = problem.but(X=problem.X / np.sqrt(np.mean(problem.X**2, axis=0)))
    return problem.but(lams=sample.lam * GRID) if "lams" in operation.labels else problem


@cache
def _inputs(sample: Example) -> dict[str, Any]:
    problems = (posed(operation, sample) for operation in OPERATIONS.values())
    return {
        kind.label: kind.lay_out(value, "C")
        for each in problems
        for kind, value in each.arguments()
    }


def _copied(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else deepcopy(value)


class Stuck(BaseException):
    """A trial call hung, or ended its program, so no further one is made."""


class Run:
    """One call, with all that it left behind. `error` says why it failed, if it did."""

    def __init__(
        self, call: Call, names: Mapping[str, Any], subject: str, sample: Example, **changes: Any
    ) -> None:
        self.sample, self.error = sample, ""
        self.names = {
            "np": np,
            "sample_weight": None,
            **names,
            **{name: _copied(value) for name, value in (_inputs(sample) | changes).items()},
        }
        for operation in OPERATIONS.values():
            if call.design in operation.packing:
                self.names[call.design] = operation.packed(self.names)[0]
        try:
            self.names |= {module.partition(".")[0]: __import__(module) for module in call.modules}
            with _quietly():
                exec("\n".join(call.lines(subject)), self.names)
        except ProgramDied as error:
            raise Stuck(str(error)) from None
        except (Exception, SystemExit) as error:
            self.error = "".join(traceback.format_exception_only(error)).strip()

    def evaluate(self, source: str) -> Any:
        with _quietly():
            return eval(source, self.names)

    def values(self, answer: Answer) -> tuple[Array, ...]:
        """Empty if the answer is not there."""
        with suppress(Exception), _quietly():
            names = dict(self.names)
            if not answer.is_verbatim:
                exec("\n".join(answer.lines()), names)
            result = eval("result" if answer.is_verbatim else answer.results, names)
            return read_result(posed(answer.operation, self.sample), result).values
        return ()


@contextmanager
def _quietly() -> Iterator[None]:
    """And for a limited time, since a loop that is given the wrong arguments may never end."""

    def stop(*_: object) -> None:
        raise Stuck(f"it gave no answer in {LONGEST_SECONDS} s")

    is_main = threading.current_thread() is threading.main_thread()
    timed = is_main and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL
    if timed:
        signal.signal(signal.SIGALRM, stop)
        signal.alarm(LONGEST_SECONDS)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    finally:
        if timed:
            signal.alarm(0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
