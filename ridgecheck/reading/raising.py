"""When no call gives an answer: telling a fault in the code from a call that it does not take."""

import re
from itertools import product

import numpy as np

from ridgecheck.candidates.solver import Reply
from ridgecheck.explain.probing import CLOSE, COMMON, misfit
from ridgecheck.operations import FIT
from ridgecheck.operations.predict import PREDICT
from ridgecheck.reading.answers import answers
from ridgecheck.reading.calls import DESIGN, RESPONSE, UNNAMED, Call
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.trials import FIRST, posed

# The second is square once it has a column of ones.
SQUARES = FIRST._replace(n=5, p=5), FIRST._replace(n=6, p=5)
# No argument is to blame for these.
OWN_FAULT = re.compile(
    r"^(NameError|UnboundLocalError)|^AttributeError: (module|`np\.)|(was|now|been) removed"
    r"|__init__\(\) got an unexpected keyword"
)
OF_COLUMNS = re.compile(r"axis|\.T\b|@|dot|matmul|einsum|linalg|shape\[-?1|\]\[|, ?:|:,|\(0\)")
# NumPy once took an array of one element for a number.
ARRAY_AS_NUMBER = re.compile(r"only 0-dimensional arrays|array element with a sequence\.$")


def broken_call(search: Search) -> Call | None:
    """The natural call, if it is shown to raise through the code's own fault."""
    if not (natural := _natural(search)) or not natural[0].error:
        return None
    for attempt in natural:
        if OWN_FAULT.search(attempt.error) or _fails_its_own_type(attempt):
            return attempt.call
    if ARRAY_AS_NUMBER.search(natural[0].error) and all(each.error for each in natural):
        return natural[0].call
    upright = (each for each in natural if each.error and not each.call.form.in_columns)
    return next((each.call for each in upright if _fits_a_square(search, each.call)), None)


def takes_one_feature(search: Search) -> bool:
    """The natural call returns on a vector. On a matrix it raises, or else its text has nothing
    to do with columns and its slope is right."""
    if not (search.attempts and search.attempts[0].call.is_natural):
        return False
    attempt, lone = search.attempts[0], FIRST._replace(p=1)
    vectors = {name: getattr(posed(PREDICT, lone), name)[:, 0] for name in ("X", "X_new")}
    if (run := search.run(attempt.call, lone, **vectors)).error or attempt.error:
        return not run.error
    if OF_COLUMNS.search(search.source):
        return False
    numbers = (leaf for leaf in search.leaves(attempt.call, run) if not leaf.shape)
    slopes = [Reply((np.ravel(run.evaluate(leaf.source)),)) for leaf in numbers]
    return any(
        misfit([(posed(FIT, lone), slope)], convention) < CLOSE
        for slope, convention in product(slopes, COMMON)
    )


def takes_labels(search: Search) -> bool:
    """A natural call raises on real responses, and returns on whole numbers."""
    labels = np.arange(FIRST.n) % 2
    natural = [each for each in search.attempts if each.call.is_natural and each.call.design == "X"]
    first = [each for each in natural if each.call.essence == natural[0].call.essence]
    by_error = {each.error: each.call for each in reversed(first)}
    return "" not in by_error and any(
        not search.run(call, FIRST, y=labels).error for call in by_error.values()
    )


def _natural(search: Search) -> list[Attempt]:
    """The forms of the first call, if it takes no further input and at most one role is unnamed."""
    if not search.attempts:
        return []
    first = search.attempts[0].call
    is_sure = first.is_natural and not (first.binding.fillers or first.takes_weights)
    is_named = is_sure and first.binding.cost < 2 * UNNAMED
    return [each for each in search.attempts if is_named and each.call.essence == first.essence]


def _fails_its_own_type(attempt: Attempt) -> bool:
    """It asks of an array what the type that it is annotated with does not have."""
    binding, wanted = attempt.call.binding, attempt.call.form.container.annotated
    slots = [binding.slot(role) for role in (DESIGN, RESPONSE)]
    return bool(re.match(r"AttributeError: '(numpy.ndarray|Tensor)'", attempt.error)) and all(
        slot and re.search(wanted, slot.annotation) and "|" not in slot.annotation for slot in slots
    )


def _fits_a_square(search: Search, call: Call) -> bool:
    """Then it has mixed up rows and columns."""
    if call.design != "X" or call.form.as_kernel or call.form.ones:
        return False
    runs = (run for each in SQUARES if not (run := search.run(call, each)).error)
    return any(
        any(answers(FIT, (run.sample.p,), call, search.leaves(call, run), False, run.sample.n))
        for run in runs
    )
