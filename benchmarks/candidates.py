"""A user's solvers in the asv suite. Each cell is tried in a child process before it is timed."""

import os
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.history import CHECKOUT
from ridgecheck.bench import journal
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.records import EXCUSED, Result
from ridgecheck.bench.settings import JOURNAL_VARIABLE, candidate_targets, is_quick
from ridgecheck.bench.timing import Call

# The functions import these for themselves, since early commits cannot load candidates.
if TYPE_CHECKING:
    from ridgecheck.bench.entrant import Showing

CANDIDATES = candidate_targets()
PATIENCE_SECONDS = 2.0 if is_quick() else 10.0


def candidate_fit(name: str, heat: Heat) -> Call:
    """Return the call to time. A wrong answer fails the cell, so that it gets no time."""
    from ridgecheck.candidates.loading import Target
    from ridgecheck.candidates.local import LocalSolver
    from ridgecheck.candidates.meeting import meet

    showing = _try(name, heat)
    if showing.status != "ok":
        raise RuntimeError(f"{name}: {showing.status}: {showing.reason}")
    with chdir(CHECKOUT):
        meet(solver := LocalSolver(Target(CANDIDATES[name])))
    fit = solver.candidate.operations["fit"]
    X, y, lam = showing.problem.inputs().values()
    if showing.changes_inputs:
        return lambda: fit(X.copy(), y.copy(), lam)
    return partial(fit, X, y, lam)


def candidate_error(name: str, heat: Heat) -> float:
    showing = _try(name, heat)
    if showing.error is None:
        raise RuntimeError(f"{name}: {showing.status}: {showing.reason}")
    return showing.error


def _try(name: str, heat: Heat) -> "Showing":
    from ridgecheck.bench.entrant import Entrant
    from ridgecheck.candidates.loading import Target

    with (
        chdir(CHECKOUT),
        closing(Entrant(name, Target(CANDIDATES[name]), PATIENCE_SECONDS)) as entrant,
    ):
        entrant.warm_up()
        showing = entrant.attempt(heat.dataset())
    if path := os.environ.get(JOURNAL_VARIABLE):
        journal.append(
            Path(path), name, heat, Result(showing.status, showing.reason, showing.error)
        )
    if showing.status in EXCUSED:
        raise NotImplementedError(showing.reason)
    return showing
