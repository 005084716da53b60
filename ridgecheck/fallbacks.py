"""Telling a breakdown from a wrong answer that is put in its place, such as zeros in an `except`.

Where the Gram matrix has no digits left, a fit may be lost in the weak directions of X. It is not
lost in the strong ones, unless by noise, which changes with the units of the input.
"""

from __future__ import annotations

from contextlib import suppress
from math import hypot, sqrt
from typing import TYPE_CHECKING

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.cliffs import REPEATS_WITHIN, Look, cutoff_level
from ridgecheck.errors import NoVerdict

if TYPE_CHECKING:
    from ridgecheck.judge import Judgement

# Fitted values this many times the size of y come from dividing by a pivot of noise.
BLOW_UP = 1e3
# Far enough apart to change even a result that cancellation has left with a few bits.
OTHER_UNITS = tuple(2 ** (step / 7.3) for step in range(1, 7))
LEAST_SIDE = 3


def falls_back(made: Judgement, look: Look) -> bool:
    if (lost := _lost_in_strong_directions(made)) is None:
        return False
    copies = (look(made.problem.scaled(factor, factor)) for factor in OTHER_UNITS)
    with suppress(NoVerdict):
        return all(
            again is not None and norm(again - lost) < REPEATS_WITHIN * norm(lost)
            for again in map(_lost_in_strong_directions, copies)
        )
    return False


def _lost_in_strong_directions(made: Judgement) -> Array | None:
    """Z'Z times the error, over size |y|, if that is more than rounding explains.

    With size^2 = |X|^2 + lam, a cutoff drops directions whose singular value s is below
    sqrt(level) size, and each moves Z'Z b by s |y| at most. A backward error adds level size^2 |b|.
    Eliminating an intercept multiplies both by 1 + |mean|. The solver may also work in other units
    of the columns than the penalty does.
    """
    if not _is_a_plain_fit(made):
        return None
    first, truth = made.comparisons[0], made.expected.solved[0]
    design, (n, p) = truth.design, made.problem.X.shape
    X, has_ones = design.X[:, :p], design.free_intercept or design.ones_column
    scale = 1.0 if design.scale is None else design.scale[:p]
    level, size = cutoff_level(made), hypot(design.raw_norm, sqrt(n) * has_ones, sqrt(truth.lam))
    with np.errstate(all="ignore"):
        means, got = X.mean(axis=0) * has_ones, scale * first.got
        Z = (X - means) / size
        has_blown_up = size * norm(Z @ got) > BLOW_UP * truth.raw_response
        # The copies do not change how the ones are rounded, so beside those even noise may repeat.
        if has_ones and (has_blown_up or norm(X) < sqrt(n)):
            return None
        moved: Array = Z.T @ (Z @ (got - scale * first.quantity.exact)) * size / truth.raw_response
        cut = sqrt(level * p) + level * norm(got) * size / truth.raw_response
        return moved if norm(moved) > cut * (1 + norm(means)) * design.scale_spread**2 else None


def _is_a_plain_fit(made: Judgement) -> bool:
    """Finite coefficients for one target, one penalty and no weights. On a thin or a sparse X, a
    sum can cancel to the same exact zero in any units."""
    problem, operation = made.problem, made.problem.operation
    if operation.results[0] != "coef" or operation.penalty != "lam" or problem.y.ndim > 1:
        return False
    is_full = min(problem.X.shape) >= LEAST_SIDE and problem.X.all()
    is_answered = made.comparisons and made.expected.solved and made.is_finite
    return bool(is_full and is_answered and problem.sample_weight is None)
