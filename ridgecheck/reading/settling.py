"""Choosing one reading, which then never varies with the problem."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ridgecheck.conventions import Convention
from ridgecheck.errors import UsageError
from ridgecheck.explain.probing import EXACT, LOOSE
from ridgecheck.operations import FIT, OPERATIONS
from ridgecheck.reading.calls import UNNAMED
from ridgecheck.reading.finishing import DOCUMENTED, as_documented, documented, finished, raising
from ridgecheck.reading.forms import torch_tensors
from ridgecheck.reading.iterating import descent, divergence
from ridgecheck.reading.names import COLUMN_OF_ONES
from ridgecheck.reading.options import MOST_IDENTIFIED, Option
from ridgecheck.reading.other_models import other_model
from ridgecheck.reading.raising import broken_call, takes_labels, takes_one_feature
from ridgecheck.reading.reading import Reading
from ridgecheck.reading.refusing import no_reading, not_ridge, not_the_pinned_reading, one_feature
from ridgecheck.reading.scoring import Scored, behind_a_score
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.trials import FIRST, Stuck

# A wrong reading with a smaller relative error than this is still the one that was meant.
NEAR = 0.3
# And one with a larger error is more likely noise than a rare convention.
FAR = 0.9


def settle(search: Search) -> Reading:
    """Raises UsageError if there is nothing to judge."""
    try:
        return _settle(search)
    except Stuck as error:
        if search.usual_call:
            return documented(search)
        raise UsageError(f"In a trial call of {search.target.name}, {error}.") from None


def _settle(search: Search) -> Reading:
    if pinned := search.target.pinned:
        return _pinned(search, pinned)
    scored: list[Scored] = []
    for attempt in search:
        if option := next((each for each in attempt.eligible if each.is_common), None):
            return _confirmed(search, attempt, option)
        if found := descent(search, attempt):
            return replace(finished(search, attempt, found.option), cause=found.cause)
        scored += (inside := behind_a_score(search, attempt))
        if right := next((each for each in inside if each.option.match), None):
            return _inside(search, right)
    # Before the rarer conventions, which take longer to rule out.
    for _, option in _pairs(search.attempts, "judgeable")[:1]:
        if kind := other_model(option, search):
            raise not_ridge(search, kind)
    distinct: dict[tuple[object, ...], tuple[Attempt, Option]] = {}
    promising = [attempt for attempt in search.attempts if attempt.is_promising]
    for attempt, option in _pairs(promising or search.attempts, "eligible"):
        numbers = (np.float32(each).tobytes() for each in option.values[0])
        distinct.setdefault((option.operation, *numbers), (attempt, option))
    left = MOST_IDENTIFIED
    for attempt, option in sorted(distinct.values(), key=lambda pair: pair[1].common.error > FAR):
        left -= 1 + option.operation.refits + (not attempt.is_promising)  # slower, or less likely
        if left >= 0 and option.match:
            return _confirmed(search, attempt, option)
    return _wrong(search, scored)


def _inside(search: Search, scored: Scored) -> Reading:
    return _remarking(_confirmed(search, scored.attempt, scored.option), scored.remark)


def _remarking(reading: Reading, remark: str) -> Reading:
    return replace(reading, remark=f"{remark} {reading.remark}".strip())


def _pairs(attempts: Iterable[Attempt], group: str) -> list[tuple[Attempt, Option]]:
    return [(attempt, option) for attempt in attempts for option in getattr(attempt, group)]


def _pinned(search: Search, key: str) -> Reading:
    if key == DOCUMENTED and search.usual_call:
        verbatim = as_documented(search)
        return (
            finished(search, Attempt(verbatim.call), verbatim) if verbatim else documented(search)
        )
    for attempt in search:
        for option in attempt.options:
            if option.key == key:
                return finished(search, attempt, option)
        for scored in behind_a_score(search, attempt):
            if scored.option.key == key:
                return _remarking(finished(search, scored.attempt, scored.option), scored.remark)
    raise not_the_pinned_reading(search, key)


def _confirmed(search: Search, attempt: Attempt, option: Option) -> Reading:
    """A function in the documented form is not taken to want a column of ones unless it says so,
    for it may as well have forgotten to penalise a column."""
    verbatim = as_documented(search) if search.is_documented else None
    if verbatim and option.call.form.ones and not COLUMN_OF_ONES.search(search.source):
        reading = finished(search, Attempt(verbatim.call), verbatim)
        found, plain = option.common.convention.declaration(), Convention().declaration()
        others = {name: text for name, text in found.items() if text != plain[name]}
        flags = (others if option.is_common else {}) | {"intercept": option.call.form.ones}
        return replace(reading, if_wrong=flags)
    if single := _in_float32(search, option):
        remark = (
            "Given float64 tensors, it keeps only the digits of float32. To judge that, pass "
            "--precision float64."
        )
        return _remarking(finished(search, *single), remark)
    return replace(finished(search, attempt, option), cause=divergence(search, option))


def _in_float32(search: Search, option: Option) -> tuple[Attempt, Option] | None:
    """Code for PyTorch's default type makes its own tensors in that type, as with torch.eye."""
    target, form = search.target, option.call.form
    is_double = form.container == torch_tensors(target.device, False)
    if not is_double or "precision" in target.overrides or not option.match:
        return None
    nudged = search.run(option.call, FIRST, lam=FIRST.lam * (1 + 2**-30)).values(option.answer)
    rounds_lam = option.call.penalty == "lam" and np.array_equal(nudged[:1], option.values[0][:1])
    if not (rounds_lam or 100 * EXACT < option.match.error < 1e-5):
        return None
    form = form._replace(container=torch_tensors(target.device, True))
    attempt = search.attempt(option.call._replace(form=form))
    for each in attempt.options:
        if each.answer.lines() == option.answer.lines() and each.match:
            was, now = (
                one.runs[0].evaluate(one.answer.leaf.source).dtype for one in (option, each)
            )
            attempt = replace(attempt, options=[each]) if each.call.looks_inside else attempt
            return (attempt, each) if (was, now) == (np.float64, np.float32) else None
    return None


def _bears_out_its_guess(option: Option) -> bool:
    is_telling = option.operation.has_one_answer and len(option.calls) > 1
    return bool(option.call.guesses) and is_telling and option.common.error < LOOSE


def _has_a_penalty(search: Search, option: Option) -> bool:
    """A parameter that neither its name nor its place makes one must at least act on the result."""
    call = option.call
    if call is search.usual_call or call.binding.penalty_cost < UNNAMED or call.penalty == "lams":
        return True
    heavier = search.run(call, FIRST, lam=50 * FIRST.lam).values(option.answer)
    return not (heavier and np.allclose(heavier[0], option.values[0][0], 1e-6, 1e-12))


def _wrong(search: Search, scored: list[Scored]) -> Reading:
    """No reading gives a ridge answer, so the most natural one is judged."""
    natural = _pairs(search.attempts, "judgeable") or [
        pair for pair in _pairs(search.attempts, "eligible") if _bears_out_its_guess(pair[1])
    ]
    natural = [pair for pair in natural if _has_a_penalty(search, pair[1])]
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
        if kind := other_model(option, search):
            raise not_ridge(search, kind)
    if takes_one_feature(search) and not (search.is_documented and search.name == FIT.name):
        raise one_feature(search)
    verbatim = as_documented(search)
    if verbatim and (search.is_documented or not natural):
        return finished(search, Attempt(verbatim.call), verbatim)
    if natural:
        return finished(search, *natural[0])
    if search.is_documented:
        return documented(search)
    if sure := next((each for each in scored if not each.option.call.guesses), None):
        return _inside(search, sure)
    if takes_labels(search):
        raise not_ridge(search, "it takes class labels for y")
    if call := broken_call(search):
        return raising(search, call)
    raise no_reading(search)
