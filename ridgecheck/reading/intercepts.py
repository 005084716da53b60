"""Recognising a penalised intercept beside centred columns, which no convention describes."""

import numpy as np

from ridgecheck.candidates.solver import Reply
from ridgecheck.explain.probing import identify
from ridgecheck.operations import FIT
from ridgecheck.operations.predict import PREDICT
from ridgecheck.reading.options import Option
from ridgecheck.reading.searching import Search
from ridgecheck.reading.trials import FIRST, SECOND, posed


def shrunk_mean(option: Option, search: Search) -> str:
    """On a centred y it is standardised ridge, and a constant y is shrunk by the penalty."""
    if option.operation not in (FIT, PREDICT):
        return ""
    level = search.run(option.call, FIRST, y=np.ones(FIRST.n)).values(option.answer)
    shares = FIRST.n / (FIRST.n + FIRST.lam), 1 / (1 + FIRST.lam)
    if not (level and any(np.allclose(level[-1], share, 1e-5) for share in shares)):
        return ""
    calls = []
    for sample in (FIRST, SECOND):
        plain = posed(option.operation, sample)
        plain = plain.but(y=plain.y - plain.y.mean())
        calls.append(
            (plain, Reply(search.run(option.call, sample, y=plain.y).values(option.answer)))
        )
    match = identify(calls) if all(reply.values for _, reply in calls) else None
    if match and match.convention.standardize and match.convention.intercept == "free":
        return (
            "It standardises X and then penalises the intercept, which pulls the mean of y towards "
            "zero. Set that entry of the penalty to 0."
        )
    return ""
