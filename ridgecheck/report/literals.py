"""Numbers and arrays as text that reads back exactly."""

import re
import shlex
from typing import Any

import numpy as np

from ridgecheck.candidates.loading import Target
from ridgecheck.judge import Miss
from ridgecheck.problems.problem import Problem

# A problem with more numbers than this is saved, not printed.
MOST_PRINTED = 200


def literal(value: Any) -> str:
    """Nested lists, with whole numbers written as integers."""
    if isinstance(value, np.ndarray | np.generic):
        # float32 is printed at its own, shorter, round-trip length.
        value = value.astype(str).astype(float) if value.dtype == np.float32 else value
        return literal(value.tolist())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float) and abs(value) >= 1e6:
        short = np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", "")
        return min(short, repr(value).removesuffix(".0"), key=len)
    return re.sub(r"e-0", "e-", repr(value).removesuffix(".0"))


def is_printable(problem: Problem) -> bool:
    arrays = [value for value in problem.inputs().values() if isinstance(value, np.ndarray)]
    return sum(array.size for array in arrays) <= MOST_PRINTED


def argument_name(problem: Problem, field: str) -> str:
    return "K" if (field, problem.operation) == ("X", "kernel") else field


def worst_entry(miss: Miss) -> tuple[list[int], float, float]:
    """For a result too long to print: the index, the value returned and the exact value."""
    got, exact = miss.comparison.got, miss.comparison.quantity.exact
    index = np.unravel_index(np.nan_to_num(np.abs(got - exact), nan=np.inf).argmax(), exact.shape)
    return list(map(int, index)), float(got[index]), float(exact[index])


def target_words(target: Target) -> str:
    """The target as it is written on a command line."""
    if not isinstance(target.subject, str):
        return "TARGET"
    return "--exec " * target.is_command + shlex.quote(target.subject)
