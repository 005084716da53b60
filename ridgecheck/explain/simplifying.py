"""The simpler problems that shrinking tries, and what counts as simpler."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.problems.arguments import Argument
from ridgecheck.problems.problem import Problem

# Beyond this many entries a problem is only cut down to the size at which it starts to fail.
PAPER_ENTRIES = 64


def _numbers(problem: Problem) -> dict[Argument, Any]:
    return {kind: value for kind, value in problem.arguments() if kind.has_numbers}


def complexity(problem: Problem) -> tuple[int, int, int]:
    values = [np.ravel(value) for value in _numbers(problem).values()]
    indices = sum(len(value) for kind, value in problem.arguments() if not kind.has_numbers)
    counted = np.concatenate([each[: 4 * PAPER_ENTRIES] for each in values]).tolist()
    size = sum(each.size for each in values) + indices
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
        yield problem.but(sample_weight=None).scaled(penalty=1 / problem.weights.mean())
    if features & {"float32", "integer"}:
        yield problem.in_type(float)
    if isinstance(problem.lam, np.ndarray):
        yield problem.but(lam=float(problem.lam[0]))
    if "zero_lam" in features:
        yield problem.but(lam=1.0)
    if "multi_target" in features:
        yield from map(problem.targets, range(problem.y.shape[1]))


def fewest(problem: Problem, axis: int) -> int:
    return problem.operation.least_rows if axis == 0 else 1


def keeping(problem: Problem, axis: int, kept: Array) -> Problem:
    return problem.columns(kept) if axis else problem.rows(kept)


def simpler(problem: Problem) -> Iterator[Problem]:
    yield from without_features(problem)
    yield from _smaller(problem)
    yield from _two_directions(problem)
    if problem.X.size <= 16 * PAPER_ENTRIES:
        yield from _rounder(problem)


def _smaller(problem: Problem) -> Iterator[Problem]:
    (n, p), has_columns = problem.X.shape, problem.operation.design.has_columns
    rows = [np.delete(np.arange(n), row) for row in range(n)[-16:]] * (n > fewest(problem, 0))
    columns = [np.delete(np.arange(p), column) for column in range(p)[-16:]] * (
        p > 1 and has_columns
    )
    if problem.X.size > 16 * PAPER_ENTRIES:
        rows, columns = rows[-1:], columns[-1:]
    yield from map(problem.rows, rows)
    yield from map(problem.columns, columns)
    if rows and columns:  # a fault of square or wide designs needs both to go at once
        for cut in (max(min(n, p) // 2, 1), 1):
            if n - cut >= fewest(problem, 0):
                yield problem.rows(np.arange(n - cut)).columns(np.arange(p - cut))
    for kind, _ in problem.arguments():
        yield from kind.smaller(problem)


def _two_directions(problem: Problem) -> Iterator[Problem]:
    """The top singular value and a lesser one on a diagonal, where rounding the entries cannot
    disturb them. Each row also comes mirrored, which keeps the spectrum under centring."""
    numeric = all(kind.has_numbers for kind in problem.operation.arguments)
    if problem.features or not numeric or not 4 < problem.X.size <= 16 * PAPER_ENTRIES:
        return
    for X in (problem.X, problem.X - problem.X.mean(axis=0)):
        top, *lesser = np.linalg.svd(X, compute_uv=False)
        for value in lesser[::-1][:4]:
            diagonal = _significant(np.diag([top, value]), 1)
            two = problem.columns(np.arange(2))
            yield two.but(X=diagonal, y=np.array([0.0, 1.0]))
            if problem.operation.design.has_columns:
                yield two.but(X=np.vstack([diagonal, 0 - diagonal]), y=np.array([0.0, 1, 0, -1]))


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
    numbers, rng = _numbers(problem), np.random.default_rng(0)
    names, data = [kind.name for kind in numbers], [kind.name for kind in numbers if kind.is_data]
    for _ in range(6):
        fresh = {kind.name: kind.small_integers(rng, value) for kind, value in numbers.items()}
        yield problem.with_numbers(**fresh)
    design, response = (np.float64(np.abs(values).max() or 1) for values in (problem.X, problem.y))
    for top in (1, 3, 9):
        moved = problem.scaled(top / design, top / response)
        yield moved.with_numbers(**{name: np.round(getattr(moved, name)) for name in data})
    decades = [10.0 ** -np.floor(np.log10(size)) for size in (design, response)]
    for factors in ((decades[0], 1), (1, decades[1]), (10, 1), (0.1, 1), (1, 10), (1, 0.1)):
        moved = problem.scaled(*factors)
        yield moved.with_numbers(**{name: _significant(getattr(moved, name), 14) for name in names})
    for kind, value in numbers.items():
        options = []
        if kind.is_data:
            options += [kind.small_integers(rng, value), _on_grid(value, 2), _on_grid(value, 10)]
        options += [_significant(value, digits) for digits in (1, 2, 4, 8)]
        yield from (problem.with_numbers(**{kind.name: option}) for option in options)


def entries(problem: Problem) -> Iterator[tuple[Argument, tuple[int, ...]]]:
    for kind, value in _numbers(problem).items():
        if max(problem.X.size, np.size(value)) <= PAPER_ENTRIES:
            yield from ((kind, index) for index in np.ndindex(np.shape(value)))


def plainer_entry(problem: Problem, kind: Argument, index: tuple[int, ...]) -> Iterator[Problem]:
    values = np.array(getattr(problem, kind.name), dtype=float)
    old = float(values[index])
    decade = float(_significant(10.0 ** np.round(np.log10(abs(old) or 1)), 1))
    rounded = [float(_significant(old, digits)) for digits in (1, 2, 4, 8, 12)]
    nearer = [float(_significant(old * step, 14)) for step in (1e-3, 1e3, 0.1, 10)]
    for new in (0.0, 1.0, 2.0, 3.0, abs(old), np.round(old), decade, *rounded, *nearer):
        if ink(new) < ink(old) and (new > 0 or kind.may_be_zero):
            kind.set_entry(values, index, new)
            yield problem.with_numbers(**{kind.name: values})
