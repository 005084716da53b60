"""Known failures and grades, so that CI fails only on something new."""

import json
from dataclasses import dataclass
from importlib.metadata import version
from math import sqrt
from pathlib import Path
from typing import Any, Self

from ridgecheck.bounds.grades import Grade
from ridgecheck.errors import UsageError
from ridgecheck.files import FORMAT_VERSION, read_versioned, write_atomically
from ridgecheck.operations import LAWS
from ridgecheck.report.saved_cases import SavedCase
from ridgecheck.results import CheckResult, Results


@dataclass(frozen=True)
class Baseline:
    path: Path
    known: dict[str, dict[str, Any]]  # by check
    grades: dict[str, Grade]  # by operation

    @classmethod
    def read(cls, path: Path, may_be_new: bool = False) -> Self:
        if not path.exists():
            if may_be_new:
                return cls(path, {}, {})
            raise UsageError(f"There is no baseline {path}. Make it with --update-baseline.")
        document = read_versioned(path, "baseline")
        try:
            known = {entry["check"]: entry for entry in document["known"]}
            for entry in known.values():
                entry["reason"], entry["run"], entry["failing"].split(), entry["cases"] + 0
            grades = {name: Grade[label.upper()] for name, label in document["grades"].items()}
        except (KeyError, TypeError, AttributeError) as error:
            raise UsageError(
                f"The baseline {path} is damaged ({error!r}). Restore it from version control, "
                "or delete it and use --update-baseline."
            ) from None
        return cls(path, known, grades)

    def apply(self, results: Results) -> None:
        """Mark the failures that are known, and note what is mended, spread or lower."""
        notes = []
        for row in results.checks:
            entry = self.known.get(row.name)
            if row.status == "failed" and _root_of(row, results):
                continue
            if entry and row.status == "failed":
                if new := _new_failures(row, entry, results):
                    notes.append(f"{row.name} is a known failure, but {new}.")
                elif not results.stopped:
                    row.status, row.reason = "known", entry["reason"]
            elif entry and row.status == "passed" and not results.stopped:
                if entry["run"] == _run(results):
                    notes.append(f"{row.name} is mended: drop it with --update-baseline.")
                else:
                    notes.append(f"{row.name} did not fail in this run, and may be mended.")
        for row in results.checks:
            if (
                row.status == "failed"
                and (root := _root_of(row, results))
                and root.status == "known"
            ):
                row.status, row.reason = "known", root.reason
        for operation, grade in results.grades.items():
            # Beside a failure, the grade of the other cases only measures how near they came.
            held = None if operation in _wrong(results) else self.grades.get(operation)
            if held is not None and grade > held:
                results.grade_fell = True
                notes.append(f"The grade of {operation} fell from {held.label} to {grade.label}.")
        results.notes += tuple(notes)

    def update(self, results: Results) -> "Baseline":
        """Record this run. Reasons that were written by hand, and checks not run, are kept."""
        if results.stopped:
            raise UsageError(
                f"The baseline was left as it was: the run is not whole ({results.stopped})."
            )
        known = dict(self.known)
        for row in results.checks:
            if row.status == "passed":
                known.pop(row.name, None)
            elif row.status == "failed" and not _root_of(row, results):
                known[row.name] = _entry(row, results, known.get(row.name, {}).get("reason"))
        judged = {row.name for row in results.checks if row.status == "passed"}
        grades = {name: grade for name, grade in self.grades.items() if name not in _wrong(results)}
        grades |= {
            name: grade
            for name, grade in results.grades.items()
            if f"{name}.matches_oracle" in judged
        }
        document = {
            "format": "ridgecheck baseline",
            "version": FORMAT_VERSION,
            "candidate": results.declaration.name,
            "grade": results.grade,
            "grades": {name: grade.label for name, grade in grades.items()},
            "known": list(known.values()),
        }
        write_atomically(self.path, json.dumps(document, indent=1) + "\n")
        return Baseline(self.path, known, grades)


def _root_of(row: CheckResult, results: Results) -> CheckResult | None:
    """The check whose failure this one only follows from. A broken identity, or a NaN, implies a
    wrong result, which is counted where results are; so it needs no entry of its own."""
    entry = LAWS[row.name]
    if entry.of_every_call and entry.claim != "finite_values":
        return None
    roots = {finding.check for finding in results.findings if row.name in finding.checks}
    return (
        None if row.name in roots else next(each for each in results.checks if each.name in roots)
    )


def _wrong(results: Results) -> set[str]:
    rows = [row for row in results.checks if row.failing and row.name.endswith(".matches_oracle")]
    return {row.name.partition(".")[0] for row in rows}


def _run(results: Results) -> str:
    """Runs with the same label judge the same problems."""
    supports = sorted(set().union(*results.declaration.supports.values()))
    words = [
        version("ridgecheck"),
        results.profile,
        f"seed={results.seed}",
        *supports,
        results.data,
    ]
    return " ".join(filter(None, words))


def _entry(row: CheckResult, results: Results, reason: str | None) -> dict[str, Any]:
    entry = {"check": row.name, "reason": reason or row.reason}
    own = [each for each in results.findings if row.name in each.checks]
    cases = [SavedCase.of(each.check, each.problem, results.target).document() for each in own]
    return entry | {
        "saved_cases": cases,
        "run": _run(results),
        "cases": row.cases,
        "failing": " ".join(row.failing),
    }


def _new_failures(row: CheckResult, entry: dict[str, Any], results: Results) -> str:
    """A known failure must not hide a new one in the same check.

    On the same problems, another BLAS can tip a few that lie near their bounds. On other problems
    only the rates can be compared, and the margin is four standard deviations.
    """
    before = entry["failing"].split()
    if entry["run"] == _run(results):
        new = set(row.failing) - set(before)
        is_news = len(new) > 2 + sqrt(len(before)) or new.intersection(row.glaring)
        return f"more problems now fail it ({len(new)})" if is_news else ""
    scale = row.cases / max(entry["cases"], 1)
    expected = len(before) * scale
    if len(row.failing) > expected + 4 * sqrt((len(before) + 1) * scale * (1 + scale)):
        return f"{len(row.failing)} problems fail it, where about {expected:.0f} were expected"
    return ""
