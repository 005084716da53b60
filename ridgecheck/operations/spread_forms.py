"""The usual ways to state an uncertainty, and what each does to a value and to its bounds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.conventions import Form
from ridgecheck.errors import NoVerdict


class Residuals(NamedTuple):
    """What an estimate of the noise is made of. H is the hat matrix, and df its trace."""

    rss: float
    n: float
    p: int
    df: float
    squares: float  # the trace of H^2
    lam: float


# What the RSS is divided by. The last two leave the intercept out of H.
DIVISORS: dict[str, Callable[[Residuals], float]] = {
    "(n - df)": lambda r: r.n - r.df,
    "n": lambda r: r.n,
    "(n - 1)": lambda r: r.n - 1,
    "(n - p)": lambda r: r.n - r.p,
    "(n - p - 1)": lambda r: r.n - r.p - 1,
    "(n - tr(2H - HH))": lambda r: r.n - 2 * r.df + r.squares,
    "(n - df + 1)": lambda r: r.n - r.df + 1,
    "(n - tr(2H - HH) + 1)": lambda r: r.n - 2 * r.df + r.squares + 1,
}


@dataclass(frozen=True)
class SpreadForm(Form):
    divisor: str = ""  # "" for noise of a known variance
    is_root: bool = False
    is_diagonal: bool = False
    intercept_at: str = ""  # "first" or "last", if a matrix covers the intercept too
    adds_intercept: bool = False  # to the variance at a new row
    adds_noise: bool = False
    noise_is_lam: bool = False  # as in a Gaussian process, whose prior has variance 1

    def __str__(self) -> str:
        known = "lam" if self.noise_is_lam else "1"
        parts = (
            f"noise variance {f'RSS/{self.divisor}' if self.divisor else known}",
            "the diagonal only" * self.is_diagonal,
            f"the intercept {self.intercept_at}" * bool(self.intercept_at),
            "plus the intercept's variance" * self.adds_intercept,
            "plus the noise" * self.adds_noise,
            "square roots" * self.is_root,
        )
        return f"[{', '.join(filter(None, parts))}]"

    def part(self, values: Array, is_matrix: bool) -> Array:
        """Of matrices on the last two axes, which have the intercept last."""
        if not is_matrix:
            return values
        order = np.arange(values.shape[-1] - (not self.intercept_at))
        order = np.roll(order, int(self.intercept_at == "first"))
        return values[..., order, order] if self.is_diagonal else values[..., order[:, None], order]

    def noise(self, residuals: Residuals) -> float:
        if not self.divisor:
            return residuals.lam if self.noise_is_lam else 1.0
        if not (divisor := DIVISORS[self.divisor](residuals)) > 0:
            raise NoVerdict("too few rows are left to estimate the noise")
        return residuals.rss / divisor

    def at_unit_noise(self, values: Array, level: float) -> Array:
        """`level` is the variance of a free intercept at the training means."""
        return self.part(values, values.ndim == 2) + level * self.adds_intercept + self.adds_noise

    def value(self, values: Array, level: float, residuals: Residuals) -> Array:
        values = self.at_unit_noise(values, level) * self.noise(residuals)
        return np.sqrt(values) if self.is_root else values


_NOISES = (
    SpreadForm(),
    SpreadForm(noise_is_lam=True),
    *(SpreadForm((), each) for each in DIVISORS),
)
OF_A_MATRIX = [
    replace(base, is_root=is_root, is_diagonal=is_diagonal, intercept_at=place)
    for base, (is_diagonal, is_root), place in product(
        _NOISES, ((False, False), (True, False), (True, True)), ("", "first", "last")
    )
]
AT_NEW_ROWS = [
    replace(base, is_root=is_root, adds_intercept=intercept, adds_noise=noise)
    for base, (is_root, intercept, noise) in product(_NOISES, product((False, True), repeat=3))
]
