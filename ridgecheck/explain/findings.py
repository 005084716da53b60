"""From many failures to a few findings: one for each root cause."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.isolated import IsolatedSolver
from ridgecheck.candidates.solver import FATAL, Declaration, Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.explain.confirming import confirm
from ridgecheck.explain.digits import measure
from ridgecheck.explain.shrinking import Exhausted, shrink
from ridgecheck.judge import Judgement, judge
from ridgecheck.laws.law import Law, Violation
from ridgecheck.laws.trial import Trial
from ridgecheck.operations import LAWS, Operation
from ridgecheck.problems.problem import Problem
from ridgecheck.results import Finding, Shortfall
from ridgecheck.search.tally import Cause, Loss, Tally, Witness

# Each hang or crash costs a new process, so shrinking stops after this many.
MOST_RESTARTS = 8
# Failures under a capability are a cause of their own if they are this much more frequent.
DISTINCT_RATE = 3.0
# Beyond this many, further failures of a kind already shown are not looked into.
MOST_CAUSES_PER_OPERATION = 6


def findings(solver: Solver | None, tally: Tally) -> list[Finding]:
    """Without a solver, as after Ctrl-C, the witnesses are left as they were found."""
    order = list(LAWS)

    def priority(cause: Cause) -> tuple[bool, int, int, list[str], str]:
        identity = not LAWS[cause.check].of_every_call
        position = order.index(cause.check)
        return identity, len(cause.features), position, sorted(cause.features), cause.kind

    found: list[Finding] = []
    investigated: dict[Cause, Finding] = {}
    for cause in sorted(tally.witnesses, key=priority):
        roots = [root for root in investigated if _explains(root, cause, tally)]
        siblings = [root for root in investigated if _operation(root) == _operation(cause)]
        if len(siblings) >= MOST_CAUSES_PER_OPERATION and cause.kind not in FATAL:
            roots += [root for root in siblings if root.kind == cause.kind]
        if roots:
            finding = investigated[roots[0]]
        else:
            fresh = _investigate(solver, LAWS[cause.check], tally.witnesses[cause])
            finding = next((each for each in found if _same_cause(each, fresh, tally)), fresh)
            found += [fresh] * (finding is fresh)
            investigated[cause] = finding
        if cause.check not in finding.checks:
            finding.also_breaks.append(cause.check)
    return sorted(found, key=lambda finding: order.index(finding.check))


def _operation(cause: Cause) -> Operation:
    return LAWS[cause.check].operation


def _rate(cause: Cause, tally: Tally) -> float:
    return tally.failures[cause] / max(tally.exposure[_operation(cause), cause.features], 1)


def _explains(root: Cause, cause: Cause, tally: Tally) -> bool:
    """Whether a failure is what an earlier one would lead one to expect."""
    check = LAWS[cause.check]
    if not check.of_every_call:  # an identity can only fail if some result in it is wrong
        involved = _operation(root) in (check.operation, *check.uses)
        unrelated = root.kind == "mutation" or (cause.kind == "aliasing") != (
            root.kind == "aliasing"
        )
        return involved and not unrelated
    if _operation(root) != check.operation or root.kind != cause.kind:
        return False
    usual = _rate(root, tally)
    frequent = tally.failures[cause] >= 5 and _rate(cause, tally) > DISTINCT_RATE * usual
    return root.features <= cause.features and not (frequent and root.features != cause.features)


def _same_cause(earlier: Finding, later: Finding, tally: Tally) -> bool:
    """After shrinking: the same operation failing in the same way, or two that agree."""
    first, second = earlier.violation, later.violation
    if first.kind != second.kind or not earlier.problem.features <= later.problem.features:
        return False
    if earlier.problem.operation == later.problem.operation:
        return earlier.problem.features == later.problem.features
    if first.trace and second.trace:
        return first.trace.splitlines()[-3:] == second.trace.splitlines()[-3:]
    links = [
        tally.counts[check.name]
        for check in LAWS.values()
        if check.operation == later.problem.operation
        and set(check.uses) & {LAWS[name].operation for name in earlier.checks}
    ]
    return first.kind == "value" and any(link.informative and not link.failing for link in links)


def _violation(solver: Solver, check: Law, problem: Problem) -> Violation | None:
    with suppress(NoVerdict):
        if isinstance(outcome := Trial(solver, problem).run(check), Violation):
            return outcome
    return None


def _investigate(solver: Solver | None, check: Law, witnesses: list[Witness]) -> Finding:
    problem, violation = witnesses[0]
    if solver is None:
        return Finding(check.name, check.statement, problem, violation, [])
    if violation.kind not in FATAL:
        for witness in witnesses:
            if again := _violation(solver, check, witness.problem):
                problem, violation = witness.problem, again
                break
        else:
            return _unrepeatable(solver, check, witnesses)
    problem, violation = _shrunk(solver, check, Witness(problem, violation))
    if violation.kind == "value" and isinstance(solver, IsolatedSolver):
        solver.restart()  # shrinking makes many calls, and a cache may have misled it
        if not _violation(solver, check, problem):
            return _unrepeatable(solver, check, [Witness(problem, violation), *witnesses])
    return Finding(check.name, check.statement, problem, violation, [])


def _unrepeatable(solver: Solver, check: Law, witnesses: list[Witness]) -> Finding:
    """A failure that needs earlier calls: show a pair of calls that does it, if there is one."""
    state = check.operation.laws["no_state"]
    for problem, _ in witnesses:
        solver.restart()
        plain = problem.features <= {"sample_weight", "layout"}
        if plain and (violation := _violation(solver, state, problem)):
            return Finding(state.name, state.statement, problem, violation, [])
    note = (
        "The same input passes when it is run again by itself, so the result depends on earlier "
        "calls or on chance."
    )
    return Finding(check.name, check.statement, *witnesses[0], [], note)


def _shrunk(solver: Solver, check: Law, witness: Witness) -> Witness:
    original, restarts = witness.violation, 0

    def fails(problem: Problem) -> bool:
        nonlocal witness, restarts
        if restarts >= MOST_RESTARTS:
            raise Exhausted
        violation = _violation(solver, check, problem)
        restarts += violation is not None and violation.kind in FATAL
        # Keep a margin, so that the case also fails with another BLAS.
        if (
            not violation
            or violation.kind != original.kind
            or violation.grade < original.grade
            or violation.ratio < min(original.ratio, 10)
        ):
            return False
        if violation.miss and original.miss and original.miss.size > 0 == violation.miss.size:
            return False  # an answer of zero shows less
        witness = Witness(
            problem,
            violation._replace(message=original.message) if original.kind == "hung" else violation,
        )
        return True

    with _impatient(solver, witness):
        shrink(witness.problem, fails)
    return witness


@contextmanager
def _impatient(solver: Solver, witness: Witness) -> Iterator[None]:
    """While shrinking a hang, wait a tenth as long; the first, full wait proved it."""
    if not isinstance(solver, IsolatedSolver) or witness.violation.kind != "hung":
        yield
        return
    patience, solver.timeout = solver.timeout, max(solver.limit(witness.problem) / 10, 0.2)
    try:
        yield
    finally:
        solver.timeout = patience


def confirmed(finding: Finding, declaration: Declaration) -> Finding:
    """A finding that rests on an exact answer is reported only once mpmath agrees with that."""
    violation = finding.violation
    if violation.miss or violation.kind == "value":
        problem = violation.calls[-1] if violation.calls else finding.problem
        with suppress(NoVerdict):  # an identity may have asked only for variations of it
            finding.confirmed = confirm(problem, declaration.convention)
    return finding


def shortfall(solver: Solver, loss: Loss) -> Shortfall:
    """Shrink the worst loss of a passing operation, keeping its grade and most of its size."""
    kept: list[Judgement] = []

    def loses(problem: Problem) -> bool:
        with suppress(NoVerdict):
            made = judge(solver, problem)
            if made.grade == loss.point.grade:
                point = measure(made)
                visible = point.severity >= min(loss.point.severity - 1.5, 13)
                if visible and bool(point.digits) >= bool(loss.point.digits):
                    kept.append(made)
                    return True
        return False

    if not loses(loss.problem):
        return Shortfall(loss.problem, loss.point, None, "(it varies from call to call)")
    shrink(loss.problem, loses, budget=400)
    made = kept[-1]
    if made.reply.failure:
        return Shortfall(made.problem, measure(made), None, made.reply.failure.message)
    miss, convention = made.miss(Grade(made.grade - 1)), solver.declaration.convention
    return Shortfall(made.problem, measure(made), miss, confirmed=confirm(made.problem, convention))
