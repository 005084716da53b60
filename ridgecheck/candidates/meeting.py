"""Settling what only calls can show: the intercept, the precision and the speed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ridgecheck.bounds.rounding import FLOAT32, FLOAT64, ORTHOGONAL_ROUNDOFFS
from ridgecheck.candidates.solver import FATAL, Declaration, Reply, Solver
from ridgecheck.conventions import Form
from ridgecheck.errors import NoVerdict
from ridgecheck.operations import Operation
from ridgecheck.problems.examples import example, plain_examples
from ridgecheck.problems.problem import Problem
from ridgecheck.reading.trials import FIRST, SECOND, posed

# Results with fewer bits still are judged in float32 too, and fail there.
SINGLE_DTYPES = ("float32", "float16", "bfloat16")


@dataclass
class FirstCalls:
    fields: dict[str, Any]  # of the declaration
    intercept_is_free: bool = False  # though it was not declared
    forms: tuple[tuple[str, Form], ...] = ()
    seconds_per_call: float = 0.0
    first_seconds: float | None = None
    on_accelerator: bool = False
    fatal: tuple[Problem, Reply] | None = None  # a hang or a crash, which is not worth repeating

    def settle(self, declaration: Declaration) -> Declaration:
        convention = replace(declaration.convention, forms=self.forms)
        if self.intercept_is_free:
            convention = replace(convention, intercept="free")
        return replace(declaration, convention=convention, **self.fields)


class _Fatal(Exception):
    pass


def meet(solver: Solver) -> FirstCalls:
    """Make the first calls, and settle the solver's declaration by them."""
    declaration, first = solver.declaration, FirstCalls({})

    def call(problem: Problem) -> Reply | None:
        if not declaration.takes(problem):
            return None
        reply = solver.call(problem)
        if reply.failure and reply.failure.kind in FATAL:
            first.fatal = problem, reply
            raise _Fatal
        first.first_seconds = first.first_seconds or reply.seconds or None
        first.on_accelerator |= reply.on_accelerator
        return None if reply.failure else reply

    try:
        if declaration.is_open:
            (operation,) = declaration.supports
            for problem in (
                next(plain_examples(operation)),
                *(posed(operation, each) for each in (FIRST, SECOND)),
            ):
                call(problem)
            solver.settle_call()
            declaration = solver.declaration
        replies, seconds = {}, []
        for operation in declaration.supports:
            for problem in plain_examples(operation):
                if reply := call(problem):
                    # The first call may have compiled or imported something.
                    seconds.append(min(reply.seconds, (call(problem) or reply).seconds))
                    replies[operation] = reply
                    break
        first.seconds_per_call = sum(seconds) / max(len(seconds), 1)
        pairs = [
            each
            for each, reply in replies.items()
            if len(reply.values) == len(each.results) and each.may_return_intercept
        ]
        deciding = next((each for each in declaration.supports if each.may_return_intercept), None)
        first.intercept_is_free = declaration.infer_intercept and deciding in pairs
        single = any(reply.dtype in SINGLE_DTYPES for reply in replies.values())
        precision = declaration.precision or (FLOAT32 if single else FLOAT64)
        first.fields = {"returns_intercept": frozenset(pairs), "precision": precision}
        for operation in replies:
            if operation.forms:
                plain = example(operation, 11, 4, 2.7)
                calls = [(each, call(each)) for each in (plain, plain.scaled(response=-3.0))]
                results = [(each, reply.values) for each, reply in calls if reply]
                with suppress(NoVerdict), np.errstate(all="ignore"):
                    form = operation.forms.settle(results, first.settle(declaration).convention)
                    first.forms += ((operation.name, form),) if form else ()
        if declaration.tolerance and pairs:
            problem = _unequal_to_ones(first.settle(declaration), pairs[0])
            if reply := call(problem):
                first.fields["iterates_intercept"] = not _is_centred(problem, reply, precision.unit)
    except (_Fatal, NoVerdict):
        pass
    solver.declaration = first.settle(declaration)
    return first


def _unequal_to_ones(declaration: Declaration, operation: Operation) -> Problem:
    """Beside these columns, a column of ones is the last thing that an iteration gets right."""
    return declaration.convention.restate(example(operation, 100, 30, 20.0).scaled(design=1e3))


def _is_centred(problem: Problem, reply: Reply, unit: float) -> bool:
    """Whether the intercept follows from the slopes to within rounding."""
    if len(reply.values) < 2 or reply.values[0].shape != problem.X.shape[1:]:
        return False
    terms = np.append(
        problem.X.mean(axis=0) * reply.values[0], [-problem.y.mean(), reply.values[-1].sum()]
    )
    return bool(abs(terms.sum()) <= ORTHOGONAL_ROUNDOFFS / 16 * unit * np.abs(terms).sum())
