"""The first line of a report, which claims only what was judged."""

from collections import defaultdict

from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import FLOAT64
from ridgecheck.judge import DECLINED, GAVE_UP, NO_MEMORY, TOO_SLOW
from ridgecheck.operations import FIT
from ridgecheck.options import flags
from ridgecheck.printable import plain
from ridgecheck.results import Results

# The digits from which a penalty counts as trusted, unless the user says.
TRUSTED_DIGITS = 6
TRUSTED_DIGITS_IF_ROUGH = 3


def headline(results: Results) -> str:
    return plain(f"{first_word(results)}  {results.declaration.name}: {standing(results)}")


def first_word(results: Results) -> str:
    """A candidate that is right under another objective has not failed, though its run has."""
    if not (results.other and results.other.passed):
        return (results.other or results).verdict.upper()
    return "UNDECLARED TOLERANCE" if list(results.flags) == ["accuracy"] else "OTHER OBJECTIVE"


def standing(results: Results) -> str:
    if other := results.other:
        outcome = {"passed": "it passes", "failed": "it still fails"}.get(
            other.verdict, "there is no verdict"
        )
        return f"with {flags(results.flags)} {outcome}: {standing(other)}"
    grade, new = results.grade, sum(each.known is None for each in results.findings)
    counts = [(new, "finding"), (len(results.findings) - new, "known finding")]
    parts = [f"{count} {noun}{'s' * (count > 1)}" for count, noun in counts if count]
    if first := next((each for each in results.findings if each.known is None and each.when), None):
        operation = first.problem.operation
        is_main = operation is next(iter(results.declaration.supports))
        subject = "it" if is_main else operation.in_words or f"its {operation}"
        parts[0] += f": {subject} {first.symptom} {first.when}" + ", and more" * (new > 1)
    single = results.precision != FLOAT64.name
    within = f" in {results.precision}" * single
    if grade and not results.findings:
        place = ("the best", "2nd", "3rd", "the lowest")[results.worst]
        parts.append(f"{'right, with ' * results.passed}grade {grade}{within} ({place} of 4)")
    elif grade and results.worst > Grade.required_by(accuracy := results.declaration.accuracy):
        parts.append(f"grade {grade}{within}, below the declared {accuracy}")
    else:
        if results.data:
            parts.append(f"on {results.data} only, {_trusted(results)}")
        elif not parts:
            parts.append("too little was judged for a grade" if results.passed else "no verdict")
        parts += [f"judged{within}"] * single
    parts += ["worse than its baseline"] * results.grade_fell
    return "; ".join(parts + _limits(results))


def trusted_range(results: Results) -> tuple[float, float, float] | None:
    """The digits, and the longest run of penalties at which every operation keeps them."""
    data = results.plan.data
    rough = results.declaration.tolerance or results.precision != FLOAT64.name
    digits = (data and data.digits) or (TRUSTED_DIGITS_IF_ROUGH if rough else TRUSTED_DIGITS)
    kept: defaultdict[float, bool] = defaultdict(lambda: True)
    for row in results.tally.rows:
        right = row.grade is not None if row.right is None else row.right >= digits
        kept[row.lam] &= right and row.grade != Grade.WRONG
    runs: list[list[float]] = [[]]
    for lam in sorted(kept):
        runs = [*runs[:-1], [*runs[-1], lam]] if kept[lam] else [*runs, []]
    longest = max(reversed(runs), key=len)
    return (digits, longest[0], longest[-1]) if longest else None


def _trusted(results: Results) -> str:
    if not (found := trusted_range(results)):
        return "it can be trusted at no lam that was tried"
    digits, low, high = found
    lams = f"at lam = {low:g}" if low == high else f"for lam from {low:g} to {high:g}"
    return f"it keeps {digits:g} digits or more {lams}"


def _limits(results: Results) -> list[str]:
    tally, limits, declaration = results.tally, [], results.declaration
    reading = declaration.reading
    if reading and not results.target.operation and FIT not in declaration.supports:
        limits.append(f"read as {' and '.join(map(str, declaration.supports))}")
    limits += reading.limits if reading and results.passed else ()
    is_cut = results.plan.is_swept and results.plan.profile == "default"
    if reading and reading.growth and is_cut and results.passed:
        limits.append("the largest problems were cut down, since it loops in Python")
    if results.only:
        limits.append(
            f"only {', '.join(results.only[:3])}{' and more' * (len(results.only) > 3)} checked"
        )
    elif results.passed and results.grades:
        names = [operation.name for operation in results.declaration.supports]
        if ungraded := [
            name
            for name in names
            if name not in results.grades and tally.grades.get(name) != Grade.WRONG
        ]:
            limits.append(f"too little of {', '.join(ungraded)} was judged for a grade")
    if declined := tally.skipped[DECLINED]:
        limits.append(
            f"accepts left out {declined:,} of {tally.skipped.total() + len(tally.points):,} "
            "problems"
        )
    if results.declines:
        limits.append(f"it declines {' and '.join(results.declines)}")
    opening = NO_MEMORY.partition("{")[0]
    unable = sum(count for reason, count in tally.skipped.items() if reason.startswith(opening))
    if unreached := sum(not each.is_refusal for each in results.unreached):
        limits.append(f"{unreached} line{'s' * (unreached > 1)} of it went unchecked")
    counts = (
        (unable, "it ran out of memory on"),
        (tally.skipped[TOO_SLOW], "it was too slow for"),
        (tally.excused[GAVE_UP], "it said that it did not converge on"),
        (
            tally.far_off * results.passed,
            "it keeps its tolerance but has no right digit on",
        ),
    )
    return limits + [
        f"{words} {count:,} problem{'s' * (count > 1)}" for count, words in counts if count
    ]
