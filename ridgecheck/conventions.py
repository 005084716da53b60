"""Which objective a candidate solves, and what its penalty means."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem

Intercept: TypeAlias = Literal["none", "free", "penalized", "shrunk"]
Standardize: TypeAlias = Literal["population", "sample", "rms"]
Criterion: TypeAlias = Literal["loo", "gcv"]
Penalty: TypeAlias = Literal["sum", "mean", "squared"] | Callable[[Any, Array, Array, Array], Any]

NAMED_PENALTIES = {"sum": "lam", "mean": "lam * w.sum()", "squared": "lam^2"}
UNDEFINED_PENALTY = "the declared penalty is undefined for the data"


@dataclass(frozen=True)
class Form:
    """One of the usual ways to state an operation's result. The first calls settle which."""

    order: tuple[str, ...] = ()  # of the results, if it is not the documented one

    def __str__(self) -> str:
        return f"({', '.join(self.order)})" * bool(self.order)


@dataclass(frozen=True)
class Convention:
    intercept: Intercept = "none"
    penalty: Penalty = "sum"
    standardize: Standardize | None = None
    criterion: Criterion = "loo"  # what a choice of penalty minimises
    forms: tuple[tuple[str, Form], ...] = ()  # by the operation's name

    @property
    def centres(self) -> bool:
        """The slopes are those of centred data. A shrunk intercept leaves them so: it is the
        penalised coefficient of a column of ones beside centred columns."""
        return self.intercept in ("free", "shrunk")

    @property
    def shrinks_the_mean(self) -> bool:
        return self.intercept == "shrunk"

    @property
    def is_learned(self) -> bool:
        """It depends on the rows, so a refit without some has another objective."""
        is_plain = self.penalty in ("sum", "squared")
        return bool(self.standardize) or self.shrinks_the_mean or not is_plain

    def penalty_on_the_mean(self, lam: Any, X: Array, y: Array, weights: Array) -> float:
        """Under a shrunk intercept. No guard on the columns' scales applies to the ones."""
        if not self.shrinks_the_mean:
            return 0.0
        if np.ndim(lam):
            raise NoVerdict(UNDEFINED_PENALTY)
        if np.ndim(canonical := self.canonical_lam(lam, X, y, weights)):
            canonical = self.canonical_lam(lam, 2.0**200 * X, y, weights).min()
        return float(canonical)

    def form_of(self, operation: object) -> Form | None:
        """None while it is open, when the nearest is taken."""
        return dict(self.forms).get(str(operation))

    def canonical_lam(self, lam: Any, X: Array, y: Array, weights: Array) -> Any:
        """The canonical penalty that the candidate's own `lam` stands for, on one target."""
        if self.penalty == "sum":
            return lam
        if self.penalty == "mean":
            return lam * float(weights.sum())
        if self.penalty == "squared":
            return lam * lam
        with np.errstate(all="ignore"):
            try:
                counted = y[weights > 0]
                if self.intercept == "free" and not np.ptp(counted):
                    y = _spread_if_divided_by(self.penalty, lam, X, y, weights)
                    counted = y[weights > 0]
                canonical = np.asarray(self.penalty(lam, X, y, weights), dtype=float)
                if np.ptp(counted) <= 2.0**-40 * np.abs(counted).max():
                    # The spread of a constant y is rounding noise; nothing may depend on it.
                    nudged = y * (1 + 2.0**-30 * np.linspace(-1, 1, len(y)))
                    if not np.allclose(self.penalty(lam, X, nudged, weights), canonical, 1e-3, 0):
                        raise NoVerdict(UNDEFINED_PENALTY)
            except ArithmeticError:
                raise NoVerdict(UNDEFINED_PENALTY) from None
        if not np.all(np.isfinite(canonical) & ((canonical > 0) | (np.asarray(lam) == 0))):
            raise NoVerdict(UNDEFINED_PENALTY)
        return canonical if canonical.ndim else float(canonical)

    def restate(self, problem: Problem) -> Problem:
        """Turn a problem's canonical penalties into the candidate's own.

        This only aims the penalties, by taking the convention for a power law. Verdicts rest on
        `canonical_lam`, so any other convention is still judged correctly.
        """
        if (name := problem.operation.penalty) is None:
            return problem
        own = getattr(problem, name)
        if self.penalty != "sum":
            X, y = problem.X.astype(float), problem.y.astype(float).reshape(len(problem.y), -1)
            one, four = (
                np.mean(self.canonical_lam(lam, X, y[:, 0], problem.weights)) for lam in (1.0, 4.0)
            )
            with np.errstate(all="ignore"):
                own = (np.asarray(own) / one) ** (np.log(4) / np.log(four / one))
        if problem.X.dtype == np.float32:
            with np.errstate(over="ignore"):
                own = np.asarray(own, dtype=np.float32).astype(float)
        return problem.but(**{name: own if getattr(own, "ndim", 0) else float(own)})

    def declaration(self) -> dict[str, str]:
        """The fields that declare this convention, with the values that the options take."""
        return {
            "intercept": self.intercept,
            "penalty": str(self.penalty),
            "standardize": self.standardize or "none",
            "criterion": self.criterion,
        }

    def __str__(self) -> str:
        intercept = {
            "none": "no intercept",
            "free": "a free intercept",
            "penalized": "a penalised intercept",
            "shrunk": "a penalised intercept beside centred columns",
        }[self.intercept]
        penalty = NAMED_PENALTIES.get(
            str(self.penalty), getattr(self.penalty, "formula", "penalty(lam)")
        )
        columns = f", columns standardised ({self.standardize})" if self.standardize else ""
        choice = ", and lam chosen by GCV" * (self.criterion == "gcv")
        forms = "".join(f"; {name} as {form}" for name, form in self.forms if str(form))
        return f"RSS + {penalty} * |b|^2, with {intercept}{columns}{choice}{forms}"


def _spread_if_divided_by(
    penalty: Callable[..., Any], lam: Any, X: Array, y: Array, weights: Array
) -> Array:
    """A constant y has slopes of zero under any penalty, an infinite one too. So where the
    penalty grows as y's spread shrinks, that of any other response serves."""
    ramp = np.linspace(-1, 1, len(y)) * (np.abs(y).max() or 1.0)
    wide, narrow = (penalty(lam, X, y + share * ramp, weights) for share in (1.0, 2.0**-10))
    return y + ramp if np.all(np.asarray(narrow) > 8 * np.asarray(wide)) else y
