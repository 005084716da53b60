"""What a run found."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.solver import Declaration
from ridgecheck.explain.digits import Point
from ridgecheck.judge import Miss
from ridgecheck.laws.law import Violation
from ridgecheck.problems.problem import Problem

Status = Literal["passed", "failed", "skipped", "known"]


@dataclass
class CheckResult:
    name: str
    law: str
    status: Status
    cases: int = 0
    informative: int = 0
    unjudged: int = 0
    reason: str = ""  # why it failed or was skipped
    failing: tuple[str, ...] = ()  # the task of each failure
    glaring: tuple[str, ...] = ()  # of those, the ones far beyond their bound
    warned: int = 0  # failures that came with a warning


@dataclass
class Finding:
    """One root cause, with its smallest witness."""

    check: str
    law: str
    problem: Problem
    violation: Violation
    also_breaks: list[str]
    note: str = ""
    confirmed: bool = False  # by mpmath
    case_file: Path | None = None

    @property
    def checks(self) -> list[str]:
        return [self.check, *self.also_breaks]


@dataclass
class Shortfall:
    """Why an operation that passed is graded below `stable`."""

    problem: Problem
    point: Point
    miss: Miss | None  # None if the solver broke down
    failure: str = ""
    confirmed: bool = False
    case_file: Path | None = None

    @property
    def missed(self) -> Grade:
        return Grade(self.point.grade - 1)


@dataclass
class Results:
    target: Target
    declaration: Declaration
    profile: str
    search: str
    seed: int
    cases: int  # distinct problems that were judged
    checks: list[CheckResult]
    findings: list[Finding]
    shortfalls: list[Shortfall]
    grades: Mapping[str, Grade]  # of each operation, over the results that passed
    worst: Grade  # over all results
    points: list[Point]
    unproven: int  # results that were compared with a stable solver's, not the oracle's
    coverage: Mapping[str, int]
    skipped: Mapping[str, int]  # problems without a verdict, by reason
    largest: tuple[int, int]  # the most rows, and the most columns
    seconds: float
    stopped: str = ""  # why the run ended early
    diagnosis: str = ""
    data: str = ""  # the user's file, if the run was on that
    notes: tuple[str, ...] = ()
    grade_fell: bool = False

    @property
    def verdict(self) -> Literal["passed", "failed", "incomplete"]:
        if self.grade_fell or any(check.status == "failed" for check in self.checks):
            return "failed"
        return "incomplete" if self.stopped else "passed"

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"

    @property
    def grade(self) -> str | None:
        """The best grade met on every case; None if the candidate is wrong."""
        kinds = {finding.violation.kind for finding in self.findings}
        broken = kinds & {"mutation", "state", "aliasing"}
        return None if broken or self.worst == Grade.WRONG or not self.cases else self.worst.label

    def is_known(self, finding: Finding) -> bool:
        statuses = {check.status for check in self.checks if check.name in finding.checks}
        return statuses == {"known"}
