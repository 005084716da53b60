"""Reading a descent whose own step and count of steps do not reach the answer."""

import re
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from ridgecheck.arrays import norm
from ridgecheck.reading.names import compact
from ridgecheck.reading.options import Option
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.trials import EXAMPLES, FIRST

# With these, a descent converges on the mild examples under each usual convention.
SETTINGS = {
    r"lr|(learn(ing)?)?rate|eta0?|step(size)?|alpha": "0.05",
    r"\w*(iter\w*|epochs?|steps)": "800",
}


class Descent(NamedTuple):
    option: Option  # with its own settings, which are the ones that are judged
    cause: str


def descent(search: Search, attempt: Attempt) -> Descent | None:
    """Other settings show where its answer is, and that its gradient is right."""
    taken = [slot.name for slot, _ in attempt.call.binding.values]
    settings = [
        (slot, value)
        for slot in attempt.call.binding.site.slots
        for names, value in SETTINGS.items()
        if slot.name not in taken and re.fullmatch(names, compact(slot.name))
    ]
    if not attempt.judgeable or len({value for _, value in settings}) < len(SETTINGS):
        return None
    if attempt is search.attempts[0] and attempt.judgeable[0].match:
        return None
    mild = [each._replace(is_mild=True) for each in EXAMPLES]
    options = search.attempt(attempt.call.giving(settings), mild).eligible
    rarer = options[: attempt is search.attempts[0]]  # which take longer to find
    for option in chain((each for each in options if each.is_common), rarer):
        if option.match:
            values = " and ".join(f"{slot.name}={value}" for slot, value in settings)
            return Descent(
                replace(option, call=attempt.call, runs=attempt.judgeable[0].runs),
                f"Its descent stops short, or diverges. With {values}, on columns of unit scale, "
                f"it reached the minimum of {option.match.convention}. So look at its step and "
                "its stopping rule, and not at its gradient.",
            )
    return None


def divergence(search: Search, option: Option) -> str:
    """A step that suits the examples is too long for the same problem in larger units."""
    names = [compact(slot.name) for slot in option.call.binding.site.slots]
    if not (option.match and all(any(map(re.compile(each).fullmatch, names)) for each in SETTINGS)):
        return ""
    X = option.runs[0].names["X"]
    got = search.run(option.call, FIRST, X=1e3 * X).values(option.answer)
    if not got or norm(got[0]) < 1e6 * norm(option.values[0][0]):
        return ""
    return (
        "Its gradient is right, but its step is fixed, so it diverges once X or the penalty is "
        "large. Take the step from the data, such as 1 / (sum of squares of X + lam), in the "
        "units of its loss."
    )
