"""refit(datasets, lam): one model is fitted to each (X, y) in turn, and answers for the last."""

from dataclasses import replace
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.comparison import Expected
from ridgecheck.conventions import Convention
from ridgecheck.operations.operation import Effort
from ridgecheck.operations.stream import STREAM
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.problems.problem import Problem


def _of_both(problem: Problem, convention: Convention, right: Expected) -> Array:
    X, y = map(np.concatenate, zip(*REFIT.packed(problem.inputs())[0], strict=True))
    return REFIT.exact(problem.but(X=X, y=y), convention, right.rounding).quantities[0].exact


def refit_reference(datasets: list[Any], lam: float) -> Any:
    from ridgecheck import reference

    X, y = datasets[-1]
    return reference.fit(X, y, lam, intercept=True)


REFIT = replace(
    STREAM,
    name="refit",
    in_words="a second fit of one model",
    further=(PENALTY,),
    # The earlier data have the same shape, which a stale cache needs, and are no harder.
    packing={"datasets": "[(X[::-1, ::-1] / 2, -y), (X, y)]", "lam": "lam"},
    capabilities=frozenset({"multi_target"}),
    effort=Effort(200, 6, large=((1031, 19),), huge=(), crosses=False),
    reference=refit_reference,
    probing_order=None,
    remedy=None,
    slips={"The earlier data still count. Clear the sums at the start of each fit.": _of_both},
)
