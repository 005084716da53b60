"""How strongly a solution responds to its data, at worst over designs within rounding."""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np

import ridgecheck
from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.canonical import Design
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.errors import NoVerdict

UNCLEAR_RANK = "rounding could turn the rank either way"


class Sensitivity(NamedTuple):
    """The fields of the same names in `Truth`."""

    rank: int
    gain: float
    primal_inverse: float
    dual_inverse: float


def sensitivity(design: Design, lam: float, Gamma: Array | None, rounding: Rounding) -> Sensitivity:
    blur = rounding.orthogonal * design.raw_norm
    if Gamma is not None:
        return _tikhonov(design, Gamma, blur, rounding.orthogonal * norm(Gamma))
    return _ridge(design, lam, blur) if lam else _least_squares(design, blur)


def _ridge(design: Design, lam: float, blur: float) -> Sensitivity:
    values, (n, p), peak = design.singular_values.tolist(), design.X.shape, sqrt(lam)
    # s/(s^2 + lam) is greatest at the s nearest to its peak.
    worst = [min(max(peak, value - blur), value + blur) for value in values]
    floor = max(values[-1] - blur, 0) ** 2
    return Sensitivity(
        rank=min(n, p),
        gain=max([value / (value * value + lam) for value in worst]),
        primal_inverse=1 / ((floor if n >= p else 0) + lam),
        dual_inverse=1 / ((floor if p >= n else 0) + lam),
    )


def _least_squares(design: Design, blur: float) -> Sensitivity:
    values, (n, p), free = design.singular_values, design.X.shape, design.free_intercept
    rank = min(n - free, p)
    if design.suits_oracle:
        rank = round(ridgecheck.oracle.df(design.X, 0, **design.options)) - free
    if rank and not values[rank - 1] > 2 * blur:
        raise NoVerdict(UNCLEAR_RANK)
    gain = 1 / float(values[rank - 1] - blur) if rank else 0.0
    return Sensitivity(rank, gain, gain * gain, gain * gain)


def _tikhonov(design: Design, Gamma: Array, blur: float, penalty_blur: float) -> Sensitivity:
    stacked = np.linalg.svd(np.vstack([design.projected, Gamma]), compute_uv=False)
    least = float(stacked[-1]) - blur - penalty_blur
    if len(stacked) < design.X.shape[1] or not least > 0:
        raise NoVerdict("X and Gamma share a null vector, to within rounding")
    inverse = 1 / least / least
    gain = min(1 / least, inverse * (norm(design.singular_values) + blur))
    return Sensitivity(min(design.X.shape), gain, inverse, inf)
