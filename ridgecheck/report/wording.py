"""The wording of findings, shortfalls and coverage, for every format."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ridgecheck.bounds.grades import Grade
from ridgecheck.explain.suspects import Suspect, shown_path
from ridgecheck.judge import Miss
from ridgecheck.literals import literal
from ridgecheck.problems.designs import BASES, DEFECTS, SCALINGS
from ridgecheck.problems.problem import CAPABILITIES, MOST_PRINTED, Problem
from ridgecheck.problems.recipes import SHAPES
from ridgecheck.problems.responses import RESPONSES, WEIGHTS
from ridgecheck.results import Finding, Results, Shortfall, Weakness

Rows = list[tuple[str, str]]
STAND_IN = "at this size a stable floating-point solver stands in, and its error is allowed for"
LAYOUTS = {
    "F": "Fortran order",
    "strided": "a strided view",
    "csr": "CSR",
    "csc": "CSC",
    "int": "the penalty as an integer",
    "np.int64": "the penalty as a NumPy integer",
}


def input_rows(problem: Problem) -> Rows:
    rows = []
    if problem.is_small:
        for kind, value in problem.arguments():
            text = literal(value)
            if isinstance(value, np.ndarray) and value.ndim == 2 and len(text) > 60:
                text = text.replace("], [", "],\n [")
            if isinstance(value, np.ndarray) and value.dtype != np.float64:
                text += f"  ({value.dtype})"
            rows.append((kind.label, text))
    else:
        n, p = problem.X.shape
        features = "".join(f", {name}" for name in sorted(problem.features - {"layout"}))
        rows.append(
            ("input", f"{n:,} x {p:,}{features}; too large to print, but the snippet makes it")
        )
    return [*rows, ("layout", LAYOUTS[problem.layout])] if problem.layout != "C" else rows


def miss_rows(miss: Miss, confirmed: bool) -> Rows:
    comparison, name = miss.comparison, miss.comparison.quantity.name
    got: Any = comparison.got
    exact: Any = comparison.quantity.exact
    if exact.size > MOST_PRINTED // 8:
        index, got, exact = miss.worst_entry()
        name = f"{name}{index}"
    rows = [("returned", f"{name} = {literal(got)}"), ("exact", f"{name} = {literal(exact)}")]
    if confirmed:
        rows[1] = (rows[1][0], f"{rows[1][1]}  (confirmed by mpmath)")
    elif not miss.proven:
        rows[1] = (rows[1][0], f"{rows[1][1]}  (not proven: {STAND_IN})")
    if miss.error < np.inf:
        times = f"{miss.ratio:,.0f}" if 10 <= miss.ratio < 1e6 else f"{miss.ratio:.2g}"
        beyond = f"{times} times" if miss.ratio < np.inf else "above"
        cause = "its tolerance" if miss.grade == Grade.APPROXIMATE else "rounding"
        bound = f"the {miss.bound:.2g} that {cause} can explain at the grade {miss.grade.label}"
        rows.append(("error", f"{miss.error:.2g}, which is {beyond} {bound}"))
    return rows


def suspect_line(suspect: Suspect) -> str:
    return f"{shown_path(suspect.line.file)}:{suspect.line.number}  {suspect.text[:120]}"


def worst_of(alike: Sequence[Weakness]) -> Weakness:
    return max(alike, key=lambda each: round(each.digits_lost))


def weakness_groups(results: Results) -> dict[str, list[Weakness]]:
    """By title, from the worst."""
    names = dict.fromkeys(
        each.name for each in sorted(results.weaknesses, key=lambda each: -round(each.digits_lost))
    )
    groups = [[each for each in results.weaknesses if each.name == name] for name in names]
    several = len(results.declaration.supports) > 1
    return {
        group[0].name
        + f" ({', '.join(str(each.sketch.operation) for each in group)})" * several: group
        for group in groups
    }


def unexplained(results: Results) -> list[Shortfall]:
    """The losses of the operations for which no kind of input could be named."""
    named = {each.sketch.operation for each in results.weaknesses}
    return [each for each in results.shortfalls if each.problem.operation not in named]


def finding_rows(finding: Finding, results: Results | None = None) -> Rows:
    violation = finding.violation
    lines = "\n".join(map(suspect_line, finding.suspects[:3])) or finding.no_suspect
    rows = [
        ("when", finding.when),
        ("line", lines),
        ("cause", finding.cause),
        ("rule", finding.law),
    ]
    rows = [(label, text) for label, text in rows if text]
    if violation.calls:
        rows += [(f"first {name}", text) for name, text in input_rows(violation.calls[0])]
    if finding.is_private:
        lam = f" at lam = {finding.posing.lam:g}" if finding.posing else ""
        units = ", with each column centred and scaled" * bool(
            finding.posing and finding.posing.own_units
        )
        rows.append(("input", f"your data{units}{lam}"))
    else:
        rows += input_rows(violation.calls[-1] if violation.calls else finding.problem)
    if violation.miss:
        rows += miss_rows(violation.miss, finding.confirmed)
        if violation.warnings:
            rows.append(("warned", "\n".join(violation.warnings)))
        else:
            rows.append(("warned", "no: the wrong answer came silently"))
    if violation.trace:
        rows.append(("trace", violation.trace.rstrip()))
    if finding.note:
        rows.append(("note", finding.note))
    if results is not None:
        row = next((row for row in results.checks if row.name == finding.check), None)
        if row and finding.failures:
            count = sum(bool(each.violation.warnings) for each in finding.witnesses)
            warned = f", {count:,} with a warning" * bool(count)
            share = f"{finding.failures:,} of {row.cases:,} problems"
            rows.append(("how often", f"{share}{warned}"))
        if finding.known is not None:
            rows.append(("known", finding.known))
        if finding.also_breaks:
            more = len(finding.also_breaks) - 4
            rows.append(
                (
                    "also breaks",
                    ", ".join(finding.also_breaks[:4]) + f" and {more} more" * (more > 0),
                )
            )
        rows += [("saved in", str(finding.case_file))] * bool(finding.case_file)
    return rows


def shortfall_title(shortfall: Shortfall) -> str:
    point = shortfall.point
    title = f"Why {point.operation} is graded {point.grade.label}: on this input it"
    if shortfall.miss and point.digits:
        right, allowed = point.digits - point.digits_lost, point.digits - point.digits_owed
        return f"{title} keeps {right:.0f} digits, where {allowed:.0f} are possible"
    return f"{title} {'is further off than it need be' if shortfall.miss else 'gives no answer'}"


def shortfall_rows(shortfall: Shortfall) -> Rows:
    outcome = (
        miss_rows(shortfall.miss, shortfall.confirmed)
        if shortfall.miss
        else [("outcome", shortfall.failure)]
    )
    return input_rows(shortfall.problem) + outcome


def digits_table(results: Results) -> list[tuple[str, ...]]:
    """For the user's own data: a heading, then a row for each operation and penalty."""
    rows: list[tuple[str, ...]] = [
        ("operation", "lam", "digits right", "digits the data allow", "grade")
    ]
    for row in results.tally.rows:
        right, allowed = (
            "-" if digits is None else f"{digits:.1f}" for digits in (row.right, row.allowed)
        )
        grade = f"no verdict: {row.no_verdict}" if row.grade is None else row.grade.label
        rows.append((row.operation, f"{row.lam:.3g}", right, allowed, grade))
    return rows


def coverage(results: Results) -> dict[str, dict[str, int]]:
    groups = {
        "shapes": SHAPES,
        "spectra": BASES,
        "scales": SCALINGS,
        "defects": DEFECTS,
        "responses": RESPONSES,
        "weights": WEIGHTS,
        "capabilities": CAPABILITIES,
    }
    return {
        group: {name: results.tally.coverage.get(name, 0) for name in names}
        for group, names in groups.items()
    }


def undeclared(results: Results) -> Rows:
    """The capabilities that were not swept, with what one trial of each showed."""
    supports, groups = results.declaration.supports, defaultdict(list)
    for name in CAPABILITIES:
        is_possible = any(name in each.capabilities for each in supports)
        if is_possible and not any(name in offered for offered in supports.values()):
            groups[results.tried.get(name, "not tried")].append(name)
    lines = [f"{outcome}: {', '.join(groups[outcome])}" for outcome in sorted(groups, reverse=True)]
    lines += ["(one trial each; --supports NAME checks one in full)"] * bool(results.tried)
    return [("not declared", "\n".join(lines))] * bool(groups)
