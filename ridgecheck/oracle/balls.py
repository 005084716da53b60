"""Ball arithmetic whose precision rises until every rounded digit is proven."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import flint
import numpy as np

from ridgecheck.arrays import Array

# python-flint's stubs leave most of arb and arb_mat untyped.
Ball: TypeAlias = Any
Balls: TypeAlias = Any
ball: Callable[..., Ball] = flint.arb
matrix: Callable[..., Balls] = flint.arb_mat

# An answer that is exactly zero is proven only once its ball lies below the smallest
# subnormal, 2^-1074, hence the long second step.
PRECISIONS = (192, 1408, 4096, 16384)
# A ball this tight that still straddles two floats sits on a tie, where either is right.
TIE_BITS = 1000


class Unproven(Exception):
    """The balls are too wide at this precision."""


def exact(values: Array) -> Balls:
    """A float vector (as a column) or matrix, held without error."""
    return matrix(len(values), values.size // len(values), values.ravel().tolist())


def scale_rows(values: Array, weights: Array) -> Balls:
    """diag(weights) @ values, without forming the diagonal matrix."""
    rows = zip(values.tolist(), map(ball, weights.tolist()), strict=True)
    return matrix(*values.shape, [weight * entry for row, weight in rows for entry in row])


def solve(system: Balls, right_side: Balls) -> Balls:
    """Plain elimination: its balls widen faster than preconditioned ones, at a quarter the cost."""
    return system.solve(right_side, algorithm="lu")


def proven(compute: Callable[[], Sequence[Balls]]) -> list[Array]:
    """Round the matrices that `compute` gives, at the first precision that settles them all."""
    before = flint.ctx.prec
    for bits in PRECISIONS:
        flint.ctx.prec = bits
        try:
            return [_rounded(result) for result in compute()]
        except (Unproven, ZeroDivisionError):  # the second is a pivot that may be zero
            continue
        finally:
            flint.ctx.prec = before
    raise ArithmeticError("The problem has no unique solution: its system is singular.")


def _rounded(result: Balls) -> Array:
    values = []
    for entry in result.entries():
        value = float(entry.upper())
        if value != float(entry.lower()) and entry.rel_accuracy_bits() < TIE_BITS:
            raise Unproven
        values.append(value + 0.0)  # no negative zeros
    return np.array(values).reshape(result.nrows(), result.ncols())
