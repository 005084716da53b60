"""Making a failing problem small enough, and its numbers round enough, to check on paper."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ridgecheck.explain.simplifying import (
    complexity,
    entries,
    fewest,
    keeping,
    plainer_entry,
    simpler,
    without_features,
)
from ridgecheck.problems.problem import Problem

TRIES = 1500


class Exhausted(Exception):
    """Raised by the test to end the search at the best problem so far."""


def shrink(problem: Problem, fails: Callable[[Problem], bool], budget: int = TRIES) -> Problem:
    """Greedy: take any simpler problem that still fails, until none does.

    The budget counts tries, with a large problem counting as many, so the result does not depend
    on the clock.
    """
    best, seen = problem, set()

    def improves(trial: Problem) -> bool:
        nonlocal best, budget
        if complexity(trial) >= complexity(best) or (digest := trial.digest()) in seen:
            return False
        seen.add(digest)
        budget -= 1 + min(trial.X.size // 4000, 30)
        if budget < 0:
            raise Exhausted
        if found := fails(trial):
            best = trial
        return found

    with suppress(Exhausted), np.errstate(all="ignore"):
        while any(map(improves, without_features(best))):
            pass
        for axis in range(1 + best.operation.design.has_columns):
            passing, failing = fewest(best, axis) - 1, best.X.shape[axis]
            while failing - passing > 1:  # bisect on the leading rows, then columns
                middle = (passing + failing) // 2
                if improves(keeping(best, axis, np.arange(middle))):
                    failing = middle
                else:
                    passing = middle
        start = None
        while best is not start:
            start = best
            while any(map(improves, simpler(best))):
                pass
            for kind, index in entries(best):
                while any(map(improves, plainer_entry(best, kind, index))):
                    pass
    return best
