"""The problems that are made from the user's own data."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import NamedTuple, Self

import numpy as np

from ridgecheck.arrays import Array, norm, norms
from ridgecheck.candidates.solver import Declaration
from ridgecheck.errors import NoVerdict
from ridgecheck.operations import FIT, Operation
from ridgecheck.problems.arguments import FEATURES
from ridgecheck.problems.build import complete, top_singular_value
from ridgecheck.problems.own_data import Table
from ridgecheck.problems.problem import Problem
from ridgecheck.reuse import in_float64, reused

# Relative to the top squared singular value.
PENALTY_DECADES = (3, 1, 0, -1, -2, -4, -6, -9, -12)
# These end as far above the rounding of float32 as those do above that of float64.
FLOAT32_DECADES = (3, 2, 1, 0.5, 0, -1, -2, -3, -4)
# Columns or means that differ by more than this factor call for further penalties.
UNEVEN = 1e3
# The bounds on any result but coefficients take a pass over X for each target. So many entries
# are passed over at each penalty, and a small X costs as much as this least size.
ENTRIES_PASSED_OVER = 5_000_000
LEAST_COSTLY_SIZE = 100_000


class Posing(NamedTuple):
    """How a problem is made from a table. It holds none of the table's values."""

    lam: float  # in the candidate's convention
    canonical: float
    centred: bool
    standardized: bool
    seed: int
    own_units: bool = False  # each column is first shifted and scaled to the same size
    is_control: bool = False  # an easy problem, in float64, that is not a row of the report
    target: int = 0  # of many, the one for an operation that takes a 1-D y
    together: Sequence[tuple[str, int]] = ()  # how many each other operation is given at once

    def problem(self, operation: Operation, table: Table) -> Problem:
        X, y = (in_float64(table.X), in_float64(table.y)) if self.is_control else table[:2]
        X = _in_own_units(X) if self.own_units else X
        if y.ndim == 2 and (count := dict(self.together).get(operation.name)) != y.shape[1]:
            y = y[:, self.target if count is None else _sampled_targets(y, count)].copy()
        lam, rng = (
            self.lam if operation.penalty else self.canonical,
            np.random.default_rng(self.seed),
        )
        with np.errstate(all="ignore"):
            return complete(
                Problem(operation, X, y),
                rng,
                lambda _: lam,
                frozenset(),
                self.centred,
                self.standardized,
            )


@reused
def _in_own_units(X: Array) -> Array:
    X = X - X.mean(axis=0)
    return np.asarray(X / np.where((sizes := norms(X, 0)) > 0, sizes, 1))


@dataclass(frozen=True)
class OwnTable:
    table: Table
    lams: tuple[float, ...] = ()  # those that matter to the user
    digits: float = 0.0
    is_private: bool = True
    posings: tuple[Posing, ...] = ()
    targets_met: Mapping[str, int] = field(default_factory=dict)  # by operation, if there are many

    @property
    def description(self) -> str:
        """What is judged, for the report."""
        name = self.table.source.path.name if self.table.source else "the given arrays"
        if self.table.y.ndim == 1:
            return name
        count, met = self.table.y.shape[1], self.targets_met
        most, least = max(met.values(), default=count), min(met.values(), default=count)
        judged = f"{most:,} of " * (most < count) + f"the {count:,} targets of {name}"
        fewer = [operation for operation in met if met[operation] < most]
        which = ", ".join(fewer) if len(fewer) <= 3 else f"{len(fewer)} operations"
        return f"{judged} (as few as {least:,} for {which})" if fewer else judged

    def suits(self, operation: Operation) -> bool:
        n, p = self.table.X.shape
        return (
            operation.design.has_columns
            and n >= operation.least_rows
            and p <= operation.most_columns
        )

    def posed_for(self, declaration: Declaration, seed: int) -> Self:
        """The penalties, from the largest. Controls then show any error that persists where every
        method is accurate: under a penalty above the means, and with columns in their own units.
        """
        convention, y = declaration.convention, self.table.y.reshape(len(self.table.y), -1)
        data = Problem(FIT, self.table.X, y[:, _sampled_targets(y, 1)[0]])
        centred, standardized = convention.centres, bool(convention.standardize)
        design = FEATURES.as_penalized(data, centred, standardized)[0]
        top, lengths = top_singular_value(design) or norm(data.X) or 1.0, norms(design, 0)
        weakest = float(lengths[lengths > 0].min(initial=top))

        def posing(canonical: float, own_units: bool = False, is_control: bool = False) -> Posing:
            own = canonical
            with suppress(NoVerdict):
                own = convention.restate(data.but(lam=canonical)).lam
            # One digit is easy to read, and says next to nothing about the data.
            return Posing(
                _round(own), _round(canonical), centred, standardized, seed, own_units, is_control
            )

        def given(own: float) -> Posing:
            canonical = own
            with suppress(NoVerdict):
                canonical = float(
                    np.min(convention.canonical_lam(own, data.X, data.y, data.weights))
                )
            return Posing(own, canonical, centred, standardized, seed)

        decades = FLOAT32_DECADES if data.X.dtype == np.float32 else PENALTY_DECADES
        usual = [top * top * 10.0**decade for decade in decades]
        usual += [weakest * weakest * share for share in (1, 0.01) if top > UNEVEN * weakest]
        rows = {*map(given, self.lams)} or {*map(posing, usual)}
        raw = top if standardized else norm(data.X)
        controls = [posing(max(top, raw) ** 2, is_control=True)] * bool(
            self.lams or raw > UNEVEN * top
        )
        if data.X.dtype == np.float32:  # whose bounds alone would let a wrong formula pass
            controls += [posing(top * top * share, is_control=True) for share in (1, 0.01)]
        if raw > UNEVEN * weakest:
            unit = len(data.X) if standardized else 1.0
            controls += [
                posing(unit * share, own_units=True, is_control=True) for share in (1, 0.01)
            ]
        posed = replace(self, posings=(*sorted(rows, key=lambda each: -each.canonical), *controls))
        return posed if self.table.y.ndim == 1 else posed._sharing_out(declaration)

    def _sharing_out(self, declaration: Declaration) -> Self:
        """An operation that takes one target meets another at each penalty."""
        X, y, _ = self.table
        singles = _sampled_targets(y, len(self.posings)).tolist()
        affordable = max(ENTRIES_PASSED_OVER // max(X.size, LEAST_COSTLY_SIZE), 2)
        some = y.shape[1] if y.shape[1] <= affordable else len(_sampled_targets(y, affordable))
        suited = [each for each in declaration.supports if self.suits(each)]
        together = {
            each.name: y.shape[1] if each.results[0] == "coef" else some
            for each in suited
            if "multi_target" in declaration.supports[each]
        }
        return replace(
            self,
            posings=tuple(
                each._replace(target=target, together=tuple(together.items()))
                for each, target in zip(self.posings, cycle(singles))
            ),
            targets_met={each.name: together.get(each.name, len(singles)) for each in suited},
        )


def _sampled_targets(y: Array, most: int) -> Array:
    """From the first to the last. A constant one tells nothing, and masked recordings hold many."""
    varies = np.ptp(y, axis=0) > 0
    telling = np.flatnonzero(varies if varies.any() else ~varies)
    places = np.linspace(0, len(telling) - 1, min(len(telling), most))
    return np.asarray(telling[places.round().astype(int)])


def _round(value: float) -> float:
    return float(f"{value:.0e}")
