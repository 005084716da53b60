"""Adding up what the judged problems show."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np

from ridgecheck.bounds.digits import AMPLE_DIGITS
from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.solver import FATAL
from ridgecheck.judge import Judgement
from ridgecheck.laws.law import Held, Law, Violation
from ridgecheck.operations import Operation
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.recipes import Recipe
from ridgecheck.problems.traits import Traits
from ridgecheck.search.known import Fault
from ridgecheck.search.points import Point, TableRow, measure
from ridgecheck.search.sweep import Task
from ridgecheck.watching.own_code import Line
from ridgecheck.watching.tracer import Reach

# For each cause, the best witnesses are kept until they hold this many entries.
ENTRIES_KEPT = 4_000_000


class Cause(NamedTuple):
    check: str
    kind: str
    features: frozenset[str]


class Witness(NamedTuple):
    problem: Problem
    violation: Violation
    task: Task | None = None

    @property
    def rank(self) -> tuple[int, bool, bool, bool, int]:
        """Wrong before merely inaccurate, then clear and quick to show, then checkable by eye, then
        small."""
        miss = self.violation.miss
        degenerate = miss is not None and not miss.size > miss.bound
        grade, ratio, is_cliff = self.violation.grade, self.violation.ratio, self.violation.is_cliff
        return -grade, ratio < 10, is_cliff, degenerate, self.problem.X.size


class Loss(NamedTuple):
    """A pass below `stable`."""

    problem: Problem
    point: Point

    @property
    def rank(self) -> tuple[int, float, int]:
        return -self.point.grade, -round(self.point.severity), self.problem.X.size


class Sample(NamedTuple):
    """One call, for learning on which kind of input a fault lives."""

    task: Task
    recipe: Recipe | None
    traits: Traits
    faults: dict[Fault, int | None]  # with the entry that covers each, if one does
    error: float | None  # relative; None if the bound was too loose to tell


@dataclass
class Count:
    cases: int = 0
    informative: int = 0
    failures: int = 0  # that are new
    warned: int = 0  # of those, the ones that came with a warning
    known: Counter[int] = field(default_factory=Counter)  # failures, by the entry that covers them
    unjudged: Counter[str] = field(default_factory=Counter)


@dataclass
class Totals:
    """The fields that add up."""

    failures: Counter[Cause] = field(default_factory=Counter)
    exposure: Counter[tuple[Operation, frozenset[str]]] = field(default_factory=Counter)
    telling: Counter[str] = field(default_factory=Counter)  # informative results, by operation
    coverage: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    excused: Counter[str] = field(default_factory=Counter)
    points: list[Point] = field(default_factory=list)
    rows: list[TableRow] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    reach: Reach = field(default_factory=Reach)
    unproven: int = 0
    leaks: int = 0
    far_off: int = 0  # results within an iterative solver's tolerance, but with no right digit


@dataclass
class Tally(Totals):
    counts: defaultdict[str, Count] = field(default_factory=lambda: defaultdict(Count))
    witnesses: dict[Cause, list[Witness]] = field(default_factory=dict)
    faults: dict[Fault, tuple[Law, Witness]] = field(default_factory=dict)  # new, and not implied
    known: dict[int, tuple[Law, Witness]] = field(default_factory=dict)  # by entry
    losses: dict[Operation, Loss] = field(default_factory=dict)  # the worst of each operation
    grades: dict[str, Grade] = field(default_factory=dict)  # the worst of each operation
    digests: set[str] = field(default_factory=set)
    largest: tuple[int, int] = (0, 0)
    out_of_reach: set[Line] = field(default_factory=set)  # conditions that turn beyond any size
    starved: bool = False  # memory ran out even on a small problem

    @property
    def fatal(self) -> bool:
        return any(cause.kind in FATAL for cause in self.failures)

    def merge(self, other: "Tally") -> None:
        _add_fields(self, other, Totals)
        for name, theirs in other.counts.items():
            _add_fields(self.counts[name], theirs, Count)
        for cause, witnesses in other.witnesses.items():
            self._keep(cause, witnesses)
        for loss in other.losses.values():
            self._keep_loss(loss)
        for operation, grade in other.grades.items():
            self._lower(operation, grade)
        self.faults, self.known = other.faults | self.faults, other.known | self.known
        self.digests |= other.digests
        self.starved |= other.starved
        self.out_of_reach |= other.out_of_reach
        self._reach(other.largest)

    def add_pass(self, law: Law, held: Held) -> None:
        count = self.counts[law.name]
        count.cases += 1
        count.informative += held.informative

    def add_failure(
        self, law: Law, witness: Witness, known: int | None = None, implied: bool = False
    ) -> None:
        self.add_pass(law, Held())
        count, violation = self.counts[law.name], witness.violation
        if known is not None:
            count.known[known] += 1
            if law.of_every_call or not implied:
                self.known.setdefault(known, (law, witness))
            return
        count.failures += 1
        count.warned += bool(violation.warnings)
        cause = Cause(law.name, violation.kind, witness.problem.features)
        self.failures[cause] += 1
        self.witnesses.setdefault(cause, []).append(witness)
        if not implied:
            self.faults.setdefault(Fault.of(law, violation), (law, witness))

    def add_judgement(self, made: Judgement, recipe: Recipe | None) -> None:
        problem, point = made.problem, measure(made)
        if not np.count_nonzero(np.isfinite(made.expected.quantities[0].bounds[Grade.STABLE])):
            self.skipped["no bound is finite at any grade"] += 1
        else:
            self.digests.add(problem.digest())
        features = problem.features
        self.exposure[problem.operation, features] += 1
        self.coverage.update((*features, *(recipe.families if recipe else ())))
        self._reach(problem.X.shape)
        self._lower(problem.operation.name, made.grade)
        self.points.append(point)
        self.telling[problem.operation.name] += made.is_informative
        self.unproven += not made.expected.proven
        self.leaks += made.reply.leaked
        if made.excuse:
            self.excused[made.excuse] += 1
        elif made.grade == Grade.APPROXIMATE and made.is_right and point.digits:
            self.far_off += (
                point.digits - point.digits_lost < 1
                and point.digits - point.digits_owed >= AMPLE_DIGITS
            )
        if made.is_right and made.grade > Grade.STABLE:
            self._keep_loss(Loss(problem, point))

    def _keep(self, cause: Cause, witnesses: list[Witness]) -> None:
        kept = self.witnesses[cause] = self.witnesses.get(cause, []) + witnesses
        if sum(witness.problem.X.size for witness in kept) > ENTRIES_KEPT:
            kept.sort(key=lambda witness: witness.rank)
            sizes = np.cumsum([witness.problem.X.size for witness in kept])
            del kept[max(int(np.searchsorted(sizes, ENTRIES_KEPT)), 1) :]

    def _keep_loss(self, loss: Loss) -> None:
        operation = loss.problem.operation
        if operation not in self.losses or loss.rank < self.losses[operation].rank:
            self.losses[operation] = loss

    def _lower(self, operation: str, grade: Grade) -> None:
        self.grades[operation] = max(self.grades.get(operation, grade), grade)

    def _reach(self, shape: tuple[int, ...]) -> None:
        self.largest = max(self.largest[0], shape[0]), max(self.largest[1], shape[1])


def _add_fields(ours: object, theirs: object, kind: type[Totals | Count]) -> None:
    for each in fields(kind):
        total = getattr(ours, each.name)
        total += getattr(theirs, each.name)
        setattr(ours, each.name, total)
