"""The one place where conventions are applied: any problem becomes canonical ones."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np

from ridgecheck.arrays import Array, all_finite, norm, norms, ones
from ridgecheck.bounds.rounding import FLOAT64
from ridgecheck.conventions import Convention, Intercept, Standardize
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem
from ridgecheck.reuse import in_float64, reused

# Beyond this many multiplications, or entries, a stable solver stands in for the oracle.
ORACLE_WORK = 100_000
ORACLE_ENTRIES = 6_000
NO_SPREAD = "a column has no spread to standardise by"
OUT_OF_RANGE = "the numbers are too near overflow or underflow"


class Design:
    """Columns as the penalty sees them: rescaled, and with a penalised intercept as the last."""

    def __init__(
        self,
        X: Array,
        sample_weight: Array | None,
        free_intercept: bool,
        ones_column: bool = False,
        scale: Array | None = None,
        mean_to_spread: float = 1.0,
    ) -> None:
        self.X, self.sample_weight = X, sample_weight
        self.free_intercept, self.ones_column = free_intercept, ones_column
        self.scale = scale  # canonical coefficient = raw coefficient * scale
        self.mean_to_spread = mean_to_spread  # how much a one-pass standard deviation cancels
        self.scale_spread = 1.0 if scale is None else float(scale.max() / scale.min())

        weights = ones(len(X)) if sample_weight is None else sample_weight
        self.root_weights = np.sqrt(weights)
        self.total_weight = float(len(X) if sample_weight is None else weights.sum())
        self._shares = weights / self.total_weight
        self.column_means = self.mean(X) if free_intercept else np.zeros(X.shape[1])
        self.projected = self.project(X)
        self.raw_norm = norm(self.weigh(X))
        self.suits_oracle = X.size <= ORACLE_ENTRIES and X.size * min(X.shape) <= ORACLE_WORK

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that pose this design to the oracle."""
        return {"intercept": self.free_intercept, "sample_weight": self.sample_weight}

    def rows(self, raw: Array) -> Array:
        """Other rows, in the same coordinates."""
        rows = raw.astype(float)
        if self.ones_column:
            rows = np.column_stack([rows, np.ones(len(rows))])
        return rows if self.scale is None else rows / self.scale

    def weigh(self, values: Array) -> Array:
        return values if self.sample_weight is None else (values.T * self.root_weights).T

    def mean(self, values: Array) -> Array:
        means: Array = self._shares.dot(values)
        return means

    def centre(self, values: Array) -> Array:
        """Twice, since the first pass leaves a mean as large as its own rounding error."""
        values = values - self.mean(values)
        values -= self.mean(values)
        return values

    def project(self, values: Array) -> Array:
        """Centred if the intercept is free, and weighted."""
        return self.weigh(self.centre(values) if self.free_intercept else values)

    @cached_property
    def decomposition(self) -> tuple[Array, Array, Array]:
        if len(self.X) < self.X.shape[1] and not self.suits_oracle:  # LAPACK is faster on tall
            right, values, left = np.linalg.svd(self.projected.T, full_matrices=False)
            return left.T, values, right.T
        return np.linalg.svd(self.projected, full_matrices=False)

    @cached_property
    def singular_values(self) -> Array:
        if self.suits_oracle:
            return np.linalg.svd(self.projected, compute_uv=False)
        return self.decomposition[1]


@dataclass(eq=False)
class Canonical:
    """Minimise sum_i w_i (y_i - b0 - x_i @ b)^2 + lam |b|^2, for one target."""

    design: Design
    y: Array
    lam: float
    on_the_mean: float = 0.0  # a penalty on the square of the fit at the column means

    @property
    def lost_level(self) -> float:
        """How far that penalty moves every prediction from the free intercept's."""
        share = self.on_the_mean / (self.on_the_mean + self.design.total_weight)
        return share and share * float(self.design.mean(self.y))


def canonical_forms(problem: Problem, convention: Convention, lam: Any) -> list[Canonical]:
    """One canonical problem for each target, at the candidate's own penalty `lam`."""
    X = in_float64(problem.X)
    targets = np.asarray(problem.y, dtype=float).reshape(len(X), -1).T
    weights = problem.weights
    given = None if problem.sample_weight is None else weights
    if given is not None and not given.sum() > 0:
        raise NoVerdict("a training set has no weight")
    if not (all_finite(X) and all_finite(targets)):
        raise NoVerdict(OUT_OF_RANGE)
    if convention.shrinks_the_mean and not problem.operation.follows_from_fits:
        raise NoVerdict("the result has no place for a shrunk intercept")
    intercept = "free" if convention.centres else convention.intercept
    design = _design(X, given, intercept, convention.standardize)
    per_target = isinstance(lam, np.ndarray) and lam.shape == problem.y.shape[1:]
    forms = []
    for y, own in zip(targets, lam.tolist() if per_target else [lam] * len(targets), strict=True):
        penalty = own if own is None else convention.canonical_lam(own, X, y, weights)
        level = convention.penalty_on_the_mean(own, X, y, weights) if own is not None else 0.0
        if isinstance(penalty, np.ndarray):
            even = _with_even_penalty(design, penalty)
            forms.append(Canonical(even, y, float(penalty.min()), level))
        else:
            forms.append(Canonical(design, y, penalty or 0.0, level))
    return forms


@reused
def _design(
    X: Array, weights: Array | None, intercept: Intercept, standardize: Standardize | None
) -> Design:
    design = Design(X, weights, intercept == "free")
    scale, mean_to_spread = None, 1.0
    if standardize:
        sizes = norms(design.weigh(X), 0)
        spreads = sizes
        if standardize != "rms":
            spreads = norms(design.weigh(design.centre(X)), 0)
        count = design.total_weight - (standardize == "sample")
        if count < design.total_weight / 4 or not np.all(spreads > FLOAT64.unit * sizes):
            raise NoVerdict(NO_SPREAD)
        scale, mean_to_spread = spreads / sqrt(count), float((sizes / spreads).max())
        X = X / scale
    ones_column = intercept == "penalized"
    if scale is None and not ones_column:
        return design
    if ones_column:
        X = np.column_stack([X, np.ones(len(X))])
        scale = None if scale is None else np.append(scale, 1.0)
    return Design(X, weights, design.free_intercept, ones_column, scale, mean_to_spread)


def _with_even_penalty(design: Design, penalties: Array) -> Design:
    """A penalty per column is one penalty on rescaled columns."""
    if design.ones_column:
        raise NoVerdict("a penalty per feature leaves a penalised intercept undefined")
    if not (penalties.min() > 0 and np.isfinite(penalties).all()):
        raise NoVerdict(OUT_OF_RANGE)
    factors = np.sqrt(penalties / penalties.min())
    return Design(
        design.X / factors,
        design.sample_weight,
        design.free_intercept,
        scale=factors if design.scale is None else factors * design.scale,
        mean_to_spread=design.mean_to_spread,
    )
