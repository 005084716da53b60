"""Saved cases: a problem, the check that it broke, and how the candidate was declared."""

import json
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ridgecheck.candidates.declaring import meet
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.marshalling import lay_out
from ridgecheck.candidates.solver import Declaration
from ridgecheck.errors import NoVerdict, UsageError
from ridgecheck.explain.findings import confirmed
from ridgecheck.files import FORMAT_VERSION, cache_folder, read_versioned, write_atomically
from ridgecheck.judge import judge
from ridgecheck.laws.law import Violation
from ridgecheck.laws.trial import Trial
from ridgecheck.operations import LAWS
from ridgecheck.problems.problem import Problem
from ridgecheck.report import storage
from ridgecheck.results import Finding, Results
from ridgecheck.session import open_solver


@dataclass(frozen=True)
class SavedCase:
    check: str
    problem: Problem
    overrides: Mapping[str, Any]

    @classmethod
    def of(cls, check: str, problem: Problem, target: Target, **overrides: Any) -> Self:
        given = {**target.overrides, **overrides}
        if "supports" in given:
            given["supports"] = sorted(given["supports"])
        return cls(
            check, problem, {key: value for key, value in given.items() if not callable(value)}
        )

    def document(self) -> dict[str, Any]:
        return {
            "format": "ridgecheck case",
            "version": FORMAT_VERSION,
            "check": self.check,
            "overrides": dict(self.overrides),
            "problem": storage.encode(self.problem),
        }

    @classmethod
    def parse(cls, document: Mapping[str, Any], source: Path) -> Self:
        try:
            case = cls(
                document["check"], storage.decode(document["problem"]), document["overrides"]
            )
            if LAWS[case.check].operation != case.problem.operation:
                raise ValueError("its check and its problem are of different operations")
        except (KeyError, TypeError, ValueError) as error:
            raise UsageError(
                f"The case in {source} is damaged ({error!r}). Save it again."
            ) from None
        return case

    @classmethod
    def read(cls, path: Path) -> list[Self]:
        """The case in a file, or all those in a baseline."""
        document = read_versioned(path, "case", "baseline")
        saved = [case for entry in document.get("known", ()) for case in entry["saved_cases"]]
        return [cls.parse(case, path) for case in (saved if "known" in document else [document])]

    def save(self, folder: Path) -> Path:
        grade = self.overrides.get("accuracy", "")
        path = folder / f"{self.check}-{self.problem.digest()}{grade and f'-{grade}'}.json"
        write_atomically(path, json.dumps(self.document()) + "\n")
        return path


def load_case(path: str | PathLike[str]) -> dict[str, Any]:
    """The arguments of a saved case by name, as a candidate receives them."""
    return lay_out(SavedCase.read(Path(path))[0].problem)


def save_cases(results: Results, folder: Path | None) -> None:
    """By default in the user's cache, so that nothing is left in the working folder."""
    chosen = folder or cache_folder() / "cases"
    try:
        for finding in results.findings:
            finding.case_file = SavedCase.of(finding.check, finding.problem, results.target).save(
                chosen
            )
        for loss in results.shortfalls:
            check, missed = f"{loss.problem.operation}.matches_oracle", loss.missed.label
            loss.case_file = SavedCase.of(
                check, loss.problem, results.target, accuracy=missed
            ).save(chosen)
    except UsageError as error:  # a full or read-only disk must not cost the verdict
        results.notes += (f"The cases were not saved. {error}",)


def replay(
    case: SavedCase, target: Target, timeout: float | None = None
) -> tuple[Declaration, Finding | None]:
    """Run a saved case: its own check, then the contract. The user's overrides win."""
    operation = case.problem.operation
    target = replace(target, operation=operation, overrides={**case.overrides, **target.overrides})
    with closing(open_solver(target, timeout)) as solver:
        meet(solver)
        declaration, check = solver.declaration, LAWS[case.check]
        if operation not in declaration.supports:
            raise UsageError(f"The case is for {operation}, which {target.name} does not have.")
        if missing := case.problem.features - {"layout"} - declaration.supports[operation]:
            raise UsageError(
                f"The case needs {', '.join(sorted(missing))}. Declare that with --supports."
            )
        if obstacle := check.obstacle(declaration):
            raise UsageError(f"{check.name} does not apply to {target.name}: it {obstacle}.")
        solver.restart()
        outcomes = {}
        try:
            if not check.of_every_call:
                with suppress(NoVerdict):
                    outcomes[check] = Trial(solver, case.problem).run(check)
            made = judge(solver, case.problem)
        except NoVerdict as reason:
            raise UsageError(f"The case cannot be judged for {target.name}: {reason}.") from None
        for each in (check, *operation.laws.values()):
            if each.of_every_call:
                with suppress(NoVerdict):
                    outcomes[each] = each.run(made)
        for each, outcome in outcomes.items():
            if isinstance(outcome, Violation):
                finding = Finding(each.name, each.statement, case.problem, outcome, [])
                return declaration, confirmed(finding, declaration)
    if not made.comparisons:
        raise UsageError(
            f"{target.name} broke down on a case beyond its grade, so there is no verdict."
        )
    return declaration, None
