"""The array type used throughout, norms that cannot overflow, and NumPy calls without the
overhead that is most of their cost on small arrays."""

from math import hypot
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# Inputs come as float64, float32 or integers, so the element type is left open.
Array: TypeAlias = NDArray[Any]


def all_finite(values: Array) -> bool:
    return bool(np.count_nonzero(np.isfinite(values)) == values.size)


def ones(*shape: int) -> Array:
    values = np.empty(shape)
    values.fill(1.0)
    return values


def norms(values: Array, axis: int) -> Array:
    """Euclidean norms along an axis."""
    return np.asarray(np.hypot.reduce(values, axis=axis, initial=0.0))


def norm(values: Array) -> float:
    """The Euclidean norm of a vector, or the Frobenius norm of a matrix."""
    flat = values.ravel()
    if flat.size <= 100:  # where NumPy's overhead would be most of the cost
        return hypot(*flat.tolist())
    top = float(np.abs(flat).max())
    return top * float(np.linalg.norm(flat / top)) if 0 < top < np.inf else top
