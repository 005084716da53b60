"""Working out, from a few calls, which objective a candidate solves."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import islice, product
from typing import Any, NamedTuple, get_args

import numpy as np

from ridgecheck.bounds.comparison import Malformed
from ridgecheck.bounds.rounding import Arithmetic
from ridgecheck.candidates.solver import Reply, Solver
from ridgecheck.conventions import Convention, Intercept, Penalty, Standardize
from ridgecheck.errors import NoVerdict
from ridgecheck.explain import guards
from ridgecheck.formulas import Formula
from ridgecheck.judge import expect
from ridgecheck.operations import Operation
from ridgecheck.problems.arguments import FOLDS, PENALTY_GRID
from ridgecheck.problems.examples import plain_examples
from ridgecheck.problems.problem import Problem

# Rounding leaves less than the first on the examples. Distinct conventions differ by more than
# the second, which an iterative solver's error stays below.
EXACT = 1e-12
LOOSE = 5e-3
# Only the right convention comes this close, and float32 does.
CLOSE = 2e-5

# Factors of a formula, each from the most usual.
_CONSTANTS = ("", "2*", "0.5*")
_COUNTS = ("{}", "n*{}", "{}/n", "(n-1)*{}", "rows*{}", "{}*n/rows")
_POWERS = ("lam", "lam**2", "1/lam")
_SCALES = (
    *("", "/sd_y", "/rms_y", "/sd_y*sqrt((rows-1)/rows)", "*p", "/p"),
    *("*trace/p", "*centred_trace/p", "*trace/min(rows,p)", "*top", "*centred_top"),
    *("*centred_trace/min(rows,p)", "*trace", "*centred_trace"),
)
_NAMED: dict[str, Penalty] = {"lam": "sum", "n*lam": "mean", "lam**2": "squared"}
COMMON = [
    Convention(intercept, penalty)
    for penalty in (_NAMED["lam"], _NAMED["n*lam"], Formula("2*n*lam"))
    for intercept in get_args(Intercept)[:3]
] + [
    Convention("free", _NAMED[penalty], standardize)
    for penalty in ("lam", "n*lam")
    for standardize in get_args(Standardize)[:2]
]


def common_for(operation: Operation) -> list[Convention]:
    """A choice of penalty may also be by another criterion."""
    by_gcv = [replace(each, criterion="gcv") for each in COMMON]
    return (
        [each for pair in zip(COMMON, by_gcv, strict=True) for each in pair]
        if operation.is_choice
        else COMMON
    )


class Match(NamedTuple):
    convention: Convention
    error: float  # relative, on the worst example


Call = tuple[Problem, Reply]
# Many readings of one answer are set beside the same few examples.
expect_example = lru_cache(maxsize=4096)(expect)


def telling(operations: Iterable[Operation]) -> list[Operation]:
    """Those that can tell conventions apart, from the cheapest."""
    able = [each for each in operations if each.probing_order is not None]
    return sorted(able, key=lambda each: each.probing_order or 0)


def observe(solver: Solver, operation: Operation | None = None) -> list[Call]:
    """The candidate's answers to a few examples, one of them weighted if it takes weights."""
    declaration = solver.declaration
    operation = operation or next(iter(telling(declaration.supports)), None)
    if operation is None:
        return []
    examples = list(islice(plain_examples(operation), 3))
    if PENALTY_GRID in operation.further:  # one penalty, so that one factor can explain it
        examples = [example.but(lams=example.lams[:1]) for example in examples]
    if "sample_weight" in declaration.supports[operation]:
        weights = 1.0 + np.arange(len(examples[0].y)) % 3
        examples.append(examples[0].but(sample_weight=weights))
    # A fault on one example, be it an exception or a NaN, should not hide the convention.
    calls = answered(solver, examples)
    calls = [call for call in calls if np.isfinite(call[1].values[0]).all()] or calls
    return calls + _showing_a_guard(solver, calls)


def answered(solver: Solver, problems: Iterable[Problem]) -> list[Call]:
    calls = ((each, solver.call(each)) for each in problems if solver.declaration.takes(each))
    return [call for call in calls if not call[1].failure]


def _showing_a_guard(solver: Solver, calls: list[Call]) -> list[Call]:
    """A call on tiny columns, if it standardises and a guard on its scales explains that call."""
    if not calls or not calls[0][0].operation.design.has_columns:
        return []
    plain, reply = calls[0]
    tiny = guards.example_for(plain.operation)
    if not (solver.declaration.takes(tiny) and guards.ignores_units(solver, plain, reply)):
        return []
    call = tiny, solver.call(tiny)
    match = None if call[1].failure else identify(calls)
    return [call] if match and _guarded(match, call) != match else []


def _guarded(match: Match, call: Call) -> Match:
    if misfit([call], match.convention) > 10 * CLOSE:
        for convention in guards.conventions(match.convention):
            if (error := misfit([call], convention)) < CLOSE:
                return Match(convention, max(error, match.error))
    return match


def misfit(calls: list[Call], convention: Convention, roughly: bool = False) -> float:
    """The largest relative error of the answers, if they were meant for this convention."""
    worst = 0.0
    for problem, reply in calls:
        try:
            comparisons = expect_example(problem, convention, Arithmetic(is_rough=roughly)).compare(
                reply.values
            )
        except (NoVerdict, Malformed):
            return np.inf
        for each in comparisons:
            scale = each.sizes.max() or comparisons[0].sizes.max()
            worst = max(worst, float(np.nan_to_num(each.errors.max() / scale, nan=np.inf)))
        if worst > LOOSE:  # plainly not this convention
            break
    return worst


def _forms(calls: list[Call]) -> Iterator[Convention]:
    scalings = (None, *get_args(Standardize) * calls[0][0].operation.design.has_columns)
    for standardize, intercept in product(scalings, get_args(Intercept)):
        yield Convention(intercept, "sum", standardize)


@dataclass(frozen=True)
class _Times:
    """A penalty convention that is a plain factor."""

    factor: float

    def __call__(self, lam: Any, *_: object) -> Any:
        return lam * self.factor


def effective_penalty(call: Call, form: Convention, most: float) -> float | None:
    """The canonical penalty that best explains one answer, over the lam given; None if it leaves
    a misfit above `most`."""

    @cache
    def error(log_factor: float) -> float:
        return misfit([call], replace(form, penalty=_Times(np.exp(log_factor))), roughly=True)

    best, step = min((-6.0, -4.0, -2.0, 0.0, 2.0, 4.0, 6.0, 8.0), key=error), 1.0
    # No result moves much faster than its penalty, so a poor fit is given up early.
    while step > 5e-3 and error(best) < most + 2 * step:
        best, step = min((best, best - step, best + step), key=error), step / 2
    return float(np.exp(best)) if error(best) <= most else None


@cache
def _penalties() -> list[tuple[int, Penalty]]:
    """Every combination, with how unusual it is."""
    found: list[tuple[int, Penalty]] = []
    for choice in product(*map(enumerate, (_CONSTANTS, _COUNTS, _POWERS, _SCALES))):
        constant, count, power, scale = (text for _, text in choice)
        formula = (constant + count.format(power) + scale).replace("*1/", "/")
        rarity = sum(index + 2 * (index > 0) for index, _ in choice)
        found.append((rarity, _NAMED.get(formula) or Formula(formula)))
    return found


def _proposals(calls: list[Call], form: Convention) -> list[tuple[int, Convention]]:
    """The formulas that give about the penalty which explains each of the first answers."""
    operation, left = calls[0][0].operation, _penalties()
    # Each refit learns its convention from fewer rows, so one factor explains them only roughly.
    reach = 0.7 if FOLDS in operation.further else 0.35 if operation.refits else 0.1
    for call in calls[: 1 + operation.refits]:
        most = (40 if operation.refits else 2) * LOOSE
        if not left or (factor := effective_penalty(call, form, most)) is None:
            return []
        factors = _factors(call[0])
        left = [each for each in left if abs(np.log(factors[each[1]] / factor)) < reach]
    return [(rarity, replace(form, penalty=penalty)) for rarity, penalty in left]


@lru_cache(maxsize=16)
def _factors(problem: Problem) -> dict[Penalty, float]:
    """The canonical penalty over the one given, by each formula."""
    lam = float(np.ravel(getattr(problem, str(problem.operation.penalty)))[0])
    seen, factors = problem.rows(np.arange(problem.operation.refits, len(problem.y))), {}
    for _, penalty in _penalties():
        factors[penalty] = np.inf
        with suppress(NoVerdict):
            canonical = Convention(penalty=penalty).canonical_lam(lam, seen.X, seen.y, seen.weights)
            factors[penalty] = canonical / lam
    return factors


def identify(calls: list[Call]) -> Match | None:
    """The simplest convention that explains the answers as well as any other does."""
    if not calls:
        return None
    if guards.is_example(calls[-1][0]):
        match = identify(calls[:-1])
        return match and _guarded(match, calls[-1])
    if usual := next((each for each in COMMON if misfit(calls, each) <= CLOSE), None):
        return Match(usual, misfit(calls, usual))
    matches: list[tuple[int, Match]] = []
    for form in _forms(calls):
        if form.standardize and any(
            each.error <= CLOSE and not each.convention.standardize for _, each in matches
        ):
            break
        scaling = (None, *get_args(Standardize)).index(form.standardize)
        matches += [
            (rarity + scaling, Match(convention, misfit(calls, convention)))
            for rarity, convention in _proposals(calls, form)
        ]
    least = min((match.error for _, match in matches), default=np.inf)
    if least > LOOSE:
        return None
    ties = [pair for pair in matches if pair[1].error <= max(2 * least, EXACT)]
    return min(ties, key=lambda pair: pair[0])[1]
