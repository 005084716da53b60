"""refit(datasets, lam): one model is fitted to each (X, y) in turn, and answers for the last."""

from dataclasses import replace
from typing import Any

from ridgecheck.operations.operation import Effort
from ridgecheck.operations.stream import STREAM
from ridgecheck.problems.arguments import PENALTY


def refit_reference(datasets: list[Any], lam: float) -> Any:
    from ridgecheck import reference

    X, y = datasets[-1]
    return reference.fit(X, y, lam, intercept=True)


REFIT = replace(
    STREAM,
    name="refit",
    further=(PENALTY,),
    # The earlier data have the same shape, which a stale cache needs, and are no harder.
    packing={"datasets": "[(X[::-1, ::-1] / 2, -y), (X, y)]", "lam": "lam"},
    capabilities=frozenset({"multi_target"}),
    effort=Effort(200, 6, large=((1031, 19),), huge=(), crosses=False),
    reference=refit_reference,
    probing_order=None,
    remedy=None,
    slips={},
)
