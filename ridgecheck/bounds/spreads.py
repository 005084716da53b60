"""Covariances r'Mr of the slopes along rows r, and how far rounding can move each entry.

M is the posterior A⁻¹ or the sampling covariance A⁻¹Z'ZA⁻¹, where A = Z'Z + lam I.
"""

from dataclasses import dataclass
from functools import cached_property
from math import hypot, sqrt

import numpy as np

import ridgecheck
from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.coefficients import with_stopping
from ridgecheck.bounds.rounding import FIRST_ORDER_LIMIT
from ridgecheck.bounds.terms import term
from ridgecheck.bounds.truth import Truth

# Beyond this many columns or rows r, an SVD stands in for the oracle.
ORACLE_SIDE = 32


@dataclass(frozen=True, eq=False)
class Spread:
    truth: Truth
    rows: Array  # canonical, and not centred
    centred: Array  # which of them are to be
    is_sampling: bool
    is_diagonal: bool

    @property
    def is_proven(self) -> bool:
        small = max(self.rows.shape) <= ORACLE_SIDE
        return self.truth.proven and small and not self.truth.rounding.is_rough

    @cached_property
    def axes(self) -> tuple[Array, Array]:
        """The centred rows in the basis of all right singular vectors, and the singular values."""
        design = self.truth.design
        n, p = design.X.shape
        _, values, right = np.linalg.svd(design.projected, full_matrices=n < p)
        centred = self.rows - np.outer(self.centred, design.column_means)
        return centred @ right.T, np.pad(values, (0, p - len(values)))

    def estimate(self, kept: int | None = None) -> Array:
        """By the SVD, from so many of its directions."""
        along, values = self.axes
        roots = np.hypot(values, sqrt(self.truth.lam))
        factor = (along / roots * (values / roots if self.is_sampling else 1))[:, :kept]
        return np.asarray((factor * factor).sum(axis=1) if self.is_diagonal else factor @ factor.T)

    def exact(self) -> Array:
        if not self.is_proven:
            return self.estimate()
        design, arguments = self.truth.design, (self.rows, self.centred, self.is_sampling)
        full = ridgecheck.oracle.spread(design.X, self.truth.lam, *arguments, **design.options)
        return np.array(full.diagonal() if self.is_diagonal else full)

    def pairs(self, left: Array, right: Array) -> Array:
        """left_i right_j + right_i left_j, for each entry."""
        return np.asarray(
            2 * left * right if self.is_diagonal else np.outer(left, right) + np.outer(right, left)
        )

    @cached_property
    def lengths(self) -> Array:
        """Of the terms that cancel in each centred row."""
        design = self.truth.design
        means = design.raw_norm / sqrt(design.total_weight) * design.free_intercept
        return np.asarray(norms(self.rows, 1) + self.centred * means)

    @cached_property
    def responses(self) -> tuple[Array, Array]:
        """|A⁻¹r| and |ZA⁻¹r|, at their worst over designs and rows within rounding."""
        truth, (along, values) = self.truth, self.axes
        solved = along / (values * values + truth.lam)
        inverse, image = norms(solved, 1), norms(solved * values, 1)
        unit = truth.rounding.orthogonal
        push = unit * (self.lengths + truth.design.raw_norm * image)
        inverse = (
            inverse * (1 + unit * truth.design.raw_norm * truth.gain) + push * truth.primal_inverse
        )
        return inverse, image + push * truth.gain + 2 * unit * truth.design.raw_norm * inverse

    def bounds(self) -> Array:
        stable = spread_under_input_rounding(self) * (1 if self.is_proven else 2)
        direct = stable + spread_by_gram(self)
        textbook = direct + spread_by_inverse(self) + spread_in_the_dual(self)
        return with_stopping(self.truth, stable, direct, textbook)


def _while_small(perturbation: float, bounds: Array) -> Array:
    return np.where(perturbation < FIRST_ORDER_LIMIT, bounds, np.inf)


@term("a covariance by any method, even the SVD")
def spread_under_input_rounding(spread: Spread) -> Array:
    """An entry is r_i'A⁻¹r_j, or the inner product of ZA⁻¹r_i and ZA⁻¹r_j."""
    truth, (inverse, image) = spread.truth, spread.responses
    unit = truth.rounding.orthogonal
    blur = unit * truth.design.raw_norm
    push = unit * spread.lengths + blur * image
    if spread.is_sampling:
        change = spread.pairs(2 * blur * inverse + truth.gain * push + unit * image, image)
    else:
        change = spread.pairs(push + unit * truth.lam * inverse, inverse)
    return _while_small(blur * sqrt(truth.primal_inverse), change)


@term("a covariance from a factorisation of Z'Z + lam I")
def spread_by_gram(spread: Spread) -> Array:
    truth, (inverse, _) = spread.truth, spread.responses
    shake = truth.rounding.gram * truth.gram_size
    return _while_small(shake * truth.primal_inverse, spread.pairs(shake * inverse, inverse))


@term("a covariance from an explicit inverse, of uncentred sums or with a column of ones")
def spread_by_inverse(spread: Spread) -> Array:
    """Each entry of an inverse errs by the square of its norm times the perturbation."""
    truth, design = spread.truth, spread.truth.design
    ones, lever = design.total_weight * design.free_intercept, hypot(1, norm(design.column_means))
    shake = truth.rounding.gram * (truth.textbook_gram_size + ones)
    level = (1 + norm(design.column_means)) / design.total_weight * design.free_intercept
    reach = truth.primal_inverse * lever * spread.lengths + level * spread.centred
    whole = truth.primal_inverse * lever * lever + level
    return _while_small(shake * whole, spread.pairs(shake * reach, reach))


@term("a covariance through ZZ' + lam I, by the Woodbury identity")
def spread_in_the_dual(spread: Spread) -> Array:
    """The posterior is then (I - Z'(ZZ' + lam I)⁻¹Z)/lam, in which the terms cancel."""
    truth, lengths = spread.truth, spread.lengths
    shake = truth.rounding.gram * (1 + truth.textbook_gram_size * truth.dual_inverse)
    size = truth.dual_inverse if spread.is_sampling else 1 / truth.lam
    growth = 1 + truth.textbook_norm * truth.gain
    return _while_small(shake, spread.pairs(shake * size * growth * lengths, lengths))
