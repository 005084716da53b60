"""What a user declares about an implementation."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

from ridgecheck.arrays import Array
from ridgecheck.bounds.grades import Accuracy
from ridgecheck.bounds.rounding import PRECISIONS
from ridgecheck.conventions import NAMED_PENALTIES, Criterion, Intercept, Penalty, Standardize
from ridgecheck.errors import UsageError
from ridgecheck.formulas import Formula
from ridgecheck.operations import OPERATIONS, named
from ridgecheck.problems.problem import CAPABILITIES

Function: TypeAlias = Callable[..., Any]


@dataclass(frozen=True, init=False, eq=False)
class Candidate:
    """One or more operations, by keyword, and the objective that they claim to solve.

    docs/candidates.md gives the signature of each operation and the meaning of each field.
    """

    operations: Mapping[str, Function]
    intercept: Intercept | None
    penalty: Penalty
    standardize: Standardize | None
    criterion: Criterion
    supports: Collection[str]
    accuracy: Accuracy
    precision: Literal["float64", "float32"] | None
    accepts: Callable[[Array, Array], bool] | None
    name: str | None

    def __init__(
        self,
        *,
        operations: Mapping[str, Function] | None = None,
        intercept: Intercept | None = None,
        penalty: Penalty | str = "sum",
        standardize: Standardize | None = None,
        criterion: Criterion = "loo",
        supports: Collection[str] = frozenset(),
        accuracy: Accuracy = "textbook",
        precision: Literal["float64", "float32"] | None = None,
        accepts: Callable[[Array, Array], bool] | None = None,
        name: str | None = None,
        **functions: Function | None,
    ) -> None:
        given = {named(key).name: call for key, call in {**(operations or {}), **functions}.items()}
        vars(self).update(
            operations={key: given[key] for key in OPERATIONS if given.get(key) is not None},
            intercept=intercept,
            penalty=penalty,
            standardize=standardize,
            criterion=criterion,
            supports=supports,
            accuracy=accuracy,
            precision=precision,
            accepts=accepts,
            name=name,
        )
        self._validate()

    def __getattr__(self, operation: str) -> Any:
        """Each operation is an attribute, which is None if the candidate lacks it."""
        if operation not in OPERATIONS:
            raise AttributeError(f"a Candidate has no attribute {operation!r}")
        return self.operations.get(operation)

    def _validate(self) -> None:
        if not self.operations:
            raise UsageError(f"A Candidate needs at least one of: {', '.join(OPERATIONS)}.")
        for name, function in {**self.operations, "accepts": self.accepts or bool}.items():
            if not callable(function):
                raise UsageError(f"{name} must be a function, not {type(function).__name__}.")
        _require_one_of("intercept", self.intercept, (None, *get_args(Intercept)))
        _require_one_of("standardize", self.standardize, (None, *get_args(Standardize)))
        _require_one_of("criterion", self.criterion, get_args(Criterion))
        _require_one_of("precision", self.precision, (None, *PRECISIONS))
        if not callable(self.penalty) and self.penalty not in NAMED_PENALTIES:
            vars(self)["penalty"] = Formula(str(self.penalty))
        if not (isinstance(self.accuracy, Real) and 0 < float(self.accuracy) < 1):
            grades = ("textbook", "direct", "stable")
            _require_one_of("accuracy", self.accuracy, grades, "a tolerance between 0 and 1")
        if isinstance(self.supports, str):
            raise UsageError(f"supports is a set of names: write {{{self.supports!r}}}.")
        for capability in self.supports:
            _require_one_of("each name in supports", capability, CAPABILITIES)


def has_two_rows(X: Array, y: Array) -> bool:
    return len(y) >= 2


def _require_one_of(
    field: str, value: object, allowed: tuple[object, ...], other: str = ""
) -> None:
    if value not in allowed:
        choices = ", ".join(map(repr, allowed)) + (f", or {other}" if other else "")
        raise UsageError(f"{field} must be one of {choices}; got {value!r}.")
