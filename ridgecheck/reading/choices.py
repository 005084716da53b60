"""The choice of penalty that comes with a fit, and the fit that comes with the choice."""

import re
from collections.abc import Iterable

from ridgecheck.explain.probing import LOOSE, misfit
from ridgecheck.operations import FIT
from ridgecheck.operations.select import SELECT
from ridgecheck.operations.tuned import TUNED
from ridgecheck.reading.calls import ONE_IN_A_GRID, RESPONSE
from ridgecheck.reading.fillers import ONE_ROW_TO_A_FOLD
from ridgecheck.reading.names import words
from ridgecheck.reading.options import Option
from ridgecheck.reading.proposing import with_single_rows
from ridgecheck.reading.searching import Search
from ridgecheck.reading.trials import TELLING_CHOICES

SQUARING = re.compile(r"\*\* ?2\b|mse|squared?[_(]", re.I)
# Any of these may give another choice from the same held-out errors, or other folds.
OTHER_CHOOSING = re.compile(
    r"abs|mae|sqrt|rmse|norm\(|corr|pearson|spearman|r2|median|(1|one)_?se|"
    r"time|roll|block|group|gap",
    re.I,
)


def choice_beside(search: Search, fit: Option) -> list[Option]:
    if fit.call.penalty != ONE_IN_A_GRID:
        return []
    own = _choice_of_a_model(search, fit) if search.is_model else []
    return own or _choice_by_its_folds(search, fit)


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


def at_its_choice(search: Search, fit: Option) -> Iterable[Option]:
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


def _likeliest_choices(options: Iterable[Option]) -> list[Option]:
    """Unless one is named as the best, any of them may be the variable of its loop."""
    choices = [each for each in options if each.operation is SELECT and each.is_on_each_grid]
    return [each for each in choices if re.search("best|opt", each.answer.leaf.name)] or choices
