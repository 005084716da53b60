"""What a reader asks first: for which objective, how far to trust it, and what to change."""

from itertools import groupby

from ridgecheck.bounds.grades import Grade
from ridgecheck.explain.conditions import ALWAYS
from ridgecheck.explain.suspects import shown_path
from ridgecheck.judge import GAVE_UP
from ridgecheck.report.wording import Rows, suspect_line
from ridgecheck.results import Finding, Results

# Of the penalty over the top eigenvalue.
ORDINARY_DECADES = (0, -2)
MOST_UNREACHED = 5


def opening_rows(results: Results) -> Rows:
    new = [each for each in results.findings if each.known is None]
    rows = [
        ("called as", results.declaration.called_as),
        ("objective", str(results.declaration.convention)),
        ("trust", _trust(results, new)),
        ("grade", _grade(results) if results.grade else ""),
        ("change", "\n".join(dict.fromkeys(map(_change, new))) or _nothing_to_mend(results)),
        ("unchecked", unreached(results, MOST_UNREACHED)),
    ]
    return [(label, text) for label, text in rows if text]


def _trust(results: Results, new: list[Finding]) -> str:
    cells = [cell for cell in results.digits_map if cell.decade in ORDINARY_DECADES and cell.passed]
    held = "16" if results.precision == "float64" else "7"
    digits = f"{min(cell.right for cell in cells):.0f} of {held} digits" if cells else ""
    if any(each.when == ALWAYS for each in new):
        return "not as it stands: it fails on ordinary problems"
    if new:
        places = [each.when.removeprefix("only ") for each in new if each.when.startswith("only ")]
        return f"not {', nor '.join(places)}" if len(places) == len(new) else "not as it stands"
    if not (digits and results.weaknesses):
        return digits and f"{digits} on ordinary data"
    least, kinds = (
        min(each.digits_kept for each in results.weaknesses),
        len({each.name for each in results.weaknesses}),
    )
    return (
        f"{digits} on ordinary data, but as few as {least:.0f} on the "
        f"{f'{kinds} kinds' if kinds > 1 else 'kind'} of data below"
    )


def _grade(results: Results) -> str:
    labels = (
        f"[{each.label}]" if each == results.worst else each.label for each in list(Grade)[:-1]
    )
    return f"{' > '.join(labels)}\n{results.worst.meaning}"


def _change(finding: Finding) -> str:
    """Empty if nothing is known."""
    lines = [*map(suspect_line, finding.suspects[:1]), finding.cause]
    return "\n".join(filter(None, lines)) or finding.no_suspect


def _nothing_to_mend(results: Results) -> str:
    if not results.passed or results.findings or results.only or results.data:
        return ""
    if results.tally.excused[GAVE_UP]:
        return "allow it more iterations, if it warns of convergence on your data"
    return "nothing, unless your data are of a kind below" if results.weaknesses else "nothing"


def unreached(results: Results, most: int) -> str:
    """Each run of lines that no problem reached, by its first. Those that only raise come last."""
    runs = []
    for _, run in groupby(enumerate(results.unreached), lambda pair: _place(results, pair[0])):
        first, *others = (statement for _, statement in run)
        last = f"-{others[-1].last}" if others else ""
        runs.append(
            (
                first.is_refusal,
                f"{shown_path(first.start.file)}:{first.start.number}{last}  {first.text[:80]}",
            )
        )
    shown = [text for _, text in sorted(runs, key=lambda run: run[0])[:most]]
    return "\n".join(
        shown + [f"and {len(runs) - most} more places that no problem reached"] * (len(runs) > most)
    )


def _place(results: Results, index: int) -> int:
    """The same number for statements that follow each other."""
    lines = results.unreached
    while index and (lines[index - 1].start.file, lines[index - 1].last + 1) == lines[index].start:
        index -= 1
    return index
