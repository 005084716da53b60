"""The report as JSON."""

from math import isfinite
from typing import Any

import numpy as np

from ridgecheck.explain.digits import Point
from ridgecheck.judge import Miss
from ridgecheck.report import storage
from ridgecheck.report.snippets import snippet
from ridgecheck.report.wording import coverage
from ridgecheck.results import Finding, Results, Shortfall

SCHEMA = 1


def as_dict(results: Results) -> dict[str, Any]:
    declaration = results.declaration
    return {
        "schema": SCHEMA,
        "candidate": declaration.name,
        "verdict": results.verdict,
        "grade": results.grade,
        "seed": results.seed,
        "cases": results.cases,
        "profile": results.profile,
        "search": results.search,
        "objective": str(declaration.convention),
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
                "failures": len(check.failing),
                "reason": check.reason,
            }
            for check in results.checks
        ],
        "findings": [
            {
                "check": finding.check,
                "law": finding.law,
                "message": finding.violation.message,
                "known": results.is_known(finding),
                "also_breaks": finding.also_breaks,
                **_witness(finding, finding.violation.miss),
                "warnings": list(finding.violation.warnings),
                "trace": finding.violation.trace or None,
                "snippet": snippet(
                    declaration, finding.problem, finding.violation, finding.case_file
                ),
            }
            for finding in results.findings
        ],
        "shortfalls": [
            _digits(each.point) | _witness(each, each.miss) for each in results.shortfalls
        ],
        "data": [_digits(point) for point in results.points] if results.data else None,
        "unproven": results.unproven,
        "skipped": dict(results.skipped),
        "coverage": coverage(results),
    }


def _witness(witness: Finding | Shortfall, miss: Miss | None) -> dict[str, Any]:
    problem, case_file = witness.problem, witness.case_file
    printable = problem.is_small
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


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so those become the strings "nan" and "inf"."""
    value = np.asarray(value).tolist()
    if isinstance(value, list):
        return [_finite(entry) for entry in value]
    return value if isfinite(value) else str(value)
