"""The terms of the bounds. Each is there for a method that would be accused without it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ridgecheck.bounds.rounding import FIRST_ORDER_LIMIT

Function = TypeVar("Function", bound=Callable[..., Any])


class Term(NamedTuple):
    function: Callable[..., Any]
    needed_by: str


TERMS: dict[str, Term] = {}


def term(needed_by: str) -> Callable[[Function], Function]:
    """List a term. The tests take out each one in turn, and show a correct solver failing."""

    def register(function: Function) -> Function:
        TERMS[function.__name__] = Term(function, needed_by)
        return function

    return register


def first_order(perturbation: float, bound: float) -> float:
    """A bound that holds only while the relative perturbation behind it is small."""
    return bound if perturbation < FIRST_ORDER_LIMIT and bound == bound else np.inf
