"""The report as JSON."""

from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from ridgecheck.explain.digits import Point
from ridgecheck.judge import Miss
from ridgecheck.problems.problem import Problem
from ridgecheck.report import storage
from ridgecheck.report.printing import is_printable
from ridgecheck.report.snippets import snippet
from ridgecheck.report.wording import coverage
from ridgecheck.results import Results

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
                **_witness(finding.problem, finding.violation.miss, finding.case_file),
                "warnings": list(finding.violation.warnings),
                "trace": finding.violation.trace or None,
                "snippet": snippet(
                    declaration, finding.problem, finding.violation, finding.case_file
                ),
            }
            for finding in results.findings
        ],
        "shortfalls": [
            _digits(each.point) | _witness(each.problem, each.miss, each.case_file)
            for each in results.shortfalls
        ],
        "data": [_digits(point) for point in results.points] if results.data else None,
        "skipped": dict(results.skipped),
        "coverage": coverage(results),
    }


def _witness(problem: Problem, miss: Miss | None, case_file: Path | None) -> dict[str, Any]:
    printable = is_printable(problem)
    fields: dict[str, Any] = {
        "shape": list(problem.X.shape),
        "problem": storage.encode(problem) if printable else None,
        "case_file": case_file and str(case_file),
    }
    if miss:
        fields |= {"quantity": miss.comparison.quantity.name}
        fields |= {"error": _finite(miss.error), "bound": _finite(miss.bound)}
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
