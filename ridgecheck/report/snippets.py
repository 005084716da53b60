"""A failure as a program that stands alone."""

import numpy as np

from ridgecheck.candidates.solver import Declaration
from ridgecheck.judge import Miss
from ridgecheck.literals import literal
from ridgecheck.printable import plain
from ridgecheck.problems.arguments.kind import SPARSE_LAYOUTS, array_source
from ridgecheck.problems.patterns import recognised
from ridgecheck.problems.problem import MOST_PRINTED, Problem
from ridgecheck.results import Finding

# Of an array that no pattern makes. A report gives the command that finds a larger case again.
MOST_ENTRIES = 1_000_000


def snippet(declaration: Declaration, finding: Finding) -> str:
    """It fails while the fault is there and, for a single call, passes once it is mended."""
    problem, violation = finding.problem, finding.violation
    if finding.is_private:  # even the exact answer tells of the user's data
        return ""
    if problem.X.size > MOST_ENTRIES and not recognised(problem.X):
        return ""
    source = declaration.sources[problem.operation]
    lines = ["from __future__ import annotations"] * ("\ndef " in source) + ["import numpy as np"]
    if problem.layout in SPARSE_LAYOUTS:
        lines.append("import scipy.sparse")
    lines += [source, ""]
    if violation.calls:
        earlier, problem = violation.calls
        lines += [*_assignments(earlier), f"earlier = {_call(earlier)}", "shown = repr(earlier)"]
        lines += _assignments(problem, in_place=True)
    else:
        lines += _assignments(problem)
    arrays = [kind.label for kind, value in problem.arguments() if isinstance(value, np.ndarray)]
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
        first = "result[0]" if declaration.results(problem.operation)[1:] else "result"
        lines.append(f"assert np.asarray({first}, dtype=float).shape == {violation.shape}, result")
    else:
        lines.append(f"print(result)  # {plain(violation.message).splitlines()[0]}")
    if any("base64.b64decode" in line for line in lines):
        lines.insert(lines.index("import numpy as np"), "import base64, zlib")
    return "\n".join(lines)


def _assignments(problem: Problem, in_place: bool = False) -> list[str]:
    return [
        f"{kind.label}[...] = {array_source(value)}"
        if in_place and isinstance(value, np.ndarray)
        else f"{kind.label} = {kind.source(value, problem.layout)}"
        for kind, value in problem.arguments()
    ]


def _call(problem: Problem) -> str:
    weights = ["sample_weight=sample_weight"] * (problem.sample_weight is not None)
    return f"{problem.operation}({', '.join([*problem.operation.parameters.values(), *weights])})"


def _assertion(declaration: Declaration, problem: Problem, miss: Miss) -> list[str]:
    quantity = miss.comparison.quantity
    names = declaration.results(problem.operation)
    got = f"result[{names.index(quantity.name)}]" if names[1:] else "result"
    lines = [f"got = np.asarray({got}, dtype=float)"]
    if quantity.exact.size > MOST_PRINTED:  # the worst entry, which bounds the norm from below
        index, _, exact = miss.worst_entry()
        scale = 1.0 if quantity.scale is None else float(quantity.scale.min())
        bound = float(miss.comparison.bounds[miss.grade].max()) / scale
        return [lines[0], f"assert abs(got{index} - {exact!r}) <= {bound * 1.01:.3g}, got{index}"]
    lines.append(f"exact = np.array({literal(quantity.exact)})")
    if quantity.chosen_by:
        return [*lines, "assert np.all(got == exact), (got, exact)"]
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
