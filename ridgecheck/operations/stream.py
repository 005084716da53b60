"""stream(batches, lam): the fit to all the rows of a list of (X, y)."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.fit import FIT
from ridgecheck.operations.operation import Effort, Operation, Remedy
from ridgecheck.problems.arguments import BATCH_ENDS, PENALTY
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    return FIT.exact(problem.recast(FIT), convention, rounding)


def in_mpmath(problem: Problem, convention: Convention) -> Iterable[Sequence[Any]]:
    return FIT.in_mpmath(problem.recast(FIT), convention)


def _penalty_for_each_batch(problem: Problem, convention: Convention, right: Expected) -> Array:
    heavier = problem.but(lam=problem.lam * len(problem.ends))
    return exact(heavier, convention, right.rounding).quantities[0].exact


def _last_batch_alone(problem: Problem, convention: Convention, right: Expected) -> Array:
    last = problem.rows(np.arange(*(0, *problem.ends)[-2:]))
    return exact(last, convention, right.rounding).quantities[0].exact


def stream_reference(batches: list[Any], lam: float) -> Any:
    from ridgecheck import reference

    return reference.stream(batches, lam, intercept=True)


STREAM = Operation(
    name="stream",
    in_words="its fit in batches",
    is_usual=True,
    further=(PENALTY, BATCH_ENDS),
    packing={"batches": "[(X[a:b], y[a:b]) for a, b in zip([0, *ends], ends)]", "lam": "lam"},
    results=FIT.results,
    capabilities=frozenset({"multi_target", "float32", "integer"}),
    effort=Effort(1200, 12, large=((1031, 19), (23, 271), (263, 131)), huge=((20_011, 31),)),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=stream_reference,
    probing_order=12,
    remedy=Remedy(
        "summed products, and an updated inverse, square the condition number",
        "update a QR factor",
        "R = np.zeros((0, batches[0][0].shape[1] + 1))\n"
        "for X, y in batches:\n"
        '    R = np.linalg.qr(np.vstack([np.c_[X, y], R]), "r")\n'
        "U, s, Vt = np.linalg.svd(R[:, :-1], full_matrices=False)\n"
        "coef = Vt.T @ (s / (s * s + lam) * (U.T @ R[:, -1]))",
    ),
    slips={
        "The penalty is added again with each batch. Add it once.": _penalty_for_each_batch,
        "Only the last batch counts. Keep the sums of the earlier ones.": _last_batch_alone,
    },
)


@STREAM.law()
def any_batches(trial: Trial) -> Outcome:
    """The fit does not depend on how the rows are cut into batches."""
    n = len(trial.problem.y)
    at_once, one_by_one = trial.ask(ends=(n,)), trial.ask(ends=tuple(range(1, n + 1)))
    return equal(at_once.value, one_by_one.value, at_once.error + one_by_one.error)
