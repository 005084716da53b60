"""The weighted least-squares objective and its stationary point, in ball arithmetic."""

from typing import Any, Self

import flint
import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array, all_finite, ones
from ridgecheck.oracle.balls import Ball, Balls, exact, matrix, scale_rows, solve


class Objective:
    """sum_i w_i (y_i - row_i @ theta)^2, where theta is the slopes, then any free intercept."""

    def __init__(self, X: Array, y: Array, weights: Array | None, intercept: bool) -> None:
        self.X, self.y, self.weights, self.intercept = X, y, weights, intercept
        # Floats become balls of no width, so these serve at every precision.
        self.rows, self.targets = exact(self.design(X)), exact(y)

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike, intercept: bool, weights: ArrayLike | None) -> Self:
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        if X.ndim != 2 or not X.size or y.ndim not in (1, 2) or len(y) != len(X):
            raise ValueError(f"X must be (n, p) and y (n,) or (n, k); got {X.shape}, {y.shape}.")
        if not (all_finite(X) and all_finite(y)):
            raise ValueError("X or y holds NaN or infinity. Remove or fill those entries.")
        if weights is None:
            return cls(X, y, None, intercept)
        weights = np.asarray(weights, dtype=float)
        if weights.shape != (len(X),) or not (weights.min() >= 0 and 0 < weights.max() < np.inf):
            raise ValueError("sample_weight needs one finite value >= 0 per row, not all zero.")
        return cls(X, y, weights, intercept)

    def only(self, rows: Array) -> "Objective":
        weights = None if self.weights is None else self.weights[rows]
        return Objective(self.X[rows], self.y[rows], weights, self.intercept)

    def design(self, X: Array) -> Array:
        """The rows that multiply theta."""
        return np.concatenate([X, ones(len(X), 1)], axis=1) if self.intercept else X

    def weighted(self, values: Array) -> Balls:
        return exact(values) if self.weights is None else scale_rows(values, self.weights)

    def curvature_and_slope(self) -> tuple[Balls, Balls]:
        """Half the Hessian, and half the downhill gradient at theta = 0."""
        weighted = self.rows if self.weights is None else self.weighted(self.design(self.X))
        transposed = weighted.transpose()
        return transposed * self.rows, transposed * self.targets

    def penalized(self, curvature: Balls, lam: float | Ball) -> Balls:
        size = curvature.nrows()
        penalty = matrix(size, size, lam)
        if self.intercept:
            penalty[size - 1, size - 1] = 0
        return curvature + penalty

    def residuals(self, theta: Balls) -> Balls:
        return self.targets - self.rows * theta

    def minimiser(self, lam: float | Ball) -> Balls:
        """The theta at which the gradient of the objective plus lam |slopes|^2 vanishes."""
        if lam == 0:
            return self._shortest_minimiser()
        if self.X.shape[1] > len(self.X) + 4:
            return self._minimiser_from_multipliers(lam)
        curvature, slope = self.curvature_and_slope()
        return solve(self.penalized(curvature, lam), slope)

    def tikhonov_minimiser(self, Gamma: Array) -> Balls:
        """The same under the penalty |Gamma slopes|^2."""
        curvature, slope = self.curvature_and_slope()
        penalty = exact(np.pad(Gamma, [(0, 0), (0, int(self.intercept))]))
        return solve(curvature + penalty.transpose() * penalty, slope)

    def _minimiser_from_multipliers(self, lam: float | Ball) -> Balls:
        """The same conditions with the slopes eliminated, which leaves n unknowns, not p."""
        n, targets = len(self.X), self.y.size // len(self.X)
        rows = exact(self.X) if self.intercept else self.rows
        directions = (rows if self.weights is None else self.weighted(self.X)).transpose()
        system = rows * directions + matrix(n, n, lam)
        if not self.intercept:
            return directions * solve(system, self.targets)
        weights = [1.0] * n if self.weights is None else self.weights.tolist()
        bordered = matrix([[*row, 1] for row in system.tolist()] + [[*weights, 0]])
        right_side = np.vstack([self.y.reshape(n, targets), np.zeros(targets)])
        *multipliers, intercept = solve(bordered, exact(right_side)).tolist()
        return matrix([*(directions * matrix(multipliers)).tolist(), intercept])

    def row_space(self) -> list[list[Any]]:
        """A rational basis of the directions in which the slopes change the fit."""
        counted = self.X if self.weights is None else self.X[self.weights > 0]
        rows = [[flint.fmpq(*x.as_integer_ratio()) for x in row] for row in counted.tolist()]
        if self.intercept:
            rows = [[x - first for x, first in zip(row, rows[0], strict=True)] for row in rows]
        echelon, rank = flint.fmpq_mat(rows).transpose().rref()
        pivots = [next(j for j in range(len(rows)) if echelon[i, j] != 0) for i in range(rank)]
        return [rows[pivot] for pivot in pivots]

    def _shortest_minimiser(self) -> Balls:
        """Least squares within the row space, where it is unique and has the least norm."""
        basis, p = self.row_space(), self.X.shape[1]
        curvature, slope = self.curvature_and_slope()
        if len(basis) == p:
            return solve(curvature, slope)
        if self.intercept:
            basis = [[*row, 0] for row in basis] + [[0] * p + [1]]
        if not basis:
            return matrix(p, slope.ncols())
        span = matrix(basis)
        return span.transpose() * solve(span * curvature * span.transpose(), span * slope)
