"""Telling a breakdown from a wrong answer that is put in its place, such as zeros in an `except`.

Where the Gram matrix has no digits left, a fit may be lost in the weak directions of X. It is not
lost in the strong ones, unless by noise, which changes with the last digits of the input.
"""

from __future__ import annotations

from contextlib import suppress
from math import hypot, sqrt
from typing import TYPE_CHECKING

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.cliffs import COPIES, REPEATS_WITHIN, Look, cutoff_level, nudged
from ridgecheck.errors import NoVerdict

if TYPE_CHECKING:
    from ridgecheck.judge import Judgement

# Fitted values this many times the size of y come from dividing by a pivot of noise.
BLOW_UP = 1e3


def falls_back(made: Judgement, look: Look) -> bool:
    if (lost := _lost_in_strong_directions(made)) is None:
        return False
    copies = (look(nudged(made.problem, made.expected, copy)) for copy in range(1, COPIES + 1))
    with suppress(NoVerdict):
        return all(
            again is not None and norm(again - lost) < REPEATS_WITHIN * norm(lost)
            for again in map(_lost_in_strong_directions, copies)
        )
    return False


def _lost_in_strong_directions(made: Judgement) -> Array | None:
    """Z'Z times the error, if that is more than rounding explains.

    A cutoff on the Gram matrix drops directions whose singular value s is below sqrt(level) |X|.
    Each moves Z'Z b by s |y| at most. Beside a column of ones, |X| includes that, and eliminating
    the intercept multiplies by 1 + |mean|. A backward error adds level |X|^2 |b|. The solver may
    work in other units of the columns than the penalty does."""
    if not (made.comparisons and made.is_finite and made.expected.solved):
        return None
    first, truth = made.comparisons[0], made.expected.solved[0]
    design, (n, p) = truth.design, made.problem.X.shape
    is_plain = made.problem.sample_weight is None and first.got.shape == (p,)
    if not (is_plain and first.quantity.name == "coef"):
        return None
    X, has_ones = design.X[:, :p], design.free_intercept or design.ones_column
    scale = 1.0 if design.scale is None else design.scale[:p]
    level, size = cutoff_level(made), hypot(design.raw_norm, sqrt(n) * has_ones)
    with np.errstate(all="ignore"):
        means = X.mean(axis=0) * has_ones
        Z = (X - means) / size
        moved: Array = Z.T @ (Z @ (scale * (first.got - first.quantity.exact)))
        cut = sqrt(level * p) * truth.raw_response / size + level * norm(scale * first.got)
        has_blown_up = size * norm(Z @ (scale * first.got)) > BLOW_UP * truth.raw_response
        # The copies do not change how the ones are rounded, so beside those even noise may repeat.
        if has_ones and (has_blown_up or norm(X) < sqrt(n)):
            return None
        return moved if norm(moved) > cut * (1 + norm(means)) * design.scale_spread**2 else None
