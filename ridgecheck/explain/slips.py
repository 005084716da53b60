"""Naming the usual slips, each confirmed by the answers that it would give."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.comparison import Malformed
from ridgecheck.candidates.solver import Solver
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.explain.diagnosis import choices
from ridgecheck.explain.probing import COMMON, LOOSE, expect_example, misfit
from ridgecheck.judge import LOOSE_SHARE, Judgement, expect, graded, prepare
from ridgecheck.operations import Operation
from ridgecheck.problems.dials import least_penalty
from ridgecheck.problems.examples import example
from ridgecheck.problems.problem import Problem
from ridgecheck.search.known import relative_error

MOST_CALLS = 4
MOST_ENTRIES = 100_000
STEP_NAMES = r"\b(lr|learning_?rate|eta|step\w*)\b"
CUT_BESIDE_ONES = (
    "It is right only while X and lam are in units near those of the column of ones, as when "
    "pinv drops the small part of that system. Use np.linalg.solve, or centre X and y first."
)
PENALTY_NAMES = r"\b(lam\w*|alpha|l2|reg\w*|penalty|ridge|jitter|eps\w*)\b"


class Slip(NamedTuple):
    words: str = ""  # the cause, and what to do
    hint: str = ""  # a pattern for the lines that could make it


def name_slip(solver: Solver, failing: Sequence[Problem]) -> Slip:
    """Problems with few rows or columns are passed over, since too much explains their answers."""
    roomy = sorted(failing, key=lambda each: (min(*each.X.shape, 3) * -1, each.X.size > 1000))
    roomy = [each for each in roomy if each.X.size <= MOST_ENTRIES][:MOST_CALLS]
    calls = [made for each in roomy if (made := _wrong(solver, each))]
    with np.errstate(all="ignore"):
        named = chain(_slips(solver, calls) if calls else (), _of_its_method(solver, failing[0]))
        return next(named, Slip())


def _of_its_method(solver: Solver, witness: Problem) -> Iterator[Slip]:
    """Causes that other problems show more plainly than the failing ones."""
    declaration = solver.declaration
    if not solver.call(witness).values:
        return
    if declaration.reading and declaration.reading.cause:
        yield Slip(declaration.reading.cause, STEP_NAMES)

    def is_right(power: float) -> bool:
        units = declaration.arithmetic.precision.unit**power
        plain = example(witness.operation, 14, 4, 0.6).scaled(units)
        problem = declaration.convention.restate(plain)
        return graded(declaration, problem, prepare(solver, problem), solver.call(problem)).is_right

    if declaration.convention.intercept == "free" and _is_far_from_ones(witness):
        with suppress(NoVerdict):
            if list(map(is_right, (-0.6, -0.3, 0.3, 0.6))) == [False, True, True, False]:
                yield Slip(CUT_BESIDE_ONES, "pinv|lstsq|svd|eigh")


def _is_far_from_ones(problem: Problem) -> bool:
    sizes = norms(problem.X.astype(float), 0).max() ** 2, least_penalty(problem)
    return not all(1e-5 < size < 1e5 for size in sizes)


def _wrong(solver: Solver, problem: Problem) -> Judgement | None:
    with suppress(NoVerdict):
        made = graded(solver.declaration, problem, prepare(solver, problem), solver.call(problem))
        first = next(iter(made.comparisons), None)
        is_off = first is None or (first.grade() and first.sizes.any())
        return made if made.reply.values and is_off else None
    return None


def _slips(solver: Solver, calls: list[Judgement]) -> Iterator[Slip]:
    def mends(change: Callable[[Judgement, Array], Array]) -> bool:
        with suppress(Malformed, NoVerdict, ValueError):
            return all(
                _is_right(made, (change(made, made.reply.values[0]), *made.reply.values[1:]))
                for made in calls
            )
        return False

    first, convention = calls[0], solver.declaration.convention
    if first.reply.values[0].ndim > 1 and mends(lambda _, got: got.T):
        yield Slip("The result is transposed. Return its transpose.", r"\.T\b|transpose")
    if not first.comparisons:
        if mends(lambda made, got: got.reshape(made.expected.quantities[0].exact.shape)):
            yield Slip(
                "The numbers are right, but an axis of length 1 is added or dropped. Reshape "
                "the result.",
                "squeeze|None|reshape|ravel",
            )
        return
    if not all(made.comparisons for made in calls):
        return
    if first.problem.operation.is_choice:
        yield from _slips_of_a_choice(solver, first.problem.operation)
        return
    for words, spoil in first.problem.operation.slips.items():
        if mends(partial(_without_slip, spoil, convention)):
            yield Slip(words)
    if min(first.problem.X.shape) < 3:
        return
    factor = np.sum(first.reply.values[0] * _exact(first)) / np.sum(_exact(first) ** 2)
    if (len(calls) > 1 or _exact(first).size > 2) and mends(lambda _, got: got / factor):
        yield Slip(
            f"The result is the right one times {_factor(factor)}. Remove that factor.",
            r"[*/]=? *[\d(]|[\d)] *\*",
        )
    if first.problem.operation.penalty and all(made.reply.values[0].any() for made in calls):
        yield from _other_penalty(solver, calls)
    errors = [relative_error(made) or 1.0 for made in calls]
    if 1e-9 < np.median(errors) < 1e-5:
        yield Slip("", "float32|single")


def _slips_of_a_choice(solver: Solver, operation: Operation) -> Iterator[Slip]:
    """A few wrong choices fit many rules, so it must follow one on a range of fine grids."""
    calls, declared = choices(solver, operation), solver.declaration.convention
    conventions = declared, *(each for each in COMMON if each.intercept == "free")
    for convention, (words, spoil) in product(conventions, operation.slips.items()):
        slipped = (spoil(each, convention, expect_example(each, convention)) for each, _ in calls)
        follows = all(map(np.allclose, slipped, (reply.values[0] for _, reply in calls)))
        if follows and misfit(calls, convention) > LOOSE:
            yield Slip(words)


def _without_slip(
    spoil: Callable[..., Array], convention: Convention, made: Judgement, got: Array
) -> Array:
    return np.asarray(got - spoil(made.problem, convention, made.expected) + _exact(made))


def _exact(made: Judgement) -> Array:
    return made.comparisons[0].quantity.exact


def _is_right(made: Judgement, values: Sequence[Array]) -> bool:
    """Of the first result, and clearly so."""
    comparison = made.expected.compare(values)[0]
    was = norm(made.comparisons[0].errors) if made.comparisons else np.inf
    grade = comparison.grade()
    tells = grade <= made.required and comparison.is_informative(grade, LOOSE_SHARE)
    return tells and norm(comparison.errors) < was / 1000 ** (1 - made.is_iterative / 2) + norm(
        comparison.bounds[0]
    )


def _factor(value: float) -> str:
    return (
        f"{value:.6g}" if abs(value - 1) > 9e-4 else f"(1 + {value - 1:.3g})".replace("+ -", "- ")
    )


def _other_penalty(solver: Solver, calls: list[Judgement]) -> Iterator[Slip]:
    """A hidden constant shows best in units in which it is large, so those are tried too."""
    worst = max(
        calls, key=lambda made: made.miss(made.required).ratio * (min(made.problem.X.shape) > 2)
    )
    if (factor := _implied_factor(solver, worst)) is None:
        return
    units = 1e-3 if factor > 1 else 1e3
    others = [
        worst.problem.scaled(penalty=0.37),
        worst.problem.scaled(design=units),
        worst.problem.scaled(design=units / 3),
    ]
    pairs = [(least_penalty(worst.problem), factor, worst.problem)]
    for made in filter(None, (_wrong(solver, each) for each in others)):
        if made.comparisons and (found := _implied_factor(solver, made)):
            pairs.append((least_penalty(made.problem), found, made.problem))
    if _exact(worst).size < 3:  # some penalty explains any one number, so other data must agree
        for made in calls:
            pairs.append(
                (least_penalty(made.problem), _implied_factor(solver, made) or np.nan, made.problem)
            )
    given, factors = (np.array([pair[at] for pair in pairs]) for at in (0, 1))
    added, used = given * (factors - 1), given * factors
    sizes = np.array(
        [norm(each.X.astype(float)) ** each.operation.design.gram_power for *_, each in pairs]
    )
    opening = "Its answers are exact, but for another penalty:"
    for values, words in (
        (factors - 1, f"lam * {_factor(factors[0])}. Remove that factor."),
        (
            added,
            f"lam + {added[-1]:.3g}, a hidden jitter. Remove it: any lam above 0 makes the "
            "system solvable.",
        ),
        (
            used,
            f"lam is kept from going {'below' if factor > 1 else 'above'} {used[-1]:.3g}. "
            "Remove that limit.",
        ),
        (
            added / sizes,
            f"lam plus a hidden jitter of {added[-1] / sizes[-1]:.2g} times the sum of "
            "squares of X. Remove it.",
        ),
    ):
        if len(pairs) > 1 and np.ptp(values) < 0.05 * np.abs(values).min():
            yield Slip(f"{opening} {words}", PENALTY_NAMES)
    if _exact(worst).size > 2 and len(pairs) > 1:
        yield Slip(f"{opening} {used[0]:.12g} where {given[0]:.12g} was asked.", PENALTY_NAMES)


def _implied_factor(solver: Solver, made: Judgement) -> float | None:
    """The factor on the penalty under which the result is right, by Gauss-Newton steps."""
    declaration, got, factor = solver.declaration, made.comparisons[0].got, 1.0

    def exact(times: float) -> Array:
        problem = made.problem.scaled(penalty=times)
        expected = expect(problem, declaration.convention, declaration.arithmetic)
        return expected.compare(made.reply.values)[0].quantity.exact  # in the reading nearest to it

    with suppress(NoVerdict):
        for _ in range(40):
            here = exact(factor)
            slope = (exact(factor * 1.0001) - here) / np.log(1.0001)
            step = np.sum((got - here) / norm(slope) * (slope / norm(slope)))
            if not abs(step) > 1e-14 or norm(got - here - step * slope) > 0.9 * norm(got - here):
                break
            factor *= np.exp(np.clip(step, -2, 2))
        if _is_right(made, (got - exact(factor) + _exact(made), *made.reply.values[1:])):
            return float(factor)
    return None
