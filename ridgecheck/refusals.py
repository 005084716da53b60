"""Telling a deliberate refusal of degenerate input from a fault.

A refusal counts only if the input is of a kind listed here, and the solver refuses ordinary
problems of that kind in the same way.
"""

from collections.abc import Iterator

import numpy as np

from ridgecheck.candidates.solver import RETURNED_NONE, Reply, Solver
from ridgecheck.problems.arguments.kind import INTEGER_LAYOUTS
from ridgecheck.problems.examples import example
from ridgecheck.problems.problem import Problem

DECLINES = "it declines "
# More rows than this are not too few.
FEW_ROWS = 9
FEW_PENALTIES = 2


def declined(solver: Solver, problem: Problem, reply: Reply) -> str:
    """The kind of input that it refuses, if this reply is such a refusal."""
    if not (manner := _manner(solver, reply)):
        return ""
    for kind, others in _kinds(problem):
        if all(_manner(solver, solver.call(each)) == manner for each in others):
            return kind
    return ""


def _manner(solver: Solver, reply: Reply) -> str:
    """How it refused; "" if it did not, or if its arithmetic had already gone wrong."""
    if any(text.startswith("RuntimeWarning") and "encountered" in text for text in reply.warnings):
        return ""
    if failure := reply.failure:
        is_none = failure.message.endswith(RETURNED_NONE)
        return "None" if is_none else failure.origin * failure.is_deliberate
    reading = solver.declaration.reading
    return "NaN" * bool(reading and reading.may_refuse_by_nan and np.isnan(reply.values[0]).all())


def _kinds(problem: Problem) -> Iterator[tuple[str, list[Problem]]]:
    """Each kind that the problem is of, with ordinary problems that are of no other kind."""
    operation, p = problem.operation, problem.X.shape[1]
    counted = problem.weights > 0
    X, y = problem.X[counted], problem.y[counted]
    if len(y) <= FEW_ROWS:
        rows = dict.fromkeys([operation.least_rows, max(len(y), operation.least_rows)])
        yield "too few rows", [example(operation, n, p, 1.3) for n in rows for p in (1, 3)]
    plain = [example(operation, *sizes) for sizes in ((12, 3, 0.6), (31, 5, 2.7))]
    if (y == y[0]).all(axis=0).any():
        yield "a constant y", [each.but(y=0 * each.y + bool(y.any())) for each in plain]
    if "lams" in operation.labels and (count := len(problem.lams)) <= FEW_PENALTIES:
        yield "too few penalties", [each.but(lams=each.lams[:count]) for each in plain]
    if problem.layout in INTEGER_LAYOUTS and operation.penalty:
        whole = ({operation.penalty: np.ceil(getattr(each, operation.penalty))} for each in plain)
        yield (
            "an integer as the penalty",
            [
                each.with_numbers(**own).but(layout=problem.layout)
                for each, own in zip(plain, whole, strict=True)
            ],
        )
    if not operation.design.has_columns:
        return
    for kind, value, columns in (
        ("a constant column", 1.0, (X[0] == X).all(axis=0)),
        ("a column of zeros", 0.0, ~X.any(axis=0)),
    ):
        if columns.any():
            yield kind, [each.but(X=np.c_[each.X[:, 1:], 0 * each.y + value]) for each in plain]
    if p == 1:
        yield "a single column", [example(operation, rows, 1, 1.3) for rows in (12, 31)]
