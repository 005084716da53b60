"""For each finding: when it fails, which line is to blame, and how many failures are its own."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.solver import FATAL, Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.explain.conditions import Locator, When
from ridgecheck.explain.shrinking import Exhausted
from ridgecheck.explain.slips import Slip, name_slip
from ridgecheck.explain.suspects import Blame, Footprint, contrast, in_the_trace
from ridgecheck.explain.witnesses import Investigator
from ridgecheck.laws.law import Law, Violation
from ridgecheck.laws.trial import Trial
from ridgecheck.operations import LAWS
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.sketches import Sketch
from ridgecheck.results import Finding
from ridgecheck.search.tally import Witness
from ridgecheck.watching.own_code import Statement

MOST_PER_CHECK = 4
# So many failures outside a finding's conditions are watched, to see whether they run its line.
MOST_OUTSIDERS = 12
# On a problem whose condition number is below this, no method errs by this many stable bounds.
PLAINLY_OFF = 100
# Trials go to the ends of the number range. What overflows there costs a remark, not the verdict.
OUT_OF_RANGE = (ArithmeticError, np.linalg.LinAlgError)


class _Located(NamedTuple):
    finding: Finding
    when: When
    blame: Blame


def located(investigator: Investigator, finding: Finding, own: list[Statement]) -> list[Finding]:
    """The finding, and one for each other cause among the failures that it stood for."""
    law, found = LAWS[finding.check], list[_Located]()
    while True:
        earlier = [each.when for each in found]
        this = _Located(finding, *_locate(investigator, law, finding, earlier, own))
        if twin := next((each.finding for each in found if _are_alike(each, this)), None):
            twin.failures += finding.failures
            twin.witnesses += finding.witnesses
            break
        found.append(this)
        if len(found) == MOST_PER_CHECK or not (others := _others(investigator, law, this)):
            break
        theirs = set(map(id, others))
        finding.failures -= len(others)
        finding.witnesses = [each for each in finding.witnesses if id(each) not in theirs]
        others.sort(key=lambda witness: witness.rank)
        finding = replace(investigator(law, others), failures=len(others), witnesses=others)
    for finding, when, _ in found:
        failures = [] if investigator.data else [each.problem for each in finding.witnesses]
        words, finding.rule = when.against(failures)
        finding.when = finding.when or words
    return [each.finding for each in found]


def _shows(solver: Solver, law: Law, violation: Violation, problem: Problem) -> bool | None:
    """A wrong answer can hide within a loose bound, so only an accurate one counts as a pass."""
    trial = Trial(solver, problem)
    try:
        outcome = trial.run(law)
    except NoVerdict:
        return None
    if isinstance(outcome, Violation):
        return (outcome.kind, outcome.origin) == (violation.kind, violation.origin) or None
    made = trial.judgements[0]
    if violation.kind != "value" or not law.of_every_call:
        return False
    if not made.comparisons or made.excuse:
        return None
    if made.is_iterative or violation.grade < Grade.WRONG:
        return False if made.is_informative else None
    if made.grade == Grade.STABLE:
        return False if made.tells(Grade.STABLE) else None
    miss, own = made.miss(Grade.STABLE), violation.miss
    if miss.ratio > made.expected.iteration_condition and miss.ratio > PLAINLY_OFF:
        return made.expected.iteration_condition < PLAINLY_OFF or None
    return False if own and miss.error * own.size * PLAINLY_OFF < own.error * miss.size else None


def _locate(
    investigator: Investigator,
    law: Law,
    finding: Finding,
    earlier: list[When],
    own: list[Statement],
) -> tuple[When, Blame]:
    solver, violation, rest = investigator.solver, finding.violation, finding.witnesses
    is_fatal = violation.kind in FATAL

    def test(problem: Problem) -> bool | None:
        investigator.clock.tick()
        is_anothers = any(each.covers(problem) for each in earlier)
        return None if is_anothers else _shows(solver, law, violation, problem)

    locator = Locator(
        test, solver.declaration.convention, 1 if is_fatal or violation.is_cliff else 2
    )
    when = locator.unknown(finding.problem)
    if finding.posing:
        finding.when = "on your data"
    elif law.shapes:
        finding.when = "on plain problems, from {} x {}".format(*finding.problem.X.shape)
    elif violation.calls or not finding.repeats:
        finding.when = "after other calls"
    else:
        aimed = next((each.task.recipe for each in rest[:1] if each.task), None)
        problems = [finding.problem, *(each.problem for each in rest[:2] if not investigator.data)]
        investigator.clock.start_stage()
        with suppress(Exhausted, *OUT_OF_RANGE), investigator.impatient(violation, finding.problem):
            when = locator.locate(problems, aimed if isinstance(aimed, Sketch) else None)
    slip, blame = Slip(), in_the_trace(violation.trace, own)
    failing, may_call = [finding.problem, *when.failing], not (finding.when or is_fatal)
    if may_call and violation.kind in ("value", "malformed"):
        with suppress(*OUT_OF_RANGE):
            slip = name_slip(solver, failing)
    if may_call and not blame.suspects:
        # The sweep's own failures keep a line that is incidental to the trials from standing out.
        alike = [each.problem for each in rest[:: len(rest) // 8 + 1] if when.covers(each.problem)]
        passing = when.passing or ([] if when.is_confirmed else investigator.passing(law))
        failing += alike * (not investigator.data)
        blame = _beside_a_right_fit(investigator, law, failing) if not when.conditions else blame
        blame = blame if blame.suspects else contrast(solver, failing, passing, slip.hint)
    finding.cause, finding.suspects, finding.no_suspect = (
        slip.words,
        list(blame.suspects),
        blame.remark,
    )
    return when, blame


def _beside_a_right_fit(investigator: Investigator, law: Law, failing: list[Problem]) -> Blame:
    """If the fit is right where another operation never is, the lines of that alone stand out."""
    first = next(iter(investigator.solver.declaration.supports))
    if law.operation is first or investigator.passing(law):
        return Blame()
    passing = investigator.passing(first.laws["matches_oracle"])
    blame = contrast(investigator.solver, failing, passing, "")
    return blame if isinstance(blame.mark, Statement) else Blame()


def _others(investigator: Investigator, law: Law, this: _Located) -> list[Witness]:
    """The failures that meet neither the finding's conditions nor its line."""
    rest, when, blame = this.finding.witnesses, this.when, this.blame
    outside = [each for each in rest if not when.covers(each.problem)]
    if (
        not law.of_every_call
        or len(outside) == len(rest)
        or investigator.data
        or investigator.clock.is_spent
    ):
        return []
    if blame.mark is None:
        return outside if blame.suspects or _is_sharp(when) else []
    sample = outside[:: len(outside) // MOST_OUTSIDERS + 1]
    alike = {
        id(each) for each in sample if blame.is_in(Footprint.of(investigator.solver, each.problem))
    }
    return [] if len(alike) == len(sample) else [each for each in outside if id(each) not in alike]


def _is_sharp(when: When) -> bool:
    """Without a line, only a rule on the shape can tell two causes apart."""
    return bool(when.conditions) and all(each.rule for each in when.conditions)


def _are_alike(first: _Located, second: _Located) -> bool:
    lines = [each.finding.suspects[:1] for each in (first, second)]
    if all(lines) and lines[0] != lines[1]:
        return False
    return (
        not (_is_sharp(first.when) and _is_sharp(second.when))
        or second.when.covers(first.finding.problem)
        or any(lines) > all(lines)
    )
