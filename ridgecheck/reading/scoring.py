"""Reading a function that returns only its score on test rows, by the fit behind that score."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.operations import FIT
from ridgecheck.operations.predict import PREDICT
from ridgecheck.reading.calls import NEW_RESPONSE, Call
from ridgecheck.reading.options import Option
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.trials import EXAMPLES, Example

OTHER_SHAPES = Example(5, 8, 0.9), Example(7, 7, 0.2), Example(230, 2, 40.0), Example(33, 1, 1.0)
# Of the responses and their predictions.
SCORES: dict[str, Callable[[Array, Array], float]] = {
    "mean squared error": lambda y, got: np.mean((y - got) ** 2),
    "root mean squared error": lambda y, got: np.mean((y - got) ** 2) ** 0.5,
    "half of the mean squared error": lambda y, got: np.mean((y - got) ** 2) / 2,
    "sum of squared errors": lambda y, got: np.sum((y - got) ** 2),
    "mean absolute error": lambda y, got: np.mean(np.abs(y - got)),
    "R²": lambda y, got: 1 - np.mean((y - got) ** 2) / np.var(y),
    "mean squared error over the variance": lambda y, got: np.mean((y - got) ** 2) / np.var(y),
    "relative error": lambda y, got: (np.sum((y - got) ** 2) / np.sum(y**2)) ** 0.5,
    "correlation": lambda y, got: np.corrcoef(y, got)[0, 1],
}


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
            if option.operation is operation and (name := _score_of(option, returned)):
                remark = (
                    f"It returns only a score, so its variable {option.answer.leaf.name} is "
                    f"judged. The score was the {name} in trial calls, and was not checked further."
                )
                yield Scored(replace(attempt, options=[option]), option, remark)


def _score_of(option: Option, returned: list[str]) -> str:
    with suppress(Exception), np.errstate(all="ignore"):
        pairs = []
        for run, values in zip(option.runs, option.values, strict=True):
            rows = run.names["X_new"]
            got = values[0] if option.operation is PREDICT else rows @ values[0] + sum(values[1:])
            pairs.append((run.names["y"][: len(rows)], got))
        for source in returned:
            numbers = [np.ravel(run.evaluate(source))[0] for run in option.runs]
            for name, score in SCORES.items():
                scores = [score(*pair) for pair in pairs]
                if np.ptp(scores) > 1e-3 and np.allclose(numbers, scores, 1e-4, 1e-4):
                    return name
    return ""
