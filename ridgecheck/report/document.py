"""The report as JSON."""

from math import isfinite
from typing import Any

import numpy as np

from ridgecheck.explain.suspects import shown_path
from ridgecheck.judge import Miss
from ridgecheck.options import flags
from ridgecheck.report import storage
from ridgecheck.report.headline import headline, trusted_range
from ridgecheck.report.replaying import replay_command
from ridgecheck.report.snippets import snippet
from ridgecheck.report.wording import coverage
from ridgecheck.results import Finding, Results, Shortfall, Weakness
from ridgecheck.search.points import Point, TableRow
from ridgecheck.watching.own_code import Line

SCHEMA = 1


def as_dict(results: Results) -> dict[str, Any]:
    declaration, trusted = results.declaration, trusted_range(results)
    return {
        "schema": SCHEMA,
        "candidate": declaration.name,
        "verdict": results.verdict,
        "grade": results.grade,
        "precision": results.precision,
        "headline": headline(results),
        "seed": results.seed,
        "cases": results.cases,
        "profile": results.profile,
        "search": results.plan.search,
        "objective": str(declaration.convention),
        "called_as": declaration.called_as,
        "declines": results.declines,
        "other_objective": results.other and _other(results.other, flags(results.flags)),
        "undeclared": dict(results.tried),
        "seconds": round(results.seconds, 3),
        "stopped": results.stopped or None,
        "diagnosis": results.diagnosis or None,
        "notes": list(results.notes),
        "checks": [
            {
                "name": check.name,
                "status": check.status,
                "cases": check.cases,
                "informative": check.informative,
                "unjudged": check.unjudged,
                "failures": check.failures,
                "reason": check.reason,
            }
            for check in results.checks
        ],
        "findings": [
            {
                "check": finding.check,
                "law": finding.law,
                "message": finding.violation.message,
                "when": finding.when or None,
                "lines": [_line(each.line, each.text) for each in finding.suspects],
                "no_line": finding.no_suspect or None,
                "cause": finding.cause or None,
                "failures": finding.failures,
                "known": finding.known is not None,
                "also_breaks": finding.also_breaks,
                **_witness(finding, finding.violation.miss),
                "warnings": list(finding.violation.warnings),
                "trace": finding.violation.trace or None,
                "snippet": snippet(declaration, finding),
                "replay": replay_command(finding, results) or None,
            }
            for finding in results.findings
        ],
        "weaknesses": list(map(_weakness, results.weaknesses)),
        "unreached": [_line(each.start, each.text) for each in results.unreached],
        "shortfalls": [
            _digits(each.point) | _witness(each, each.miss) for each in results.shortfalls
        ],
        "data": [_row(row) for row in results.tally.rows] if results.data else None,
        "trusted": trusted and dict(zip(("digits", "from", "to"), trusted, strict=True)),
        "unproven": results.tally.unproven,
        "excused": dict(results.tally.excused),
        "versions": dict(results.versions),
        "skipped": dict(results.skipped),
        "coverage": coverage(results),
    }


def _other(results: Results, declared_by: str) -> dict[str, Any]:
    """The whole report under that objective."""
    return {"flags": declared_by} | as_dict(results)


def _line(line: Line, text: str) -> dict[str, Any]:
    return {"file": shown_path(line.file), "line": line.number, "source": text}


def _weakness(weakness: Weakness) -> dict[str, Any]:
    witness, remedy = weakness.witness, weakness.remedy
    return {
        "name": weakness.name,
        "operation": weakness.sketch.operation.name,
        "digits_lost": round(weakness.digits_lost, 1),
        "digits_kept": round(weakness.digits_kept, 1),
        "extent": weakness.extent,
        "cause": remedy.cause,
        "remedy": f"{remedy.advice}:\n{remedy.code}",
        "witness": witness and _witness(witness, witness.miss),
    }


def _witness(witness: Finding | Shortfall, miss: Miss | None) -> dict[str, Any]:
    problem, case_file = witness.problem, witness.case_file
    printable = problem.is_small and not (isinstance(witness, Finding) and witness.is_private)
    fields: dict[str, Any] = {
        "shape": list(problem.X.shape),
        "problem": storage.encode(problem) if printable else None,
        "case_file": case_file and str(case_file),
    }
    if miss:
        fields |= {"quantity": miss.comparison.quantity.name}
        fields |= {"error": _finite(miss.error), "bound": _finite(miss.bound)}
        fields |= {"proven": miss.proven, "confirmed": witness.confirmed}
        if printable:
            fields["returned"] = _finite(miss.comparison.got)
            fields["exact"] = _finite(miss.comparison.quantity.exact)
    return fields


def _digits(point: Point) -> dict[str, Any]:
    return {
        "operation": point.operation,
        "grade": point.grade.label,
        "lam": point.lam,
        "digits_right": round(point.digits - point.digits_lost, 1) if point.digits else None,
        "digits_allowed": round(point.digits - point.digits_owed, 1) if point.digits else None,
    }


def _row(row: TableRow) -> dict[str, Any]:
    return {
        "operation": row.operation,
        "grade": None if row.grade is None else row.grade.label,
        "lam": row.lam,
        "digits_right": row.right and round(row.right, 1),
        "digits_allowed": row.allowed and round(row.allowed, 1),
        "no_verdict": row.no_verdict or None,
    }


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so those become the strings "nan" and "inf"."""
    value = np.asarray(value).tolist()
    if isinstance(value, list):
        return [_finite(entry) for entry in value]
    return value if isfinite(value) else str(value)
