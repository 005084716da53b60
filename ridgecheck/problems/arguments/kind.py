"""What every kind of argument can do. The defaults suit a number or an array of numbers."""

from __future__ import annotations

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ridgecheck.arrays import Array
from ridgecheck.literals import literal
from ridgecheck.problems.patterns import Pattern, recognised

if TYPE_CHECKING:
    from ridgecheck.conventions import Convention
    from ridgecheck.problems.problem import Problem

DENSE_LAYOUTS = ("C", "F", "strided")
SPARSE_LAYOUTS = ("csr", "csc")
# The arrays are in C order, and penalties that are whole numbers come in these types.
INTEGER_LAYOUTS = ("int", "np.int64")
# Arrays up to this size are saved as numbers that a person can read.
READABLE_ENTRIES = 4096
WRITTEN_ENTRIES = 200  # the same, in a snippet


def array_source(values: Array) -> str:
    """An expression that gives the array bit for bit: its numbers, a pattern, or its bytes."""
    if pattern := recognised(values):
        return pattern.source
    if values.size <= WRITTEN_ENTRIES:
        dtype = "float" if values.dtype == np.float64 else f"np.{values.dtype}"
        return f"np.array({literal(values)}, dtype={dtype})"
    dtype = values.dtype.newbyteorder("<").str
    packed = b64encode(zlib.compress(values.astype(dtype).tobytes())).decode()
    content = f"zlib.decompress(base64.b64decode({packed!r}))"
    return f"np.frombuffer({content}, {dtype!r}).reshape{values.shape}.copy()"


class Setting(NamedTuple):
    """What an argument is drawn for."""

    X: Array
    y: Array
    design: Array  # X and y as the penalty sees them: weighted, and perhaps centred or scaled
    response: Array
    lam: float
    features: frozenset[str]


class Argument:
    name: str  # of the attribute of a Problem, and of the field in a saved case
    is_penalty = False  # it is given in the candidate's own convention
    is_data = False  # it holds measurements, which may be replaced by any others
    parts = ""  # what its length counts, if it has one of its own
    has_numbers = True  # as opposed to indices
    may_be_zero = True
    may_be_sparse = False
    needs_centred_design = False  # to be drawn for a solver with a free intercept
    # If X is multiplied by c, y by d and the Gram matrix by g, the same problem has this argument
    # multiplied by c^design_power d^response_power g^penalty_power.
    design_power = response_power = penalty_power = 0.0

    @property
    def label(self) -> str:
        """The name that the user sees."""
        return self.name

    def draw(self, rng: Generator, setting: Setting) -> Any:
        """A value that is likely to expose a fault."""
        raise NotImplementedError

    def example(self, X: Array, lam: float) -> Any:
        """An ordinary value, for first calls."""
        raise NotImplementedError

    def ordinary(self, setting: Setting, length: int) -> Any:
        """An ordinary value for these data, with so many parts if it has any."""
        return self.example(setting.X, setting.lam)

    def easiest(self, problem: Problem, convention: Convention) -> float | None:
        """The factor on this argument that makes the problem well conditioned, if any does."""
        return None

    def on_rows(self, problem: Problem, kept: Array) -> Any:
        return getattr(problem, self.name)

    def on_columns(self, problem: Problem, kept: Array) -> Any:
        return getattr(problem, self.name)

    def smaller(self, problem: Problem) -> Iterator[Problem]:
        """Problems with less of this argument, and the same rows and columns."""
        return iter(())

    def small_integers(self, rng: Generator, value: Any) -> Any:
        return rng.integers(0, 4, np.shape(value))

    def set_entry(self, values: Array, index: tuple[int, ...], new: float) -> None:
        values[index] = new

    def varied(self, problem: Problem) -> Any:
        """Another value of the same shape."""
        return getattr(problem, self.name) * 1.5

    def arrays(self, value: Any) -> tuple[Array, ...]:
        return (np.asarray(value),)

    def lay_out(self, value: Any, layout: str) -> Any:
        """A fresh copy, as the candidate receives it."""
        if not isinstance(value, np.ndarray):
            return value
        if layout in SPARSE_LAYOUTS and self.may_be_sparse:
            from scipy import sparse  # here, since most candidates never need SciPy loaded

            return getattr(sparse, f"{layout}_matrix")(value)
        if layout == "strided":  # every other element of a larger array
            view = np.ones([2 * side for side in value.shape], value.dtype)
            view = view[(slice(None, None, 2),) * value.ndim]
            view[...] = value
            return view
        return value.copy(order="F" if layout == "F" else "C")

    def source(self, value: Any, layout: str) -> str:
        """A Python expression for what `lay_out` gives."""
        if not isinstance(value, np.ndarray):
            return repr(value)
        array = array_source(value)
        if layout == "F" and value.ndim == 2:
            return f"np.asfortranarray({array})"
        if layout in SPARSE_LAYOUTS and self.may_be_sparse:
            return f"scipy.sparse.{layout}_matrix({array})"
        if layout == "strided":
            spread = "".join(f".repeat(2, {axis})" for axis in range(value.ndim))
            return f"{array}{spread}[{', '.join(['::2'] * value.ndim)}]"
        return array

    def encode(self, value: Any) -> Any:
        """As JSON, exact to the last bit."""
        if not isinstance(value, np.ndarray):
            return value
        if value.size <= READABLE_ENTRIES:
            return {"dtype": value.dtype.name, "values": value.tolist()}
        content = value.astype(value.dtype.newbyteorder("<")).tobytes()
        return {
            "dtype": value.dtype.name,
            "shape": list(value.shape),
            "little_endian_base64": b64encode(content).decode(),
        }

    def decode(self, document: Any) -> Any:
        if not isinstance(document, dict):
            return float(document)
        dtype = np.dtype(document["dtype"])
        if dtype.kind not in "fiu":
            raise ValueError(f"{dtype} is not a numeric type")
        if "pattern" in document:
            return Pattern(
                document["pattern"], document["shape"], dtype.name, document["exponent"]
            ).array()
        if "values" in document:
            return np.array(document["values"], dtype=dtype)
        content = b64decode(document["little_endian_base64"])
        return (
            np.frombuffer(content, dtype.newbyteorder("<")).astype(dtype).reshape(document["shape"])
        )


class Stack(Argument):
    """An array with any number of rows, which are not the rows of X."""

    def smaller(self, problem: Problem) -> Iterator[Problem]:
        value = getattr(problem, self.name)
        if len(value) > 1:
            yield problem.but(**{self.name: value[: len(value) // 2]})
            for row in range(len(value))[:8]:
                yield problem.but(**{self.name: np.delete(value, row, 0)})


class OverColumns(Argument):
    """A matrix with a column for each feature."""

    def on_columns(self, problem: Problem, kept: Array) -> Any:
        return np.ascontiguousarray(getattr(problem, self.name)[:, kept])


class Magnitudes(Argument):
    """Numbers that are never negative, and whose order and zeros may be the point."""

    may_be_zero = False

    def small_integers(self, rng: Generator, value: Any) -> Any:
        ranks = 1 + np.unique(value, return_inverse=True)[1].reshape(np.shape(value))
        return np.where(value == 0, 0, ranks)
