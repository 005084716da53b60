"""Taking one term out of the bounds, to see which correct solver needs it."""

import sys
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import eigh

from ridgecheck import Candidate
from ridgecheck.bounds.terms import TERMS
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.candidates.meeting import meet
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import judge
from tests.zoo import correct


def kernel_by_default_eigh(K, y, lam):
    """It is not in the zoo, because on rare kernels its vectors are far from orthogonal."""
    values, vectors = eigh(K)
    return vectors @ (vectors.T @ y / (values + lam))


SOLVERS = correct.SOLVERS | {
    "kernel_by_default_eigh": (Candidate(kernel=kernel_by_default_eigh), "direct")
}
WITNESSES = Path(__file__).with_name("data") / "term_witnesses.json"


@cache
def held_to_its_grade(name):
    candidate, grade = SOLVERS[name]
    if isinstance(candidate.accuracy, str):
        candidate = replace(candidate, accuracy=grade)
    solver = LocalSolver(Target(candidate))
    meet(solver)
    return solver


@contextmanager
def without(name):
    """Gives the list of the calls that were answered with zero."""
    function, calls = TERMS[name].function, []

    def nothing(*values):
        calls.append(values)
        return np.zeros_like(function(*values))[()]

    with pytest.MonkeyPatch.context() as patch:
        for module in list(sys.modules.values()):
            if module.__name__.startswith("ridgecheck") and vars(module).get(name) is function:
                patch.setattr(module, name, nothing)
        yield calls


def excess(solver, problem):
    """The error over the bound of the solver's grade. A breakdown that fails counts as 2."""
    with suppress(NoVerdict):
        made = judge(solver, problem)
        if made.comparisons and np.isfinite(made.comparisons[0].got).all():
            return made.miss(made.required).ratio
        return 2.0 * (not made.is_right)
    return 0.0


def neighbours(problem, count=12):
    """The problem in slightly other units, since another BLAS rounds differently."""
    return [problem.scaled(1 + step / 97, 1 + step / 89) for step in range(count)]
