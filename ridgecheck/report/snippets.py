"""A failure as a program that stands alone."""

from pathlib import Path
from typing import Any

import numpy as np

from ridgecheck.candidates.solver import Declaration
from ridgecheck.checks.model import Violation
from ridgecheck.judge import Miss
from ridgecheck.printable import plain
from ridgecheck.problems.problem import ARGUMENTS, SPARSE_LAYOUTS, Problem
from ridgecheck.report.literals import (
    MOST_PRINTED,
    argument_name,
    is_printable,
    literal,
    worst_entry,
)


def snippet(
    declaration: Declaration, problem: Problem, violation: Violation, case_file: Path | None
) -> str:
    """It fails while the fault is there and, for a single call, passes once it is mended."""
    source = declaration.sources[problem.operation]
    lines = ["from __future__ import annotations"] * ("\ndef " in source) + ["import numpy as np"]
    if problem.layout in SPARSE_LAYOUTS:
        lines.append("import scipy.sparse")
    lines += [source, ""]
    if not is_printable(problem):
        lines += _loading(problem, case_file)
    elif violation.calls:
        earlier, problem = violation.calls
        lines += [*_assignments(earlier), f"earlier = {_call(earlier)}", "shown = repr(earlier)"]
        lines += _assignments(problem, in_place=True)
    else:
        lines += _assignments(problem)
    arrays = [
        argument_name(problem, name)
        for name, value in problem.inputs().items()
        if isinstance(value, np.ndarray)
    ]
    if violation.kind == "mutation":
        lines += [f"inputs = [{', '.join(arrays)}]", "before = [each.copy() for each in inputs]"]
    lines.append(f"result = {_call(problem)}")
    if violation.kind == "mutation":
        lines.append("assert not any((a != b).sum() for a, b in zip(inputs, before)), inputs")
    elif violation.miss:
        lines += _assertion(declaration, problem, violation.miss)
    elif violation.calls:
        lines.append("assert repr(earlier) == shown, (shown, earlier)")
    elif violation.shape is not None:
        first = "result[0]" if _is_pair(declaration, problem) else "result"
        lines.append(f"assert np.asarray({first}, dtype=float).shape == {violation.shape}, result")
    else:
        lines.append(f"print(result)  # {plain(violation.message).splitlines()[0]}")
    return "\n".join(lines)


def _loading(problem: Problem, case_file: Path | None) -> list[str]:
    names = ", ".join(argument_name(problem, name) for name in problem.inputs())
    return [
        "from pathlib import Path",
        "from ridgecheck.candidates.marshalling import lay_out",
        "from ridgecheck.report.saved_cases import SavedCase",
        f"{names} = lay_out(SavedCase.read(Path({str(case_file)!r}))[0].problem).values()",
    ]


def _assignments(problem: Problem, in_place: bool = False) -> list[str]:
    lines = []
    for field, value in problem.inputs().items():
        name = argument_name(problem, field)
        if in_place and isinstance(value, np.ndarray):
            lines.append(f"{name}[...] = {literal(value)}")
        else:
            lines.append(f"{name} = {_expression(field, value, problem.layout)}")
    return lines


def _expression(field: str, value: Any, layout: str) -> str:
    if field == "folds":
        return f"[np.array(rows) for rows in {literal(value)}]"
    if not isinstance(value, np.ndarray):
        return repr(value)
    dtype = "float" if value.dtype == np.float64 else f"np.{value.dtype}"
    order = ', order="F"' * (layout == "F" and value.ndim == 2)
    array = f"np.array({literal(value)}, dtype={dtype}{order})"
    if layout in SPARSE_LAYOUTS and field in ("X", "X_new"):
        return f"scipy.sparse.{layout}_matrix({array})"
    if layout == "strided":
        spread = "".join(f".repeat(2, {axis})" for axis in range(value.ndim))
        return f"{array}{spread}[{', '.join(['::2'] * value.ndim)}]"
    return array


def _call(problem: Problem) -> str:
    arguments = [argument_name(problem, name) for name in ARGUMENTS[problem.operation]]
    arguments += ["sample_weight=sample_weight"] * (problem.sample_weight is not None)
    return f"{problem.operation}({', '.join(arguments)})"


def _is_pair(declaration: Declaration, problem: Problem) -> bool:
    return problem.operation in {"budget", *declaration.returns_intercept}


def _assertion(declaration: Declaration, problem: Problem, miss: Miss) -> list[str]:
    quantity = miss.comparison.quantity
    is_pair = _is_pair(declaration, problem)
    got = f"result[{int(quantity.name != 'coef')}]" if is_pair else "result"
    lines = [
        f"got = np.asarray({got}, dtype=float)",
        f"exact = np.array({literal(quantity.exact)})",
    ]
    if quantity.exact.size > MOST_PRINTED:  # the worst entry, which bounds the norm from below
        index, _, exact = worst_entry(miss)
        scale = 1.0 if quantity.scale is None else float(quantity.scale.min())
        bound = float(miss.comparison.bounds[miss.grade].max()) / scale
        return [lines[0], f"assert abs(got{index} - {exact!r}) <= {bound * 1.01:.3g}, got{index}"]
    if problem.operation == "select":
        return [*lines, "assert got == exact, (got, exact)"]
    error = "got - exact"
    if quantity.scale is not None:
        error = f"(got - exact) * np.array({literal(quantity.scale)})"
    if miss.comparison.errors.size > 1:
        parts = (
            "np.abs({})" if quantity.axis is None else f"np.linalg.norm({{}}, axis={quantity.axis})"
        )
        error = f"{parts.format(error)}.flat[{miss.part}]"
    else:
        error = f"np.linalg.norm({error})"
    return [*lines, f"assert {error} <= {miss.bound * 1.01:.3g}, (got, exact)"]
