"""Weights and the intercept, handled once.

Every problem becomes the plain one, |t - Z b|² + lam |b|², where Z = sqrt(w) (X - mean) and
t = sqrt(w) (y - mean). The means are weighted, and are zero when there is no intercept.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.dense import gram, length, subtract_outer
from ridgecheck.reference.inputs import as_finite, as_responses, as_weights

EVERY_ROW = slice(None)


class Fit(NamedTuple):
    """Coefficients (p,) and a float intercept, or (p, k) and (k,) for k targets."""

    coef: Array
    intercept: float | Array


class Centred:
    """The plain problem: `design` is Z and `targets` is t, always with a column per target.

    Rows of zero weight are left out of both; `kept` marks the others. The products and Gram
    matrices below do not form Z, so they copy X only if it has weights or sizeable means.
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike | None, intercept: bool, sample_weight: ArrayLike | None
    ) -> None:
        self.X = as_finite(X, "X", (2,))
        n, p = self.X.shape
        self.y = np.zeros(n) if y is None else as_responses(y, n)
        self.weights = as_weights(sample_weight, n)
        self.intercept = bool(intercept)
        self.kept = self.weights > 0
        self.root_weights = np.sqrt(self.weights[self.kept])
        self.shape = len(self.root_weights), p
        # The direction that centring removes: sqrt(w) at unit length, or 0 with no intercept.
        self.constant = self.root_weights * (self.intercept / length(self.root_weights))
        self._rough, self._remainder, self.x_mean = self._centre_roughly(self.X)
        rough_targets, remainder, self.y_mean = self._centre_roughly(self.y.reshape(n, -1))
        self.targets = subtract_outer(rough_targets.copy(order="K"), self.root_weights, remainder)

    def _centre_roughly(self, columns: Array) -> tuple[Array, Array, Array]:
        """A, c and the mean, such that sqrt(w) (columns - mean) = A - sqrt(w) c' and c is small.

        A mean that is no larger than the spread can wait, as c. A larger one is subtracted now,
        and c is then what its rounding left behind.
        """
        if not self.kept.all():
            columns = columns[self.kept]
        mean = remainder = np.zeros(columns.shape[1])
        if self.intercept:
            shares = self.constant**2
            mean = remainder = shares @ columns
            if length(mean) > 2 * self.constant[0] * length(columns[0] - mean):
                columns = columns - mean
                remainder = shares @ columns
                mean = mean + remainder
        if (self.root_weights != 1).any():
            columns = self.root_weights[:, None] * columns
        return columns, remainder, mean

    @cached_property
    def design(self) -> Array:
        if not self.intercept:
            return self._rough
        return subtract_outer(self._rough.copy(order="K"), self.root_weights, self._remainder)

    def magnitude(self) -> float:
        """|sqrt(w) X| before centring, since that is the size at which X was rounded."""
        return float(np.hypot(length(self.design), length(self.root_weights) * length(self.x_mean)))

    def times(self, columns: Array, rows: slice = EVERY_ROW) -> Array:
        """Z A"""
        product = self._rough[rows] @ columns
        if not self.intercept:
            return product
        return subtract_outer(product, self.root_weights[rows], self._remainder @ columns)

    def transposed_times(self, columns: Array) -> Array:
        """Z'A"""
        return subtract_outer(self._rough.T @ columns, self._remainder, self.root_weights @ columns)

    def column_gram(self) -> Array:
        """Z'Z"""
        if not self.intercept:
            return gram(self._rough)
        offset = length(self.root_weights) * self._remainder
        return subtract_outer(gram(self._rough), offset, offset)

    def row_gram(self) -> Array:
        """Q'ZZ'Q, in the basis of `deflate`, which itself removes what is left of the mean."""
        return self.deflate(self.deflate(gram(self._rough.T)).T)

    def deflate(self, columns: Array) -> Array:
        """Q'A, where the n - 1 columns of Q are an orthonormal basis orthogonal to `constant`.

        In that basis the null direction made by centring does not exist, so that its rounding
        noise cannot pass for rank. With no intercept Q is the identity.
        """
        if not self.intercept:
            return columns
        heaviest, normal = self._reflection
        others = np.delete(columns, heaviest, axis=0)
        along_normal = normal @ columns / normal[heaviest]
        return subtract_outer(others, np.delete(normal, heaviest), along_normal)

    def inflate(self, columns: Array) -> Array:
        """QA, the way back from `deflate`."""
        if not self.intercept:
            return columns
        heaviest, normal = self._reflection
        padded = np.insert(columns, heaviest, 0, axis=0)
        return subtract_outer(padded, normal, normal @ padded / normal[heaviest])

    @cached_property
    def _reflection(self) -> tuple[int, Array]:
        """The heaviest row, and the normal of the mirror that takes `constant` to its axis."""
        heaviest, normal = int(self.constant.argmax()), self.constant.copy()
        normal[heaviest] += 1
        return heaviest, normal

    def like_y(self, values: Array) -> Array:
        """Drop the last axis, that of the targets, if y came without one."""
        return values[..., 0] if self.y.ndim == 1 else values

    def fit(self, coef: Array) -> Fit:
        """The fit of the original problem: b0 = mean(y) - mean(X)·b."""
        offset = self.y_mean - self.x_mean @ coef
        return Fit(self.like_y(coef), float(offset[0]) if self.y.ndim == 1 else offset)
