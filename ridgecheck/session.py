"""One run, from a target to its results."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import chdir, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import perf_counter

from threadpoolctl import threadpool_limits

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.isolated import IsolatedSolver
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.candidates.meeting import FirstCalls, meet
from ridgecheck.candidates.solver import Declaration, Solver
from ridgecheck.conventions import Convention
from ridgecheck.errors import UsageError
from ridgecheck.explain.capabilities import try_undeclared
from ridgecheck.explain.diagnosis import advice, diagnose, guesses, other_convention
from ridgecheck.explain.findings import findings
from ridgecheck.explain.known_findings import learn_faults, review_known
from ridgecheck.explain.privacy import withheld
from ridgecheck.explain.summary import give_reasons, summarise
from ridgecheck.explain.witnesses import Investigator, as_found, confirmed, shortfall
from ridgecheck.laws.law import Violation
from ridgecheck.operations import LAWS, laws_of
from ridgecheck.results import Results
from ridgecheck.search.batch import Brief, judge_batch
from ridgecheck.search.known import Knowledge, Known
from ridgecheck.search.plan import Plan
from ridgecheck.search.tally import Tally, Witness
from ridgecheck.search.workers import Job, batches, in_parallel

INTERRUPTED = "it was interrupted"
FIRST_FAILURE = "it was told to stop at the first failure"
OTHER_OBJECTIVE = "it solves another objective"
# A worker's start costs about as much as this many tasks.
TASKS_PER_WORKER = 300
MOST_DEFAULT_JOBS = 8


class Progress:
    """Told how a run is going. By default nobody listens."""

    def start(self, tasks: int, expected_seconds: float) -> None: ...

    def advance(self, tasks: int) -> None: ...


@dataclass(frozen=True)
class Options:
    only: Sequence[str] = ()
    jobs: int | None = None
    timeout: float | None = None
    fail_fast: bool = False
    explain: bool = True
    progress: Progress = field(default_factory=Progress)
    known: Callable[[Declaration], Sequence[Known]] | None = None  # a baseline's entries
    learns: bool = False  # entries for the failures that are new


def open_solver(target: Target, timeout: float | None = None) -> Solver:
    """A target named by a string runs in a child process; an object can only run here."""
    if timeout is not None and not timeout > 0:
        raise UsageError(f"The timeout must be above 0 seconds; got {timeout}.")
    if isinstance(target.subject, str):
        return IsolatedSolver(target, timeout)
    if timeout:
        raise UsageError('A timeout needs a child process: name the candidate, as "file.py:fit".')
    return LocalSolver(target)


def run(target: Target, plan: Plan, options: Options) -> Results:
    """If the candidate solves another objective than it declares, it is judged under both."""
    results = _run(target, plan, options, may_cut_short=options.known is None)
    looks_further = results.flags and not options.learns and results.stopped != INTERRUPTED
    for flags in guesses(results.flags) if looks_further else ():
        other = replace(target.declaring(flags), pinned="")
        outcome = _run(other, plan, replace(options, known=None), may_cut_short=False)
        if results.other is None or outcome.passed:
            results.other, results.flags = outcome, flags
        if outcome.verdict != "failed" or outcome.stopped == INTERRUPTED:
            break
    for each in [results, results.other] if results.other else [results]:
        each.diagnosis += advice(each.flags)
    return results


def _run(target: Target, plan: Plan, options: Options, may_cut_short: bool) -> Results:
    start, tally = perf_counter(), Tally()
    # A candidate in this process may change the folder, which must not move what is written later.
    with (
        chdir(Path.cwd()),
        closing(open_solver(target, options.timeout)) as solver,
        threadpool_limits(1),
    ):
        first = meet(solver)
        if plan.data is not None:
            first.fields["digits"] = plan.data.digits
            solver.declaration = first.settle(solver.declaration)
            plan = replace(plan, data=plan.data.posed_for(solver.declaration.convention, plan.seed))
        versions, declaration = solver.versions(), solver.declaration
        laws = laws_of(declaration.supports, options.only)
        table = plan.data.table.digest() if plan.data and (options.known or options.learns) else ""
        known = options.known(declaration) if options.known else ()
        knowledge = Knowledge(known, plan.label(declaration), table)
        brief = Brief([law.name for law in laws], knowledge, options.learns)
        other = other_convention(solver) if options.explain and not first.fatal else None
        # The full verdict is given under that convention, so one witness is enough under this.
        is_short = bool(other) and may_cut_short
        searching = replace(options, fail_fast=True, jobs=1) if is_short else options
        stopped = _search(solver, first, plan, brief, searching, tally)
        stopped = OTHER_OBJECTIVE if is_short and stopped == FIRST_FAILURE else stopped
        results = summarise(target, declaration, plan, laws, options.only, tally, stopped)
        results.findings = findings(tally, partial(as_found, data=plan.data))
        investigator = Investigator(solver, knowledge, plan.data)
        try:
            if options.explain and stopped != INTERRUPTED:
                _explain(investigator, results, other)
            if options.learns and not results.stopped:
                learn_faults(solver, brief, results)
            review_known(investigator, laws, results, replays=stopped != INTERRUPTED)
        except KeyboardInterrupt:
            results.stopped = results.stopped or "it was interrupted while shrinking"
        results.findings = [confirmed(each, declaration) for each in results.findings]
    if plan.data and plan.data.is_private:
        results.findings = [withheld(each) if each.posing else each for each in results.findings]
    give_reasons(results, known)
    results.versions, results.seconds = versions, perf_counter() - start
    return results


def _search(
    solver: Solver,
    first: FirstCalls,
    plan: Plan,
    brief: Brief,
    options: Options,
    tally: Tally,
) -> str:
    """Fill the tally, and say why the search stopped early, if it did."""
    if first.fatal:
        problem, reply = first.fatal
        assert reply.failure
        violation = Violation(reply.failure.kind, reply.failure.message, trace=reply.failure.trace)
        tally.add_failure(problem.operation.laws["returns"], Witness(problem, violation))
        tally.grades[problem.operation.name] = Grade.WRONG
        return "the candidate hung or crashed"
    tasks = list(plan.tasks(solver.declaration, [LAWS[name] for name in brief.laws]))
    work = [[task] for task in tasks] if plan.is_steered else batches(tasks, first.seconds_per_call)
    problems = sum(map(plan.examples, tasks)) if plan.is_steered else len(tasks)
    jobs = min(options.jobs or _default_jobs(solver, plan, problems, first), max(len(work), 1))
    # Identities make a few calls each, which adds about a quarter.
    options.progress.start(len(tasks), 1.25 * problems * first.seconds_per_call / jobs)
    tallies: Generator[Tally, None, None] = (
        judge_batch(solver, plan, batch, brief) for batch in work
    )
    if jobs > 1:
        job = Job(partial(open_solver, solver.target, options.timeout), first.settle, plan, brief)
        tallies = in_parallel(job, work, jobs)
    try:
        with closing(tallies):
            for batch, part in zip(work, tallies, strict=True):
                tally.merge(part)
                options.progress.advance(len(batch))
                if tally.fatal:
                    return "the candidate hung or crashed"
                if options.fail_fast and tally.failures:
                    return FIRST_FAILURE
    except KeyboardInterrupt:
        return INTERRUPTED
    return ""


def _default_jobs(solver: Solver, plan: Plan, tasks: int, first: FirstCalls) -> int:
    """Forking the caller's own process is unsafe with some libraries, so it is never a default.
    Several processes would fight for a GPU."""
    if not isinstance(solver, IsolatedSolver) or plan.data is not None or first.on_accelerator:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    useful = tasks * max(first.seconds_per_call / 1e-3, 1) // TASKS_PER_WORKER
    most = cores if plan.profile == "thorough" else MOST_DEFAULT_JOBS
    return max(int(min(cores or 1, most or 1, useful)), 1)


def _explain(investigator: Investigator, results: Results, other: Convention | None) -> None:
    solver, tally, data = investigator.solver, results.tally, results.plan.data
    results.findings = findings(tally, investigator)
    if tally.fatal:
        return
    losses = sorted(tally.losses.values(), key=lambda loss: loss.rank)
    declared = Grade.required_by(solver.declaration.accuracy)
    passed = [loss for loss in losses if tally.grades[loss.problem.operation.name] <= declared]
    results.shortfalls = (
        [] if data and data.is_private else [shortfall(solver, loss) for loss in passed]
    )
    results.diagnosis, results.flags = diagnose(
        solver, results.findings, results.plan, tally.largest, other
    )
    if results.passed and not (data or results.only or solver.declaration.is_program):
        results.tried = try_undeclared(solver)
