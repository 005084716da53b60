"""From many failures to a few findings: one for each root cause."""

from collections.abc import Callable

from ridgecheck.candidates.solver import FATAL
from ridgecheck.laws.law import Law
from ridgecheck.operations import LAWS, Operation
from ridgecheck.results import Finding
from ridgecheck.search.tally import Cause, Tally, Witness

# Failures under a capability are a cause of their own if they are this much more frequent.
DISTINCT_RATE = 3.0
# Beyond this many, further failures of a kind already shown are not looked into.
MOST_CAUSES_PER_OPERATION = 6


def findings(tally: Tally, investigate: Callable[[Law, list[Witness]], Finding]) -> list[Finding]:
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
            fresh = investigate(
                LAWS[cause.check], sorted(tally.witnesses[cause], key=lambda each: each.rank)
            )
            finding = next((each for each in found if _same_cause(each, fresh, tally)), fresh)
            found += [fresh] * (finding is fresh)
            investigated[cause] = finding
        if cause.check not in finding.checks:
            finding.also_breaks.append(cause.check)
        if cause.check == finding.check:
            finding.failures += tally.failures[cause]
            finding.witnesses += sorted(tally.witnesses[cause], key=lambda each: each.rank)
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
    return first.kind == "value" and any(link.informative and not link.failures for link in links)
