"""The least RSS within a norm budget, by root finding in high precision."""

from typing import NamedTuple

import flint
import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.oracle.balls import Ball, Balls, ball, matrix, proven
from ridgecheck.oracle.fits import solution
from ridgecheck.oracle.objective import Objective

MOST_STEPS = 400


class Budget(NamedTuple):
    coef: Array
    intercept: float
    lam: float


def budget(
    X: ArrayLike,
    y: ArrayLike,
    gamma: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Budget:
    """The shortest minimiser of the RSS with |b|^2 <= gamma, and its multiplier.

    The multiplier is 0 if the budget is slack, and infinite if only b = 0 is allowed.
    """
    objective = Objective.of(X, y, intercept, sample_weight)
    if objective.y.ndim != 1 or not 0 <= gamma < np.inf:
        raise ValueError("The budget takes one target and a finite gamma of at least 0.")
    gamma = float(gamma)
    (excess,) = proven(lambda: [matrix([[_squared_norm(objective, 0.0) - gamma]])])
    binding = excess.item() > 0
    if binding and gamma == 0:
        objective = Objective(0 * objective.X, objective.y, objective.weights, intercept)

    def compute() -> list[Balls]:
        lam = _multiplier(objective, gamma) if binding and gamma > 0 else ball(0)
        theta = objective.minimiser(lam)
        return [theta, objective.residuals(theta), matrix([[lam]])]

    theta, residuals, lam = proven(compute)
    found = solution(objective, theta, residuals)
    return Budget(found.coef, found.intercept, np.inf if binding and gamma == 0 else lam.item())


def _squared_norm(objective: Objective, lam: float | Ball) -> Ball:
    slopes = objective.minimiser(lam).entries()[: objective.X.shape[1]]
    return sum(slope * slope for slope in slopes)


def _multiplier(objective: Objective, gamma: float) -> Ball:
    """A ball proven to hold the lam at which |b|^2 = gamma.

    1/|b| is concave and rising in lam, so secant steps end up left of the root, and from there
    they never overshoot.
    """
    bits = flint.ctx.prec
    width = ball(2) ** -(bits * 7 // 8)

    def shortfall(lam: Ball) -> Ball:
        return _squared_norm(objective, lam).rsqrt() - ball(gamma).rsqrt()

    with flint.ctx.workprec(2 * bits):
        earlier, earlier_value = ball(0), shortfall(ball(0))
        lam = (ball(float(np.abs(objective.X).max())) ** 2 / 1024).mid()
        for _ in range(MOST_STEPS):
            value = shortfall(lam)
            step = (value * (lam - earlier) / (earlier_value - value)).mid()
            if not step.is_finite() or abs(step) < lam * width / 4:
                break
            earlier, earlier_value, lam = lam, value, (lam + step).max(lam / 1024).mid()
        low, high = (lam * (1 - width)).mid(), (lam * (1 + width)).mid()
        if not (shortfall(low) < 0 and shortfall(high) > 0):
            raise ZeroDivisionError("the root is not bracketed at this precision")
        return low.union(high)
