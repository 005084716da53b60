"""The least RSS within a norm budget, by root finding in high precision."""

from bisect import bisect_left
from collections.abc import Callable
from math import frexp
from typing import NamedTuple

import flint
import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.oracle.balls import Ball, Balls, Unproven, ball, matrix, proven
from ridgecheck.oracle.fits import solution
from ridgecheck.oracle.objective import Objective

MOST_STEPS = 60
WIDEST_EXPONENT = 10_000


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
        return [objective.minimiser(lam), matrix([[lam]])]

    theta, lam = proven(compute)
    found = solution(objective, theta)
    return Budget(found.coef, found.intercept, np.inf if binding and gamma == 0 else lam.item())


def _squared_norm(objective: Objective, lam: float | Ball) -> Ball:
    slopes = objective.minimiser(lam).entries()[: objective.X.shape[1]]
    return sum(slope * slope for slope in slopes)


def _multiplier(objective: Objective, gamma: float) -> Ball:
    """A ball proven to hold the lam at which |b|^2 = gamma.

    1/|b| is concave and rising in lam, so secant steps from the left never overshoot.
    """
    bits = flint.ctx.prec
    width = ball(2) ** -(bits * 7 // 8)

    def shortfall(lam: Ball) -> Ball:
        return _squared_norm(objective, lam).rsqrt() - ball(gamma).rsqrt()

    with flint.ctx.workprec(2 * bits):
        lam = ball(2) ** _last_exponent(shortfall, 2 * frexp(np.abs(objective.X).max())[1])
        earlier, earlier_value = lam / 2, shortfall(lam / 2)
        for _ in range(MOST_STEPS):
            value = shortfall(lam)
            step = (value * (lam - earlier) / (earlier_value - value)).mid()
            if not step.is_finite() or abs(step) < lam * width / 4:
                break
            earlier, earlier_value, lam = lam, value, (lam + step).mid()
        low, high = (lam * (1 - width)).mid(), (lam * (1 + width)).mid()
        if not (shortfall(low) < 0 and shortfall(high) > 0):
            raise Unproven("the root is not bracketed at this precision")
        return low.union(high)


def _last_exponent(shortfall: Callable[[Ball], Ball], guess: int) -> int:
    """The greatest k, by widening and then bisection, for which 2^k is left of the root."""

    def is_right(exponent: int) -> bool:
        if abs(exponent) > WIDEST_EXPONENT:
            raise Unproven("no sign is proven at this precision")
        return not shortfall(ball(2) ** exponent) < 0

    low, high = guess - 8, guess + 8
    while is_right(low):
        low, high = 3 * low - 2 * high, low
    while not is_right(high):
        low, high = high, 3 * high - 2 * low
    return low + bisect_left(range(low + 1, high), True, key=is_right)
