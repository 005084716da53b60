"""The simpler problems that shrinking tries, and what counts as simpler."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.recipes import NEEDS_TWO_ROWS

# Beyond this many entries a problem is only cut down to the size at which it starts to fail.
PAPER_ENTRIES = 64
NUMBER_FIELDS = ("X", "y", "X_new", "Gamma", "sample_weight", "lam", "lams", "gamma")


def complexity(problem: Problem) -> tuple[int, int, int]:
    values = [
        np.ravel(value) for name in NUMBER_FIELDS if (value := getattr(problem, name)) is not None
    ]
    counted = np.concatenate([each[: 4 * PAPER_ENTRIES] for each in values]).tolist()
    size = sum(each.size for each in values) + len(problem.folds or ())
    # Among the very smallest designs, round numbers are worth an extra row or two.
    return len(problem.features), max(problem.X.size, 8), 12 * size + sum(map(ink, counted))


def ink(value: float) -> int:
    """How hard a number is to work with by hand."""
    if abs(value) < 1000 and value == int(value):
        return min(abs(int(value)), 9 + len(str(abs(int(value))))) * 2 + (value < 0)
    if not np.isfinite(value):
        return 1000
    digits, _, exponent = np.format_float_scientific(abs(value), trim="-").partition("e")
    return 16 + 8 * len(digits) + int(digits[0]) + abs(int(exponent)) + (value < 0)


def without_features(problem: Problem) -> Iterator[Problem]:
    features = problem.features
    if features & {"layout", "sparse"}:
        yield problem.but(layout="C")
    if "sample_weight" in features:
        yield problem.but(sample_weight=None)
        yield _scaled_penalty(problem.but(sample_weight=None), 1 / problem.weights.mean())
    if features & {"float32", "integer"}:
        arrays = {
            name: value for name, value in problem.inputs().items() if isinstance(value, np.ndarray)
        }
        yield problem.but(**{name: value.astype(float) for name, value in arrays.items()})
    if isinstance(problem.lam, np.ndarray):
        yield problem.but(lam=float(problem.lam[0]))
    if "zero_lam" in features:
        yield problem.but(lam=1.0)
    if "multi_target" in features:
        for target in range(problem.y.shape[1]):
            lam = problem.lam[target].item() if "per_target_lam" in features else problem.lam
            yield problem.but(y=problem.y[:, target].copy(), lam=lam)


def fewest(problem: Problem, axis: int) -> int:
    return 2 if axis == 0 and problem.operation in NEEDS_TWO_ROWS else 1


def keeping(problem: Problem, axis: int, kept: Array) -> Problem:
    return problem.columns(kept) if axis else problem.rows(kept)


def simpler(problem: Problem) -> Iterator[Problem]:
    yield from without_features(problem)
    yield from _smaller(problem)
    yield from _two_directions(problem)
    if problem.X.size <= 16 * PAPER_ENTRIES:
        yield from _rounder(problem)


def _smaller(problem: Problem) -> Iterator[Problem]:
    (n, p), is_kernel = problem.X.shape, problem.operation == "kernel"
    rows = [np.delete(np.arange(n), row) for row in range(n)[-16:]] * (n > fewest(problem, 0))
    columns = [np.delete(np.arange(p), column) for column in range(p)[-16:]] * (
        p > 1 and not is_kernel
    )
    if problem.X.size > 16 * PAPER_ENTRIES:
        rows, columns = rows[-1:], columns[-1:]
    yield from map(problem.rows, rows)
    yield from map(problem.columns, columns)
    if rows and columns:  # a fault of square or wide designs needs both to go at once
        for cut in (max(min(n, p) // 2, 1), 1):
            if n - cut >= fewest(problem, 0):
                yield problem.rows(np.arange(n - cut)).columns(np.arange(p - cut))
    for name in ("X_new", "Gamma", "lams"):
        value = getattr(problem, name)
        if value is not None and len(value) > 1:
            yield problem.but(**{name: value[: len(value) // 2]})
            yield from (
                problem.but(**{name: np.delete(value, row, 0)}) for row in range(len(value))[:8]
            )
    for target in range(
        problem.y.shape[1] if problem.y.ndim == 2 and problem.y.shape[1] > 1 else 0
    ):
        lam = np.delete(problem.lam, target) if isinstance(problem.lam, np.ndarray) else problem.lam
        yield problem.but(y=np.delete(problem.y, target, axis=1), lam=lam)
    if problem.folds and len(problem.folds) > 2:
        yield problem.but(folds=(*problem.folds[:-2], np.concatenate(problem.folds[-2:])))


def _two_directions(problem: Problem) -> Iterator[Problem]:
    """The top singular value and a lesser one on a diagonal, where rounding the entries cannot
    disturb them. Each row also comes mirrored, which keeps the spectrum under centring."""
    if problem.features or problem.folds or not 4 < problem.X.size <= 16 * PAPER_ENTRIES:
        return
    for X in (problem.X, problem.X - problem.X.mean(axis=0)):
        top, *lesser = np.linalg.svd(X, compute_uv=False)
        for value in lesser[::-1][:4]:
            diagonal = _significant(np.diag([top, value]), 1)
            two = problem if problem.operation == "kernel" else problem.columns(np.arange(2))
            yield two.but(X=diagonal, y=np.array([0.0, 1.0]))
            if problem.operation != "kernel":
                yield two.but(X=np.vstack([diagonal, 0 - diagonal]), y=np.array([0.0, 1, 0, -1]))


def _with(problem: Problem, **values: Any) -> Problem:
    """New numbers in the old types."""
    for name, value in values.items():
        old = getattr(problem, name)
        if isinstance(old, np.ndarray):
            values[name] = np.ascontiguousarray(np.asarray(value) + 0.0).astype(old.dtype)
        else:
            values[name] = float(value)
    return problem.but(**values)


def _scaled_penalty(problem: Problem, factor: float) -> Problem:
    powers = {"lam": 1, "lams": 1, "Gamma": 0.5}
    present = {
        name: getattr(problem, name) for name in powers if getattr(problem, name) is not None
    }
    return _with(
        problem, **{name: value * factor ** powers[name] for name, value in present.items()}
    )


def _rescaled(problem: Problem, design: float, response: float) -> Problem:
    """The same problem in other units."""
    changes = {"X": problem.X * design, "y": problem.y * response}
    if problem.X_new is not None:
        changes["X_new"] = problem.X_new * design
    if problem.gamma is not None:
        changes["gamma"] = problem.gamma * np.square(response / design)
    factor = design if problem.operation == "kernel" else design * design
    return _scaled_penalty(_with(problem, **changes), factor)


def _significant(values: Any, digits: int) -> Array:
    rounded = [float(f"{value:.{digits - 1}e}") for value in np.ravel(values).tolist()]
    return np.reshape(rounded, np.shape(values))


def _on_grid(values: Array, steps: float) -> Array:
    """Whole multiples of a power of ten, about `steps` of them across the range of the values."""
    span = float(np.ptp(values.astype(float))) or float(np.abs(values).max()) or 1.0
    unit = 10.0 ** np.floor(np.log10(span / steps) + 0.5)
    return _significant(np.round(values / unit) * unit, 14)


def _rounder(problem: Problem) -> Iterator[Problem]:
    """Whole arrays at once: fresh small integers, then rounded versions of what is there."""
    fields = {
        name: value for name in NUMBER_FIELDS if (value := getattr(problem, name)) is not None
    }
    rng = np.random.default_rng(0)
    for _ in range(6):
        fresh = {name: _small_integers(rng, problem, name, value) for name, value in fields.items()}
        yield _with(problem, **fresh)
    design, response = (np.float64(np.abs(values).max() or 1) for values in (problem.X, problem.y))
    for top in (1, 3, 9):
        moved = _rescaled(problem, top / design, top / response)
        whole = {
            name: np.round(getattr(moved, name)) for name in fields.keys() & {"X", "y", "X_new"}
        }
        yield _with(moved, **whole)
    decades = [10.0 ** -np.floor(np.log10(size)) for size in (design, response)]
    for factors in (
        (decades[0], 1.0),
        (1.0, decades[1]),
        (10.0, 1.0),
        (0.1, 1.0),
        (1.0, 10.0),
        (1.0, 0.1),
    ):
        moved = _rescaled(problem, *factors)
        yield _with(moved, **{name: _significant(getattr(moved, name), 14) for name in fields})
    for name, value in fields.items():
        if name in ("X", "y", "X_new"):
            yield _with(problem, **{name: _small_integers(rng, problem, name, value)})
            yield from (_with(problem, **{name: _on_grid(value, steps)}) for steps in (2, 10))
        yield from (
            _with(problem, **{name: _significant(value, digits)}) for digits in (1, 2, 4, 8)
        )


def _small_integers(rng: np.random.Generator, problem: Problem, name: str, value: Any) -> Any:
    if name in ("lam", "gamma") and not np.ndim(value):
        return float(value != 0)
    if name in ("lam", "lams", "sample_weight"):  # their order and their zeros may be the point
        return np.where(value == 0, 0, 1 + np.unique(value, return_inverse=True)[1])
    entries = rng.integers(0, 4, np.shape(value))
    return entries @ entries.T if (name, problem.operation) == ("X", "kernel") else entries


def entries(problem: Problem) -> Iterator[tuple[str, tuple[int, ...]]]:
    for name, value in problem.inputs().items():
        if name in NUMBER_FIELDS and max(problem.X.size, np.size(value)) <= PAPER_ENTRIES:
            yield from ((name, index) for index in np.ndindex(np.shape(value)))


def plainer_entry(problem: Problem, name: str, index: tuple[int, ...]) -> Iterator[Problem]:
    values = np.array(getattr(problem, name), dtype=float)
    old = float(values[index])
    decade = float(_significant(10.0 ** np.round(np.log10(abs(old) or 1)), 1))
    rounded = [float(_significant(old, digits)) for digits in (1, 2, 4, 8, 12)]
    nearer = [float(_significant(old * step, 14)) for step in (1e-3, 1e3, 0.1, 10)]
    zero = [0.0] * (name not in ("lam", "lams", "sample_weight"))
    for new in (*zero, 1.0, 2.0, 3.0, abs(old), np.round(old), decade, *rounded, *nearer):
        if ink(new) < ink(old) and (new > 0 or zero):
            values[index] = new
            if (name, problem.operation) == ("X", "kernel"):
                values[index[::-1]] = new
            yield _with(problem, **{name: values})
