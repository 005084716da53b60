"""The report for a terminal."""

from collections import Counter
from dataclasses import replace
from textwrap import indent

from ridgecheck.candidates.solver import Declaration
from ridgecheck.printable import plain
from ridgecheck.report import wording
from ridgecheck.report.headline import headline
from ridgecheck.report.snippets import snippet
from ridgecheck.report.wording import Rows
from ridgecheck.results import Finding, Results


def table(rows: Rows) -> str:
    width = max(len(label) for label, _ in rows) + 2
    return "\n".join(
        f"  {label:<{width}}" + indent(text, " " * (width + 2)).lstrip(" ") for label, text in rows
    )


def describe(finding: Finding, declaration: Declaration, results: Results | None = None) -> str:
    program = snippet(declaration, finding)
    parts = [
        f"{finding.check}: {finding.violation.message}",
        table(wording.finding_rows(finding, results)),
        *(["\n  To reproduce:\n", indent(program, "    ")] if program else []),
    ]
    return plain("\n".join(parts))


def summary_rows(results: Results) -> Rows:
    statuses = Counter(check.status for check in results.checks)
    values = [check for check in results.checks if check.name.endswith(".matches_oracle")]
    loose = sum(check.cases - check.informative for check in values)
    source = f"on {results.data}" if results.data else f"{results.profile} profile"
    source += ", by Hypothesis" * (results.plan.search == "hypothesis")
    n, p = results.tally.largest
    rows = [
        ("objective", str(results.declaration.convention)),
        (
            "judged",
            f"{results.cases:,} problems in {results.seconds:.1f} s "
            f"({source}, seed {results.seed}), up to {n:,} rows and {p:,} columns",
        ),
        ("checks", ", ".join(f"{count} {status}" for status, count in statuses.most_common())),
    ]
    if len(results.tally.grades) > 1 and not results.data:
        failed = {check.name.partition(".")[0] for check in results.checks if check.failures}
        labels = {name: grade.label for name, grade in results.grades.items()} | dict.fromkeys(
            failed, "failed"
        )
        rows.append(
            (
                "grades",
                ", ".join(f"{name} {labels.get(name, 'none')}" for name in results.tally.grades),
            )
        )
    if loose:
        rows.append(
            ("uninformative", f"{loose:,} results, where the bound was over 1% of the answer")
        )
    if results.tally.unproven:
        rows.append(("not proven", f"{results.tally.unproven:,} exact answers: {wording.STAND_IN}"))
    if results.tally.excused:
        reasons = results.tally.excused.most_common()
        rows.append(("excused", "\n".join(f"{count:,}: {reason}" for reason, count in reasons)))
    if leaks := results.tally.leaks:
        rows.append(
            (
                "memory",
                f"it seems to leak: its process filled up, and was replaced {leaks:,} "
                f"time{'s' * (leaks > 1)}",
            )
        )
    if results.skipped:
        reasons = Counter(results.skipped).most_common()
        rows.append(("no verdict", "\n".join(f"{count:,}: {reason}" for reason, count in reasons)))
    skipped = [check for check in results.checks if check.status == "skipped"]
    if skipped and not results.stopped and not results.data:
        shown = [f"{check.name} ({check.reason})" for check in skipped[:6]]
        rows.append(
            ("skipped", "\n".join(shown + [f"and {len(skipped) - 6} more"] * (len(skipped) > 6)))
        )
    return rows + ([] if results.data else wording.undeclared(results))


def shown(results: Results) -> Results:
    """The run that a report describes: under the objective that the candidate does solve."""
    own = results.other or results
    reading = own.declaration.reading
    advice = dict.fromkeys([results.diagnosis, own.diagnosis, reading.remark if reading else ""])
    return replace(own, diagnosis="\n\n".join(filter(None, advice)), notes=results.notes)


def render(results: Results) -> str:
    first_line, results = headline(results), shown(results)
    sections = [f"{first_line}\n{table([('called as', results.declaration.called_as)])}"]
    if results.stopped:
        sections.append(f"The run is not whole: {results.stopped}.")
    sections += filter(None, [results.diagnosis, "\n".join(results.notes)])
    for finding in results.findings:
        if finding.known is not None:
            sections.append(f"{finding.check} (known): {finding.known}")
        else:
            sections.append(describe(finding, results.declaration, results))
    if results.tally.rows:
        rows = wording.digits_table(results)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        sections.append(
            "\n".join(
                "  " + "  ".join([*map(str.rjust, row[:-1], widths), row[-1]]) for row in rows
            )
        )
    for shortfall in results.shortfalls[:3]:
        rows_shown = table(wording.shortfall_rows(shortfall, results.target))
        sections.append(f"{wording.shortfall_title(shortfall)}\n{rows_shown}")
    sections.append(table(summary_rows(results)))
    return plain("\n\n".join(sections))


def failure_of(check: str, results: Results) -> str:
    """For a test runner: a root cause in full, and its consequences in a line."""
    own = [each for each in results.findings if each.check == check and each.known is None]
    if not own:
        return plain(next(row.reason for row in results.checks if row.name == check))
    details = [describe(finding, results.declaration, results) for finding in own]
    opening = [headline(results)] * bool(results.other)
    return "\n\n".join(filter(None, [*opening, results.diagnosis, *results.notes, *details]))
