"""The report for a terminal."""

from collections import Counter, defaultdict
from dataclasses import replace
from textwrap import fill, indent

from ridgecheck.candidates.solver import Declaration
from ridgecheck.operations.operation import Remedy
from ridgecheck.printable import plain
from ridgecheck.report import wording
from ridgecheck.report.headline import headline
from ridgecheck.report.opening import opening_rows
from ridgecheck.report.replaying import replay_command
from ridgecheck.report.snippets import snippet
from ridgecheck.report.wording import Rows
from ridgecheck.results import Finding, Results

LONGEST_SNIPPET = 12_000
WIDTH, LABEL_WIDTH = 80, 14


def table(rows: Rows, least_width: int = 0) -> str:
    width = max(least_width, *(len(label) for label, _ in rows)) + 2
    return "\n".join(
        f"  {label:<{width}}" + indent(text, " " * (width + 2)).lstrip(" ") for label, text in rows
    )


def describe(finding: Finding, declaration: Declaration, results: Results | None = None) -> str:
    program, rows = snippet(declaration, finding), wording.finding_rows(finding, results)
    if results is not None and (command := replay_command(finding, results)):
        rows.append(("replay", command))
    parts = [f"{finding.check}: {finding.violation.message}", table(rows)]
    if len(program) > LONGEST_SNIPPET:
        parts.append("\n  The snippet holds too many numbers to print. --json and --html have it.")
    elif program:
        parts += ["\n  To reproduce:\n", indent(program, "    ")]
    return plain("\n".join(parts))


def _weaknesses(results: Results) -> str:
    """A remedy that several share is given once, after them."""
    by_remedy: defaultdict[Remedy, Rows] = defaultdict(list)
    for title, group in wording.weakness_groups(results).items():
        worst = wording.worst_of(group)
        by_remedy[worst.remedy._replace(cause="")].append(
            (title, fill(f"{worst.extent} Likely cause: {worst.remedy.cause}.", WIDTH))
        )
    parts = [
        table([*rows, ("instead", f"{remedy.advice}:\n{indent(remedy.code, '    ')}")], LABEL_WIDTH)
        for remedy, rows in by_remedy.items()
    ]
    return "Where it loses digits:\n" + "\n\n".join(parts) if parts else ""


def summary_rows(results: Results) -> Rows:
    statuses = Counter(check.status for check in results.checks)
    values = [check for check in results.checks if check.name.endswith(".matches_oracle")]
    loose = sum(check.cases - check.informative for check in values)
    source = f"on {results.data}" if results.data else f"{results.profile} profile"
    source += ", by Hypothesis" * (results.plan.search == "hypothesis")
    n, p = results.tally.largest
    rows = [
        (
            "judged",
            f"{results.cases:,} problems in {results.seconds:.1f} s "
            f"({source}, seed {results.seed}), up to {n:,} rows and {p:,} columns"
            + ", in few shapes, since JAX compiles each"
            * results.declaration.compiles_each_shape,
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
            ("too hard", f"{loose:,} of them, where rounding alone could cause an error of 1%")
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
        shown = [f"{check.name} ({check.reason})" for check in skipped[:3]]
        rows.append(
            ("skipped", "\n".join(shown + [f"and {len(skipped) - 3} more"] * (len(skipped) > 3)))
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
    sections = [f"{first_line}\n{table(opening_rows(results))}"]
    if results.stopped:
        sections.append(f"The check did not finish: {results.stopped}.")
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
    sections += filter(None, [_weaknesses(results)])
    for shortfall in wording.unexplained(results)[:3]:
        rows_shown = table(wording.shortfall_rows(shortfall))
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
