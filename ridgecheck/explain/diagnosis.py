"""Saying first when a failure is a matter of declaration, and what would declare it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from math import ceil, log10
from typing import Any, NamedTuple

import numpy as np

from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import FLOAT32
from ridgecheck.candidates.solver import Solver
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict, UsageError
from ridgecheck.explain.precision import fewer_bits
from ridgecheck.explain.probing import (
    LOOSE,
    Call,
    Match,
    answered,
    common_for,
    identify,
    misfit,
    observe,
    telling,
)
from ridgecheck.judge import judge
from ridgecheck.operations import OPERATIONS, Operation
from ridgecheck.options import flags
from ridgecheck.problems.examples import example, plain_examples
from ridgecheck.problems.problem import Problem
from ridgecheck.reading.proposing import PLACES
from ridgecheck.reading.trials import TELLING_CHOICES, posed
from ridgecheck.results import Finding
from ridgecheck.search.plan import Plan
from ridgecheck.search.sweep import Task

CONFIRMING_PROBLEMS = 120
LOOSEST_TOLERANCE = 1e-3
EXACT_IN_FLOAT32 = 64 * FLOAT32.unit


class Diagnosis(NamedTuple):
    text: str = ""
    # If the candidate may well be right under other options, those options.
    options: Mapping[str, Any] = {}


def other_convention(solver: Solver) -> Convention | None:
    """One that explains its answers on plain problems, where the declared one does not."""
    choice = next((each for each in solver.declaration.supports if each.is_choice), None)
    if not telling(solver.declaration.supports):
        return _by_verdicts(solver, choice or next(iter(solver.declaration.supports)))
    found = _by_numbers(solver)
    with _declared(solver, convention=found):
        other = _by_verdicts(solver, choice) if choice else None
    if other and replace(other, criterion=found.criterion) == found:
        return other
    return None if found is solver.declaration.convention else found


def _by_numbers(solver: Solver) -> Convention:
    declared = solver.declaration.convention
    # A fault in the weights, or in one operation, should not hide the convention.
    for operation in telling(solver.declaration.supports)[:2]:
        calls = observe(solver, operation)
        for group in (calls, [call for call in calls if call[0].sample_weight is None]):
            error = misfit(group, declared)
            if error > 1e-4 and (match := identify(group)) and match.error < error / 10:
                return replace(match.convention, criterion=declared.criterion)
        if error <= LOOSE:
            break
    return declared


def diagnose(
    solver: Solver,
    findings: Sequence[Finding],
    plan: Plan,
    largest: tuple[int, int],
    other: Convention | None,
) -> Diagnosis:
    wrong = [finding.problem for finding in findings if finding.violation.kind == "value"]
    declaration = solver.declaration
    declared, reading = declaration.convention, declaration.reading
    operations = sorted({problem.operation for problem in wrong}, key=str)
    if not (wrong or (other and findings)):
        return Diagnosis()
    if reading and reading.if_wrong:
        text = "It is ridge only if its caller adds a column of ones, which it does not penalise."
        return Diagnosis(text, reading.if_wrong)
    if place := _place_of_ones(findings) * bool(reading and reading.speaks_of_ones):
        text = f"It takes a {place} column of ones for the intercept, and does not penalise it."
        return Diagnosis(text, {"intercept": place})
    if other:
        # In code that shows no sign of iterating, a tolerance would only excuse a hidden jitter.
        may_stop = wrong and not declaration.tolerance and (reading is None or reading.may_iterate)
        with _declared(solver, convention=other):
            tolerance = _tolerance(solver, operations, plan, []) if may_stop else 0.0
        text = f"It solves another objective: {other}."
        if other.criterion != declared.criterion:
            text += (
                " GCV puts the mean leverage in place of each row's own, so it only approximates "
                "leave-one-out."
            )
        return Diagnosis(text, _options(other, declared, tolerance))
    if all(finding.cause for finding in findings):
        return Diagnosis()
    if cause := _cause(solver, operations, plan, wrong, largest):
        return Diagnosis(cause)
    if declaration.tolerance or not (tolerance := _tolerance(solver, operations, plan, wrong)):
        return Diagnosis()
    text, options = (
        "Its errors are the size that an iterative solver would leave.",
        {"accuracy": tolerance},
    )
    return (
        Diagnosis(text, options)
        if reading and reading.may_iterate
        else Diagnosis(text + advice(options))
    )


def _place_of_ones(findings: Sequence[Finding]) -> str:
    """Where every witness has a column of ones; "" if one has none."""
    for place, column in zip(PLACES, (0, -1), strict=True):
        if all(np.all(each.problem.X[:, column] == 1) and "ones" in each.when for each in findings):
            return place
    return ""


def guesses(options: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """A tolerance was found on a sample. A rule that stops on the objective, and not on its
    gradient, may need about the square root of it."""
    if "accuracy" not in options:
        return [options]
    return [options, {**options, "accuracy": 10.0 ** min(ceil(log10(options["accuracy"]) / 2), -2)}]


def choices(solver: Solver, operation: Operation) -> list[Call]:
    """Its answers on enough ordinary problems to tell one rule for choosing from another."""
    return answered(solver, (posed(operation, each) for each in TELLING_CHOICES))


def _by_verdicts(solver: Solver, operation: Operation) -> Convention | None:
    """For a result that does not vary smoothly with the penalty, such as a choice from a grid."""
    calls = choices(solver, operation)
    exact = EXACT_IN_FLOAT32 + solver.declaration.tolerance
    declared = solver.declaration.convention
    fitting = (
        each
        for each in (declared, replace(declared, criterion="gcv"), *common_for(operation))
        if all(misfit([call], each) <= exact for call in calls)
    )
    found = next(fitting, declared)
    return None if found is declared else found


def _cause(
    solver: Solver,
    operations: Sequence[Operation],
    plan: Plan,
    wrong: list[Problem],
    largest: tuple[int, int],
) -> str:
    """Too few bits."""
    for operation in operations:
        if cause := fewer_bits(solver, operation, largest):
            return cause
    if solver.declaration.tolerance:
        return ""
    if _works_in_float32(solver, operations, plan, wrong):
        if solver.call(next(plain_examples(operations[0]))).dtype == FLOAT32.name:
            return "Its results are float32, and float64 was demanded."
        return (
            "Its results are float64, but only as accurate as float32: some step rounds to that. "
            "If that is meant, declare it with\n    --precision float32\n  or\n"
            '    Candidate(..., precision="float32")'
        )
    return ""


def _works_in_float32(
    solver: Solver, operations: Sequence[Operation], plan: Plan, wrong: list[Problem]
) -> bool:
    """An iteration may be as accurate, but it is exact on a single column."""
    if solver.declaration.precision == FLOAT32:
        return False
    restate = solver.declaration.convention.restate
    if not any(_is_inexact(solver, restate(example(each, 6, 1, 1.3))) for each in operations):
        return False
    with _declared(solver, precision=FLOAT32):
        return _needed(solver, chain(wrong, _sample(solver, operations, plan))) < np.inf


def probe(solver: Solver) -> tuple[Match, float] | None:
    """The convention that a candidate follows, whatever it declares, and its tolerance if any."""
    calls = observe(solver)
    if not calls:
        names = ", ".join(map(str, telling(OPERATIONS.values())))
        raise UsageError(
            f"Probing needs answers on plain problems from one of: {names}. "
            "`ridgecheck check` shows why there are none."
        )
    # A fault in the weights should not hide the convention.
    unweighted = [call for call in calls if call[0].sample_weight is None]
    if (match := identify(calls) or identify(unweighted)) is None:
        return None
    with _declared(solver, convention=match.convention):
        # An iterative solver can be exact on the small examples, so a few more are tried.
        return match, _tolerance(solver, [calls[0][0].operation], Plan("quick", 0), [])


def declaration_fields(options: Mapping[str, Any]) -> list[str]:
    """The same options as keywords of a Candidate."""
    texts = {
        name: f"{value:g}" if name == "accuracy" else f'"{value}"'
        for name, value in options.items()
    }
    return [
        f"{name}={text}".replace('standardize="none"', "standardize=None")
        for name, text in texts.items()
    ]


def _options(found: Convention, declared: Convention, tolerance: float) -> dict[str, Any]:
    before = declared.declaration()
    changed = {name: text for name, text in found.declaration().items() if before[name] != text}
    return changed | ({"accuracy": tolerance} if tolerance else {})


def advice(options: Mapping[str, Any]) -> str:
    if not options:
        return ""
    text = f" If that is meant, declare it with\n    {flags(options)}"
    if options.get("intercept") in PLACES:
        return text
    return f"{text}\n  or\n    Candidate(..., {', '.join(declaration_fields(options))})"


@contextmanager
def _declared(solver: Solver, **fields: Any) -> Iterator[None]:
    before, solver.declaration = solver.declaration, replace(solver.declaration, **fields)
    try:
        yield
    finally:
        solver.declaration = before


def _sample(solver: Solver, operations: Sequence[Operation], plan: Plan) -> Iterator[Problem]:
    for operation in operations:
        for number in range(0, 4 * CONFIRMING_PROBLEMS // len(operations), 4):
            with suppress(NoVerdict):
                yield Plan(plan.profile, plan.seed).problem(
                    Task(operation, "sweep", number), solver.declaration
                )[0]


def _needed(solver: Solver, problems: Iterable[Problem]) -> float:
    """The least tolerance that covers the problems: 0 if none is needed, infinite if the
    declared one is not enough."""
    needed = 0.0
    for problem in problems:
        with suppress(NoVerdict):
            made = judge(solver, problem)
            if not made.is_right:
                return np.inf
            if made.grade == Grade.APPROXIMATE and made.comparisons and not made.excuse:
                needed = max(
                    needed, made.miss(Grade.APPROXIMATE).ratio * solver.declaration.tolerance
                )
    return needed


def _tolerance(
    solver: Solver, operations: Sequence[Operation], plan: Plan, wrong: list[Problem]
) -> float:
    """A tolerance under which the candidate passes. It is 0 if there is none, or if the candidate
    is exact on an ordinary problem of some size, and may not iterate at all."""
    convention, needed = solver.declaration.convention, 0.0
    ordinary = [convention.restate(example(name, 100, 30, 200.0)) for name in operations]
    smaller = (convention.restate(example(name, 30, 20, 60.0)) for name in operations)
    iterates = bool((reading := solver.declaration.reading) and reading.only_iterates)
    if iterates or any(
        _is_inexact(solver, one) and _is_inexact(solver, other)
        for one, other in zip(ordinary, smaller, strict=True)
    ):
        with _declared(solver, accuracy=LOOSEST_TOLERANCE):
            needed = _needed(solver, chain(ordinary, wrong, _sample(solver, operations, plan)))
            if iterates and needed == np.inf > _needed(solver, ordinary):
                return LOOSEST_TOLERANCE  # the report then shows what stopping cannot explain
    if not 0 < needed < np.inf:
        return 0.0
    # The sample is small, so the worst that it shows gets a margin.
    return min(10.0 ** ceil(log10(10 * needed)), LOOSEST_TOLERANCE)


def _is_inexact(solver: Solver, problem: Problem) -> bool:
    with suppress(NoVerdict):
        made = judge(solver, problem)
        return made.grade > Grade.DIRECT and not made.expected.quantities[0].chosen_by
    return False
