"""Calling a candidate in this process."""

import re
import sys
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from time import perf_counter
from typing import Any

import numpy as np
import psutil

from ridgecheck.candidates.declaring import declare
from ridgecheck.candidates.loading import Target, load
from ridgecheck.candidates.marshalling import changed_inputs, lay_out, read_result
from ridgecheck.candidates.program import ProgramDied, ProgramError
from ridgecheck.candidates.solver import OUT_OF_MEMORY, Failure, Reply, is_huge
from ridgecheck.problems.problem import Problem

# On a huge problem a call may allocate this much, plus a multiple of its input.
MEMORY_ALLOWANCE = 2**31
MEMORY_PER_INPUT_BYTE = 24
MOST_WARNINGS = 20
# Those that the harness loads for itself.
OWN_LIBRARIES = {"flint", "platformdirs", "psutil", "threadpoolctl"}


class LocalSolver:
    def __init__(self, target: Target) -> None:
        self.candidate = load(target)
        self._operations = self.candidate.operations
        self.declaration = declare(self.candidate, target)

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
        positional = [inputs[kind.name] for kind in problem.operation.arguments]
        weights = {name: inputs[name] for name in inputs.keys() & {"sample_weight"}}
        result, failure = None, None
        with (
            warnings.catch_warnings(record=True) as caught,
            np.errstate(all="warn", under="ignore"),
        ):
            warnings.simplefilter("always")
            with _memory_cap(problem) if is_huge(problem) else nullcontext():
                start = perf_counter()
                try:
                    result = self._operations[problem.operation.name](*positional, **weights)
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
            values, failure, tuple(said)[:MOST_WARNINGS], changed, seconds=seconds, dtype=dtype
        ), result


def _failure(error: BaseException) -> Failure:
    if isinstance(error, ProgramDied):
        return Failure("crashed", str(error), status=error.status)
    from_program = isinstance(error, ProgramError)
    kind, detail = type(error).__name__, str(error)
    message = detail if from_program else "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, MemoryError) or OUT_OF_MEMORY.search(message):
        return Failure("out of memory", message)
    if from_program:
        return Failure(
            "raised", message, origin=f"{kind}: {re.sub(r'[^A-Za-z]+', ' ', detail)[:80]}"
        )
    below_harness = error.__traceback__ and error.__traceback__.tb_next
    trace = traceback.format_exception(type(error), error, below_harness, limit=-12)
    last = traceback.extract_tb(error.__traceback__)[-1]
    return Failure("raised", message, "".join(trace), f"{kind}: in {last.name}, {last.line}")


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
