"""Laying out a problem's inputs for a call, and reading back the result."""

from typing import Any, NamedTuple

import numpy as np

from ridgecheck.arrays import Array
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
    return bool(original.shape == passed.shape and (original == passed).all())


class Result(NamedTuple):
    values: tuple[Array, ...]  # in float64
    dtype: str  # that the first of them had


def read_result(problem: Problem, result: Any) -> Result:
    """TypeError or ValueError says why it is not numbers."""
    if isinstance(result, tuple | list) and len(result) == len(problem.operation.results) == 2:
        first, dtype = _as_array(result[0])
        # Two coefficients in a list are not a pair: each has one dimension too few.
        if first.ndim >= problem.y.ndim:
            return Result((first, _as_array(result[1])[0]), dtype)
    values, dtype = _as_array(result)
    return Result((values,), dtype)


def _as_array(result: Any) -> tuple[Array, str]:
    if result is None:
        raise TypeError("it returned None")
    dtype = ""
    if hasattr(result, "detach"):  # a PyTorch tensor, perhaps with gradients or on a GPU
        result = result.detach().cpu()
        if "bfloat16" in str(getattr(result, "dtype", "")):  # which NumPy lacks
            result, dtype = result.float(), "bfloat16"
    values = np.asarray(result)
    if values.dtype.kind not in "fiuO" and values.dtype.name != "bfloat16":
        raise TypeError(f"it returned {type(result).__name__} data of type {values.dtype}")
    return values.astype(float), dtype or values.dtype.type.__name__
