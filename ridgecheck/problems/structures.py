"""The special forms of data on which code takes shortcuts. Each can be recognised and imposed."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.problems.problem import Problem


class Structure(NamedTuple):
    words: str  # that go after "when"
    argument: str
    holds: Callable[[Array], Any]
    impose: Callable[[Array], Array]

    def is_in(self, problem: Problem) -> bool:
        values = getattr(problem, self.argument, None)
        return values is not None and bool(self.holds(np.asarray(values, dtype=float)))

    def on(self, problem: Problem) -> Problem:
        values = self.impose(np.array(old := getattr(problem, self.argument)))
        if isinstance(old, tuple):
            return problem.but(**{self.argument: tuple(values.tolist())})
        return problem.but(**{self.argument: np.ascontiguousarray(values, dtype=float) + 0.0})


def _set(values: Array, index: Any, new: Any) -> Array:
    values[index] = new
    return values


def repeats(rows: Array) -> bool:
    return len({row.tobytes() for row in rows}) < len(rows)


def _symmetric(X: Array) -> Array:
    side = min(X.shape)
    return _set(X, np.s_[:side, :side], X[:side, :side] + X[:side, :side].T)


def _orthonormal(X: Array) -> Array:
    return np.linalg.qr(X)[0] if len(X) >= X.shape[1] else np.linalg.qr(X.T)[0].T


def _has_orthogonal_columns(X: Array) -> bool:
    unit = X / (np.abs(X).max() or 1)
    return X.shape[1] <= len(X) and np.allclose(np.triu(unit.T @ unit, 1), 0, atol=1e-12)


def _is_centred(values: Array) -> bool:
    return bool(np.abs(values.mean(axis=0)).max() <= 1e-15 * np.abs(values).max())


def _centred(values: Array) -> Array:
    return np.asarray(values - values.mean(axis=0))


def _of_any_array(name: str) -> dict[str, Structure]:
    forms: dict[str, tuple[Callable[[Array], Any], Callable[[Array], Array]]] = {
        "is all zeros": (lambda a: not a.any(), np.zeros_like),
        "has a zero": (lambda a: not a.all(), lambda a: _set(a, (0,) * a.ndim, 0)),
        "holds only 0 and 1": (lambda a: np.isin(a, (0, 1)).all(), lambda a: a > np.median(a)),
        "holds only -1 and 1": (
            lambda a: (np.abs(a) == 1).all(),
            lambda a: np.where(a > np.median(a), 1, -1),
        ),
        "holds whole numbers": (lambda a: (a % 1 == 0).all(), lambda a: np.round(2 * a)),
        "holds counts": (lambda a: ((a % 1 == 0) & (a >= 0)).all(), lambda a: np.round(2 * abs(a))),
        "is all positive": (lambda a: (a > 0).all(), np.abs),
        "is all negative": (lambda a: (a < 0).all(), lambda a: -np.abs(a)),
        "lies between 0 and 1": (
            lambda a: ((a >= 0) & (a <= 1)).all(),
            lambda a: (a - a.min()) / (np.ptp(a) or 1),
        ),
        "is sorted": (lambda a: (np.diff(a, axis=0) >= 0).all(), lambda a: np.sort(a, axis=0)),
        "is centred": (_is_centred, _centred),
        "is standardised": (
            lambda a: _is_centred(a) and np.allclose(a.std(axis=0), 1),
            lambda a: _centred(a) / (a.std(axis=0) + (len(a) == 1)),
        ),
    }
    return {f"{name} {form}": Structure(f"{name} {form}", name, *forms[form]) for form in forms}


def _of(
    name: str, *forms: tuple[str, Callable[[Array], Any], Callable[[Array], Array]]
) -> dict[str, Structure]:
    return {words: Structure(words, name, *rest) for words, *rest in forms}


# From the most general, which is then the one that a report names.
STRUCTURES = (
    _of(
        "X",
        (
            "a column is constant",
            lambda X: not np.ptp(X, axis=0).all(),
            lambda X: _set(X, np.s_[:, -1], 2.5),
        ),
        (
            "a column is all zeros",
            lambda X: not X.any(axis=0).all(),
            lambda X: _set(X, np.s_[:, -1], 0),
        ),
        (
            "the first column is all ones",
            lambda X: (X[:, 0] == 1).all(),
            lambda X: _set(X, np.s_[:, 0], 1),
        ),
        (
            "the last column is all ones",
            lambda X: (X[:, -1] == 1).all(),
            lambda X: _set(X, np.s_[:, -1], 1),
        ),
        ("two columns are equal", lambda X: repeats(X.T), lambda X: _set(X, np.s_[:, -1], X[:, 0])),
        ("a row is all zeros", lambda X: not X.any(axis=1).all(), lambda X: _set(X, -1, 0)),
        ("two rows are equal", repeats, lambda X: _set(X, -1, X[0])),
        ("X is symmetric", lambda X: np.array_equal(X, X.T), _symmetric),
        ("X is upper triangular", lambda X: not np.tril(X, -1).any(), np.triu),
        ("X is lower triangular", lambda X: not np.triu(X, 1).any(), np.tril),
        ("the columns are orthogonal", _has_orthogonal_columns, lambda X: _orthonormal(X) * X[0]),
        (
            "the columns are orthonormal",
            lambda X: _has_orthogonal_columns(X) and np.allclose((X * X).sum(axis=0), 1),
            _orthonormal,
        ),
        (
            "the columns have unit length",
            lambda X: np.allclose((X * X).sum(axis=0), 1),
            lambda X: X / np.linalg.norm(X, axis=0),
        ),
        (
            "X is diagonal",
            lambda X: np.array_equal(X, X * np.eye(*X.shape)),
            lambda X: X * np.eye(*X.shape),
        ),
        (
            "X is the identity",
            lambda X: np.array_equal(X, np.eye(*X.shape)),
            lambda X: np.eye(*X.shape),
        ),
        (
            "each row is one-hot",
            lambda X: np.isin(X, (0, 1)).all() and (X.sum(axis=1) == 1).all(),
            lambda X: X.max(axis=1, keepdims=True) == X,
        ),
    )
    | _of_any_array("X")
    | _of("y", ("y is constant", lambda y: not np.ptp(y, axis=0).all(), lambda y: 0 * y + 2.5))
    | _of_any_array("y")
    | _of(
        "sample_weight",
        ("a weight is zero", lambda w: not w.all(), lambda w: _set(w, np.s_[1::4], 0)),
        ("the weights are equal", lambda w: not np.ptp(w), lambda w: 0 * w + 2.5),
        ("the weights are all 1", lambda w: (w == 1).all(), np.ones_like),
        ("the weights are whole numbers", lambda w: (w % 1 == 0).all(), np.ceil),
        ("the weights sum to 1", lambda w: np.isclose(w.sum(), 1), lambda w: w / w.sum()),
        ("the weights average 1", lambda w: np.isclose(w.mean(), 1), lambda w: w / w.mean()),
    )
    | _of(
        "lams",
        ("the grid repeats a penalty", repeats, lambda lams: _set(lams, -1, lams[0])),
        ("the grid rises", lambda lams: (np.diff(lams) > 0).all(), np.sort),
        ("the grid falls", lambda lams: (np.diff(lams) < 0).all(), lambda lams: -np.sort(-lams)),
    )
    | _of(
        "ends",
        (
            "a batch has a single row",
            lambda ends: 1 in np.diff(ends, prepend=0),
            lambda ends: np.union1d(ends, np.clip([1, ends[0] + 1, ends[-1] - 1], 1, ends[-1])),
        ),
    )
)
DATA = ("X", "y", "sample_weight")
OF_OTHER_ARGUMENTS = tuple(name for name, each in STRUCTURES.items() if each.argument not in DATA)
