"""A problem described by how it differs from an ordinary one.

Recipes cross families at random. A sketch sets one thing at a time, so it can be aimed at a
threshold, or moved across one.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from math import ceil, prod
from typing import TYPE_CHECKING

import numpy as np

from ridgecheck.errors import NoVerdict
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.problems.arguments.kind import INTEGER_LAYOUTS, Setting
from ridgecheck.problems.build import top_singular_value
from ridgecheck.problems.dials import DIALS, LAM, OF_THE_DATA, OF_THE_UNITS
from ridgecheck.problems.problem import CAPABILITIES, Problem
from ridgecheck.problems.structures import DATA, STRUCTURES

if TYPE_CHECKING:
    from ridgecheck.conventions import Convention
    from ridgecheck.operations.operation import Operation

# "length" is that of a grid, of the new rows or of the folds. "share" is the penalty over the top
# eigenvalue of the Gram matrix.
USUAL = {"rows": 12, "columns": 4, "targets": 2, "length": 3, "share": 0.1}
LAYOUTS = {
    "Fortran order": "F",
    "a strided view": "strided",
    "sparse": "csr",
    "an int penalty": "int",
    "a NumPy integer penalty": "np.int64",
}
ZERO_IN_THE_GRID = "a zero in the grid"
# One entry of an argument takes the value given.
ENTRIES = {"an entry of X": "X", "an entry of y": "y", "a weight": "sample_weight"}
FEWEST_NONZERO = 16
MOST_KERNEL_FEATURES = 64


def capability_for(setting: str) -> str:
    """The one that a candidate must have to be sent it; "" if there is none."""
    argument = STRUCTURES[setting].argument if setting in STRUCTURES else ENTRIES.get(setting)
    if argument == "sample_weight":
        return argument
    if setting in DIALS:
        return DIALS[setting].needs
    return "multi_target" if setting == "targets" else setting * (setting in CAPABILITIES)


@dataclass(frozen=True)
class Sketch:
    """A setting is a count, a dial, an entry, or 1 for a structure, a layout or a capability."""

    operation: Operation
    pairs: tuple[tuple[str, float], ...] = ()
    seed: int = 0

    @property
    def settings(self) -> dict[str, float]:
        return dict(self.pairs)

    def but(self, changes: Mapping[str, float | None]) -> Sketch:
        """None takes a setting back."""
        merged = (self.settings | dict(changes)).items()
        return replace(self, pairs=tuple(sorted((k, v) for k, v in merged if v is not None)))

    def value(self, name: str) -> float:
        return self.settings.get(name, DIALS[name].usual if name in DIALS else USUAL[name])

    @property
    def features(self) -> frozenset[str]:
        return frozenset(map(capability_for, self.settings)) - {""}

    @property
    def weakness(self) -> float:
        """The factor by which its settings lower the least eigenvalue of the Gram matrix."""
        return prod(self.value(name) ** (2 * dial.weakens) for name, dial in OF_THE_DATA.items())

    def suits(self, supports: Collection[str]) -> bool:
        needed = {STRUCTURES[name].argument for name in self.settings.keys() & STRUCTURES}
        return (
            self.features <= set(supports)
            and needed <= {*DATA, *self.operation.labels}
            and self.shape[0] >= self.operation.least_rows
        )

    @property
    def shape(self) -> tuple[int, int]:
        n, p = int(self.value("rows")), int(self.value("columns"))
        if "rows" not in self.settings:  # so that a thin design still has some entries
            n = max(n, ceil(FEWEST_NONZERO / self.value("density") / p))
        return n, p if self.operation.design.has_columns else n

    def problem(self, convention: Convention) -> Problem:
        """With its penalty in the candidate's convention."""
        settings = self.settings
        with np.errstate(all="ignore"):  # an overflow is caught, and counted, when judging
            problem = self._posed(self._data(), convention)
            for name in OF_THE_UNITS:
                problem = DIALS[name].turn(problem, settings[name]) if name in settings else problem
            for name in ENTRIES.keys() & settings:
                values = getattr(problem, ENTRIES[name])
                values.flat[0] = settings[name]
            if "float32" in settings:
                problem = problem.in_type(np.float32)
            elif "integer" in settings:
                whole = {name: np.rint(getattr(problem, name)).astype(np.int64) for name in "Xy"}
                problem = problem.but(**whole)
            problem = convention.restate(problem)
            problem = LAM.turn(problem, settings["lam"]) if "lam" in settings else problem
        layouts = [layout for name, layout in LAYOUTS.items() if name in settings]
        if (own := self.operation.penalty) and set(layouts) & set(INTEGER_LAYOUTS):
            problem = problem.with_numbers(**{own: np.ceil(getattr(problem, own))})
        if "lams" in self.operation.labels and settings.keys() & {ZERO_IN_THE_GRID, "zero_lam"}:
            problem.lams[self.seed % len(problem.lams)] = 0
        return problem.but(layout=layouts[-1]) if layouts else problem

    def _data(self) -> Problem:
        rng, settings, (n, p) = np.random.default_rng(self.seed), self.settings, self.shape
        p = p if self.operation.design.has_columns else min(n, MOST_KERNEL_FEATURES)
        many = self.features & {"multi_target", "per_target_lam"}
        targets = (int(self.value("targets")),) * bool(many)
        X = rng.standard_normal((n, p)) + DIALS["mean"].usual
        y = X @ rng.standard_normal((p, *targets)) / p**0.5 + rng.standard_normal((n, *targets)) + 1
        weights = rng.uniform(0.5, 3, n) if "sample_weight" in self.features else None
        problem = Problem(self.operation, X, y, sample_weight=weights)
        problem = self._structured(problem, DATA)
        for name, dial in OF_THE_DATA.items():
            problem = dial.turn(problem, settings[name]) if name in settings else problem
        if "integer" in settings:
            problem = problem.but(X=np.rint(3 * problem.X), y=np.rint(3 * problem.y))
        return problem

    def _posed(self, data: Problem, convention: Convention) -> Problem:
        first, settings = self.operation.design, self.settings
        if not (np.isfinite(data.X).all() and np.isfinite(data.y).all() and data.weights.sum() > 0):
            raise NoVerdict("the settings contradict each other")
        problem = data.but(X=first.example(data.X, 1.0))
        centred = convention.centres and first.has_columns
        design, response = first.as_penalized(problem, centred, bool(convention.standardize))
        lam = (top_singular_value(design) or 1.0) ** first.gram_power
        lam *= settings.get("share", USUAL["share"] / self.weakness)
        setting = Setting(problem.X, problem.y, design, response, lam, self.features)
        further = {
            kind.name: kind.draw(np.random.default_rng(self.seed), setting)
            if kind is PENALTY
            else kind.ordinary(setting, int(self.value("length")))
            for kind in self.operation.further
        }
        return self._structured(problem.but(**further), further)

    def _structured(self, problem: Problem, arguments: Collection[str]) -> Problem:
        for name in filter(self.settings.__contains__, STRUCTURES):
            if STRUCTURES[name].argument in arguments:
                problem = STRUCTURES[name].on(problem)
        return problem


def imitation(problem: Problem) -> dict[str, float]:
    """The settings, beside its shape and capabilities, in which a problem is not ordinary."""
    has_columns = problem.operation.design.has_columns
    with np.errstate(all="ignore"):
        values = {
            name: dial.read(problem)
            for name, dial in DIALS.items()
            if has_columns or name not in OF_THE_DATA or dial.needs
        }
        found = {
            name: 1.0
            for name, each in STRUCTURES.items()
            if (has_columns or each.argument != "X") and each.is_in(problem)
        }
    return found | {
        name: min(max(value, DIALS[name].lowest), DIALS[name].highest)
        for name, value in values.items()
        if value and (name == "lam" or not 1 / 4 < value / DIALS[name].usual < 4)
    }
