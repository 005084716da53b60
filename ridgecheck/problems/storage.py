"""Problems as JSON, exact to the last bit."""

from base64 import b64decode, b64encode
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.problems.problem import ARGUMENTS, Problem

# Arrays up to this size are written as numbers that a person can read.
READABLE_ENTRIES = 4096


def encode(problem: Problem) -> dict[str, Any]:
    document: dict[str, Any] = {"operation": problem.operation, "layout": problem.layout}
    for name, value in problem.inputs().items():
        if name == "folds":
            document[name] = [fold.tolist() for fold in value]
        else:
            document[name] = _encode_array(value) if isinstance(value, np.ndarray) else value
    return document


def decode(document: dict[str, Any]) -> Problem:
    """The inverse of `encode`. A damaged document raises KeyError, TypeError or ValueError."""
    names = [*ARGUMENTS[document["operation"]], *({"sample_weight"} & set(document))]
    inputs: dict[str, Any] = {}
    for name in names:
        value = document[name]
        if name == "folds":
            inputs[name] = tuple(np.array(fold, dtype=np.int64) for fold in value)
        else:
            inputs[name] = _decode_array(value) if isinstance(value, dict) else float(value)
    problem = Problem(document["operation"], layout=document["layout"], **inputs)
    if np.ndim(problem.X) != 2 or np.shape(problem.y)[:1] != np.shape(problem.X)[:1]:
        raise ValueError("X and y do not have the same number of rows")
    return problem


def _encode_array(values: Array) -> dict[str, Any]:
    if values.size <= READABLE_ENTRIES:
        return {"dtype": values.dtype.name, "values": values.tolist()}
    content = values.astype(values.dtype.newbyteorder("<")).tobytes()
    return {
        "dtype": values.dtype.name,
        "shape": list(values.shape),
        "little_endian_base64": b64encode(content).decode(),
    }


def _decode_array(document: dict[str, Any]) -> Array:
    dtype = np.dtype(document["dtype"])
    if dtype.kind not in "fiu":
        raise ValueError(f"{dtype} is not a numeric type")
    if "values" in document:
        return np.array(document["values"], dtype=dtype)
    content = np.frombuffer(b64decode(document["little_endian_base64"]), dtype.newbyteorder("<"))
    return content.astype(dtype).reshape(document["shape"])
