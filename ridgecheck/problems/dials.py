"""The magnitudes by which a problem can differ from an ordinary one. Each can be read and set."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array, norms
from ridgecheck.problems.problem import Problem


class Dial(NamedTuple):
    words: str  # that go before "is above 1e8"
    usual: float
    lowest: float
    highest: float
    read: Callable[[Problem], float]
    turn: Callable[[Problem, float], Problem]
    needs: str = ""  # a capability
    # It makes the design ill-conditioned, as this power of its value, which only shows under a
    # penalty that is as much smaller.
    weakens: float = 0.0
    read_below: tuple[str, Callable[[Problem], float]] | None = None  # if that is put otherwise


def spreads(problem: Problem) -> Array:
    """Of the columns that vary."""
    X = problem.X.astype(float)
    sizes = norms(X - X.mean(axis=0), 0) / len(X) ** 0.5
    return np.asarray(sizes[np.ptp(X, axis=0) > 0])


def ratio(sizes: Array) -> float:
    return float(sizes.max() / sizes[sizes > 0].min()) if sizes.any() else 1.0


def _size(values: Array) -> float:
    return float(np.abs(values).max()) or 1.0


def _mean_over_spread(values: Array) -> float:
    values = values.reshape(len(values), -1).astype(float)
    varying = values[:, np.ptp(values, axis=0) > 0]
    return float(np.max(np.abs(varying.mean(axis=0)) / varying.std(axis=0), initial=0)) or 0.5


def _shifted(values: Array, mean: float) -> Array:
    return np.asarray(values - values.mean(axis=0) * (len(values) > 1) + mean)


def _thinned(problem: Problem, share: float) -> Problem:
    order = np.random.default_rng(0).permutation(problem.X.size).reshape(problem.X.shape)
    return problem.but(X=problem.X * (order < max(round(share * order.size), 1)) + 0.0)


def _nearly_dependent(problem: Problem, condition: float) -> Problem:
    """The last column nears the first; on a wide design, the last row does."""
    X = problem.X.copy()
    lines = X.T if X.shape[1] < len(X) else X
    if len(lines) > 1:
        lines[-1] = lines[0] + (lines[-1] - lines[0]) / condition
    return problem.but(X=X)


def _condition(problem: Problem) -> float:
    values = np.linalg.svd(problem.X / _size(problem.X), compute_uv=False)
    return float(values[0] / max(values[-1], 1e-15 * values[0])) if values[0] else 1.0


def _falling(count: int, factor: float, first: int = 0) -> Array:
    """Factors of 1 for the first few, by default a quarter, and then of 1/factor."""
    return np.where(np.arange(count) < (first or max(count // 4, 1)), 1.0, 1 / factor)


def _largest_row(problem: Problem) -> float:
    lengths = np.sort(norms(problem.X.astype(float), 1))
    return ratio(lengths[-2:])


def least_penalty(problem: Problem) -> float:
    values = np.abs(np.ravel(getattr(problem, problem.operation.further[0].name)))
    return float(values[values > 0].min()) if values.any() else 0.0


def _with_penalty(problem: Problem, least: float) -> Problem:
    name, old = problem.operation.further[0].name, least_penalty(problem) or 1.0
    return problem.with_numbers(**{name: getattr(problem, name) / old * least})


def _with_weights(problem: Problem, size: float) -> Problem:
    return problem.but(sample_weight=problem.weights * size).scaled(penalty=size)


# These are set on X and y at unit scale, before there is a penalty.
OF_THE_DATA = {
    "density": Dial(
        "the share of nonzero entries in X",
        1.0,
        1e-4,
        1.0,
        lambda problem: np.count_nonzero(problem.X) / problem.X.size or 1.0,
        _thinned,
    ),
    "collinearity": Dial(
        "the condition number of X", 1.0, 1.0, 1e15, _condition, _nearly_dependent, weakens=1
    ),
    "uneven columns": Dial(
        "the ratio of the columns' spreads",
        1.0,
        1.0,
        1e15,
        lambda problem: ratio(spreads(problem)),
        lambda problem, value: problem.but(X=problem.X * _falling(problem.X.shape[1], value)),
        weakens=1,
    ),
    "leverage": Dial(
        "the ratio of the largest row to the next",
        1.0,
        1.0,
        1e15,
        _largest_row,
        lambda problem, value: problem.but(
            X=problem.X * _falling(len(problem.y), value, 1)[:, None]
        ),
        weakens=1,
    ),
    "uneven rows": Dial(
        "the ratio of the rows' sizes",
        1.0,
        1.0,
        1e15,
        lambda problem: ratio(norms(problem.X.astype(float), 1)),
        lambda problem, value: problem.but(X=problem.X * _falling(len(problem.y), value)[:, None]),
        weakens=1,
    ),
    "mean": Dial(
        "a column's mean over its spread",
        0.5,
        1e-15,
        1e12,
        lambda problem: _mean_over_spread(problem.X),
        lambda problem, value: problem.but(X=_shifted(problem.X, value)),
    ),
    "mean of y": Dial(
        "the mean of y over its spread",
        0.5,
        1e-15,
        1e12,
        lambda problem: _mean_over_spread(problem.y),
        lambda problem, value: problem.but(y=_shifted(problem.y, value)),
    ),
    "uneven weights": Dial(
        "the ratio of the weights",
        1.0,
        1.0,
        1e24,
        lambda problem: ratio(problem.weights),
        lambda problem, value: problem.but(sample_weight=_falling(len(problem.y), value)),
        needs="sample_weight",
        weakens=0.5,
    ),
}
# These change the units of a whole problem, with its penalty.
OF_THE_UNITS = {
    "scale": Dial(
        "the largest entry of X",
        1.0,
        1e-100,
        1e100,
        lambda problem: _size(problem.X),
        lambda problem, value: problem.scaled(design=value),
        read_below=("a column's spread", lambda each: spreads(each).min(initial=_size(each.X))),
    ),
    "scale of y": Dial(
        "the largest entry of y",
        1.0,
        1e-100,
        1e100,
        lambda problem: _size(problem.y),
        lambda problem, value: problem.scaled(response=value),
    ),
    "scale of weights": Dial(
        "the largest weight",
        1.0,
        1e-40,
        1e40,
        lambda problem: _size(problem.weights),
        _with_weights,
        needs="sample_weight",
    ),
}
# In the candidate's own convention. It stands for whichever argument says how much to shrink.
LAM = Dial("{penalty}", 1.0, 1e-100, 1e100, least_penalty, _with_penalty)
DIALS = OF_THE_DATA | OF_THE_UNITS | {"lam": LAM}
