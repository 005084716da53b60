"""What a run found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.solver import Declaration
from ridgecheck.explain.suspects import Suspect
from ridgecheck.judge import Miss
from ridgecheck.laws.law import Violation
from ridgecheck.operations.operation import Remedy
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.regions import Rule
from ridgecheck.problems.sketches import Sketch
from ridgecheck.refusals import DECLINES
from ridgecheck.search.known import Known
from ridgecheck.search.own_table import Posing
from ridgecheck.search.plan import Plan
from ridgecheck.search.points import Point
from ridgecheck.search.tally import Tally, Witness
from ridgecheck.watching.own_code import Statement

Status = Literal["passed", "failed", "skipped", "known"]
# An operation earns a grade only from this many results whose bounds could have failed it.
FEWEST_FOR_A_GRADE = 10
SYMPTOMS = {
    "value": "is wrong",
    "malformed": "returns the wrong shape or type",
    "mutation": "changes its input",
    "state": "depends on earlier calls",
    "aliasing": "overwrites an earlier result",
    "hung": "hangs",
    "crashed": "crashes",
}


@dataclass
class CheckResult:
    name: str
    law: str
    status: Status
    cases: int = 0
    informative: int = 0
    unjudged: int = 0
    reason: str = ""  # why it failed or was skipped
    failures: int = 0
    warned: int = 0  # failures that came with a warning


@dataclass
class Finding:
    """One root cause, with its smallest witness."""

    check: str
    law: str
    problem: Problem
    violation: Violation
    also_breaks: list[str] = field(default_factory=list)
    note: str = ""
    failures: int = 0  # of its own check, from this cause
    known: str | None = None  # the baseline's reason
    confirmed: bool = False  # by mpmath
    posing: Posing | None = None  # if the problem is the user's table, as it stands
    is_private: bool = False  # so that nothing of the problem may be shown or saved
    case_file: Path | None = None
    witnesses: list[Witness] = field(default_factory=list)  # the failures that it stands for
    repeats: bool = False  # its witness fails when it is run by itself
    when: str = ""  # the inputs on which it fails, in words
    rule: Rule = field(default_factory=dict)  # what of that a baseline can hold
    cause: str = ""  # a usual slip that explains it, and what to do
    suspects: list[Suspect] = field(default_factory=list)  # likeliest first
    no_suspect: str = ""  # why there is none

    @property
    def checks(self) -> list[str]:
        return [self.check, *self.also_breaks]

    @property
    def symptom(self) -> str:
        """What the solver does, as the rest of a sentence."""
        if self.violation.grade < Grade.WRONG:
            return "is less accurate than declared"
        return SYMPTOMS.get(self.violation.kind, f"raises {self.violation.kind}")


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
class Weakness:
    """A kind of input that costs a right solver digits."""

    name: str
    sketch: Sketch
    digits_lost: float  # at its worst, of those that the problem allows
    digits_kept: float
    extent: str  # how hard the input must be, in words
    remedy: Remedy
    witness: Shortfall | None = None


class Cell(NamedTuple):
    """The digits that it keeps on random data of one shape, under one penalty."""

    shape: tuple[int, int]
    decade: int  # of the penalty over the top eigenvalue
    right: float
    allowed: float
    passed: bool


@dataclass
class Results:
    target: Target
    declaration: Declaration
    plan: Plan
    tally: Tally
    checks: list[CheckResult]
    only: tuple[str, ...]  # the globs that left some checks out
    findings: list[Finding] = field(default_factory=list)
    shortfalls: list[Shortfall] = field(default_factory=list)
    weaknesses: list[Weakness] = field(default_factory=list)
    digits_map: list[Cell] = field(default_factory=list)
    unreached: list[Statement] = field(default_factory=list)
    learned: list[tuple[Known, list[Finding]]] = field(default_factory=list)  # for a baseline
    mended: list[int] = field(default_factory=list)  # the baseline's entries that are
    versions: Mapping[str, str] = field(default_factory=dict)
    seconds: float = 0.0
    stopped: str = ""  # why the run ended early
    diagnosis: str = ""
    other: "Results | None" = None  # the run under the objective that it does solve
    flags: Mapping[str, object] = field(default_factory=dict)  # the options that declare that one
    tried: Mapping[str, str] = field(default_factory=dict)  # what each undeclared capability did
    notes: tuple[str, ...] = ()
    grade_fell: bool = False

    @property
    def seed(self) -> int:
        return self.plan.seed

    @property
    def profile(self) -> str:
        return self.plan.profile

    @property
    def cases(self) -> int:
        """Distinct problems that were judged."""
        return len(self.tally.digests)

    @property
    def skipped(self) -> Mapping[str, int]:
        """Problems without a verdict, by reason."""
        return self.tally.skipped

    @property
    def declines(self) -> dict[str, int]:
        """The kinds of input that it refuses, each with a count."""
        return {
            reason.removeprefix(DECLINES): count
            for reason, count in self.skipped.items()
            if reason.startswith(DECLINES)
        }

    @property
    def precision(self) -> str:
        if self.plan.data and self.plan.data.table.X.dtype.name == "float32":
            return "float32"
        return self.declaration.arithmetic.precision.name

    @property
    def data(self) -> str:
        """The user's data, if the run was on those."""
        if self.plan.data is None:
            return ""
        return self.plan.data.description

    @property
    def verdict(self) -> Literal["passed", "failed", "incomplete"]:
        if self.grade_fell or any(check.status == "failed" for check in self.checks):
            return "failed"
        return "incomplete" if self.stopped else "passed"

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"

    @property
    def worst(self) -> Grade:
        """Over all results."""
        return max(self.tally.grades.values(), default=Grade.STABLE)

    @property
    def grades(self) -> dict[str, Grade]:
        """Of each operation that has earned one, by a search of its own and many results."""
        searched = {check.name for check in self.checks if check.cases and not self.data}
        return {
            name: grade
            for name, grade in self.tally.grades.items()
            if grade != Grade.WRONG
            and f"{name}.matches_oracle" in searched
            and self.tally.telling[name] >= FEWEST_FOR_A_GRADE
        }

    @property
    def grade(self) -> str | None:
        """The best grade met on every case; None if it is wrong, or too little was judged."""
        kinds = {finding.violation.kind for finding in self.findings}
        inaccurate = any(
            check.name.endswith(".keeps_its_precision") and check.failures for check in self.checks
        )
        broken = (
            inaccurate or kinds & {"mutation", "state", "aliasing"} or self.worst == Grade.WRONG
        )
        return None if broken or not self.grades else self.worst.label
