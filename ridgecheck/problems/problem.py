"""One call of one operation, with everything needed to repeat it exactly."""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import blake2b
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from ridgecheck.arrays import Array, ones
from ridgecheck.problems.arguments import SAMPLE_WEIGHT, Argument
from ridgecheck.problems.arguments.kind import SPARSE_LAYOUTS

if TYPE_CHECKING:
    from ridgecheck.operations.operation import Operation

CAPABILITIES = (
    *("sample_weight", "multi_target", "per_target_lam", "per_feature_lam"),
    *("sparse", "float32", "integer", "zero_lam"),
)
# A problem with more numbers than this is saved, not printed.
MOST_PRINTED = 200


class Problem:
    """Each argument of the operation is an attribute, under the name of its kind.

    Arrays are held dense and in C order; `layout` says how the candidate receives them. A kernel
    matrix is held as X. Penalties are in the candidate's own convention.
    """

    lam: Any = None  # a float, or one per target or per feature
    sample_weight: Array | None = None

    def __init__(
        self, operation: Operation, X: Array, y: Array, layout: str = "C", **further: Any
    ) -> None:
        self.operation, self.X, self.y, self.layout = operation, X, y, layout
        vars(self).update(further)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def but(self, **changes: Any) -> Problem:
        other = object.__new__(Problem)
        vars(other).update(vars(self), **changes)
        return other

    def recast(self, operation: Operation, **arguments: Any) -> Problem:
        """The same data under another operation."""
        given = {"sample_weight": None, **vars(self), **arguments}
        kept = {kind.name: given[kind.name] for kind in (*operation.arguments, SAMPLE_WEIGHT)}
        return Problem(operation, layout=self.layout, **kept)

    def arguments(self) -> Iterator[tuple[Argument, Any]]:
        """The positional arguments in order, then the weights if there are any."""
        for kind in self.operation.arguments:
            yield kind, getattr(self, kind.name)
        if self.sample_weight is not None:
            yield SAMPLE_WEIGHT, self.sample_weight

    def inputs(self) -> dict[str, Any]:
        return {kind.name: value for kind, value in self.arguments()}

    @property
    def weights(self) -> Array:
        if self.sample_weight is None:
            return ones(len(self.y))
        return np.asarray(self.sample_weight, dtype=float)

    @property
    def features(self) -> frozenset[str]:
        """The capabilities that this problem calls on, and "layout" if it is not in C order."""
        vector_lam = isinstance(self.lam, np.ndarray)
        per_target = vector_lam and self.lam.shape == self.y.shape[1:]
        grid = () if self.operation.is_choice else getattr(self, "lams", ())
        kinds = self.X.dtype.kind + self.y.dtype.kind
        present = {
            "sample_weight": self.sample_weight is not None,
            "multi_target": self.y.ndim == 2,
            "per_target_lam": per_target,
            "per_feature_lam": vector_lam and not per_target,
            "sparse": self.layout in SPARSE_LAYOUTS,
            "float32": self.X.dtype == np.float32,
            "integer": kinds != "ff",
            "zero_lam": (not vector_lam and self.lam == 0) or 0 in grid,
            "layout": self.layout not in ("C", *SPARSE_LAYOUTS),
        }
        return frozenset(compress(present, present.values()))

    @property
    def is_small(self) -> bool:
        """Small enough to print, and to solve again in mpmath."""
        arrays = [value for _, value in self.arguments() if isinstance(value, np.ndarray)]
        return sum(array.size for array in arrays) <= MOST_PRINTED

    def rows(self, kept: Array) -> Problem:
        """The problem on some of its rows, in the order given."""
        return self.but(**{kind.name: kind.on_rows(self, kept) for kind, _ in self.arguments()})

    def columns(self, kept: Array) -> Problem:
        """The problem on some of its columns, in the order given."""
        return self.but(**{kind.name: kind.on_columns(self, kept) for kind, _ in self.arguments()})

    def targets(self, kept: Array | int) -> Problem:
        """The problem on some of its many targets or, given a number, on that one alone."""
        lam = self.lam[kept] if "per_target_lam" in self.features else self.lam
        lam = lam.item() if isinstance(lam, np.generic) else lam
        return self.but(y=self.y[:, kept].copy(), lam=lam)

    def in_type(self, dtype: type) -> Problem:
        """The same numbers in another floating-point type. Penalties stay as they are."""
        arrays = (
            (kind, value) for kind, value in self.arguments() if isinstance(value, np.ndarray)
        )
        return self.but(
            **{kind.name: value.astype(dtype) for kind, value in arrays if not kind.is_penalty}
        )

    def with_numbers(self, **values: Any) -> Problem:
        """New numbers in the old types."""
        for name, value in values.items():
            old = getattr(self, name)
            if isinstance(old, np.ndarray):
                values[name] = np.ascontiguousarray(np.asarray(value) + 0.0).astype(old.dtype)
            else:
                values[name] = float(value)
        return self.but(**values)

    def scaled(self, design: float = 1.0, response: float = 1.0, penalty: float = 1.0) -> Problem:
        """The same problem in other units of X and y, and with its penalty then multiplied."""
        design, response = np.float64(design), np.float64(response)  # which overflow quietly
        penalty *= design**self.operation.design.gram_power
        changes = {}
        for kind, value in self.arguments():
            factor = design**kind.design_power * response**kind.response_power
            if (factor := factor * penalty**kind.penalty_power) != 1:
                changes[kind.name] = value * factor
        return self.with_numbers(**changes)

    def digest(self) -> str:
        """A short name for the content."""
        content = blake2b(f"{self.operation} {self.layout}".encode(), digest_size=8)
        for kind, value in self.arguments():
            for part in kind.arrays(value):
                content.update(b"%d %d" % (part.dtype.num, part.size) + part.tobytes())
        return content.hexdigest()
