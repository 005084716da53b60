"""Running a saved case again, and the command that does so."""

import shlex
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from ridgecheck import options
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.meeting import meet
from ridgecheck.candidates.solver import Declaration
from ridgecheck.candidates.sources import command_line_name
from ridgecheck.errors import NoVerdict, UsageError
from ridgecheck.explain.privacy import withheld
from ridgecheck.explain.witnesses import confirmed
from ridgecheck.judge import judge
from ridgecheck.laws.law import Violation
from ridgecheck.laws.trial import Trial
from ridgecheck.operations import FIT, LAWS
from ridgecheck.problems.patterns import recognised
from ridgecheck.report.saved_cases import SavedCase
from ridgecheck.results import Finding, Results
from ridgecheck.session import open_solver

LONGEST_TOKEN, MOST_PACKED_ENTRIES = 4000, 20_000


def replay(
    case: SavedCase, target: Target, timeout: float | None = None
) -> tuple[Declaration, Finding | None]:
    """Run a saved case: its own check, then the contract. The user's overrides win."""
    operation = case.problem.operation
    overrides = {**case.overrides, **target.overrides}
    target = replace(target, operation=None if operation is FIT else operation, overrides=overrides)
    with closing(open_solver(target, timeout)) as solver:
        meet(solver)
        solver.declaration = replace(solver.declaration, digits=case.digits)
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
                finding = Finding(each.name, each.statement, case.problem, outcome)
                finding = confirmed(finding, declaration)
                return declaration, withheld(finding) if case.is_private else finding
    if not made.comparisons:
        raise UsageError(
            f"{target.name} broke down on a case beyond its grade, so there is no verdict."
        )
    return declaration, None


def replay_command(finding: Finding, results: Results) -> str:
    """It carries its case, so it needs no file. Empty if no command can name the candidate."""
    case, target = SavedCase.of_finding(finding, results), _target_words(results.target)
    if not (case and target):
        return ""
    if finding.is_private:
        return f"ridgecheck replay {shlex.quote(str(finding.case_file))} {target}" * bool(
            finding.case_file
        )
    may_fit = finding.problem.X.size < MOST_PACKED_ENTRIES or recognised(finding.problem.X)
    if may_fit and len(token := case.token()) <= LONGEST_TOKEN:
        return f"ridgecheck replay {token} {target}"
    # No line is long enough for this case, but the same seed finds it again.
    run = {"profile": results.profile, "seed": results.seed, "only": finding.check}
    declared = {
        name: ",".join(value) if name == "supports" else value
        for name, value in case.overrides.items()
    }
    return (
        f"ridgecheck check {target} "
        f"{options.flags({name: value or 'none' for name, value in declared.items()} | run)}"
    )


def _target_words(target: Target) -> str:
    """The target as it is written on a command line; "" if it is an object that has no such
    name."""
    if not (
        name := target.subject
        if isinstance(target.subject, str)
        else command_line_name(target.subject)
    ):
        return ""
    words = ["--exec", name] if target.is_command else [name.removeprefix(f"{Path.cwd()}/")]
    for name, value in target.given.items():
        words += ["--with", f"{name}={value!r}"]
    return shlex.join(words + ["--device", str(target.device)] * bool(target.device))
