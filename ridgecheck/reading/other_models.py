"""Recognising code that is not linear ridge at all, which is then neither right nor wrong."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.reading.options import Option
from ridgecheck.reading.trials import FIRST, Example, Run

Rerun = Callable[..., Run]
# An iteration meets its conditions of optimality to within this share.
SLACK = 0.02


def other_model(option: Option, rerun: Rerun) -> str:
    """What it is; "" unless that can be shown, since a mere fault has to fail."""

    def ask(sample: Example, **changes: Any) -> Array | None:
        values = rerun(option.call, sample, **changes).values(option.answer)
        return values[0] if values and np.isfinite(values[0]).all() else None

    results = option.operation.results
    if "coef" in results and option.answer.rank == 1 and option.operation.penalty:
        return _by_optimality(ask)
    if results == ("predictions",) and option.is_plausible:
        X = option.runs[0].names["X"]
        got = ask(FIRST, X_new=np.array([X[0], X[1], (X[0] + X[1]) / 2]))
        if got is not None and abs(got[0] + got[1] - 2 * got[2]) > 1e-3 * norm(got):
            return "its predictions are not linear in x, as with an RBF or polynomial kernel"
    if results == ("alpha",) and option.call.design == "X" and _solves_some_kernel(option, ask):
        return "it returns the dual coefficients of a kernel that is not the linear one"
    return ""


def _by_optimality(ask: Callable[..., Array | None]) -> str:
    sample, rng = Example(40, 10, 1.0), np.random.default_rng(0)
    X = rng.standard_normal((sample.n, sample.p))
    y = X @ np.array([3, 2, -2, 1.5, -1, 1, 0.6, -0.3, 0, 0]) + rng.standard_normal(sample.n) / 3
    for lam in (0.2, 5.0, 30.0):
        if (coef := ask(sample, X=X, y=y, lam=lam)) is None or np.count_nonzero(coef) < 4:
            continue
        for centred, scaled in product((False, True), repeat=2):
            Z, t = X - centred * X.mean(axis=0), y - centred * y.mean()
            scale = X.std(axis=0) if scaled else 1.0
            if kind := _kind(Z.T @ (t - Z @ coef) / scale, coef * scale):
                return kind
    return ""


def _kind(pull: Array, coef: Array) -> str:
    """At a minimum, the pull of the data on each coefficient is balanced by the penalty's."""
    used = coef != 0
    terms = np.c_[np.sign(coef), coef][used]
    absolute, squared = np.linalg.lstsq(terms, pull[used], rcond=None)[0]
    size = float(np.abs(pull[used]).max())
    if not norm(pull[used] - terms @ [absolute, squared]) < SLACK * norm(pull[used]):
        return ""
    if coef.min() == 0 and pull[~used].min() < -abs(absolute) - SLACK * size:
        return "it keeps its coefficients from being negative"
    if absolute > size / 10 and np.abs(pull[~used]).max(initial=0) < absolute * (1 + SLACK):
        return "it penalises |b|, as a lasso or an elastic net does"
    return ""


def _solves_some_kernel(option: Option, ask: Callable[..., Array | None]) -> bool:
    """For any symmetric K, (a2 - a1)'y = (lam1 - lam2) a1'a2."""
    first, second, y = ask(FIRST), ask(FIRST, lam=3 * FIRST.lam), option.runs[0].names["y"]
    if first is None or second is None:
        return False
    factor = (first - second) @ y / (2 * FIRST.lam * first @ second)
    return bool(np.isclose(factor, [1, FIRST.n], rtol=1e-4).any())
