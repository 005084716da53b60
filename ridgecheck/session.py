"""One run, from a target to its results."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter

from threadpoolctl import threadpool_limits

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.declaring import FirstCalls, meet
from ridgecheck.candidates.isolated import IsolatedSolver
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.candidates.solver import Declaration, Solver
from ridgecheck.errors import UsageError
from ridgecheck.explain.findings import confirmed, findings, shortfall
from ridgecheck.laws.law import Law, Violation
from ridgecheck.operations import LAWS, laws_of
from ridgecheck.results import CheckResult, Finding, Results
from ridgecheck.search.batch import judge_batch
from ridgecheck.search.plan import Plan
from ridgecheck.search.sweep import Task
from ridgecheck.search.tally import Tally
from ridgecheck.search.workers import Job, batches, in_parallel

INTERRUPTED = "it was interrupted"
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
    start = perf_counter()
    with closing(open_solver(target, options.timeout)) as solver, threadpool_limits(1):
        first, tally = meet(solver), Tally()
        selected = laws_of(list(solver.declaration.supports), options.only)
        stopped = _search(solver, first, target, plan, selected, options, tally)
        results = _summary(target, solver.declaration, plan, selected, tally, stopped)
        if options.explain and stopped != INTERRUPTED:
            try:
                _explain(solver, plan, tally, results)
            except KeyboardInterrupt:
                results.stopped = results.stopped or "it was interrupted while shrinking"
        results.findings = [confirmed(each, solver.declaration) for each in results.findings]
    _give_reasons(results)
    results.seconds = perf_counter() - start
    return results


def _search(
    solver: Solver,
    first: FirstCalls,
    target: Target,
    plan: Plan,
    selected: Sequence[Law],
    options: Options,
    tally: Tally,
) -> str:
    """Fill the tally, and say why the search stopped early, if it did."""
    if first.fatal:
        problem, reply = first.fatal
        assert reply.failure
        violation = Violation(reply.failure.kind, reply.failure.message, trace=reply.failure.trace)
        task = Task(problem.operation, "first call", 0)
        tally.add_outcome(problem.operation.laws["returns"], task, problem, violation)
        tally.worst = Grade.WRONG
        return "the candidate hung or crashed"
    tasks = list(plan.tasks(solver.declaration, selected))
    work = [[task] for task in tasks] if plan.is_steered else batches(tasks, first.seconds_per_call)
    names = [check.name for check in selected]
    problems = sum(map(plan.examples, tasks)) if plan.is_steered else len(tasks)
    jobs = min(options.jobs or _default_jobs(solver, plan, problems, first), max(len(work), 1))
    # Identities make a few calls each, which adds about a quarter.
    options.progress.start(len(tasks), 1.25 * problems * first.seconds_per_call / jobs)
    tallies: Generator[Tally, None, None] = (
        judge_batch(solver, plan, batch, names) for batch in work
    )
    if jobs > 1:
        job = Job(partial(open_solver, target, options.timeout), first.settle, plan, names)
        tallies = in_parallel(job, work, jobs)
    try:
        with closing(tallies):
            for batch, part in zip(work, tallies, strict=True):
                tally.merge(part)
                options.progress.advance(len(batch))
                if tally.fatal:
                    return "the candidate hung or crashed"
                if options.fail_fast and tally.failures:
                    return "it was told to stop at the first failure"
    except KeyboardInterrupt:
        return INTERRUPTED
    return ""


def _default_jobs(solver: Solver, plan: Plan, tasks: int, first: FirstCalls) -> int:
    """Forking the caller's own process is unsafe with some libraries, so it is never a default."""
    if not isinstance(solver, IsolatedSolver) or plan.data is not None:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    useful = tasks * max(first.seconds_per_call / 1e-3, 1) // TASKS_PER_WORKER
    most = cores if plan.profile == "thorough" else MOST_DEFAULT_JOBS
    return max(int(min(cores or 1, most or 1, useful)), 1)


def _summary(
    target: Target,
    declaration: Declaration,
    plan: Plan,
    selected: Sequence[Law],
    tally: Tally,
    stopped: str,
) -> Results:
    unselected = [LAWS[name] for name in tally.counts if LAWS[name] not in selected]
    rows = [_row(check, declaration, tally, plan) for check in (*selected, *unselected)]
    values = [row for row in rows if row.name.endswith(".matches_oracle")] or rows
    if not stopped and not tally.failures and all(row.status == "skipped" for row in values):
        stopped = f"nothing could be judged: {values[0].reason}"
    return Results(
        target=target,
        declaration=declaration,
        profile=plan.profile,
        search=plan.search,
        seed=plan.seed,
        cases=len(tally.digests),
        checks=rows,
        findings=findings(None, tally),
        shortfalls=[],
        grades=tally.grades,
        worst=tally.worst,
        points=tally.points,
        unproven=tally.unproven,
        coverage=tally.coverage,
        skipped=tally.skipped,
        largest=tally.largest,
        seconds=0.0,
        stopped=stopped,
    )


def _row(check: Law, declaration: Declaration, tally: Tally, plan: Plan) -> CheckResult:
    count = tally.counts[check.name]
    row = CheckResult(check.name, check.statement, "passed", count.cases, count.informative)
    row.unjudged, row.warned = count.unjudged.total(), count.warned
    row.failing, row.glaring = tuple(count.failing), tuple(count.glaring)
    if count.failing:
        row.status = "failed"
    elif not count.informative:
        row.status = "skipped"
        if count.cases:
            row.reason = "every bound was too loose to tell"
        elif count.unjudged:
            row.reason = count.unjudged.most_common(1)[0][0]
        else:
            unrun = "it was not reached" if plan.data is None else "it does not run on these data"
            row.reason = check.obstacle(declaration) or unrun
    return row


def _explain(solver: Solver, plan: Plan, tally: Tally, results: Results) -> None:
    results.findings = findings(solver, tally)
    if tally.fatal:
        return
    wrong = [row.name for row in results.checks if row.failing and "matches_oracle" in row.name]
    failed = {name.partition(".")[0] for name in wrong}
    losses = sorted(tally.losses.values(), key=lambda loss: loss.rank)
    results.shortfalls = [
        shortfall(solver, loss) for loss in losses if loss.problem.operation.name not in failed
    ]
    if results.findings:
        from ridgecheck.explain.diagnosis import diagnose  # its optimiser is slow to import

        results.diagnosis = diagnose(solver, results.findings, plan)


def _give_reasons(results: Results) -> None:
    causes: dict[str, Finding] = {name: each for each in results.findings for name in each.checks}
    causes |= {finding.check: finding for finding in reversed(results.findings)}
    for row in results.checks:
        if row.status == "failed":
            finding = causes[row.name]
            message = finding.violation.message
            row.reason = message if finding.check == row.name else f"see {finding.check}: {message}"
