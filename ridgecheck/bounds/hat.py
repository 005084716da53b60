"""I - H in floating point, where the oracle is too slow. It shares no code with the reference."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.canonical import Design
from ridgecheck.reuse import reused

# Up to this many rows the left singular vectors are completed to a square matrix.
FULL_BASIS_ROWS = 160
# Subtracting a leverage above this from 1 would cancel.
HIGH_LEVERAGE = 0.75


class Complement(NamedTuple):
    """I - H = left diag(lam/(values^2 + lam)) left' + C. C projects off `left` and `level`."""

    left: Array
    values: Array
    level: Array  # the direction of a free intercept, or zeros
    outside: Array  # the diagonal of C
    lone_rows: Array  # those of high leverage
    lone_columns: Array  # their columns of C, formed in full so that nothing cancels

    def shares(self, lam: float) -> Array:
        return np.asarray(lam / (self.values * self.values + lam))

    def slack(self, lam: float) -> Array:
        """1 - leverage."""
        return np.asarray(self.left * self.left @ self.shares(lam) + self.outside)

    def times(self, response: Array, lam: float) -> Array:
        """The residuals of a projected response."""
        inside = self.left @ (self.shares(lam) * (self.left.T @ response))
        if not self.outside.any():
            return np.asarray(inside)
        rest = _project_off(self.left, self.level, response)
        rest[self.lone_rows] = self.lone_columns.T @ rest
        return np.asarray(inside + rest)


@reused
def complement(design: Design) -> Complement:
    Z, n = design.projected, len(design.X)
    level = design.root_weights / sqrt(design.total_weight) * design.free_intercept
    full = n <= max(FULL_BASIS_ROWS, Z.shape[1] + 1)
    pivot = int(level.argmax())
    mirror = (level + np.eye(1, n, pivot)[0]) / sqrt(1 + level[pivot])
    if design.free_intercept:
        # Reflect the constant direction onto the heaviest row and drop that, so that no singular
        # vector of a rank-deficient design can overlap it.
        Z = np.delete(Z - np.outer(mirror, mirror @ Z), pivot, axis=0)
    left, values, _ = np.linalg.svd(Z, full_matrices=full and len(Z) > Z.shape[1])
    if design.free_intercept:
        left = np.insert(left, pivot, 0, axis=0)
        left -= np.outer(mirror, mirror @ left)
    values = np.concatenate([values, np.zeros(left.shape[1] - len(values))])
    if full:
        return Complement(left, values, level, np.zeros(n), np.arange(0), np.zeros((n, 0)))
    outside = 1 - (left * left).sum(axis=1) - level * level
    lone = np.flatnonzero(outside < 1 - HIGH_LEVERAGE)
    columns = _project_off(left, level, (np.arange(n)[:, None] == lone).astype(float))
    outside[lone] = (columns * columns).sum(axis=0)
    return Complement(left, values, level, outside, lone, columns)


def _project_off(left: Array, level: Array, values: Array) -> Array:
    """Twice, since the first pass leaves its own rounding error in the span."""
    for _ in range(2):
        values = values - left @ (left.T @ values) - np.multiply.outer(level, level @ values)
    return values
