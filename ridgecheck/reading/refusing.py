"""What the user is told when there is nothing to judge."""

from textwrap import shorten

from ridgecheck.errors import UsageError
from ridgecheck.reading.binding import beyond_guessing
from ridgecheck.reading.searching import Attempt, Search
from ridgecheck.reading.trials import FIRST

MOST_SHOWN = 5


def not_ridge(search: Search, kind: str) -> UsageError:
    return UsageError(
        f"{search.target.name} is not linear ridge regression: {kind}. ridgecheck has no verdict "
        "on it. If it can work as ridge, set that with --with NAME=VALUE. For a kernel "
        "method, name "
        "the function that takes K."
    )


def not_the_pinned_reading(search: Search, key: str) -> UsageError:
    return UsageError(
        f"The baseline pins the call, and {search.target.name} no longer answers to it:\n    "
        f"{key}\n"
        f"{_tried(search)}If its interface was meant to change, pass --update-baseline."
    )


def one_feature(search: Search) -> UsageError:
    lines = ["X = X[:, 0]", *search.attempts[0].call.lines(search.variable)]
    return UsageError(
        f"{search.target.name} takes one feature only. {_wrapper(lines)}\n\n"
        "    candidate = ridgecheck.Candidate(fit=fit, accepts=lambda X, y: X.shape[1] == 1)"
    )


def no_reading(search: Search) -> UsageError:
    name, variable = search.target.name, search.variable
    if not search.bindings:
        cause = (
            f"{name} has no parameters that could take X, y and a penalty. ridgecheck has to vary "
            "all three.\n"
        )
    elif missing := beyond_guessing(search.bindings[0]):
        flags = " ".join(f"--with {each}=VALUE" for each in missing)
        cause = (
            f"{name} also needs {', '.join(missing)}, which ridgecheck will not guess. Pass "
            f"{flags}\n{_tried(search)}"
        )
    else:
        cause = (
            f"No way of calling {name} gave the result of an operation that ridgecheck "
            f"knows.\n{_tried(search)}"
        )
    call = (
        search.attempts[0].call.lines(variable)
        if search.attempts
        else [f"result = {variable}(...)"]
    )
    return UsageError(cause + _wrapper(call))


def _wrapper(lines: list[str]) -> str:
    body = "".join(f"\n        {line}" for line in lines)
    return (
        f"You can fill in this wrapper, and check that:\n\n    def fit(X, y, lam):{body}\n"
        "        return ...  # coef, or (coef, intercept)"
    )


def _tried(search: Search) -> str:
    """The first calls with each outcome."""
    firsts: dict[str, Attempt] = {}
    for attempt in sorted(search.attempts, key=lambda each: bool(each.error)):
        firsts.setdefault(_outcome(attempt), attempt)
    shown = [
        f"    {'; '.join(attempt.call.lines(search.variable))}\n        {outcome}\n"
        for outcome, attempt in list(firsts.items())[:MOST_SHOWN]
    ]
    rows, columns = FIRST.n, FIRST.p
    return (
        f"Of {len(search.attempts)} calls on {rows} rows and {columns} columns:\n{''.join(shown)}"
        * bool(shown)
    )


def _outcome(attempt: Attempt) -> str:
    if attempt.error:
        return f"raised {shorten(attempt.error, 200)}"
    shapes = ", ".join(dict.fromkeys(str(leaf.shape or "a number") for leaf in attempt.leaves))
    return f"gave {shapes or 'no numbers'}"
