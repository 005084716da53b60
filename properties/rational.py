"""Exact linear algebra on NumPy arrays of rationals, so that an identity can be tested with ==."""

import flint
import numpy as np


def _to_rational(value):
    if isinstance(value, flint.fmpq):
        return value
    return flint.fmpq(*float(value).as_integer_ratio())


def exact(values):
    """Every float is a rational number; this holds it as one."""
    return np.frompyfunc(_to_rational, 1, 1)(values)


def rounded(values):
    return np.asarray(np.frompyfunc(lambda value: int(value.p) / int(value.q), 1, 1)(values), float)


def size(values):
    """The Euclidean or Frobenius norm, as a float."""
    return float(np.hypot.reduce(rounded(exact(values)), axis=None, initial=0.0))


def equal(left, right):
    return np.shape(left) == np.shape(right) and bool(np.all(left == right))


def identity(count):
    return exact(np.eye(count))


def _matrix(values):
    return flint.fmpq_mat(*values.shape, list(exact(values).flat))


def solve(system, right_side):
    solution = _matrix(system).solve(_matrix(right_side.reshape(len(system), -1)))
    return np.array(solution.entries(), dtype=object).reshape(right_side.shape)


def inverse(system):
    return solve(system, identity(len(system)))


def determinant(system):
    return _matrix(system).det()


def rank(values):
    return _matrix(values).rank()


def pseudoinverse(values):
    """From the factorisation values = C R, where R is a basis of the row space."""
    echelon, count = _matrix(values).rref()
    if count == 0:
        return exact(np.zeros(values.T.shape))
    basis = np.array(echelon.tolist()[:count], dtype=object)
    right = basis.T @ inverse(basis @ basis.T)
    columns = values @ right
    return right @ solve(columns.T @ columns, columns.T)


def is_semidefinite(symmetric):
    """No eigenvalue is negative exactly when no coefficient of det(x I + symmetric) is."""
    return all(coefficient >= 0 for coefficient in _matrix(-symmetric).charpoly().coeffs())
