"""The problems that are made from the user's own data."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ridgecheck.arrays import norm, norms
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.operations import FIT, Operation
from ridgecheck.problems.arguments import FEATURES
from ridgecheck.problems.build import complete, top_singular_value
from ridgecheck.problems.own_data import Table
from ridgecheck.problems.problem import Problem

# Relative to the top squared singular value.
PENALTY_DECADES = (3, 1, 0, -1, -2, -4, -6, -9, -12)
# Columns or means that differ by more than this factor call for further penalties.
UNEVEN = 1e3


class Posing(NamedTuple):
    """How a problem is made from a table. It holds none of the table's values."""

    lam: float  # in the candidate's convention
    canonical: float
    centred: bool
    standardized: bool
    seed: int
    own_units: bool = False  # each column is first shifted and scaled to the same size
    is_control: bool = False  # an easy problem that is judged, but is not a row of the report

    def problem(self, operation: Operation, table: Table) -> Problem:
        X = table.X
        if self.own_units:
            X = X - X.mean(axis=0)
            X /= np.where((sizes := norms(X, 0)) > 0, sizes, 1)
        lam, rng = (
            self.lam if operation.penalty else self.canonical,
            np.random.default_rng(self.seed),
        )
        with np.errstate(all="ignore"):
            return complete(
                Problem(operation, X, table.y),
                rng,
                lambda _: lam,
                frozenset(),
                self.centred,
                self.standardized,
            )


@dataclass(frozen=True)
class OwnTable:
    table: Table
    lams: tuple[float, ...] = ()  # those that matter to the user
    digits: float = 0.0
    is_private: bool = True
    posings: tuple[Posing, ...] = ()

    def suits(self, operation: Operation) -> bool:
        n, p = self.table.X.shape
        return (
            operation.design.has_columns
            and n >= operation.least_rows
            and p <= operation.most_columns
        )

    def posed_for(self, convention: Convention, seed: int) -> Self:
        """The penalties, from the largest. Controls then show any error that persists where every
        method is accurate: under a penalty above the means, and with columns in their own units.
        """
        data = Problem(FIT, self.table.X, self.table.y)
        centred, standardized = convention.intercept == "free", bool(convention.standardize)
        design = FEATURES.as_penalized(data, centred, standardized)[0]
        top, lengths = top_singular_value(design) or norm(data.X) or 1.0, norms(design, 0)
        weakest = float(lengths[lengths > 0].min(initial=top))

        def posing(canonical: float, **fields: bool) -> Posing:
            own = canonical
            with suppress(NoVerdict):
                own = convention.restate(data.but(lam=canonical)).lam
            # One digit is easy to read, and says next to nothing about the data.
            return Posing(_round(own), _round(canonical), centred, standardized, seed, **fields)

        def given(own: float) -> Posing:
            canonical = own
            with suppress(NoVerdict):
                canonical = float(
                    np.min(convention.canonical_lam(own, data.X, data.y, data.weights))
                )
            return Posing(own, canonical, centred, standardized, seed)

        usual = [top * top * 10.0**decade for decade in PENALTY_DECADES]
        usual += [weakest * weakest * share for share in (1, 0.01) if top > UNEVEN * weakest]
        rows = {*map(given, self.lams)} or {*map(posing, usual)}
        raw = top if standardized else norm(data.X)
        controls = [posing(max(top, raw) ** 2, is_control=True)] * bool(
            self.lams or raw > UNEVEN * top
        )
        if raw > UNEVEN * weakest:
            unit = len(data.X) if standardized else 1.0
            controls += [
                posing(unit * share, own_units=True, is_control=True) for share in (1, 0.01)
            ]
        return replace(self, posings=(*sorted(rows, key=lambda each: -each.canonical), *controls))


def _round(value: float) -> float:
    return float(f"{value:.0e}")
