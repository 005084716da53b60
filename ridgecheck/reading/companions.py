"""The other results of a call, which are judged too so that a right one hides no wrong one."""

import re
from collections.abc import Iterable
from itertools import chain, islice

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.rounding import Arithmetic
from ridgecheck.explain.probing import LOOSE, expect_example
from ridgecheck.operations import FIT, OPERATIONS, Operation
from ridgecheck.operations.predict import PREDICT
from ridgecheck.operations.refit import REFIT
from ridgecheck.operations.select import SELECT
from ridgecheck.operations.stream import STREAM
from ridgecheck.operations.tuned import TUNED
from ridgecheck.reading.answers import Answer
from ridgecheck.reading.calls import DESIGN, ONE_IN_A_GRID, RESPONSE, Call
from ridgecheck.reading.leaves import Leaf
from ridgecheck.reading.names import COEFFICIENTS, meaning, words
from ridgecheck.reading.options import MOST_IDENTIFIED, Option
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.sites import slots_of
from ridgecheck.reading.trials import EXAMPLES, FIRST, posed


def companions(search: Search, attempt: Attempt, chosen: Option) -> Iterable[Option]:
    """Predictions beside coefficients, and coefficients beside anything else."""
    if search.wanted:
        return
    if chosen.operation is SELECT:
        yield from _fit_beside_a_choice(search, chosen)
    yield from _at_its_choice(search, chosen)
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
    yield from _claimed(attempt, chosen)
    if chosen.operation is FIT and chosen.call.binding.site.makes and chosen.match:
        yield from _called_again(search, chosen)
    if search.is_model and chosen.call.penalty == ONE_IN_A_GRID:
        yield from _choice_of_a_model(search, chosen)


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


def _choice_of_a_model(search: Search, fit: Option) -> Iterable[Option]:
    """It is judged if it follows a known rule, or if the model's text names one. A y of the wrong
    shape can spoil a score and leave the fit right, so both shapes are tried."""
    call = fit.call._replace(penalty="lams")
    if any(call.binding.site.setting(name) for name in ("cv", "scoring", "alpha_per_target")):
        return []
    response = call.binding.slot(RESPONSE)
    forms = [call.form, call.form._replace(y_as=call.form.y_as or "column")]
    choices = [
        each
        for form in dict.fromkeys(forms[::-1] if response and "Y" in response.name else forms)
        for each in search.attempt(call._replace(form=form)).options
        if each.operation is SELECT and each.is_on_each_grid
    ]
    is_named = bool(re.search(SELECT.known_as, words(search.source)))
    return ([each for each in choices if each.is_common] or choices * is_named)[:1]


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


def _at_its_choice(search: Search, fit: Option) -> Iterable[Option]:
    """Offered several, it has to fit at the one that it says it chose."""
    if fit.operation is FIT and fit.call.penalty == ONE_IN_A_GRID:
        attempt = search.attempt(call := fit.call._replace(penalty="lams"))
        choices = [each for each in attempt.options if each.operation is SELECT]
        choices = [each for each in choices if each.is_on_each_grid]
        # Unless one is named as the best, any of them may be the variable of its loop.
        best = [each for each in choices if re.search("best|opt", each.answer.leaf.name)]
        answer = fit.answer._replace(operation=TUNED, is_verbatim=False)
        options = [
            Option(call, answer._replace(multiplier=each.answer.leaf), each.runs[:3])
            for each in best or choices
        ]
        whole = [each for each in options if all(each.values)]
        yield from sorted(whole, key=lambda each: not each.is_common)[:1]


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


def _claimed(attempt: Attempt, chosen: Option) -> Iterable[Option]:
    """Parts whose names say what they are, such as standard errors beside the coefficients."""
    for operation in OPERATIONS.values():
        if operation.claimed_as and operation is not chosen.operation:
            own = [each for each in attempt.options if each.operation is operation]
            named = (
                each
                for each in own
                if re.search(operation.claimed_as, each.answer.leaf.name.lower())
            )
            yield from islice((each for each in named if each.is_plausible), 1)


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
