"""Measuring the digits that a solver keeps as an ordinary problem is made hard in one way."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import log10
from typing import NamedTuple

from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import FLOAT64
from ridgecheck.candidates.solver import FATAL, Solver
from ridgecheck.cliffs import height
from ridgecheck.errors import NoVerdict
from ridgecheck.explain.remedies import KINDS, SINGULAR_GRAM, TALL, Kind
from ridgecheck.explain.witnesses import as_shortfall
from ridgecheck.judge import Judgement, judge
from ridgecheck.operations import Operation
from ridgecheck.problems.sketches import USUAL, Sketch
from ridgecheck.results import Cell, Shortfall, Weakness
from ridgecheck.search.points import measure

# A loss counts from this many digits beyond the stable bound, and that many beyond the loss on the
# same problem without what makes it hard.
BEYOND_STABLE, BEYOND_CONTROL = 0.3, 1.5
# With fewer right digits than this, a loss matters: in float64, and for rougher solvers.
ENOUGH_DIGITS, ENOUGH_IF_ROUGH = 6, 3
# An iteration is exact on a design with few columns.
ITERATION_FACTOR = 3
MAP_SHAPES = ((40, 3), (12, 5), (8, 8), (5, 12), (3, 40))
MAP_DECADES = range(2, -15, -2)


class _Result(NamedTuple):
    sketch: Sketch
    made: Judgement
    excess: float  # digits of error beyond the stable bound
    right: float
    allowed: float


class Gauntlet:
    """`notable` gathers the problems that the verdict and the grade have to take in."""

    def __init__(self, solver: Solver) -> None:
        self._solver, self._declaration = solver, solver.declaration
        self._tried: dict[Sketch, _Result | None] = {}
        self._has_died = False
        self.notable: list[Sketch] = []

    def digits_map(self, operation: Operation) -> list[Cell]:
        cells: list[Cell] = []
        if operation.is_choice:
            return cells
        for n, p in MAP_SHAPES if operation.design.has_columns else ((8, 8), (40, 40)):
            for decade in MAP_DECADES:
                sketch = Sketch(operation).but({"rows": n, "columns": p, "share": 10.0**decade})
                if found := self._result(sketch):
                    cells.append(
                        Cell((n, p), decade, found.right, found.allowed, found.made.is_right)
                    )
        return cells

    def weaknesses(self, operation: Operation) -> list[Weakness]:
        worst: dict[str, Weakness] = {}
        for name, kind in KINDS * (not operation.is_choice):
            for weakness in self._of_a_kind(operation, name, kind):
                if name not in worst or weakness.digits_lost > worst[name].digits_lost + 1:
                    worst[name] = weakness
        by_shape = [each for each in worst.values() if each.remedy.changes_side]
        for weakness in by_shape:  # the other side helps only a solver that is good on one side
            if len(by_shape) > 1 or weakness.digits_kept > weakness.digits_lost:
                weakness.remedy = SINGULAR_GRAM
        for weakness in worst.values():
            self.notable.append(weakness.sketch)
            found = self._tried[weakness.sketch]
            assert found
            weakness.witness = as_shortfall(found.made, self._declaration)
        return list(worst.values())

    def shortfalls(self, grade: Grade) -> list[Shortfall]:
        """The greatest loss so far at a grade, if there is one."""
        alike = [each for each in self._tried.values() if each and each.made.grade == grade]
        worst = sorted(alike, key=lambda each: round(each.right - each.allowed))[:1]
        return [as_shortfall(each.made, self._declaration) for each in worst]

    def _of_a_kind(self, operation: Operation, name: str, kind: Kind) -> Iterator[Weakness]:
        """On the first of the kind's shapes that shows it."""
        is_iterative, precision = (
            bool(self._declaration.tolerance),
            self._declaration.arithmetic.precision,
        )
        enough = ENOUGH_IF_ROUGH if is_iterative or precision != FLOAT64 else ENOUGH_DIGITS
        power = log10(precision.unit) / log10(FLOAT64.unit) if kind.is_sooner_in_float32 else 1
        values = [float(f"{10.0 ** (decade * power):.0e}") for decade in kind.decades]
        for shape in kind.shapes:
            sides = {side: size * ITERATION_FACTOR**is_iterative for side, size in shape.items()}
            start = Sketch(operation).but(sides)
            if not (operation.design.has_columns or shape is TALL):
                continue
            if not any(
                self._loss(start, kind, at) for at in (values[-2], values[len(values) // 2])
            ):
                continue
            losses = {at: found for at in values if (found := self._loss(start, kind, at))}
            value, worst = max(
                losses.items(), key=lambda pair: round(pair[1].allowed - pair[1].right)
            )
            matters = next((at for at, found in losses.items() if found.right < enough), None)
            words = f"keeps fewer than {enough} digits" if matters else "starts to lose digits"
            outcome = "raises an error" if worst.made.reply.failure else f"keeps {worst.right:.0f}"
            extent = (
                f"With {kind.input}, it {words} once {kind.measure} reaches "
                f"{_short(matters or next(iter(losses)))}. At {_short(value)} it {outcome}, where "
                f"{worst.allowed:.0f} digits are possible."
            )
            remedy = kind.remedy_for(operation, is_iterative)
            yield Weakness(
                name, worst.sketch, worst.allowed - worst.right, worst.right, extent, remedy
            )
            return

    def _loss(self, start: Sketch, kind: Kind, value: float) -> _Result | None:
        """The worse of two copies, if it loses digits that the control does not."""
        hard = start.but({kind.setting: value})
        if not hard.suits(self._declaration.supports[start.operation]):
            return None
        found = self._worse(hard)
        if not found or found.excess < BEYOND_STABLE or not found.made.is_right:
            return None
        if not (mild := self._worse(start.but({"share": USUAL["share"] / hard.weakness}))):
            return None
        # An iteration is beyond the stable bound everywhere, so only its digits tell.
        gap = (
            mild.right - found.right
            if self._declaration.tolerance
            else found.excess - max(mild.excess, -1)
        )
        return found if gap >= BEYOND_CONTROL and mild.right > found.right + 1 else None

    def _worse(self, sketch: Sketch) -> _Result | None:
        copies = filter(None, (self._result(replace(sketch, seed=seed)) for seed in range(2)))
        return max(copies, key=lambda each: each.excess, default=None)

    def _result(self, sketch: Sketch) -> _Result | None:
        if sketch not in self._tried:
            self._tried[sketch] = None
            with suppress(NoVerdict):
                self._tried[sketch] = None if self._has_died else self._measured(sketch)
        return self._tried[sketch]

    def _measured(self, sketch: Sketch) -> _Result | None:
        made = judge(self._solver, sketch.problem(self._declaration.convention))
        self.notable += [sketch] * (not made.is_right)
        self._has_died = bool(made.reply.failure and made.reply.failure.kind in FATAL)
        # What the problem allows is read off the exact answer, since the solver may have given
        # none.
        exact = made.expected.quantities[0]
        point = measure(
            made
            if made.comparisons
            else replace(made, grade=Grade.STABLE, comparisons=(exact.compare(exact.exact),))
        )
        if not point.digits:
            return None
        right, allowed = point.digits - point.digits_lost, point.digits - point.digits_owed
        if not made.comparisons:
            return _Result(sketch, made, allowed - 2, 0.0, allowed)
        return _Result(
            sketch,
            made,
            height(made) if right else min(height(made), allowed - 2),
            right,
            max(allowed, right),
        )


def _short(value: float) -> str:
    return (
        f"{value:g}"
        if 0.01 <= value <= 100
        else f"{value:.0e}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    )
