"""From a tally to the status of each check, and to whether the run can pass at all."""

from collections.abc import Sequence

from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.solver import Declaration
from ridgecheck.laws.law import Law
from ridgecheck.operations import LAWS, laws_of
from ridgecheck.results import CheckResult, Results
from ridgecheck.search.known import Known
from ridgecheck.search.plan import Plan
from ridgecheck.search.tally import Tally

TOO_LOOSE = "every problem was too hard to tell right from wrong"


def summarise(
    target: Target,
    declaration: Declaration,
    plan: Plan,
    laws: Sequence[Law],
    only: Sequence[str],
    tally: Tally,
    stopped: str,
) -> Results:
    unselected = [LAWS[name] for name in tally.counts if LAWS[name] not in laws]
    rows = [_row(law, declaration, tally, plan) for law in (*laws, *unselected)]
    narrowing = tuple(only) if len(laws) < len(laws_of(declaration.supports)) else ()
    results = Results(target, declaration, plan, tally, rows, narrowing)
    results.stopped = stopped or ("" if tally.failures else _obstacle(results))
    if plan.is_swept and not stopped and any(law.of_every_call for law in laws):
        turning = [
            each
            for each in tally.reach.ran
            for line in tally.out_of_reach
            if line.file == each.start.file and each.start.number <= line.number <= each.last
        ]
        # A condition is listed only where no line of its own stands for its other side.
        inline = [each for each in turning if not each.text.startswith(("if", "elif", "while"))]
        results.unreached = sorted({*tally.reach.unreached, *inline})
    return results


def _row(law: Law, declaration: Declaration, tally: Tally, plan: Plan) -> CheckResult:
    count = tally.counts[law.name]
    row = CheckResult(law.name, law.statement, "passed", count.cases, count.informative)
    row.unjudged, row.warned = count.unjudged.total(), count.warned
    row.failures = count.failures + count.known.total()
    # On the user's data, a result is also held to its digits, however loose its bound.
    has_verdict = any(
        each.operation == law.operation.name and each.grade is not None for each in tally.rows
    )
    if row.failures:
        row.status = "failed" if count.failures else "known"
    elif not (count.informative or (count.cases and has_verdict)):
        row.status = "skipped"
        if count.cases:
            row.reason = TOO_LOOSE
        elif count.unjudged:
            row.reason = count.unjudged.most_common(1)[0][0]
        else:
            unrun = "it was not reached" if plan.data is None else "it does not run on these data"
            row.reason = law.obstacle(declaration) or unrun
    return row


def _obstacle(results: Results) -> str:
    """Why a run without a failure is still no pass."""
    rows, tolerance, data = results.checks, results.declaration.tolerance, results.plan.data
    values = [row for row in rows if row.name.endswith(".matches_oracle")] or rows
    if all(row.status == "skipped" for row in values):
        if tolerance and values[0].reason == TOO_LOOSE and not results.tally.excused:
            return (
                f"a tolerance of {tolerance:g} is too loose to tell an answer from zeros; declare "
                "a smaller one"
            )
        return f"nothing could be judged: {values[0].reason}"
    if results.tally.starved:
        return "the candidate ran out of memory even on a small problem"
    for row in results.tally.rows if data else ():
        assert data
        if row.right is not None and row.allowed is not None and row.right < data.digits:
            cause = (
                row.no_verdict
                if row.allowed >= data.digits
                else f"these data allow only {row.allowed:.0f}"
            )
            return (
                f"{data.digits:g} digits were demanded, but at lam = {row.lam:g} {cause}; name "
                "the penalties that matter with --lam"
            )
        if data.lams and row.no_verdict and (row.right or 0) < 1:
            return f"there is no verdict at lam = {row.lam:g}: {row.no_verdict}"
    return ""


def give_reasons(results: Results, known: Sequence[Known]) -> None:
    new = [finding for finding in results.findings if finding.known is None]
    causes = {name: each for each in new for name in each.checks}
    causes |= {finding.check: finding for finding in reversed(new)}
    for row in results.checks:
        if row.status == "failed":
            finding = causes[row.name]
            message = finding.violation.message
            row.reason = message if finding.check == row.name else f"see {finding.check}: {message}"
        elif row.status == "known" and not row.reason:
            row.reason = "; ".join(
                dict.fromkeys(known[entry].reason for entry in results.tally.counts[row.name].known)
            )
