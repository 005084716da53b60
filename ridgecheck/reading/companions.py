"""The other results of a call, which are judged too so that a right one hides no wrong one."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.rounding import Arithmetic
from ridgecheck.conventions import Convention
from ridgecheck.explain.probing import LOOSE, expect_example, misfit
from ridgecheck.operations import FIT, OPERATIONS, Operation
from ridgecheck.operations.predict import PREDICT
from ridgecheck.operations.refit import REFIT
from ridgecheck.operations.select import SELECT
from ridgecheck.operations.stream import STREAM
from ridgecheck.operations.tuned import TUNED
from ridgecheck.reading.answers import Answer
from ridgecheck.reading.calls import DESIGN, ONE_IN_A_GRID, RESPONSE, Call
from ridgecheck.reading.fillers import ONE_ROW_TO_A_FOLD
from ridgecheck.reading.leaves import Leaf
from ridgecheck.reading.names import COEFFICIENTS, meaning, words
from ridgecheck.reading.options import MOST_IDENTIFIED, Option
from ridgecheck.reading.proposing import with_single_rows
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.sites import slots_of
from ridgecheck.reading.trials import EXAMPLES, FIRST, TELLING_CHOICES, posed

SQUARING = re.compile(r"\*\* ?2\b|mse|squared?[_(]", re.I)
# Any of these may give another choice from the same held-out errors, or other folds.
OTHER_CHOOSING = re.compile(
    r"abs|mae|sqrt|rmse|norm\(|corr|pearson|spearman|r2|median|(1|one)_?se|time|roll|block|group|gap",
    re.I,
)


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
    yield from _claimed(search, attempt, chosen)
    if chosen.operation is FIT and chosen.call.binding.site.makes and chosen.match:
        yield from _called_again(search, chosen)
    if chosen.call.penalty == ONE_IN_A_GRID:
        own = _choice_of_a_model(search, chosen) if search.is_model else []
        yield from own or _choice_by_its_folds(search, chosen)


def read_between_batches(search: Search, option: Option) -> Option:
    """If looking at the answer after each batch changes the last one, as a stale cache does."""
    call, source = option.call, option.answer.leaf.source
    if option.operation is not STREAM or call.binding.site.then or "result" in source:
        return option
    call = call._replace(peek=source)
    peeking = Option(call, option.answer, [search.run(call, each) for each in EXAMPLES])
    return peeking if all(peeking.values) and not peeking.gives_the_same(option) else option


def _choice_by_its_folds(search: Search, fit: Option) -> list[Option]:
    """With one row to a fold, a choice by squared errors is that of leave-one-out, or near it if
    the columns are prepared before the folds are made."""
    if not SQUARING.search(search.source) or OTHER_CHOOSING.search(search.source):
        return []
    call = fit.call._replace(penalty="lams")
    calls = [call] if ONE_ROW_TO_A_FOLD in call.binding.fillers else with_single_rows(call)
    options = (each for one in calls for each in search.attempt(one).options)
    choices = _likeliest_choices(options)[:1]
    return [each for each in choices if each.is_common or _is_far(search, each, fit)]


def _is_far(search: Search, choice: Option, fit: Option) -> bool:
    """Whether it is seldom the right one on tall problems."""
    runs = [search.run(choice.call, each) for each in TELLING_CHOICES if each.n > 2 * each.p]
    calls = Option(choice.call, choice.answer, [*choice.runs[:2], *runs]).calls
    convention = (fit.match or fit.common).convention
    return sum(misfit([call], convention) < LOOSE for call in calls) < len(calls) / 2


def _likeliest_choices(options: Iterable[Option]) -> list[Option]:
    """Unless one is named as the best, any of them may be the variable of its loop."""
    choices = [each for each in options if each.operation is SELECT and each.is_on_each_grid]
    return [each for each in choices if re.search("best|opt", each.answer.leaf.name)] or choices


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


def _choice_of_a_model(search: Search, fit: Option) -> list[Option]:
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
        answer = fit.answer._replace(operation=TUNED, is_verbatim=False)
        options = [
            Option(call, answer._replace(multiplier=each.answer.leaf), each.runs[:3])
            for each in _likeliest_choices(attempt.options)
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


def _claimed(search: Search, attempt: Attempt, chosen: Option) -> Iterable[Option]:
    """Parts whose names say what they are, such as standard errors beside the coefficients."""
    for operation in OPERATIONS.values():
        if not operation.claimed_as or operation is chosen.operation:
            continue
        named = [
            each
            for each in attempt.options
            if each.operation is operation
            and re.search(operation.claimed_as, each.answer.leaf.name.lower())
        ]
        if operation.forms:
            yield from islice((each for each in named if each.is_plausible), 1)
        elif chosen.operation is FIT and chosen.match and not search.may_iterate:
            yield from _under_its_definition(named, chosen.match.convention)


def _under_its_definition(named: list[Option], convention: Convention) -> list[Option]:
    """A wrong part is judged before a right one. A whole number is a count, and no result."""
    parts = []
    for leaf in dict.fromkeys(each.answer.leaf for each in named):
        own = [each for each in named if each.answer.leaf == leaf]
        own += [
            replace(own[0], answer=own[0].answer._replace(transform=each))
            for each in own[0].operation.variants
        ]
        own = [each for each in own if each.is_plausible and np.any(each.values[0][0] % 1)]
        pairs = [(misfit(each.calls, convention), each) for each in own]
        parts += [min(pairs, key=lambda pair: min(pair[0], 2 * LOOSE))] if pairs else []
    return [each for _, each in sorted(parts, key=lambda pair: pair[0] < LOOSE)[:1]]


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
