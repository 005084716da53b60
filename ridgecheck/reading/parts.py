"""Holding the parts of a result to what their names say."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from ridgecheck.conventions import Convention
from ridgecheck.explain.probing import LOOSE, misfit
from ridgecheck.operations import FIT, OPERATIONS
from ridgecheck.reading.options import Option
from ridgecheck.reading.searching import Attempt, Search


def named_parts(search: Search, attempt: Attempt, chosen: Option) -> Iterable[Option]:
    """Such as standard errors, or fitted values, beside the coefficients."""
    for operation in OPERATIONS.values():
        if not operation.claimed_as or operation is chosen.operation:
            continue
        named = [
            each
            for each in attempt.options
            if each.operation is operation
            and re.search(operation.claimed_as, each.answer.leaf.name.lower())
        ]
        if operation.forms:
            yield from islice((each for each in named if each.is_plausible), 1)
        elif chosen.operation is FIT and chosen.match and not search.may_iterate:
            yield from _under_its_definition(named, chosen.match.convention)


def _under_its_definition(named: list[Option], convention: Convention) -> list[Option]:
    """A wrong part is judged before a right one. A whole number is a count, and no result."""
    parts = []
    for leaf in dict.fromkeys(each.answer.leaf for each in named):
        own = [each for each in named if each.answer.leaf == leaf]
        own += [
            replace(own[0], answer=own[0].answer._replace(transform=each))
            for each in own[0].operation.variants
        ]
        own = [each for each in own if each.is_plausible and np.any(each.values[0][0] % 1)]
        pairs = [(misfit(each.calls, convention), each) for each in own]
        parts += [min(pairs, key=lambda pair: min(pair[0], 2 * LOOSE))] if pairs else []
    return [each for _, each in sorted(parts, key=lambda pair: pair[0] < LOOSE)[:1]]
