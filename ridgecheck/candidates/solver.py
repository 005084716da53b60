"""A candidate as the harness sees it, wherever it runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from ridgecheck.arrays import Array
from ridgecheck.bounds.grades import Accuracy
from ridgecheck.bounds.rounding import FLOAT64, Arithmetic, Precision
from ridgecheck.conventions import Convention
from ridgecheck.problems.problem import Problem

if TYPE_CHECKING:
    from ridgecheck.candidates.loading import Target
    from ridgecheck.operations.operation import Operation
    from ridgecheck.reading.reading import Reading
    from ridgecheck.watching.tracer import Reach, Sighting

# How NumPy, PyTorch, JAX, CuPy, C++, OpenBLAS, R and Java say that memory ran out.
OUT_OF_MEMORY = re.compile(
    r"MemoryError|out of memory|not enough memory|RESOURCE_EXHAUSTED|ResourceExhausted|bad_alloc"
    r"|(cannot|can't|could not|couldn't|unable to|failed to) allocate|allocation (still )?failed"
    r"|ALLOC_FAILED|memory (is )?exhausted|insufficient memory",
    re.IGNORECASE,
)
RETURNED_NONE = "it returned None"
# The failures that cost the candidate its process, and so end a run.
FATAL = ("hung", "crashed")


def is_huge(problem: Problem) -> bool:
    """Beyond the default profile: a square matrix of its longer side may not fit in memory."""
    return max(problem.X.shape) > 3000 or problem.X.size >= 500_000


@dataclass(frozen=True)
class Declaration:
    """A candidate's fields with every default worked out."""

    name: str
    supports: Mapping[Operation, frozenset[str]]  # for each operation that it has
    convention: Convention
    accuracy: Accuracy
    accepts: Callable[[Array, Array], bool] | None
    sources: Mapping[Operation, str]  # Python that defines each operation, for snippets
    infer_intercept: bool  # it was left open, so a first call has to settle it
    reading: Reading | None = None  # unless it is a Candidate, which declares its own calls
    is_program: bool = False  # it is behind the line protocol, which carries dense float64 only
    compiles_each_shape: bool = False  # as JAX does
    is_open: bool = False  # the reading is the documented one, until it has been tried
    returns_intercept: frozenset[Operation] = frozenset()  # the operations that do
    precision: Precision | None = None  # if it was left open, until a first call has settled it
    iterates_intercept: bool = True  # False once a first call has shown that it centres
    digits: float | None = None  # demanded of each result, on the user's own data; 0 for any

    @property
    def called_as(self) -> str:
        """The call and the reading of its result, as one line of Python."""
        if self.reading and self.reading.called_as:
            return self.reading.called_as
        operation = next(iter(self.supports))
        results = ", ".join(self.results(operation))
        name = (
            self.reading.subject if self.reading and self.reading.subject != "solver" else operation
        )
        return f"{results} = {name}({', '.join(operation.parameters)})"

    def results(self, operation: Operation) -> tuple[str, ...]:
        """The names of those that it returns, in its order."""
        form = self.convention.form_of(operation)
        omits = operation.may_return_intercept and operation not in self.returns_intercept
        return (form and form.order) or operation.results[: len(operation.results) - omits]

    def takes(self, problem: Problem) -> bool:
        return not self.accepts or self.accepts(problem.X, problem.y)

    @property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(self.precision or FLOAT64, self.tolerance, self.iterates_intercept)

    @property
    def tolerance(self) -> float:
        return 0.0 if isinstance(self.accuracy, str) else self.accuracy


class Failure(NamedTuple):
    kind: Literal["raised", "malformed", "out of memory", "too slow", "hung", "crashed"]
    message: str
    trace: str = ""
    origin: str = ""  # of an exception: its type, and the function and the line that raised it
    status: int = 0  # of a process that ended
    is_deliberate: bool = False  # it was raised by a statement written to refuse something


class Reply(NamedTuple):
    values: tuple[Array, ...] = ()  # float64; a pair such as (coef, intercept) gives two
    failure: Failure | None = None
    warnings: tuple[str, ...] = ()
    changed_inputs: tuple[str, ...] = ()
    changed_earlier_result: bool = False
    seconds: float = 0.0
    dtype: str = "float64"  # of the result, before it was converted
    on_accelerator: bool = False
    leaked: bool = False  # the process had to be replaced, for the memory that earlier calls kept
    sighting: Sighting | None = None  # if the call was watched


class Solver(Protocol):
    declaration: Declaration
    target: Target  # with its reading, once that is settled

    def settle_call(self) -> None:
        """Close an open declaration, by trial calls."""

    def call(self, problem: Problem, after: Problem | None = None) -> Reply:
        """Run one problem; `after` is one of the same shapes, run first in the same buffers."""

    def call_each(self, problems: Sequence[Problem]) -> list[Reply]:
        """Run problems in order. The list ends early after a hang or a crash."""

    def watch(self, problem: Problem) -> Reply:
        """Run one problem through instrumented code. The reply is not for judging."""

    def reach(self) -> Reach:
        """Which of its statements have run in this process, if the target is followed."""

    def versions(self) -> dict[str, str]:
        """Of the libraries that are loaded where the candidate runs."""

    def restart(self) -> None:
        """Forget all state from earlier calls, if that is possible."""

    def close(self) -> None: ...
