"""Calling a candidate in this process."""

import re
import sys
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np
import psutil

from ridgecheck.candidates.candidate import Candidate
from ridgecheck.candidates.declaring import declare
from ridgecheck.candidates.devices import uses_accelerator, wait_for
from ridgecheck.candidates.loading import Target, as_candidate, find
from ridgecheck.candidates.marshalling import changed_inputs, lay_out, read_result
from ridgecheck.candidates.program import ProgramDied, ProgramError
from ridgecheck.candidates.solver import OUT_OF_MEMORY, Failure, Reply, is_huge
from ridgecheck.problems.problem import Problem
from ridgecheck.reading.finishing import documented
from ridgecheck.reading.reading import Reading
from ridgecheck.reading.searching import Search
from ridgecheck.reading.settling import settle
from ridgecheck.watching.tracer import Reach, Tracer

# On a huge problem a call may allocate this much, plus a multiple of its input.
MEMORY_ALLOWANCE = 2**31
MEMORY_PER_INPUT_BYTE = 24
MOST_WARNINGS = 20
# Those that the harness loads for itself.
OWN_LIBRARIES = {"coverage", "flint", "platformdirs", "psutil", "ridgecheck", "threadpoolctl"}
# No exception of these types, or from inside these libraries, is the solver's own refusal.
ACCIDENTS = (ArithmeticError, LookupError, NameError, TypeError, AttributeError)
NUMERICAL_LIBRARY = re.compile(r"-packages/(numpy|scipy|torch|jax|cupy|pandas)/")


class LocalSolver:
    def __init__(self, target: Target) -> None:
        self.target, self._subject = target, find(target)
        parts = self._subject.operations.values() if isinstance(self._subject, Candidate) else ()
        self._tracer = Tracer(parts or [self._subject], target.is_followed)
        if target.reading or isinstance(self._subject, Candidate):
            self._adopt(target.reading)
            return
        self._search = Search(self._subject, target)
        # Trial calls wait until the documented call has been made where a hang or a crash in it
        # can be reported as a finding.
        if self._search.usual_call:
            self._adopt(documented(self._search), is_open=True)
        else:
            self.settle_call()

    def settle_call(self) -> None:
        self._adopt(settle(self._search))
        self.target = replace(self.target, reading=self.declaration.reading)

    def _adopt(self, reading: Reading | None, is_open: bool = False) -> None:
        self.candidate = as_candidate(self._subject, self.target, reading)
        self._operations = self.candidate.operations
        declaration = declare(self.candidate, self.target, self._subject, reading)
        self.declaration = replace(declaration, is_open=is_open)

    def call(self, problem: Problem, after: Problem | None = None) -> Reply:
        inputs = lay_out(problem)
        if after is None:
            return self._invoke(problem, inputs)[0]
        buffers = lay_out(after)
        first, held = self._invoke(after, buffers)
        for name, value in inputs.items():
            if isinstance(value, np.ndarray) and name in buffers:
                buffers[name][...] = value
                inputs[name] = buffers[name]
        if first.failure:
            return self._invoke(problem, inputs)[0]
        before = read_result(after, held).values
        reply = self._invoke(problem, inputs)[0]
        pairs = zip(before, read_result(after, held).values, strict=True)
        intact = all(np.array_equal(old, new, equal_nan=True) for old, new in pairs)
        return reply._replace(changed_earlier_result=not intact)

    def call_each(self, problems: Sequence[Problem]) -> list[Reply]:
        return [self.call(problem) for problem in problems]

    def watch(self, problem: Problem) -> Reply:
        reply, sighting = self._tracer.watch(lambda: self.call(problem))
        return reply._replace(sighting=sighting)

    def reach(self) -> Reach:
        return self._tracer.reach()

    def versions(self) -> dict[str, str]:
        libraries = sorted(
            name
            for name in sys.modules.keys() - sys.stdlib_module_names
            if re.fullmatch(r"[A-Za-z]\w*", name)
        )
        found = {
            name: getattr(sys.modules[name], "__dict__", {}).get("__version__")
            for name in libraries
        }
        return {
            name: str(version)
            for name, version in found.items()
            if isinstance(version, str) and name not in OWN_LIBRARIES
        }

    def restart(self) -> None:
        """Code in this process cannot be made to forget."""

    def close(self) -> None:
        """Nothing was started."""

    def _invoke(self, problem: Problem, inputs: dict[str, Any]) -> tuple[Reply, Any]:
        positional = problem.operation.packed(inputs)
        weights = {name: inputs[name] for name in inputs.keys() & {"sample_weight"}}
        result, failure = None, None
        with (
            warnings.catch_warnings(record=True) as caught,
            np.errstate(all="warn", under="ignore"),
        ):
            warnings.simplefilter("always")
            with (
                _memory_cap(problem) if is_huge(problem) else nullcontext(),
                self._tracer.following(problem.X.size < 400),
            ):
                start = perf_counter()
                try:
                    result = self._operations[problem.operation.name](*positional, **weights)
                    wait_for(result)
                except (Exception, SystemExit) as error:
                    failure = _failure(error)
                    error.__traceback__ = None  # it grows each time that one object is raised
                seconds = perf_counter() - start
        values: tuple[Any, ...] = ()
        dtype = "float64"
        if failure is None:
            try:
                values, dtype = read_result(problem, result)
            except Exception as error:  # conversion runs the result's own code
                failure = Failure("malformed", f"the result is not an array of numbers: {error}")
        said = dict.fromkeys(f"{item.category.__name__}: {item.message}" for item in caught)
        changed = changed_inputs(problem, inputs)
        return Reply(
            values,
            failure,
            tuple(said)[:MOST_WARNINGS],
            changed,
            seconds=seconds,
            dtype=dtype,
            on_accelerator=uses_accelerator(),
        ), result


def _failure(error: BaseException) -> Failure:
    if isinstance(error, ProgramDied):
        return Failure("crashed", str(error), status=error.status)
    from_program = isinstance(error, ProgramError)
    kind, detail = type(error).__name__, str(error)
    message = detail if from_program else "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, MemoryError) or OUT_OF_MEMORY.search(message):
        return Failure("out of memory", message)
    if isinstance(error, ProgramError):
        return Failure(
            "raised",
            message,
            origin=f"{kind}: {re.sub(r'[^A-Za-z]+', ' ', detail)[:80]}",
            is_deliberate=error.is_deliberate,
        )
    below_harness = error.__traceback__ and error.__traceback__.tb_next
    trace = traceback.format_exception(type(error), error, below_harness, limit=-12)
    last = traceback.extract_tb(error.__traceback__)[-1]
    is_accident = isinstance(error, ACCIDENTS) and "raise TypeError" not in (last.line or "")
    deliberate = re.search(r"(^|: *)(raise|assert)\b", last.line or "") and not (
        is_accident or NUMERICAL_LIBRARY.search(last.filename)
    )
    origin = f"{kind}: in {last.name}, {last.line}"
    return Failure("raised", message, "".join(trace), origin, is_deliberate=bool(deliberate))


@contextmanager
def _memory_cap(problem: Problem) -> Iterator[None]:
    """Make a p x p matrix on a very wide design fail at once, not bring the machine down."""
    allowance, limits = MEMORY_ALLOWANCE + MEMORY_PER_INPUT_BYTE * problem.X.nbytes, {}
    if psutil.LINUX:
        for process in [psutil.Process(), *psutil.Process().children()]:
            with suppress(psutil.Error, ValueError):  # gone, or already under a lower hard limit
                limits[process] = process.rlimit(psutil.RLIMIT_DATA)
                cap = process.memory_info().data + allowance
                process.rlimit(psutil.RLIMIT_DATA, (cap, limits[process][1]))
    try:
        yield
    finally:
        for process, limit in limits.items():
            with suppress(psutil.Error):
                process.rlimit(psutil.RLIMIT_DATA, limit)
