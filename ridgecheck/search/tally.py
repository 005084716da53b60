"""Adding up what the judged problems show."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.solver import FATAL
from ridgecheck.errors import NoVerdict
from ridgecheck.explain.digits import Point, measure
from ridgecheck.judge import Judgement
from ridgecheck.laws.law import Law, Outcome, Violation
from ridgecheck.operations import Operation
from ridgecheck.problems.problem import Problem
from ridgecheck.search.sweep import Task

# Witnesses kept for each cause, in case the first does not reproduce or shrink well.
WITNESSES_KEPT = 3
# No change of BLAS carries a result from within its bound to this many times it.
GLARING_RATIO = 100


class Cause(NamedTuple):
    check: str
    kind: str
    features: frozenset[str]


class Witness(NamedTuple):
    problem: Problem
    violation: Violation

    @property
    def rank(self) -> tuple[int, bool, bool, int]:
        """Wrong before merely inaccurate, then clear, then checkable by eye, then small."""
        miss = self.violation.miss
        degenerate = miss is not None and not miss.size > miss.bound
        return -self.violation.grade, self.violation.ratio < 10, degenerate, self.problem.X.size


class Loss(NamedTuple):
    """A pass below `stable`."""

    problem: Problem
    point: Point

    @property
    def rank(self) -> tuple[int, float, int]:
        return -self.point.grade, -round(self.point.severity), self.problem.X.size


@dataclass
class Count:
    cases: int = 0
    informative: int = 0
    unjudged: Counter[str] = field(default_factory=Counter)
    failing: list[str] = field(default_factory=list)  # the task of each failure
    glaring: list[str] = field(default_factory=list)  # of those, the ones far beyond their bound
    warned: int = 0  # failures that came with a warning


@dataclass
class Tally:
    counts: defaultdict[str, Count] = field(default_factory=lambda: defaultdict(Count))
    witnesses: dict[Cause, list[Witness]] = field(default_factory=dict)
    failures: Counter[Cause] = field(default_factory=Counter)
    exposure: Counter[tuple[Operation, frozenset[str]]] = field(default_factory=Counter)
    losses: dict[Operation, Loss] = field(default_factory=dict)  # the worst of each operation
    grades: dict[str, Grade] = field(default_factory=dict)  # over results that passed
    worst: Grade = Grade.STABLE  # over all results
    points: list[Point] = field(default_factory=list)
    coverage: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    digests: set[str] = field(default_factory=set)
    largest: tuple[int, int] = (0, 0)
    unproven: int = 0

    @property
    def fatal(self) -> bool:
        return any(cause.kind in FATAL for cause in self.failures)

    def merge(self, other: "Tally") -> None:
        for name, theirs in other.counts.items():
            ours = self.counts[name]
            ours.cases += theirs.cases
            ours.informative += theirs.informative
            ours.unjudged += theirs.unjudged
            ours.failing += theirs.failing
            ours.glaring += theirs.glaring
            ours.warned += theirs.warned
        for cause, witnesses in other.witnesses.items():
            self._keep(cause, witnesses)
        for loss in other.losses.values():
            self._keep_loss(loss)
        for operation, grade in other.grades.items():
            self._lower(operation, grade)
        self.failures += other.failures
        self.exposure += other.exposure
        self.coverage += other.coverage
        self.skipped += other.skipped
        self.points += other.points
        self.unproven += other.unproven
        self.digests |= other.digests
        self.worst = max(self.worst, other.worst)
        self._reach(other.largest)

    def add_outcome(self, check: Law, task: Task, problem: Problem, outcome: Outcome) -> None:
        count = self.counts[check.name]
        count.cases += 1
        count.informative += isinstance(outcome, Violation) or outcome.informative
        if isinstance(outcome, Violation):
            count.failing.append(str(task))
            if outcome.ratio > GLARING_RATIO:
                count.glaring.append(str(task))
            count.warned += bool(outcome.warnings)
            cause = Cause(check.name, outcome.kind, problem.features)
            self.failures[cause] += 1
            self._keep(cause, [Witness(problem, outcome)])

    def add_judgement(self, made: Judgement, task: Task, checks: Sequence[Law]) -> None:
        problem = made.problem
        for check in checks:
            try:
                self.add_outcome(check, task, problem, check.run(made))
            except NoVerdict as reason:
                self.counts[check.name].unjudged[str(reason)] += 1
        if not np.isfinite(made.expected.quantities[0].bounds[Grade.STABLE]).any():
            self.skipped["no bound is finite at any grade"] += 1
        else:
            self.digests.add(problem.digest())
        features = problem.features
        self.exposure[problem.operation, features] += 1
        self.coverage.update(features)
        self._reach(problem.X.shape)
        self.worst = max(self.worst, made.grade)
        point = measure(made)
        self.points.append(point)
        self.unproven += not made.expected.proven
        if made.is_right:
            self._lower(problem.operation.name, made.grade)
            if made.grade > Grade.STABLE:
                self._keep_loss(Loss(problem, point))

    def _keep(self, cause: Cause, witnesses: list[Witness]) -> None:
        kept = self.witnesses.get(cause, []) + witnesses
        self.witnesses[cause] = sorted(kept, key=lambda witness: witness.rank)[:WITNESSES_KEPT]

    def _keep_loss(self, loss: Loss) -> None:
        operation = loss.problem.operation
        if operation not in self.losses or loss.rank < self.losses[operation].rank:
            self.losses[operation] = loss

    def _lower(self, operation: str, grade: Grade) -> None:
        self.grades[operation] = max(self.grades.get(operation, grade), grade)

    def _reach(self, shape: tuple[int, ...]) -> None:
        self.largest = max(self.largest[0], shape[0]), max(self.largest[1], shape[1])
