"""Known failures and grades, so that CI fails only on something new."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf, isfinite
from pathlib import Path
from typing import Any, Self

from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import FLOAT64, PRECISIONS
from ridgecheck.candidates.solver import Declaration
from ridgecheck.errors import UsageError
from ridgecheck.files import NEWEST_VERSION, exclusively, read_versioned, write_atomically
from ridgecheck.operations import LAWS
from ridgecheck.problems.traits import TRAITS
from ridgecheck.report.first_baselines import upgraded
from ridgecheck.report.saved_cases import SavedCase
from ridgecheck.results import Finding, Results
from ridgecheck.search.known import Known
from ridgecheck.search.plan import PROFILES

Entry = dict[str, Any]  # as it stands in the file, with whatever the user has added


@dataclass(frozen=True)
class Baseline:
    path: Path
    document: dict[str, Any]
    entries: list[tuple[Entry, Known]]
    grades: dict[str, Grade]  # by operation

    @classmethod
    def read(cls, path: Path, may_be_new: bool = False) -> Self:
        if may_be_new and not (path.exists() and path.stat().st_size):
            return cls(path, {"version": NEWEST_VERSION}, [], {})
        if not path.exists():
            raise UsageError(f"There is no baseline {path}. Make it with --update-baseline.")
        document = read_versioned(path, "baseline")
        try:
            entries = [(entry, _known(entry, path)) for entry in document["known"]]
            grades = {name: Grade[label.upper()] for name, label in document["grades"].items()}
            PRECISIONS[document.get("precision", FLOAT64.name)], dict(document.get("versions", {}))
            [PROFILES[profile] for profile in document.get("graded_under", {}).values()]
        except UsageError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise UsageError(
                f"The baseline {path} is damaged ({error!r}). Restore it from version control, "
                "or delete it and use --update-baseline."
            ) from None
        return cls(path, document, entries, grades)

    @property
    def reading(self) -> str:
        """It is only ever compared with the readings that are proposed, and never run."""
        return str(self.document.get("reading") or "")

    def known(self, declaration: Declaration) -> list[Known]:
        return [
            known if "origins" in entry else upgraded(known, declaration)
            for entry, known in self.entries
        ]

    def compare(self, results: Results) -> None:
        """Note what is mended or lower. The run itself has told known failures from new ones."""
        notes = [
            f"{self.entries[number][1].check} is mended ({self.entries[number][1].reason}): "
            "drop it with --update-baseline."
            for number in results.mended
        ]
        known = {each.check for _, each in self.entries}
        notes += [
            f"{check} has a known failure, but more problems now fail it: the finding below "
            "has another cause, or another kind of input."
            for check in dict.fromkeys(
                each.check
                for each in results.findings
                if each.known is None and each.check in known
            )
        ]
        failed = {
            LAWS[row.name].operation.name
            for row in results.checks
            if row.failures and row.name.endswith(".matches_oracle")
        }
        fell = [
            f"The grade of {name} fell from {self.grades[name].label} to {grade.label}."
            for name, grade in results.grades.items()
            if name not in failed and grade > self.grades.get(name, grade)
        ]
        if self._precision() == FLOAT64.name != results.precision:
            fell = [f"The precision fell from {FLOAT64.name} to {results.precision}."]
        results.grade_fell = bool(fell)
        if not results.passed:
            notes += _changed_versions(self.document.get("versions", {}), results.versions)
        results.notes += (*notes, *fell)

    def _precision(self) -> str | None:
        """The first version did not record it, and gave no float32 solver a better grade than
        this."""
        was_exact = Grade.APPROXIMATE not in self.grades.values()
        return self.document.get(
            "precision", FLOAT64.name if was_exact and "known" in self.document else None
        )

    def update(self, results: Results) -> None:
        """Add what is new and drop what is mended. What this run could not judge is kept."""
        try:
            if results.stopped:
                raise UsageError(f"the check did not finish ({results.stopped})")
            with exclusively(self.path):
                # Another run may have updated the file since it was read.
                mended = [_identity(self.entries[number][0]) for number in results.mended]
                document = Baseline.read(self.path, may_be_new=True)._updated(results, mended)
                write_atomically(self.path, json.dumps(document, indent=1) + "\n")
        except UsageError as error:
            results.notes += (f"The baseline was left as it was: {error}",)
            results.stopped = results.stopped or "the baseline could not be written"
            return
        for finding in results.findings:
            finding.known = finding.violation.message if finding.known is None else finding.known
        for row in results.checks:
            row.status = "known" if row.status == "failed" else row.status

    def _updated(self, results: Results, mended: list[str]) -> dict[str, Any]:
        olds = zip(self.entries, self.known(results.declaration), strict=True)
        entries = [
            entry | _fields(known) for (entry, _), known in olds if _identity(entry) not in mended
        ]
        held = [_identity(entry) for entry in entries]
        fresh = (self._entry(known, findings, results) for known, findings in results.learned)
        entries += [entry for entry in fresh if _identity(entry) not in held]

        grades, profiles = dict(self.grades), dict(self.document.get("graded_under", {}))
        for name, grade in results.grades.items():
            # A smaller search can show that a grade is worse, but not that it is better.
            smaller = PROFILES[results.profile] < PROFILES[profiles.get(name, "default")]
            if name in grades and (smaller or results.plan.is_steered):
                grades[name] = max(grade, grades[name])
            else:
                grades[name], profiles[name] = grade, results.profile
        return self.document | {
            "format": "ridgecheck baseline",
            "version": NEWEST_VERSION,
            "candidate": results.declaration.name,
            "reading": results.declaration.reading and results.declaration.reading.key,
            "precision": results.precision,
            "grade": None if entries or not grades else max(grades.values()).label,
            "grades": {name: grade.label for name, grade in grades.items()},
            "graded_under": profiles,
            "versions": dict(results.versions),
            "known": entries,
        }

    def _entry(self, known: Known, findings: list[Finding], results: Results) -> Entry:
        cases = filter(None, (SavedCase.of_finding(finding, results) for finding in findings))
        documents = [case.document(self.path.parent) for case in cases]
        return {
            "check": known.check,
            "reason": known.reason,
            **_fields(known),
            "saved_cases": documents,
        }


def _identity(entry: Entry) -> str:
    return json.dumps(
        [entry["check"], entry["saved_cases"] or [entry.get("origins"), entry.get("table")]]
    )


def _fields(known: Known) -> Entry:
    def limits(low: float, high: float) -> dict[str, float]:
        return {word: limit for word, limit in (("above", low), ("below", high)) if isfinite(limit)}

    return {
        "origins": known.origins and sorted(known.origins),
        "inputs": [{name: limits(*pair) for name, pair in rule.items()} for rule in known.region],
        "largest_error": known.largest_error,
        "table": known.table,
        "failing": {run: " ".join(sorted(tasks)) for run, tasks in known.failing.items()},
    }


def _known(entry: Entry, path: Path) -> Known:
    check, reason, failing = LAWS[entry["check"]].name, entry["reason"] + "", entry["failing"]
    if isinstance(failing, str):  # the first version held one run
        failing = {entry["run"] + "": failing}
    # A reference to the user's file is not followed, since a run on that file needs no copy.
    cases = [SavedCase.parse(case, path) for case in entry["saved_cases"] if "data" not in case]
    region = tuple(
        {
            TRAITS[TRAITS.index(name)]: (
                float(limits.get("above", -inf)),
                float(limits.get("below", inf)),
            )
            for name, limits in rule.items()
        }
        for rule in entry.get("inputs", [{}])
    )
    origins, largest = entry.get("origins"), entry.get("largest_error")
    return Known(
        check,
        reason,
        origins and frozenset(origins),
        region,
        largest and float(largest),
        {run: frozenset(tasks.split()) for run, tasks in failing.items()},
        entry.get("table", "") + "",
        tuple((LAWS[case.check], case.problem) for case in cases),
    )


def _changed_versions(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    changes = [
        f"{name} {before[name]} to {version}"
        for name, version in now.items()
        if before.get(name, version) != version
    ]
    return [f"Since the baseline was recorded, these have changed: {', '.join(changes)}."] * bool(
        changes
    )
