"""Choosing one reading, which then never varies with the problem."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ridgecheck.bounds.comparison import Malformed
from ridgecheck.conventions import Intercept
from ridgecheck.errors import UsageError
from ridgecheck.explain.probing import COMMON, EXACT
from ridgecheck.judge import expect
from ridgecheck.operations import FIT, OPERATIONS
from ridgecheck.operations.predict import PREDICT
from ridgecheck.operations.select import SELECT
from ridgecheck.reading.answers import Answer
from ridgecheck.reading.calls import ONE_IN_A_GRID, Call
from ridgecheck.reading.forms import torch_tensors
from ridgecheck.reading.leaves import Leaf
from ridgecheck.reading.names import COEFFICIENTS, COLUMN_OF_ONES, ITERATION, compact
from ridgecheck.reading.options import Option
from ridgecheck.reading.other_models import other_model
from ridgecheck.reading.promises import promised, with_many_targets, with_weights
from ridgecheck.reading.reading import Adapter, Reading
from ridgecheck.reading.refusing import no_reading, not_ridge, not_the_pinned_reading
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.trials import FIRST, FLIPPED, SECOND, Stuck, posed

DOCUMENTED = "as documented"
# So many readings are tried under the rarer conventions, which is slow.
MOST_IDENTIFIED = 8
# A wrong reading with a smaller relative error than this is still the one that was meant.
NEAR = 0.3


def settle(search: Search) -> Reading:
    """Raises UsageError if there is nothing to judge."""
    try:
        return _settle(search)
    except Stuck as error:
        if search.usual_call:
            return documented(search)
        raise UsageError(f"In a trial call of {search.target.name}, {error}.") from None


def documented(search: Search) -> Reading:
    adapters = {search.wanted or FIT: Adapter((), (), "")}
    return Reading(search.variable, adapters, DOCUMENTED, **_traits(search))


def _settle(search: Search) -> Reading:
    if pinned := search.target.pinned:
        return _pinned(search, pinned)
    for attempt in search:
        if option := next((each for each in attempt.eligible if each.is_common), None):
            return _confirmed(search, attempt, option)
    distinct: dict[tuple[object, ...], tuple[Attempt, Option]] = {}
    promising = [attempt for attempt in search.attempts if attempt.is_promising]
    for attempt, option in _pairs(promising or search.attempts, "eligible"):
        numbers = (np.float32(each).tobytes() for each in option.values[0])
        distinct.setdefault((option.operation, *numbers), (attempt, option))
    for attempt, option in list(distinct.values())[:MOST_IDENTIFIED]:
        if option.match:
            return _confirmed(search, attempt, option)
    return _wrong(search)


def _pairs(attempts: Iterable[Attempt], group: str) -> list[tuple[Attempt, Option]]:
    return [(attempt, option) for attempt in attempts for option in getattr(attempt, group)]


def _pinned(search: Search, key: str) -> Reading:
    if key == DOCUMENTED and search.usual_call:
        verbatim = _verbatim(search)
        return (
            _finished(search, Attempt(verbatim.call), verbatim) if verbatim else documented(search)
        )
    for attempt in search:
        for option in attempt.options:
            if option.key == key:
                return _finished(search, attempt, option)
    raise not_the_pinned_reading(search, key)


def _verbatim(search: Search) -> Option | None:
    """The documented reading, if its result has the documented shape."""
    operation, call = search.wanted or FIT, search.usual_call
    if call is None:
        return None
    first = search.attempts[0].options if search.attempts else []
    runs = first[0].runs if first else [search.run(call, each) for each in (FIRST, FLIPPED, SECOND)]
    expected = expect(posed(operation, FIRST), COMMON[0])
    exact = expected.quantities[0].exact
    answer = Answer(operation, Leaf("result", "", exact.shape, 0.0), exact.ndim, is_verbatim=True)
    option = Option(call, answer, runs)
    with suppress(Malformed):
        expected.compare(option.values[0])
        return option
    return None


def _confirmed(search: Search, attempt: Attempt, option: Option) -> Reading:
    """A function in the documented form is not taken to want a column of ones unless it says so,
    for it may as well have forgotten to penalise a column."""
    verbatim = _verbatim(search) if search.is_documented else None
    if verbatim and option.call.form.ones and not COLUMN_OF_ONES.search(search.source):
        reading = _finished(search, Attempt(verbatim.call), verbatim)
        return replace(reading, if_wrong={"intercept": option.call.form.ones})
    if single := _in_float32(search, option):
        remark = (
            "Given float64 tensors, it keeps only the digits of float32. To judge that, pass "
            "--precision float64."
        )
        return replace(_finished(search, *single), remark=remark)
    return _finished(search, attempt, option)


def _in_float32(search: Search, option: Option) -> tuple[Attempt, Option] | None:
    """Code for PyTorch's default type makes its own tensors in that type, as with torch.eye."""
    target, form = search.target, option.call.form
    is_double = form.container == torch_tensors(target.device, False)
    if not is_double or "precision" in target.overrides or not option.match:
        return None
    if not 100 * EXACT < option.match.error < 1e-5:
        return None
    form = form._replace(container=torch_tensors(target.device, True))
    attempt = search.attempt(option.call._replace(form=form))
    for each in attempt.options:
        if each.answer.lines() == option.answer.lines() and each.match:
            was, now = (
                one.runs[0].evaluate(one.answer.leaf.source).dtype for one in (option, each)
            )
            return (attempt, each) if (was, now) == (np.float64, np.float32) else None
    return None


def _wrong(search: Search) -> Reading:
    """No reading gives a ridge answer, so the most natural one is judged."""
    natural = _pairs(search.attempts, "judgeable")
    natural.sort(
        key=lambda pair: (
            not pair[1].common.error < NEAR,
            search.attempts.index(pair[0]),
            list(OPERATIONS).index(pair[1].operation.name),
            round(pair[1].answer.cost, 1),
            pair[1].common.error,
        )
    )
    suspects = natural or _pairs(search.attempts, "eligible")
    for _, option in suspects[:MOST_IDENTIFIED]:
        if kind := other_model(option, search.run):
            raise not_ridge(search, kind)
    verbatim = _verbatim(search)
    if verbatim and (search.is_documented or not natural):
        return _finished(search, Attempt(verbatim.call), verbatim)
    if natural:
        return _finished(search, *natural[0])
    if search.is_documented:
        return documented(search)
    raise no_reading(search)


def _finished(search: Search, attempt: Attempt, chosen: Option) -> Reading:
    """With the other operations of the same call, and the capabilities that it promises."""
    verbatim = _verbatim(search) if chosen.call is search.usual_call else None
    is_same = verbatim and verbatim.operation is chosen.operation and _equal(verbatim, chosen)
    main = verbatim if verbatim and is_same else chosen
    call = with_weights(main, search.run)
    adapters, supports = {}, None
    for option in (main, *_companions(search, attempt, chosen)):
        answer, many_are_right = with_many_targets(option, search.run)
        own = promised(search.subject, option, many_are_right, search.run)
        supports = own if supports is None else supports
        own_call = call._replace(penalty=option.call.penalty)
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
        **_traits(search),
    )


def _equal(first: Option, second: Option) -> bool:
    ours, theirs = first.values[0], second.values[0]
    return len(ours) == len(theirs) and all(
        np.array_equal(np.ravel(one), np.ravel(other), equal_nan=True)
        for one, other in zip(ours, theirs, strict=True)
    )


def _has_documented_weights(call: Call) -> bool:
    return all(
        slot.name == "sample_weight" for slot, text in call.binding.values if text in ("<w>", "<W>")
    )


def _traits(search: Search) -> dict[str, Any]:
    slots = [slot for binding in search.bindings[:1] for slot in binding.site.slots]
    return {
        "may_iterate": any(ITERATION.search(compact(slot.name)) for slot in slots),
        "may_refuse_by_nan": bool(re.search(r"\b(nan|NA|NA_real_)\b", search.source, re.I)),
    }


def _companions(search: Search, attempt: Attempt, chosen: Option) -> Iterable[Option]:
    """Predictions beside coefficients, or the reverse, so that a right one hides no wrong one."""
    if chosen.operation not in (FIT, PREDICT) or (search.wanted and not search.is_model):
        return
    others = [each for each in attempt.options if each.operation in (FIT, PREDICT)]
    others = [each for each in others if each.operation is not chosen.operation]
    # Beside standardised columns, coefficients are commonly kept in those units.
    in_own_units = chosen.operation is PREDICT and (
        not chosen.match or chosen.match.convention.standardize
    )
    claimed = [
        each
        for each in others
        if each.operation is PREDICT
        or (COEFFICIENTS.search(each.answer.leaf.name) and not in_own_units)
    ]
    right = (each for each in others[:MOST_IDENTIFIED] if chosen.match and each.match)
    if companion := next(right, claimed[0] if claimed else None):
        yield companion
    if search.is_model and chosen.call.penalty == ONE_IN_A_GRID:
        site = chosen.call.binding.site
        if not any(site.setting(name) for name in ("cv", "scoring", "alpha_per_target")):
            choices = search.attempt(chosen.call._replace(penalty="lams")).options
            yield from (
                each
                for each in choices
                if each.operation is SELECT and each.answer.leaf.name == "alpha_"
            )


def _intercept(search: Search, attempt: Attempt, option: Option) -> Intercept | None:
    """None leaves it to the rule for documented functions: a pair has a free intercept."""
    if option.answer.is_verbatim:
        return None
    setting = option.call.binding.site.setting("fit_intercept")
    if (setting := search.target.given.get("fit_intercept", setting)) in (True, False):
        return "free" if setting else "none"
    values = option.values[0]
    if option.answer.intercept_at or (
        option.operation.may_return_intercept and values[1:] and values[1].any()
    ):
        return "free"
    # A model's own predictions show whether it has an intercept, wherever it keeps that.
    for each in attempt.options:
        if each.answer.leaf.is_prediction:
            origin = search.run(each.call, FIRST, X_new=np.zeros((3, FIRST.p))).values(each.answer)
            return "free" if origin and origin[0].any() else "none"
    return "none"
