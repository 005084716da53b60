"""Recognising code that is not linear ridge at all, which is then neither right nor wrong."""

import re
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.candidates.solver import Reply
from ridgecheck.explain.probing import CLOSE, COMMON, Call, identify, misfit
from ridgecheck.operations import FIT
from ridgecheck.problems.problem import Problem
from ridgecheck.reading.calls import DESIGN
from ridgecheck.reading.options import Option
from ridgecheck.reading.searching import Search
from ridgecheck.reading.trials import FIRST, SECOND, Example, posed

Ask = Callable[..., Array | None]
Recoding = Callable[[Array], Array]
Posed = tuple[Problem, Array | None]
# An iteration meets its conditions of optimality to within this share.
SLACK = 0.02
# Each with the sign of it in the code, the function that undoes it, and itself.
RECODINGS: list[tuple[str, str, Recoding, Recoding]] = [
    ("it fits the logarithm of y", "log", np.exp, np.log),
    ("it fits the logarithm of y", "log", np.expm1, np.log1p),
    ("it takes y for class labels", r"\* ?\S+ ?- ?1\b", lambda y: (y + 1) / 2, lambda y: 2 * y - 1),
]
SPLITTING = re.compile(r"(\b|_)(test|val|valid|validation|holdout|split)(\b|_)", re.I)
CLIPPING = re.compile(r"clip|clamp|maximum|minimum|\b(max|min)\(")


def other_model(option: Option, search: Search) -> str:
    """What it is; "" unless that can be shown, since a mere fault has to fail."""
    ask, results = partial(_ask, option, search), option.operation.results
    if "coef" in results and option.answer.rank == 1 and option.operation.penalty:
        kind = _by_optimality(ask) or _on_unit_rows(option, ask) or _resists_outliers(ask)
        kind = kind or _on_another_y(option, ask, search.source)
        return kind or _on_some_rows(option, ask, search.source)
    if results == ("predictions",):
        kind = post_processed(option, search) or _curved(ask) * option.is_plausible
        return kind or _resists_outliers(ask) or _on_another_y(option, ask, search.source)
    takes_rows = option.call.design == "X" and option.call.binding.slot(DESIGN)
    if results == ("alpha",) and takes_rows and _solves_some_kernel(option, ask):
        return "it returns the dual coefficients of a kernel that is not the linear one"
    return ""


def post_processed(option: Option, search: Search) -> str:
    """What it makes of its predictions, if it does not return them as they are."""
    ask, rng = partial(_ask, option, search), np.random.default_rng(0)
    plain = posed(option.operation, FIRST)
    above = plain.y > np.median(plain.y)
    # A line that passes through the data, and runs far beyond them on both sides.
    steps = np.sinh(np.linspace(-14, 14, 113))
    line = plain.X.mean(axis=0) + steps[:, None] * rng.uniform(0.5, 1, FIRST.p)
    got = ask(FIRST, X_new=line)
    if got is None or got.shape != steps.shape or len(set(got)) == len(got):
        return ""
    for y in (1.0 * above, 2.0 * above - 1):
        labels = ask(FIRST, X_new=line, y=y)
        if labels is not None and set(labels) in ({0, 1}, {-1, 1}):
            return "it predicts class labels"
    inside = (got.min() < got) & (got < got.max())
    if inside.sum() > 2 and CLIPPING.search(search.source):
        straight = np.polyval(
            np.polyfit(steps[inside], got[inside], 1, w=1 / np.hypot(1, steps[inside])), steps
        )
        if np.allclose(np.clip(straight, got.min(), got.max()), got, 1e-4, 1e-4):
            return "it clips its predictions to a range"
    return ""


def _ask(option: Option, search: Search, sample: Example, **changes: Any) -> Array | None:
    values = search.run(option.call, sample, **changes).values(option.answer)
    return values[0] if values and np.isfinite(values[0]).all() else None


def _curved(ask: Ask) -> str:
    """A singular system gives noise, which is no curve: it changes with the last digits of X."""
    X = posed(FIT, FIRST).X
    rows = np.array([X[0], X[1], (X[0] + X[1]) / 2])
    got, again = (ask(FIRST, X=X * factor, X_new=rows) for factor in (1, 1 + 1e-10))
    if got is None or again is None:
        return ""
    if abs(got[0] + got[1] - 2 * got[2]) > 1e-3 * norm(got) + 1e3 * norm(got - again):
        return "its predictions are not linear in x, as with an RBF kernel or polynomial features"
    return ""


def _resists_outliers(ask: Ask) -> str:
    """An outlier moves the answer a little, and no further when it is a hundred times as far."""
    sample = Example(40, 4, 0.6)
    y = posed(FIT, sample).y
    got: list[Array] = []
    for size in (1e3, 1e5, -1e3):
        answer = ask(sample, y=y + size * (np.arange(sample.n) == 7))
        if answer is None or (got and norm(answer - got[0]) > norm(got[0]) / 2):
            return ""
        got.append(answer)
    near, far, opposite = got
    if norm(far - near) < norm(opposite - near) / 10:
        return "it limits the pull of an outlier, as an absolute or a Huber loss does"
    return ""


def _on_both_examples(option: Option, pose: Callable[[Example, Problem], Posed]) -> list[Call]:
    """Each problem that `pose` says was solved, with the answer; none unless both have one."""
    pairs = [pose(sample, posed(option.operation, sample)) for sample in (FIRST, SECOND)]
    calls = [(problem, Reply((got,))) for problem, got in pairs if got is not None]
    return calls if len(calls) == len(pairs) else []


def _on_unit_rows(option: Option, ask: Ask) -> str:
    """The length of a row is ignored, and on rows of length 1 it is ridge."""

    def pose(sample: Example, plain: Problem) -> Posed:
        unit = plain.X / np.linalg.norm(plain.X, axis=1, keepdims=True)
        y = np.sign(plain.y - np.median(plain.y) + 1e-3)  # whose rows it may scale too
        got, again = ask(sample, X=unit, y=y), ask(sample, y=y)
        if got is None or again is None or not norm(got - again) < 1e-4 * norm(got):
            return plain, None
        return plain.but(X=unit, y=y), got

    return "it first scales each row to length 1" * bool(identify(_on_both_examples(option, pose)))


def _on_another_y(option: Option, ask: Ask, source: str) -> str:
    """Given a y that undoes what it does to y, it is ridge. It may take its predictions back."""

    def pose(undo: Recoding, back: Recoding, sample: Example, plain: Problem) -> Posed:
        small = plain.scaled(response=0.1)
        got = ask(sample, y=undo(small.y))
        with np.errstate(all="ignore"):
            return small, None if got is None else back(got)

    for words, sign, undo, do in RECODINGS:
        backs: list[Recoding] = [np.asarray, *[do] * (option.operation is not FIT)]
        for back in backs if re.search(sign, source) else ():
            calls = _on_both_examples(option, partial(pose, undo, back))
            if calls and any(misfit(calls, each) < CLOSE for each in COMMON):
                return words
    return ""


def _on_some_rows(option: Option, ask: Ask, source: str) -> str:
    """It keeps a share of the rows for testing, and is ridge on the others."""

    def pose(sample: Example, plain: Problem) -> Posed:
        got = ask(sample)
        moved = (ask(sample, y=plain.y + row) for row in np.eye(sample.n))
        used = np.flatnonzero([not np.array_equal(each, got) for each in moved])  # type: ignore[arg-type]
        return (plain.rows(used), got) if sample.n / 3 < len(used) < sample.n - 1 else (plain, None)

    is_split = SPLITTING.search(source) and identify(_on_both_examples(option, pose))
    return "it fits only some of the rows, and keeps the others for testing" * bool(is_split)


def _by_optimality(ask: Ask) -> str:
    sample, rng = Example(40, 10, 1.0), np.random.default_rng(0)
    X = rng.standard_normal((sample.n, sample.p))
    y = X @ np.array([3, 2, -2, 1.5, -1, 1, 0.6, -0.3, 0, 0]) + rng.standard_normal(sample.n) / 3
    for lam in (0.2, 5.0, 30.0):
        coef = ask(sample, X=X, y=y, lam=lam)
        if coef is None or coef.shape != (sample.p,) or np.count_nonzero(coef) < 4:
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


def _solves_some_kernel(option: Option, ask: Ask) -> bool:
    """For any symmetric K, (a2 - a1)'y = (lam1 - lam2) a1'a2."""
    first, second, y = ask(FIRST), ask(FIRST, lam=3 * FIRST.lam), option.runs[0].names["y"]
    if first is None or second is None:
        return False
    factor = (first - second) @ y / (2 * FIRST.lam * first @ second)
    return bool(np.isclose(factor, [1, FIRST.n], rtol=1e-4).any())
