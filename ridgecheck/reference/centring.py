"""Weights and the intercept, handled once.

Every problem becomes the plain one, |t - Z b|² + lam |b|², where Z = sqrt(w) (X - mean) and
t = sqrt(w) (y - mean). The means are weighted, and are zero when there is no intercept.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.inputs import as_finite, as_responses, as_weights


class Fit(NamedTuple):
    """Coefficients (p,) and a float intercept, or (p, k) and (k,) for k targets."""

    coef: Array
    intercept: float | Array


class Centred:
    """The plain problem: `design` is Z and `targets` is t, always with a column per target.

    Rows of zero weight are left out of both; `kept` marks the others.
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike | None, intercept: bool, sample_weight: ArrayLike | None
    ) -> None:
        self.X = as_finite(X, "X", (2,))
        n = len(self.X)
        self.y = np.zeros(n) if y is None else as_responses(y, n)
        self.weights = as_weights(sample_weight, n)
        self.intercept = intercept
        self.kept = self.weights > 0
        self.root_weights = np.sqrt(self.weights[self.kept])
        self.design, self.x_mean = self._centre(self.X)
        self.targets, self.y_mean = self._centre(self.y.reshape(n, -1))

    def _centre(self, columns: Array) -> tuple[Array, Array]:
        if not self.kept.all():
            columns = columns[self.kept]
        mean = np.zeros(columns.shape[1])
        if self.intercept:
            shares = self.weights[self.kept] / self.weights.sum()
            mean = shares @ columns
            columns = columns - mean
            # A large mean is rounded coarsely, and a second pass removes what that left behind.
            remainder = shares @ columns
            columns -= remainder
            mean += remainder
        if (self.root_weights != 1).any():
            columns = self.root_weights[:, None] * columns
        return columns, mean

    def like_y(self, values: Array) -> Array:
        """Drop the last axis, that of the targets, if y came without one."""
        return values[..., 0] if self.y.ndim == 1 else values

    def fit(self, coef: Array) -> Fit:
        """The fit of the original problem: b0 = mean(y) - mean(X)·b."""
        offset = self.y_mean - self.x_mean @ coef
        return Fit(self.like_y(coef), float(offset[0]) if self.y.ndim == 1 else offset)

    def predict(self, coef: Array, rows: Array) -> Array:
        """mean(y) + (x - mean(X))·b, which unlike b0 + x·b does not cancel when means are large."""
        predictions: Array = self.y_mean + (rows - self.x_mean) @ coef
        return predictions

    @property
    def constant(self) -> Array:
        """The direction that centring removes: sqrt(w) at unit length, or 0 with no intercept."""
        direction: Array = self.intercept * self.root_weights / np.sqrt(self.weights.sum())
        return direction

    def deflate(self, columns: Array) -> Array:
        """Q'A, where the n - 1 columns of Q are an orthonormal basis orthogonal to `constant`.

        In that basis the null direction made by centring does not exist, so that its rounding
        noise cannot pass for rank. With no intercept Q is the identity.
        """
        if not self.intercept:
            return columns
        return np.delete(self._reflect(columns), self.root_weights.argmax(), axis=0)

    def inflate(self, columns: Array) -> Array:
        """QA, the way back from `deflate`."""
        if not self.intercept:
            return columns
        return self._reflect(np.insert(columns, self.root_weights.argmax(), 0, axis=0))

    def _reflect(self, columns: Array) -> Array:
        """The Householder reflection that takes `constant` to the axis of the heaviest row."""
        normal, heaviest = self.constant, self.root_weights.argmax()
        normal[heaviest] += 1
        reflected: Array = columns - np.outer(normal, normal @ columns / normal[heaviest])
        return reflected
