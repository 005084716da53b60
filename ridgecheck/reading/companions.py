"""The other results of a call, which are judged too so that a right one hides no wrong one."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.rounding import Arithmetic
from ridgecheck.explain.probing import LOOSE, expect_example
from ridgecheck.operations import FIT, Operation
from ridgecheck.operations.predict import PREDICT
from ridgecheck.operations.refit import REFIT
from ridgecheck.operations.select import SELECT
from ridgecheck.operations.stream import STREAM
from ridgecheck.reading.answers import Answer
from ridgecheck.reading.calls import DESIGN, ONE_IN_A_GRID, Call
from ridgecheck.reading.choices import at_its_choice, choice_beside
from ridgecheck.reading.leaves import Leaf
from ridgecheck.reading.names import COEFFICIENTS, meaning
from ridgecheck.reading.options import MOST_IDENTIFIED, Option
from ridgecheck.reading.parts import named_parts
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.sites import slots_of
from ridgecheck.reading.trials import EXAMPLES, FIRST, posed


def companions(search: Search, attempt: Attempt, chosen: Option) -> Iterable[Option]:
    """Predictions beside coefficients, and coefficients beside anything else."""
    if search.wanted:
        return
    if chosen.operation is SELECT:
        yield from _fit_beside_a_choice(search, chosen)
    yield from at_its_choice(search, chosen)
    beside = PREDICT if chosen.operation is FIT else FIT
    others = [each for each in attempt.options if each.operation is beside]
    claimed = [each for each in others if _is_claimed(each)]
    if beside is FIT:
        claimed = _for_the_columns_as_they_are(claimed, chosen)
    right = (each for each in others[:MOST_IDENTIFIED] if chosen.match and each.match)
    if companion := next(right, claimed[0] if claimed else None):
        yield companion
    elif chosen.operation is FIT and chosen.match:
        yield from _broken_predictions(chosen)
    yield from named_parts(search, attempt, chosen)
    if chosen.operation is FIT and chosen.call.binding.site.makes and chosen.match:
        yield from _called_again(search, chosen)
    yield from choice_beside(search, chosen)


def read_between_batches(search: Search, option: Option) -> Option:
    """If looking at the answer after each batch changes the last one, as a stale cache does."""
    call, source = option.call, option.answer.leaf.source
    if option.operation is not STREAM or call.binding.site.then or "result" in source:
        return option
    call = call._replace(peek=source)
    peeking = Option(call, option.answer, [search.run(call, each) for each in EXAMPLES])
    return peeking if all(peeking.values) and not peeking.gives_the_same(option) else option


def _for_the_columns_as_they_are(fits: list[Option], chosen: Option) -> list[Option]:
    """Beside standardised columns, coefficients are commonly kept in those units. Any that are in
    neither are wrong."""
    if not (chosen.match and chosen.match.convention.standardize):
        return fits * bool(chosen.match)
    if chosen.operation is not PREDICT:
        return []
    convention, problem = chosen.match.convention, posed(FIT, FIRST)
    exact = expect_example(problem, convention, Arithmetic()).quantities[0].exact
    means = problem.X.mean(axis=0) * (convention.standardize != "rms")
    scaled = exact * np.linalg.norm(problem.X - means, axis=0)

    def is_scaled(coef: Array) -> bool:  # in any units of y
        return norm(coef - scaled * (coef @ scaled) / (scaled @ scaled)) < 4 * LOOSE * norm(coef)

    excused = {each.answer.leaf for each in fits if is_scaled(each.values[0][0])}
    return [each for each in fits if each.answer.leaf not in excused and each.is_plausible]


def _is_claimed(option: Option) -> bool:
    return option.operation is PREDICT or bool(COEFFICIENTS.search(option.answer.leaf.name))


def _fit_beside_a_choice(search: Search, chosen: Option) -> Iterable[Option]:
    """Offered one penalty, a selector has to fit at that one."""
    attempt = search.attempt(chosen.call._replace(penalty=ONE_IN_A_GRID))
    fits = [each for each in attempt.options if each.operation in (FIT, PREDICT)]
    fits = [each for each in fits if each.is_plausible]
    right = (each for each in fits[:MOST_IDENTIFIED] if each.match)
    named = (each for each in fits if _is_claimed(each))
    if fit := next(chain(right, named), None):
        yield fit
        yield from companions(search, attempt, fit)


def _broken_predictions(chosen: Option) -> Iterable[Option]:
    """A `predict` that takes only rows is judged even if it raised, or gave another shape."""
    predict = getattr(chosen.runs[0].names.get("model"), "predict", None)
    required = [slot for slot in slots_of(predict) if slot.is_required] if predict else []
    takes_rows = chosen.call.binding.slot(DESIGN) is not None
    if takes_rows and len(required) == 1 and meaning(required[0].name) in ("X", "X_new"):
        source = f"model.predict({chosen.call.form.rows('X_new')})"
        yield Option(
            chosen.call, Answer(PREDICT, Leaf(source, "predictions", (), 0.0, True), 1), chosen.runs
        )


def _called_again(search: Search, chosen: Option) -> Iterable[Option]:
    """A second fit of one model, if that changes its answer; and its method for more data, unless
    that is a step of an iteration."""
    if not chosen.call.binding.site.method:
        return

    def alike(operation: Operation, call: Call) -> Option:
        runs = [search.run(call, each) for each in EXAMPLES]
        return Option(call, chosen.answer._replace(operation=operation), runs)

    if not (again := alike(REFIT, chosen.call._replace(design="datasets"))).gives_the_same(chosen):
        yield again
    for binding in [each for each in search.bindings if each.site.is_update][:1]:
        call = chosen.call._replace(binding=binding, design="batches")
        options = [alike(STREAM, call._replace(by_rows=each)) for each in (False, True)]
        working = [each for each in options if each.values[0] and not binding.missing]
        right = [each for each in working if each.match]
        yield from (right or working * (not search.may_iterate))[:1]
