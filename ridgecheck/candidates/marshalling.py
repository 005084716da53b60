"""Laying out a problem's inputs for a call, and reading back the result."""

from functools import cache
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.candidates.solver import RETURNED_NONE
from ridgecheck.problems.problem import Problem


def lay_out(problem: Problem) -> dict[str, Any]:
    """Fresh copies of the inputs, in the problem's layout."""
    return {kind.name: kind.lay_out(value, problem.layout) for kind, value in problem.arguments()}


def changed_inputs(problem: Problem, passed: dict[str, Any]) -> tuple[str, ...]:
    return tuple(name for name, value in problem.inputs().items() if not _same(value, passed[name]))


def _same(original: Any, passed: Any) -> bool:
    if isinstance(original, tuple):
        return len(original) == len(passed) and all(map(_same, original, passed))
    if not isinstance(original, np.ndarray):
        return True
    passed = passed if isinstance(passed, np.ndarray) else passed.toarray()
    return original.shape == passed.shape and not np.count_nonzero(original != passed)


class Result(NamedTuple):
    values: tuple[Array, ...]  # in float64
    dtype: str  # that the first of them had


def read_result(problem: Problem, result: Any) -> Result:
    """TypeError or ValueError says why it is not numbers."""
    operation = problem.operation
    if isinstance(result, tuple | list) and 1 < len(result) <= len(operation.results):
        first, dtype = _as_array(result[0])
        # Two coefficients in a list are not a pair: each has one dimension too few.
        is_path = "lams" in operation.labels and "lam" not in operation.results
        if first.ndim >= problem.y.ndim + is_path:
            return Result((first, *(_as_array(part)[0] for part in result[1:])), dtype)
    values, dtype = _as_array(result)
    return Result((values,), dtype)


def to_numpy_source(value: Any) -> str:
    """An expression that brings {} to NumPy, from whichever library and device it is in."""
    if type(value) is np.ndarray or isinstance(value, float | np.number):
        return "{}"
    if hasattr(value, "detach"):  # PyTorch, perhaps with gradients. NumPy has no bfloat16
        widened = ".float()" * ("bfloat16" in str(getattr(value, "dtype", "")))
        return f"np.asarray({{}}.detach().cpu(){widened})"
    if hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):  # CuPy
        return "{}.get()"
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return (
            'np.from_dlpack({}, device="cpu")'
            if value.__dlpack_device__()[0] != 1
            else "np.from_dlpack({})"
        )
    return "{}.toarray()" if hasattr(value, "toarray") else "np.asarray({})"


def _as_array(result: Any) -> tuple[Array, str]:
    if result is None:
        raise TypeError(RETURNED_NONE)
    values = result
    if type(result) is float:
        return np.array(result), "float64"
    if type(result) is not np.ndarray:
        values = np.asarray(eval(_compiled(to_numpy_source(result)), {"np": np, "value": result}))
    is_bfloat16 = values is not result and "bfloat16" in str(getattr(result, "dtype", ""))
    if values.dtype.kind not in "fiuO" and not is_bfloat16:
        raise TypeError(f"it returned {type(result).__name__} data of type {values.dtype}")
    return values.astype(float), "bfloat16" if is_bfloat16 else values.dtype.type.__name__


@cache
def _compiled(template: str) -> CodeType:
    return compile(template.format("value"), "<conversion>", "eval")
