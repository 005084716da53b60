"""Filling a tally: the sweep or Hypothesis, and then the problems aimed at the code."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from operator import attrgetter
from time import monotonic

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.isolated import IsolatedSolver
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.meeting import FirstCalls
from ridgecheck.candidates.solver import Solver
from ridgecheck.laws.law import Violation
from ridgecheck.operations import LAWS
from ridgecheck.problems.sketches import Sketch
from ridgecheck.search.aiming import aim
from ridgecheck.search.batch import Brief, batches, judge_batch
from ridgecheck.search.plan import Plan
from ridgecheck.search.sweep import Task
from ridgecheck.search.tally import Tally, Witness
from ridgecheck.search.workers import Crew, Job, Work

INTERRUPTED = "it was interrupted"
FIRST_FAILURE = "it was told to stop at the first failure"
SLOW_AND_WRONG = "it had failed already, and the rest would have been slow"
DIED = "the candidate hung or crashed"
# A worker's start costs about as much as this many tasks.
TASKS_PER_WORKER = 300
MOST_DEFAULT_JOBS = 8
AIMED_BATCH = 20
# No further problem could change the verdict on a candidate that has failed.
SECONDS_ONCE_WRONG = 30.0


class Progress:
    """Told how a run is going. By default nobody listens."""

    def start(self, tasks: int, expected_seconds: float) -> None: ...

    def advance(self, tasks: int) -> None: ...

    def explaining(self, most_seconds: float) -> None:
        """Shrinking the failures is taking a while."""


def judge_sketches(solver: Solver, plan: Plan, brief: Brief, sketches: Sequence[Sketch]) -> Tally:
    tasks = [Task(each.operation, "aimed", number, each) for number, each in enumerate(sketches)]
    tally = Tally()
    for start in range(0, len(tasks), AIMED_BATCH):
        tally.merge(judge_batch(solver, plan, brief, tasks[start : start + AIMED_BATCH]))
        if tally.fatal:
            break
    return tally


def judge_aimed(solver: Solver, plan: Plan, brief: Brief) -> Tally:
    tally = Tally()
    for sketches, lines in aim(solver, brief.operations, plan.profile):
        tally.out_of_reach |= lines
        tally.reach += solver.reach()
        tally.merge(judge_sketches(solver, plan, brief, sketches))
        if tally.fatal:
            break
    return tally


class Search:
    """Each stage returns why it stopped early, if it did."""

    def __init__(
        self,
        solver: Solver,
        plan: Plan,
        brief: Brief,
        fail_fast: bool,
        reopen: Callable[[Target], Solver],
    ) -> None:
        self.solver, self.plan, self.brief, self.fail_fast = solver, plan, brief, fail_fast
        self.tally, self.crew = Tally(), Crew(solver, plan, brief)
        self._reopen = reopen
        # A baseline needs every failure. One who declares a Candidate, or asks for more, has time.
        is_hurried = plan.is_swept and plan.profile != "thorough" and not brief.wants_every_failure
        is_hurried &= solver.declaration.reading is not None
        self._deadline = monotonic() + (SECONDS_ONCE_WRONG if is_hurried else inf)

    def run(self, first: FirstCalls, jobs: int | None, progress: Progress) -> str:
        if first.fatal:
            problem, reply = first.fatal
            assert reply.failure
            violation = Violation(
                reply.failure.kind, reply.failure.message, trace=reply.failure.trace
            )
            self.tally.add_failure(problem.operation.laws["returns"], Witness(problem, violation))
            self.tally.grades[problem.operation.name] = Grade.WRONG
            return DIED
        try:
            return self._planned(first, jobs, progress)
        except KeyboardInterrupt:
            return INTERRUPTED

    def add(self, part: Tally) -> str:
        self.tally.merge(part)
        if self.tally.fatal:
            return DIED
        if not self.tally.failures:
            return ""
        return FIRST_FAILURE if self.fail_fast else SLOW_AND_WRONG * (monotonic() > self._deadline)

    def _planned(self, first: FirstCalls, jobs: int | None, progress: Progress) -> str:
        solver, plan = self.solver, self.plan
        tasks = list(plan.tasks(solver.declaration, [LAWS[name] for name in self.brief.laws]))
        groups = (
            [[task] for task in tasks]
            if plan.is_steered
            else batches(tasks, first.seconds_per_call)
        )
        problems = sum(map(plan.examples, tasks)) if plan.is_steered else len(tasks)
        jobs = min(jobs or self._default_jobs(problems, first), max(len(groups), 1))
        # Identities make a few calls each, which adds about a quarter.
        progress.start(len(tasks), 1.25 * problems * first.seconds_per_call / jobs)
        has_branches = bool(solver.reach().unreached)
        if jobs > 1:
            target = replace(solver.target, is_followed=has_branches)
            self.crew.hire(
                Job(partial(self._reopen, target), first.settle, plan, self.brief), jobs - 1
            )
        work: list[Work[Tally]] = [partial(judge_batch, tasks=each) for each in groups]
        parts = self.crew.do(
            work + [judge_aimed] * plan.is_swept, attrgetter("fatal"), has_branches
        )
        for part, group in zip(parts, [*groups, []], strict=False):
            progress.advance(len(group))
            if stopped := self.add(part):
                return stopped
        return ""

    def _default_jobs(self, tasks: int, first: FirstCalls) -> int:
        """Forking the caller's own process is unsafe with some libraries, so it is never a
        default. Several processes would fight for a GPU."""
        if not isinstance(self.solver, IsolatedSolver) or self.plan.data or first.on_accelerator:
            return 1
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        useful = tasks * max(first.seconds_per_call / 1e-3, 1) // TASKS_PER_WORKER
        most = cores if self.plan.profile == "thorough" else MOST_DEFAULT_JOBS
        return max(int(min(cores or 1, most or 1, useful)), 1)
