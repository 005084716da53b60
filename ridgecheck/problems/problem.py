"""One call of one operation, with everything needed to repeat it exactly."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np

from ridgecheck.arrays import Array

# Each operation's positional arguments, by field name.
ARGUMENTS = {
    "fit": ("X", "y", "lam"),
    "predict": ("X", "y", "lam", "X_new"),
    "dual": ("X", "y", "lam"),
    "kernel": ("X", "y", "lam"),
    "tikhonov": ("X", "y", "Gamma"),
    "path": ("X", "y", "lams"),
    "loo": ("X", "y", "lam"),
    "gcv": ("X", "y", "lam"),
    "df": ("X", "y", "lam"),
    "select": ("X", "y", "lams"),
    "cv": ("X", "y", "lam", "folds"),
    "budget": ("X", "y", "gamma"),
}
OPERATIONS = tuple(ARGUMENTS)

# The operations for which each capability has a meaning.
CAPABILITIES = {
    "sample_weight": frozenset(OPERATIONS),
    "multi_target": frozenset(OPERATIONS) - {"budget"},
    "per_target_lam": frozenset({"fit", "predict", "dual", "kernel", "loo"}),
    "per_feature_lam": frozenset({"fit", "predict", "loo", "gcv", "df", "cv"}),
    "sparse": frozenset(OPERATIONS) - {"kernel"},
    "float32": frozenset(OPERATIONS),
    "integer": frozenset(OPERATIONS),
    "zero_lam": frozenset({"fit", "predict"}),
}
DENSE_LAYOUTS = ("C", "F", "strided")
SPARSE_LAYOUTS = ("csr", "csc")
_ABSENT: Any = None


@dataclass(eq=False)
class Problem:
    """Arrays are held dense and in C order; `layout` says how the candidate receives them.

    For `kernel`, X is the kernel matrix. Penalties are in the candidate's own convention.
    The fields that an operation does not take are None.
    """

    operation: str
    X: Array
    y: Array
    lam: Any = None  # a float, or one per target or per feature
    sample_weight: Array | None = None
    X_new: Array = _ABSENT
    Gamma: Array = _ABSENT
    lams: Array = _ABSENT
    folds: tuple[Array, ...] = _ABSENT
    gamma: float = _ABSENT
    layout: str = "C"

    def but(self, **changes: Any) -> "Problem":
        return Problem(**(vars(self) | changes))

    def recast(self, operation: str, **arguments: Any) -> "Problem":
        """The same data under another operation."""
        kept = {name: getattr(self, name) for name in (*ARGUMENTS[operation], "sample_weight")}
        return Problem(operation, layout=self.layout, **(kept | arguments))

    def inputs(self) -> dict[str, Any]:
        """The positional arguments in order, then the weights if there are any."""
        inputs = {name: getattr(self, name) for name in ARGUMENTS[self.operation]}
        if self.sample_weight is not None:
            inputs["sample_weight"] = self.sample_weight
        return inputs

    @property
    def weights(self) -> Array:
        if self.sample_weight is None:
            return np.ones(len(self.y))
        return np.asarray(self.sample_weight, dtype=float)

    @property
    def features(self) -> frozenset[str]:
        """The capabilities that this problem calls on, and "layout" if it is not in C order."""
        vector_lam = isinstance(self.lam, np.ndarray)
        kinds = self.X.dtype.kind + self.y.dtype.kind
        present = {
            "sample_weight": self.sample_weight is not None,
            "multi_target": self.y.ndim == 2,
            "per_target_lam": vector_lam and self.y.ndim == 2,
            "per_feature_lam": vector_lam and self.y.ndim == 1,
            "sparse": self.layout in SPARSE_LAYOUTS,
            "float32": self.X.dtype == np.float32,
            "integer": kinds != "ff",
            "zero_lam": not vector_lam and self.lam == 0,
            "layout": self.layout in DENSE_LAYOUTS[1:],
        }
        return frozenset(name for name, is_present in present.items() if is_present)

    def rows(self, kept: Array) -> "Problem":
        """The problem on some of its rows, in the order given."""
        X = self.X[np.ix_(kept, kept)] if self.operation == "kernel" else self.X[kept]
        weights = None if self.sample_weight is None else self.sample_weight[kept]
        folds = self.folds
        if folds is not None:
            renumbered = (np.flatnonzero(np.isin(kept, fold)) for fold in folds)
            folds = tuple(fold for fold in renumbered if len(fold))
        return self.but(X=X, y=self.y[kept], sample_weight=weights, folds=folds)

    def columns(self, kept: Array) -> "Problem":
        """The problem on some of its columns, in the order given."""
        changes = {
            name: np.ascontiguousarray(value[:, kept])
            for name in ("X", "X_new", "Gamma")
            if (value := getattr(self, name)) is not None
        }
        if "per_feature_lam" in self.features:
            changes["lam"] = self.lam[kept]
        return self.but(**changes)

    def digest(self) -> str:
        """A short name for the content."""
        content = blake2b(f"{self.operation} {self.layout}".encode(), digest_size=8)
        for value in self.inputs().values():
            for part in value if isinstance(value, tuple) else [np.asarray(value)]:
                content.update(b"%d %d" % (part.dtype.num, part.size) + part.tobytes())
        return content.hexdigest()
