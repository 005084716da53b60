"""A candidate as the harness sees it, wherever it runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from ridgecheck.arrays import Array
from ridgecheck.bounds.grades import Accuracy
from ridgecheck.conventions import Convention
from ridgecheck.problems.problem import Problem

if TYPE_CHECKING:
    from ridgecheck.operations.operation import Operation

# Above this many rows or columns, a square matrix of that side may not fit in memory.
HUGE_SIDE = 5000
# The failures that cost the candidate its process, and so end a run.
FATAL = ("hung", "crashed")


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
    returns_intercept: frozenset[Operation] = frozenset()  # the operations that return a pair

    @property
    def tolerance(self) -> float:
        return 0.0 if isinstance(self.accuracy, str) else self.accuracy


class Failure(NamedTuple):
    kind: Literal["raised", "malformed", "out of memory", "too slow", "hung", "crashed"]
    message: str
    trace: str = ""


class Reply(NamedTuple):
    values: tuple[Array, ...] = ()  # float64; a pair such as (coef, intercept) gives two
    failure: Failure | None = None
    warnings: tuple[str, ...] = ()
    changed_inputs: tuple[str, ...] = ()
    changed_earlier_result: bool = False
    seconds: float = 0.0


class Solver(Protocol):
    declaration: Declaration

    def call(self, problem: Problem, after: Problem | None = None) -> Reply:
        """Run one problem; `after` is one of the same shapes, run first in the same buffers."""

    def call_each(self, problems: Sequence[Problem]) -> list[Reply]:
        """Run problems in order. The list ends early after a hang or a crash."""

    def restart(self) -> None:
        """Forget all state from earlier calls, if that is possible."""

    def close(self) -> None: ...
