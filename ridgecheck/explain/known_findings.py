"""What a run shows about a baseline: which entries still fail, and which are to be added."""

from collections.abc import Sequence
from dataclasses import replace

from ridgecheck.candidates.solver import Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.explain.privacy import withheld
from ridgecheck.explain.surveying import survey
from ridgecheck.explain.witnesses import Investigator, as_found
from ridgecheck.laws.law import Law, Violation
from ridgecheck.laws.trial import Trial
from ridgecheck.operations import LAWS
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.regions import EVERYWHERE
from ridgecheck.results import Results
from ridgecheck.search.batch import Brief
from ridgecheck.search.known import Fault, Known, root_of
from ridgecheck.search.tally import Witness


def learn_faults(solver: Solver, brief: Brief, results: Results) -> None:
    data = results.plan.data
    for fault, (law, witness) in results.tally.faults.items():
        own = [
            each for each in results.findings if Fault.of(LAWS[each.check], each.violation) == fault
        ]
        own = own or [as_found(law, [witness], data)]
        own = [withheld(each) if data and data.is_private and each.posing else each for each in own]
        entry = survey(solver, results.plan, brief, law, fault, results.tally.samples)
        if entry.region == EVERYWHERE and all(each.rule for each in own):  # too rare to learn from
            entry = replace(entry, region=tuple(each.rule for each in own))
        results.learned.append((replace(entry, reason=own[0].violation.message), own))


def review_known(
    investigator: Investigator, laws: Sequence[Law], results: Results, replays: bool
) -> None:
    """An entry is mended only if its own cases now pass: a smaller run may just have missed it."""
    knowledge, data, selected = (
        investigator.knowledge,
        results.plan.data,
        {root_of(law).name for law in laws},
    )
    for number, entry in enumerate(knowledge.entries):
        met = results.tally.known.get(number)
        is_due = (
            replays
            and not results.tally.fatal
            and entry.check in selected
            and entry.table == knowledge.table
        )
        outcomes = [
            (law, problem, _outcome(investigator.solver, law, problem))
            for law, problem in entry.witnesses
            if is_due
        ]
        for law, problem, outcome in reversed(outcomes):
            if isinstance(outcome, Violation) and entry.covers(Fault.of(law, outcome), None):
                met = law, Witness(problem, outcome)
        if met:
            results.findings.append(replace(as_found(met[0], [met[1]], data), known=entry.reason))
            _mark(entry, results)
        elif (
            is_due
            and not results.stopped
            and (
                all(outcome is not None for *_, outcome in outcomes)
                if outcomes
                else knowledge.run in entry.failing
            )
        ):
            results.mended.append(number)


def _outcome(solver: Solver, law: Law, problem: Problem) -> object:
    """None if the case cannot be put to this candidate, or gets no verdict."""
    supports = solver.declaration.supports[law.operation]
    if law.obstacle(solver.declaration) or not problem.features - {"layout"} <= supports:
        return None
    try:
        return Trial(solver, problem).run(law)
    except NoVerdict:
        return None


def _mark(entry: Known, results: Results) -> None:
    for row in results.checks:
        if row.name == entry.check and row.status == "passed":
            row.status, row.reason = "known", entry.reason
