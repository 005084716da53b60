"""What a user declares about an implementation."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

from ridgecheck.arrays import Array
from ridgecheck.conventions import Intercept, Penalty, Standardize
from ridgecheck.errors import UsageError
from ridgecheck.problems.problem import CAPABILITIES, OPERATIONS

Operation: TypeAlias = Callable[..., Any]
Accuracy: TypeAlias = Literal["textbook", "direct", "stable"] | float


@dataclass(frozen=True, kw_only=True, eq=False)
class Candidate:
    """One or more operations, and the objective that they claim to solve.

    docs/candidates.md gives the signature of each operation and the meaning of each field.
    """

    fit: Operation | None = None
    predict: Operation | None = None
    dual: Operation | None = None
    kernel: Operation | None = None
    tikhonov: Operation | None = None
    path: Operation | None = None
    loo: Operation | None = None
    gcv: Operation | None = None
    df: Operation | None = None
    select: Operation | None = None
    cv: Operation | None = None
    budget: Operation | None = None

    intercept: Intercept | None = None
    penalty: Penalty = "sum"
    standardize: Standardize | None = None
    supports: Collection[str] = frozenset()
    accuracy: Accuracy = "textbook"
    accepts: Callable[[Array, Array], bool] | None = None
    name: str | None = None

    @property
    def operations(self) -> dict[str, Operation]:
        given = {name: getattr(self, name) for name in OPERATIONS}
        return {name: function for name, function in given.items() if function is not None}

    def __post_init__(self) -> None:
        if not self.operations:
            raise UsageError(f"A Candidate needs at least one of: {', '.join(OPERATIONS)}.")
        for name, function in (self.operations | {"accepts": self.accepts or bool}).items():
            if not callable(function):
                raise UsageError(f"{name} must be a function, not {type(function).__name__}.")
        _require_one_of("intercept", self.intercept, (None, *get_args(Intercept)))
        _require_one_of("standardize", self.standardize, (None, *get_args(Standardize)))
        if not callable(self.penalty):
            _require_one_of("penalty", self.penalty, ("sum", "mean", "squared"), "a function")
        if not (isinstance(self.accuracy, Real) and 0 < float(self.accuracy) < 1):
            grades = ("textbook", "direct", "stable")
            _require_one_of("accuracy", self.accuracy, grades, "a tolerance between 0 and 1")
        if isinstance(self.supports, str):
            raise UsageError(f"supports is a set of names: write {{{self.supports!r}}}.")
        for capability in self.supports:
            _require_one_of("each name in supports", capability, tuple(CAPABILITIES))


def _require_one_of(
    field: str, value: object, allowed: tuple[object, ...], other: str = ""
) -> None:
    if value not in allowed:
        choices = ", ".join(map(repr, allowed)) + (f", or {other}" if other else "")
        raise UsageError(f"{field} must be one of {choices}; got {value!r}.")
