"""From the chosen reading of one result to all that is known about the call."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from ridgecheck.bounds.comparison import Malformed
from ridgecheck.bounds.rounding import Arithmetic
from ridgecheck.conventions import Intercept
from ridgecheck.explain.probing import COMMON, expect_example
from ridgecheck.operations import FIT, OPERATIONS, Operation
from ridgecheck.operations.predict import PREDICT
from ridgecheck.operations.refit import REFIT
from ridgecheck.operations.select import SELECT
from ridgecheck.operations.stream import STREAM
from ridgecheck.reading.answers import SPREADS, Answer
from ridgecheck.reading.calls import DESIGN, ONE_IN_A_GRID, WEIGHT_MATRIX, WEIGHTS, Call
from ridgecheck.reading.fillers import LINEAR_KERNELS, Filler
from ridgecheck.reading.leaves import Leaf
from ridgecheck.reading.names import COEFFICIENTS, ITERATION, compact, meaning
from ridgecheck.reading.options import Option
from ridgecheck.reading.other_models import post_processed
from ridgecheck.reading.promises import promised, with_many_targets, with_weights
from ridgecheck.reading.reading import Adapter, Reading
from ridgecheck.reading.refusing import not_ridge
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.sites import slots_of
from ridgecheck.reading.trials import EXAMPLES, FIRST, posed

DOCUMENTED = "as documented"
# So many readings are tried under the rarer conventions, which is slow.
MOST_IDENTIFIED = 8


def documented(search: Search) -> Reading:
    adapters = {search.wanted or FIT: Adapter((), (), "")}
    return Reading(search.variable, adapters, DOCUMENTED, **_traits(search))


def raising(search: Search, call: Call) -> Reading:
    """For a call that gives no result to read, and so none for a baseline to pin."""
    operation = next(
        each
        for each in (search.wanted, *OPERATIONS.values())
        if each and call.labels == each.parameters.keys() - {"y", "X_new"}
    )
    answer = Answer(operation, Leaf("result", "", (), 0.0), 1, is_verbatim=True)
    adapters = {operation: Adapter.of(call, answer, search.variable)}
    return Reading(search.variable, adapters, "", **_traits(search))


def as_documented(search: Search) -> Option | None:
    """The documented reading, if its result has the documented shape."""
    operation, call = search.wanted or FIT, search.usual_call
    if call is None:
        return None
    first = search.attempts[0].options if search.attempts else []
    runs = first[0].runs if first else [search.run(call, each) for each in EXAMPLES]
    expected = expect_example(posed(operation, FIRST), COMMON[0], Arithmetic())
    exact = expected.quantities[0].exact
    answer = Answer(operation, Leaf("result", "", exact.shape, 0.0), exact.ndim, is_verbatim=True)
    option = Option(call, answer, runs)
    with suppress(Malformed):
        expected.compare(option.values[0])
        return option
    return None


def finished(search: Search, attempt: Attempt, chosen: Option) -> Reading:
    """With the other operations of the same call, and the capabilities that it promises."""
    verbatim = as_documented(search) if chosen.call is search.usual_call else None
    verbatim = None if search.squeezes else verbatim
    is_same = verbatim and verbatim.operation is chosen.operation and _equal(verbatim, chosen)
    main = verbatim if verbatim and is_same else chosen
    call = main.call if main.answer.is_unweighted else with_weights(main, search.run)
    adapters, supports, remarks = {}, None, list(_caveats(call, main.answer))
    for option in (main, *_companions(search, attempt, chosen)):
        if option.operation is PREDICT and (kind := post_processed(option, search)):
            if option is main:
                raise not_ridge(search, kind)
            remarks.append(f"Its predictions went unchecked, since {kind}.")
            continue
        answer, many_are_right = with_many_targets(option, search.run)
        own = promised(search.subject, option, answer, many_are_right, search.run)
        supports = own if supports is None else supports
        is_same_call = option.call.design == call.design
        own_call = call._replace(penalty=option.call.penalty) if is_same_call else option.call
        adapter = Adapter.of(own_call, answer, search.variable)
        is_plain = answer.is_verbatim and _has_documented_weights(call)
        adapters[option.operation] = adapter._replace(source="") if is_plain else adapter
    adapters = {each: adapters[each] for each in OPERATIONS.values() if each in adapters}
    return Reading(
        search.variable,
        adapters,
        DOCUMENTED if main.answer.is_verbatim else chosen.key,
        _intercept(search, attempt, main),
        frozenset(supports or ()),
        needs_two_rows=search.is_model and call.penalty == ONE_IN_A_GRID,
        remark=" ".join(remarks),
        **_traits(search),
    )


def _caveats(call: Call, answer: Answer) -> Iterator[str]:
    if given := [
        slot.name
        for slot, value in call.binding.values
        if isinstance(value, Filler) and (value.is_guess or value in LINEAR_KERNELS)
        if not value.is_data
    ]:
        yield (
            f"ridgecheck chose {', '.join(given)} in that call. Other values went unchecked; "
            "--with gives one."
        )
    if answer.scales in SPREADS:
        yield (
            "Its coefficients are for standardised columns, and it does not return the scales. "
            "They are wrong for X as it is."
        )


def _equal(first: Option, second: Option) -> bool:
    ours, theirs = first.values[0], second.values[0]
    return len(ours) == len(theirs) and all(
        np.array_equal(np.ravel(one), np.ravel(other), equal_nan=True)
        for one, other in zip(ours, theirs, strict=True)
    )


def _has_documented_weights(call: Call) -> bool:
    return all(
        slot.name == "sample_weight"
        for slot, text in call.binding.values
        if text in (WEIGHTS, WEIGHT_MATRIX)
    )


def _traits(search: Search) -> dict[str, Any]:
    slots = [slot for binding in search.bindings[:1] for slot in binding.site.slots]
    return {
        "may_iterate": any(ITERATION.search(compact(slot.name)) for slot in slots),
        "may_refuse_by_nan": bool(re.search(r"\b(nan|NA|NA_real_)\b", search.source, re.I)),
    }


def _companions(search: Search, attempt: Attempt, chosen: Option) -> Iterable[Option]:
    """Predictions beside coefficients, and coefficients beside anything else, so that a right
    result hides no wrong one."""
    if search.wanted:
        return
    beside = PREDICT if chosen.operation is FIT else FIT
    others = [each for each in attempt.options if each.operation is beside]
    # Beside standardised columns, coefficients are commonly kept in those units.
    in_own_units = not chosen.match or chosen.match.convention.standardize
    claimed = [
        each
        for each in others
        if each.operation is PREDICT
        or (COEFFICIENTS.search(each.answer.leaf.name) and not in_own_units)
    ]
    right = (each for each in others[:MOST_IDENTIFIED] if chosen.match and each.match)
    if companion := next(right, claimed[0] if claimed else None):
        yield companion
    elif chosen.operation is FIT and chosen.match:
        yield from _broken_predictions(chosen)
    yield from _claimed(attempt, chosen)
    if chosen.operation is FIT and chosen.call.binding.site.makes and chosen.match:
        yield from _called_again(search, chosen)
    if search.is_model and chosen.call.penalty == ONE_IN_A_GRID:
        site = chosen.call.binding.site
        if not any(site.setting(name) for name in ("cv", "scoring", "alpha_per_target")):
            choices = search.attempt(chosen.call._replace(penalty="lams")).options
            yield from (
                each
                for each in choices
                if each.operation is SELECT and each.answer.leaf.name == "alpha_"
            )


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

    if not _equal(again := alike(REFIT, chosen.call._replace(design="datasets")), chosen):
        yield again
    for binding in [each for each in search.bindings if each.site.is_update][:1]:
        call = chosen.call._replace(binding=binding, design="batches")
        options = [alike(STREAM, call._replace(by_rows=each)) for each in (False, True)]
        working = [each for each in options if each.values[0] and not binding.missing]
        right = [each for each in working if each.match]
        yield from (right or working * (not _traits(search)["may_iterate"]))[:1]


def _intercept(search: Search, attempt: Attempt, option: Option) -> Intercept | None:
    """None leaves it to the rule for documented functions: a pair has a free intercept."""
    if option.answer.is_verbatim:
        return None
    setting = option.call.binding.site.setting("fit_intercept")
    if (setting := search.target.given.get("fit_intercept", setting)) in (True, False):
        return "free" if setting else "none"
    values = option.values[0]
    if option.answer.intercept_at or (
        option.operation.may_return_intercept
        and len(values) == len(option.operation.results)
        and values[-1].any()
    ):
        return "free"
    # A model's own predictions show whether it has an intercept, wherever it keeps that.
    for each in attempt.options:
        if each.answer.leaf.is_prediction:
            origin = search.run(each.call, FIRST, X_new=np.zeros((3, FIRST.p))).values(each.answer)
            return "free" if origin and origin[0].any() else "none"
    return "none"
