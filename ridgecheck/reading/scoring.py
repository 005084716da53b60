"""Reading a function that returns only its score on test rows, by the fit behind that score."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ridgecheck.operations import FIT
from ridgecheck.operations.predict import PREDICT
from ridgecheck.reading.calls import NEW_RESPONSE, Call
from ridgecheck.reading.options import Option
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.trials import EXAMPLES, Example
from ridgecheck.scores import AGREEMENT, SCORES, is_score

OTHER_SHAPES = Example(5, 8, 0.9), Example(7, 7, 0.2), Example(230, 2, 40.0), Example(33, 1, 1.0)


class Scored(NamedTuple):
    attempt: Attempt
    option: Option
    remark: str


def behind_a_score(search: Search, attempt: Attempt) -> list[Scored]:
    """A variable stands for the answer only if what is returned is a usual score of it."""
    call = attempt.call
    is_scoring = attempt.leaves and call.binding.slot(NEW_RESPONSE) and call.is_natural
    is_function = not search.is_model and inspect.isfunction(inspect.unwrap(search.subject))
    has_no_answer = not any(each.judgeable for each in search.attempts)
    return list(_scored(search, call)) if is_scoring and is_function and has_no_answer else []


def _scored(search: Search, call: Call) -> Iterator[Scored]:
    attempt = search.attempt(call._replace(looks_inside=True), [*EXAMPLES, *OTHER_SHAPES])
    returned = [each.source for each in attempt.leaves if "['return']" in each.source]
    # Predictions come first: a fault may lie between the coefficients and them.
    for operation in (PREDICT, FIT):
        for option in attempt.options:
            if option.operation is operation and (score := _score_of(option, returned)):
                remark = (
                    f"It returns only a score, so its variable {option.answer.leaf.name} is "
                    f"judged, and the score is held to be the {score[0]}."
                )
                option = replace(option, call=option.call._replace(score=score))
                yield Scored(replace(attempt, options=[option]), option, remark)


def _score_of(option: Option, returned: list[str]) -> tuple[str, str] | None:
    with suppress(Exception), np.errstate(all="ignore"):
        pairs = []
        for run, values in zip(option.runs, option.values, strict=True):
            rows = run.names["X_new"]
            got = values[0] if option.operation is PREDICT else rows @ values[0] + sum(values[1:])
            pairs.append((run.names["y"][: len(rows)], got))
        for source, (kind, score) in product(returned, SCORES.items()):
            varies = np.ptp([score(*pair) for pair in pairs]) > 10 * AGREEMENT
            numbers = (run.evaluate(source) for run in option.runs)
            if varies and all(map(partial(is_score, kind), numbers, *zip(*pairs, strict=True))):
                return kind, source
    return None
