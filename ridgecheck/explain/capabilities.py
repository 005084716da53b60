"""Trying once each capability that a candidate does not promise."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ridgecheck.candidates.solver import FATAL, Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import Judgement, expect, graded
from ridgecheck.operations import Operation
from ridgecheck.problems.examples import example, with_two_targets
from ridgecheck.problems.problem import Problem

WORKS, ROUGH, WRONG, REFUSED = "works", "works roughly", "wrong without complaint", "not taken"
ROUGH_ERROR = 1e-3


def try_undeclared(solver: Solver) -> dict[str, str]:
    """What one ordinary problem showed, by capability. It has no bearing on the verdict."""
    declaration, found = solver.declaration, {}
    operation, supports = next(iter(declaration.supports.items()))
    for name, problem in _problems(operation):
        if name in operation.capabilities - supports and declaration.takes(problem):
            with suppress(NoVerdict):
                expected = expect(problem, declaration.convention, declaration.arithmetic)
                reply = solver.call(problem)
                made = graded(replace(declaration, digits=None), problem, expected, reply)
                found[name] = _outcome(made)
                if reply.failure and reply.failure.kind in FATAL:
                    break
    return found


def _outcome(made: Judgement) -> str:
    if not made.comparisons or made.excuse:
        return REFUSED
    if made.is_right:
        return WORKS
    if (miss := made.miss(made.required)).error < ROUGH_ERROR * miss.size:
        return ROUGH
    return REFUSED if made.reply.warnings else WRONG


def _problems(operation: Operation) -> Iterator[tuple[str, Problem]]:
    plain = example(operation, 12, 4, 1.3)
    many = with_two_targets(plain)
    yield "multi_target", many
    yield "per_target_lam", many.but(lam=np.array([0.7, 9.0]))
    yield "per_feature_lam", plain.but(lam=np.array([0.7, 9.0, 2.0, 30.0]))
    yield "sparse", plain.but(layout="csr")
    yield "float32", plain.in_type(np.float32)
    if operation.design.has_columns:
        yield "integer", plain.but(X=np.int64(plain.X * 3), y=np.int64(plain.y))
    yield "zero_lam", plain.but(lam=0.0)
