"""Filling a tally: the sweep or Hypothesis, and then the problems aimed at the code."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.isolated import IsolatedSolver
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.meeting import FirstCalls
from ridgecheck.candidates.solver import Solver
from ridgecheck.laws.law import Violation
from ridgecheck.operations import LAWS, Operation
from ridgecheck.problems.sketches import Sketch
from ridgecheck.search.aiming import aim
from ridgecheck.search.batch import Brief, judge_batch
from ridgecheck.search.plan import Plan
from ridgecheck.search.sweep import Task
from ridgecheck.search.tally import Tally, Witness
from ridgecheck.search.workers import Job, batches, in_parallel

INTERRUPTED = "it was interrupted"
FIRST_FAILURE = "it was told to stop at the first failure"
DIED = "the candidate hung or crashed"
# A worker's start costs about as much as this many tasks.
TASKS_PER_WORKER = 300
MOST_DEFAULT_JOBS = 8
AIMED_BATCH = 20


class Progress:
    """Told how a run is going. By default nobody listens."""

    def start(self, tasks: int, expected_seconds: float) -> None: ...

    def advance(self, tasks: int) -> None: ...

    def explaining(self, most_seconds: float) -> None:
        """Shrinking the failures is taking a while."""


@dataclass
class Search:
    """Each stage returns why it stopped early, if it did."""

    solver: Solver
    plan: Plan
    brief: Brief
    tally: Tally
    fail_fast: bool

    @property
    def operations(self) -> list[Operation]:
        """Those whose single calls are checked."""
        laws = map(LAWS.__getitem__, self.brief.laws)
        return list(dict.fromkeys(law.operation for law in laws if law.of_every_call))

    def run(
        self,
        first: FirstCalls,
        jobs: int | None,
        reopen: Callable[[Target], Solver],
        progress: Progress,
    ) -> str:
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
            return self._planned(first, jobs, reopen, progress) or self._aimed()
        except KeyboardInterrupt:
            return INTERRUPTED

    def judge(self, sketches: Sequence[Sketch]) -> str:
        tasks = [
            Task(each.operation, "aimed", number, each) for number, each in enumerate(sketches)
        ]
        for start in range(0, len(tasks), AIMED_BATCH):
            batch = tasks[start : start + AIMED_BATCH]
            if stopped := self._add(judge_batch(self.solver, self.plan, batch, self.brief)):
                return stopped
        return ""

    def _add(self, part: Tally) -> str:
        self.tally.merge(part)
        return (
            DIED
            if self.tally.fatal
            else FIRST_FAILURE * bool(self.fail_fast and self.tally.failures)
        )

    def _planned(
        self,
        first: FirstCalls,
        jobs: int | None,
        reopen: Callable[[Target], Solver],
        progress: Progress,
    ) -> str:
        solver, plan = self.solver, self.plan
        tasks = list(plan.tasks(solver.declaration, [LAWS[name] for name in self.brief.laws]))
        work = (
            [[task] for task in tasks]
            if plan.is_steered
            else batches(tasks, first.seconds_per_call)
        )
        problems = sum(map(plan.examples, tasks)) if plan.is_steered else len(tasks)
        jobs = min(jobs or self._default_jobs(problems, first), max(len(work), 1))
        # Identities make a few calls each, which adds about a quarter.
        progress.start(len(tasks), 1.25 * problems * first.seconds_per_call / jobs)
        here = partial(judge_batch, solver, plan, brief=self.brief)
        tallies: Generator[Tally, None, None] = (here(batch) for batch in work)
        reach = solver.reach()
        if jobs > 1:
            target = replace(solver.target, is_followed=bool(reach.unreached))
            job = Job(partial(reopen, target), first.settle, plan, self.brief)
            tallies = in_parallel(job, work, jobs, here)
        with closing(tallies):
            for batch, part in zip(work, tallies, strict=True):
                progress.advance(len(batch))
                if stopped := self._add(part):
                    return stopped
        return ""

    def _aimed(self) -> str:
        for sketches, lines in aim(
            self.solver, self.operations * self.plan.is_swept, self.plan.profile
        ):
            self.tally.out_of_reach |= lines
            self.tally.reach += self.solver.reach()
            if stopped := self.judge(sketches):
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
