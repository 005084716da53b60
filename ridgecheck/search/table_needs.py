"""What the user's data ask of a candidate beyond its declaration: float32, and many targets."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ridgecheck.candidates.solver import Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import expect, graded
from ridgecheck.operations import Operation
from ridgecheck.problems.examples import example, with_two_targets
from ridgecheck.search.own_table import OwnTable

MANY = "multi_target"
ONE_AT_A_TIME = "It was given one target at a time, since "
REFUSES = ONE_AT_A_TIME + "it does not take a 2-D y."
UNDECLARED = ONE_AT_A_TIME + f"it does not declare {MANY}."
SILENTLY_WRONG = ONE_AT_A_TIME + (
    "it is wrong without complaint on a 2-D y. If it is meant to take one, check that with "
    f"--supports {MANY}."
)


class Needs(NamedTuple):
    capabilities: frozenset[str]  # that the run adds to those declared
    fields: dict[str, Any]  # of the declaration
    note: str  # why the targets are not given together


def needs_of(data: OwnTable, solver: Solver, may_call: bool) -> Needs:
    """A function is given all the targets at once if it gets a small such problem right."""
    declaration, added, note = solver.declaration, set(), ""
    fields: dict[str, Any] = {"digits": data.digits}
    if data.table.X.dtype == np.float32:
        added.add("float32")
    able = [each for each in declaration.supports if MANY in each.capabilities and data.suits(each)]
    if data.table.y.ndim == 2 and able and MANY not in declaration.supports[able[0]]:
        note = UNDECLARED
        if may_call and declaration.reading and not declaration.is_program:
            note = next(filter(None, (_obstacle(solver, each) for each in able)), "")
        added |= set() if note else {MANY}
    fields["supports"] = {
        operation: own | (operation.capabilities & added)
        for operation, own in declaration.supports.items()
    }
    return Needs(frozenset(added), fields, note)


def _obstacle(solver: Solver, operation: Operation) -> str:
    declaration, plain = replace(solver.declaration, digits=None), example(operation, 12, 4, 1.3)
    with suppress(NoVerdict):
        problem = declaration.convention.restate(with_two_targets(plain))
        expected = expect(problem, declaration.convention, declaration.arithmetic)
        made = graded(declaration, problem, expected, solver.call(problem))
        if not made.comparisons or made.excuse:
            return REFUSES
        return "" if made.is_right else SILENTLY_WRONG
    return UNDECLARED
