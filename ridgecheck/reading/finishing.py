"""From the chosen reading of one result to all that is known about the call."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ridgecheck.bounds.comparison import Malformed
from ridgecheck.bounds.rounding import Arithmetic
from ridgecheck.conventions import Intercept
from ridgecheck.explain.probing import COMMON, expect_example
from ridgecheck.operations import FIT, OPERATIONS
from ridgecheck.operations.predict import PREDICT
from ridgecheck.operations.select import SELECT
from ridgecheck.operations.tuned import TUNED
from ridgecheck.reading.answers import Answer
from ridgecheck.reading.calls import NEW_RESPONSE, ONE_IN_A_GRID, WEIGHT_MATRIX, WEIGHTS, Call
from ridgecheck.reading.companions import companions, read_between_batches
from ridgecheck.reading.fillers import FEW_FOLDS, ONE_ROW_TO_A_FOLD, Filler
from ridgecheck.reading.forms import MEANS
from ridgecheck.reading.growth import growth
from ridgecheck.reading.leaves import Leaf
from ridgecheck.reading.names import COLUMN_OF_ONES
from ridgecheck.reading.options import Option
from ridgecheck.reading.other_models import post_processed
from ridgecheck.reading.promises import promised, with_many_targets, with_weights
from ridgecheck.reading.reading import Adapter, Reading
from ridgecheck.reading.refusing import not_ridge
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.trials import EXAMPLES, FIRST, posed

DOCUMENTED = "as documented"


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
    is_same = verbatim and verbatim.operation is chosen.operation
    main = verbatim if verbatim and is_same and verbatim.gives_the_same(chosen) else chosen
    is_unweighted = main.answer.is_unweighted or main.call.form.centres
    call = main.call if is_unweighted else with_weights(main, search.run)
    adapters, supports, remarks = {}, None, list(_caveats(call, main.answer))
    weights = [pair for pair in call.binding.values if pair[1] in (WEIGHTS, WEIGHT_MATRIX)]
    options = (main, *companions(search, attempt, chosen))
    for option in map(partial(read_between_batches, search), options):
        if option.operation is PREDICT and (kind := post_processed(option, search)):
            if option is main:
                raise not_ridge(search, kind)
            remarks.append(f"Its predictions went unchecked, since {kind}.")
            continue
        answer, many_are_right = with_many_targets(option, search.run)
        own = promised(search.subject, option, answer, many_are_right, search.run)
        supports = own if supports is None else supports
        own_call = option.call.giving(weights * (option.call.design == call.design))
        if not option.operation.refits:  # whose large problems are too large for that
            own_call = own_call.replacing(ONE_ROW_TO_A_FOLD, FEW_FOLDS)
        adapter = Adapter.of(own_call, answer, search.variable)
        is_plain = answer.is_verbatim and _has_documented_weights(call)
        adapters[option.operation] = adapter._replace(source="") if is_plain else adapter
    if call.penalty == ONE_IN_A_GRID and SELECT not in adapters:
        remarks.append("If it chooses among several penalties, that choice went unchecked.")
    adapters = {each: adapters[each] for each in OPERATIONS.values() if each in adapters}
    return Reading(
        search.variable,
        adapters,
        DOCUMENTED if main.answer.is_verbatim else chosen.key,
        _intercept(search, attempt, main),
        frozenset(supports or ()),
        chooses=any(each.call.penalty == ONE_IN_A_GRID for each in options),
        remark=" ".join(remarks),
        never_meets_zero=call.has_own_penalty and not call.offers_zero,
        scores_new_rows=bool(call.binding.slot(NEW_RESPONSE)),
        limits=tuple(_limits(options)),
        growth=growth(search, call),
        **_traits(search),
    )


def _limits(options: Sequence[Option]) -> Iterator[str]:
    operations = [each.operation for each in options]
    if options[0].call.looks_inside:
        yield "the score that it returns was checked on data of ordinary scale only"
    refitting = (each.call for each in options if each.operation.refits)
    if any(ONE_ROW_TO_A_FOLD in call.binding.fillers for call in refitting):
        yield "its folds were checked with one row to each only"
    if TUNED in operations and SELECT not in operations:
        yield "which penalty it chooses was not checked"


def _caveats(call: Call, answer: Answer) -> Iterator[str]:
    if given := [
        slot.name
        for slot, value in call.binding.values
        if isinstance(value, Filler) and value.is_chosen
        if not value.is_data
    ]:
        yield (
            f"ridgecheck chose {', '.join(given)} in that call. Other values went unchecked; "
            "--with gives one."
        )
    if call.has_own_penalty:
        yield "It takes no penalty, so ridgecheck put others in place of the one in its code."
    if call.form.centres:
        kind = "standardised" if call.form.spreads else "centred"
        yield f"Its text asks for {kind} columns, so it is given those. On others it is wrong."
    elif answer.scales and answer.means == MEANS:
        yield (
            "Its coefficients are for standardised columns, and it does not return the scales. "
            "They are wrong for X as it is."
        )


def _has_documented_weights(call: Call) -> bool:
    return all(
        slot.name == "sample_weight"
        for slot, text in call.binding.values
        if text in (WEIGHTS, WEIGHT_MATRIX)
    )


def _traits(search: Search) -> dict[str, Any]:
    return {
        "may_iterate": search.may_iterate,
        "only_iterates": search.only_iterates,
        "speaks_of_ones": bool(COLUMN_OF_ONES.search(search.source)),
        "may_refuse_by_nan": bool(re.search(r"\b(nan|NA|NA_real_)\b", search.source, re.I)),
    }


def _intercept(search: Search, attempt: Attempt, option: Option) -> Intercept | None:
    """None leaves it to the rule for documented functions: a pair has a free intercept."""
    if option.answer.is_verbatim:
        return None
    if option.call.form.centres:
        return "free"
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
