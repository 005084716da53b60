"""One run, from a target to its results."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, chdir, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from platform import python_version
from time import perf_counter

from threadpoolctl import threadpool_limits

from ridgecheck import __version__
from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.isolated import IsolatedSolver
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.candidates.meeting import meet
from ridgecheck.candidates.solver import Declaration, Solver
from ridgecheck.conventions import Convention
from ridgecheck.errors import UsageError
from ridgecheck.explain.clock import Clock
from ridgecheck.explain.diagnosis import advice, diagnose, guesses, other_convention
from ridgecheck.explain.findings import findings
from ridgecheck.explain.known_findings import learn_faults, review_known
from ridgecheck.explain.locating import located
from ridgecheck.explain.measuring import Measures, measure
from ridgecheck.explain.privacy import withheld
from ridgecheck.explain.summary import give_reasons, summarise
from ridgecheck.explain.witnesses import Investigator, as_found, confirmed, shortfall
from ridgecheck.operations import laws_of
from ridgecheck.results import Results, Shortfall
from ridgecheck.reuse import reusing_work_on
from ridgecheck.search.batch import Brief
from ridgecheck.search.known import Knowledge, Known
from ridgecheck.search.plan import Plan
from ridgecheck.search.running import FIRST_FAILURE, INTERRUPTED, Progress, Search
from ridgecheck.search.table_needs import needs_of

OTHER_OBJECTIVE = "it solves another objective"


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


def own_versions() -> dict[str, str]:
    return {"ridgecheck": __version__, "python": python_version()}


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
    with reusing_work_on(plan.data and plan.data.table.X):
        return _under_each_objective(target, plan, options)


def _under_each_objective(target: Target, plan: Plan, options: Options) -> Results:
    results = _run(target, plan, options, may_cut_short=options.known is None)
    looks_further = results.flags and not options.learns and results.stopped != INTERRUPTED
    for flags in guesses(results.flags) if looks_further else ():
        other = replace(target.declaring(flags), pinned="")
        # A later guess is reported only if it passes.
        again = replace(options, known=None, fail_fast=options.fail_fast or bool(results.other))
        outcome = _run(other, plan, again, may_cut_short=False)
        if results.other is None or outcome.passed:
            results.other, results.flags = outcome, flags
        if outcome.verdict != "failed" or outcome.stopped == INTERRUPTED:
            break
    for each in [results, results.other] if results.other else [results]:
        each.diagnosis += advice(each.flags)
    return results


def _run(target: Target, plan: Plan, options: Options, may_cut_short: bool) -> Results:
    start = perf_counter()
    # A candidate in this process may change the folder, which must not move what is written later.
    with (
        chdir(Path.cwd()),
        ExitStack() as afterwards,
        closing(open_solver(replace(target, is_followed=plan.is_swept), options.timeout)) as solver,
        threadpool_limits(1),
    ):
        first, note = meet(solver), ""
        if plan.data is not None:
            added, fields, note = needs_of(plan.data, solver, may_call=not first.fatal)
            if added:  # so that saved cases and snippets declare them
                target = target.declaring(
                    {"supports": sorted({*added, *target.overrides.get("supports", ())})}
                )
            first.fields |= fields
            solver.declaration = first.settle(solver.declaration)
            plan = replace(plan, data=plan.data.posed_for(solver.declaration, plan.seed))
        versions, declaration = solver.versions(), solver.declaration
        laws = laws_of(declaration.supports, options.only)
        table = plan.data.table.digest() if plan.data and (options.known or options.learns) else ""
        known = options.known(declaration) if options.known else ()
        knowledge = Knowledge(known, plan.label(declaration), table)
        brief = Brief([law.name for law in laws], knowledge, options.learns)
        other = other_convention(solver) if options.explain and not first.fatal else None
        # The full verdict is given under that convention, so one witness is enough under this.
        is_short = bool(other) and may_cut_short
        reopen = partial(open_solver, timeout=options.timeout)
        search = Search(solver, plan, brief, options.fail_fast or is_short, reopen)
        tally, measures = search.tally, Measures()
        crew = afterwards.enter_context(closing(search.crew))
        stopped = search.run(first, 1 if is_short else options.jobs, options.progress)
        if options.explain and plan.is_swept and not stopped:
            measures, stopped = measure(search, tries_undeclared=not options.only)
        crew.dismiss()
        stopped = OTHER_OBJECTIVE if is_short and stopped == FIRST_FAILURE else stopped
        results = summarise(target, declaration, plan, laws, options.only, tally, stopped)
        results.digits_map, results.weaknesses = measures.cells, measures.weaknesses
        results.tried = measures.tried if results.passed else {}
        results.findings = findings(tally, partial(as_found, data=plan.data))
        investigator = Investigator(
            solver, knowledge, plan.data, Clock(options.progress.explaining)
        )
        try:
            if options.explain and stopped != INTERRUPTED:
                _explain(investigator, results, other, measures.shortfalls)
            if options.learns and not results.stopped:
                learn_faults(solver, brief, results)
            review_known(investigator, laws, results, replays=stopped != INTERRUPTED)
        except KeyboardInterrupt:
            results.stopped = results.stopped or "it was interrupted while shrinking"
        results.findings = [confirmed(each, declaration) for each in results.findings]
    if plan.data and plan.data.is_private:
        results.findings = [withheld(each) if each.posing else each for each in results.findings]
    if note and not results.findings:
        results.notes += (note,)
    give_reasons(results, known)
    results.versions, results.seconds = own_versions() | versions, perf_counter() - start
    return results


def _explain(
    investigator: Investigator,
    results: Results,
    other: Convention | None,
    measured: list[Shortfall],
) -> None:
    solver, tally, data = investigator.solver, results.tally, results.plan.data
    results.findings = findings(tally, investigator)
    if not other:  # under which the findings that matter will be looked into
        own = sorted(tally.reach.statements | solver.reach().statements)
        results.findings = [
            each for one in results.findings for each in located(investigator, one, own)
        ]
    if investigator.clock.ran_out:
        results.notes += ("Shrinking took long and was stopped, so a smaller case may exist.",)
    if tally.fatal:
        return
    declared = Grade.required_by(solver.declaration.accuracy)
    for loss in sorted(tally.losses.values(), key=lambda loss: loss.rank):
        if tally.grades[loss.point.operation] <= declared and not (data and data.is_private):
            alike = (each for each in measured if each.point[:2] == loss.point[:2])
            results.shortfalls.append(next(alike, None) or shortfall(solver, loss))
    results.diagnosis, results.flags = diagnose(
        solver, results.findings, results.plan, tally.largest, other
    )
