"""The wording of findings, shortfalls and coverage, for every format."""

import shlex
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ridgecheck.candidates.loading import Target
from ridgecheck.judge import Miss
from ridgecheck.literals import literal
from ridgecheck.operations import OPERATIONS
from ridgecheck.problems.designs import BASES, DEFECTS, SCALINGS
from ridgecheck.problems.problem import CAPABILITIES, MOST_PRINTED, Problem
from ridgecheck.problems.recipes import SHAPES
from ridgecheck.problems.responses import RESPONSES, WEIGHTS
from ridgecheck.report.printing import (
    target_words,
    worst_entry,
)
from ridgecheck.results import Finding, Results, Shortfall

Rows = list[tuple[str, str]]
STAND_IN = "at this size a stable floating-point solver stands in, and its error is allowed for"
LAYOUTS = {"F": "Fortran order", "strided": "a strided view", "csr": "CSR", "csc": "CSC"}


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
            ("input", f"{n:,} x {p:,}{features}; too large to print, so see the saved case")
        )
    return [*rows, ("layout", LAYOUTS[problem.layout])] if problem.layout != "C" else rows


def miss_rows(miss: Miss, confirmed: bool) -> Rows:
    comparison, name = miss.comparison, miss.comparison.quantity.name
    got: Any = comparison.got
    exact: Any = comparison.quantity.exact
    if exact.size > MOST_PRINTED // 8:
        index, got, exact = worst_entry(miss)
        name = f"{name}{index}"
    rows = [("returned", f"{name} = {literal(got)}"), ("exact", f"{name} = {literal(exact)}")]
    if confirmed:
        rows[1] = (rows[1][0], f"{rows[1][1]}  (confirmed by mpmath)")
    elif not miss.proven:
        rows[1] = (rows[1][0], f"{rows[1][1]}  (not proven: {STAND_IN})")
    if miss.error < np.inf:
        times = f"{miss.ratio:,.0f}" if 10 <= miss.ratio < 1e6 else f"{miss.ratio:.2g}"
        beyond = f"{times} times" if miss.ratio < np.inf else "above"
        bound = f"the {miss.grade.label} bound of {miss.bound:.2g}"
        rows.append(("error", f"{miss.error:.2g}, which is {beyond} {bound}"))
    return rows


def replay_command(case_file: Path | None, target: Target) -> Rows:
    if case_file is None:
        return []
    return [("replay", f"ridgecheck replay {shlex.quote(str(case_file))} {target_words(target)}")]


def finding_rows(finding: Finding, results: Results | None = None) -> Rows:
    violation = finding.violation
    rows = [("law", finding.law)]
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
            warned = f", {row.warned:,} with a warning" * bool(row.warned)
            share = f"{finding.failures:,} of {row.cases:,} cases"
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
        rows += replay_command(finding.case_file, results.target)
    return rows


def shortfall_title(shortfall: Shortfall) -> str:
    point = shortfall.point
    title = f"{point.operation} is {point.grade.label}, not {shortfall.missed.label}"
    if shortfall.miss and point.digits:
        owed = f"the problem itself costs {point.digits_owed:.0f}"
        return (
            f"{title}: here it loses {point.digits_lost:.0f} of {point.digits:.0f} digits; {owed}"
        )
    return (
        f"{title}: here it is off by more than rounding the input would be"
        if shortfall.miss
        else f"{title}: it fails here"
    )


def shortfall_rows(shortfall: Shortfall, target: Target) -> Rows:
    outcome = (
        miss_rows(shortfall.miss, shortfall.confirmed)
        if shortfall.miss
        else [("outcome", shortfall.failure)]
    )
    return input_rows(shortfall.problem) + outcome + replay_command(shortfall.case_file, target)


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
    label, names = next(iter(not_covered(results)), ("", ""))
    if label != "not declared":
        return []
    groups = defaultdict(list)
    for name in names.split(", "):
        groups[results.tried.get(name, "not tried")].append(name)
    lines = [f"{outcome}: {', '.join(groups[outcome])}" for outcome in sorted(groups, reverse=True)]
    return [
        (
            "not declared",
            "\n".join([*lines, "(one trial each; --supports NAME checks one in full)"])
            if results.tried
            else names,
        )
    ]


def not_covered(results: Results) -> Rows:
    supports = results.declaration.supports
    offered = set().union(*supports.values())
    possible = [
        name for name in CAPABILITIES if any(name in each.capabilities for each in supports)
    ]
    rows = [
        ("not declared", ", ".join(name for name in possible if name not in offered)),
        (
            "not provided",
            ", ".join(name for name, each in OPERATIONS.items() if each not in supports),
        ),
    ]
    return [(label, text) for label, text in rows if text]
