"""`check` and `probe`, for programs and test suites."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.bounds.grades import Accuracy
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.meeting import meet
from ridgecheck.conventions import Criterion, Intercept, Penalty, Standardize
from ridgecheck.errors import UsageError
from ridgecheck.explain import diagnosis
from ridgecheck.problems.own_data import Names, table_of
from ridgecheck.report import Report
from ridgecheck.report.baseline import Baseline
from ridgecheck.report.probed import Probed
from ridgecheck.report.saved_cases import save_cases
from ridgecheck.search.own_table import OwnTable
from ridgecheck.search.plan import PROFILES, SEARCHES, Plan
from ridgecheck.search.running import Progress
from ridgecheck.session import Options, open_solver, run

File = str | PathLike[str]
MOST_DIGITS = 15


def check(
    candidate: Any,
    *,
    profile: str = "default",
    seed: int = 0,
    search: str = "sweep",
    only: str | Sequence[str] = (),
    jobs: int | None = None,
    timeout: float | None = None,
    operation: str | None = None,
    with_: Mapping[str, Any] | None = None,
    device: str | None = None,
    accuracy: Accuracy | None = None,
    intercept: Intercept | Literal["first", "last"] | None = None,
    penalty: Penalty | str | None = None,
    standardize: Standardize | None = None,
    criterion: Criterion | None = None,
    precision: Literal["float64", "float32"] | None = None,
    supports: Collection[str] | None = None,
    data: File | ArrayLike | tuple[ArrayLike, ArrayLike] | None = None,
    target: Names = None,
    ignore: Names = None,
    lam: float | Sequence[float] | None = None,
    digits: float | None = None,
    show_data: bool = False,
    baseline: File | None = None,
    update_baseline: bool = False,
    cases: File | None = None,
    fail_fast: bool = False,
    explain: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Judge a function, a Candidate, an estimator, or a TARGET string that names one.

    The options are those of `ridgecheck check`; `data` may also be a DataFrame or a pair (X, y).
    With `explain=False`, witnesses are neither shrunk nor saved. Raises UsageError if the
    candidate cannot be checked at all.
    """
    _require(profile in PROFILES, f"profile must be one of {', '.join(PROFILES)}; got {profile!r}.")
    _require(seed >= 0, f"The seed must be 0 or more; got {seed}.")
    _require(jobs is None or jobs >= 1, f"jobs must be 1 or more; got {jobs}.")
    _require(bool(baseline) or not update_baseline, "--update-baseline needs --baseline FILE.")
    for name, value in {"target": target, "lam": lam, "digits": digits}.items():
        _require(
            data is not None or value is None,
            f"--{name} applies to your own data, so it needs --data FILE.",
        )
    _require(search in SEARCHES, f"search must be one of {', '.join(SEARCHES)}; got {search!r}.")
    _require(data is None or search == "sweep", "Hypothesis draws its own data. Leave out --data.")
    candidate = Target.of(
        candidate,
        operation=operation,
        with_=with_,
        device=device,
        accuracy=accuracy,
        intercept=intercept,
        penalty=penalty,
        standardize=standardize,
        criterion=criterion,
        precision=precision,
        supports=supports,
    )
    held = Baseline.read(Path(baseline), update_baseline) if baseline else None
    if held and not update_baseline:
        candidate = replace(candidate, pinned=held.reading)
    lams = tuple(np.ravel(np.asarray(() if lam is None else lam, dtype=float)).tolist())
    _require(all(0 < each < np.inf for each in lams), f"Each --lam must be above 0; got {lam}.")
    _require(
        digits is None or 1 <= digits <= MOST_DIGITS,
        f"--digits must be from 1 to {MOST_DIGITS}; got {digits}.",
    )
    table = None
    if data is not None:
        read = table_of(data, target, ignore).in_precision(candidate.overrides.get("precision"))
        table = OwnTable(read, lams, digits or 0.0, is_private=not show_data)

    globs = [only] if isinstance(only, str) else only
    options = Options(
        globs,
        jobs,
        timeout,
        fail_fast,
        explain,
        progress or Progress(),
        held.known if held else None,
        update_baseline,
    )
    report = Report(**vars(run(candidate, Plan(profile, int(seed), table, search), options)))
    if explain:
        for results in [report, report.other] if report.other else [report]:
            save_cases(results, None if cases is None else Path(cases))
    if held:
        (held.update if update_baseline else held.compare)(report)
    return report


def probe(
    candidate: Any,
    *,
    operation: str | None = None,
    with_: Mapping[str, Any] | None = None,
    device: str | None = None,
    timeout: float | None = None,
) -> Probed:
    """Find which objective a candidate solves, whatever it declares."""
    target = Target.of(candidate, operation=operation, with_=with_, device=device)
    with closing(open_solver(target, timeout)) as solver:
        _require(
            not meet(solver).fatal,
            f"{target.name} cannot be probed: it hung or crashed. Run `ridgecheck check`.",
        )
        return Probed(
            solver.declaration.name, solver.declaration.sources, *(diagnosis.probe(solver) or ())
        )


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise UsageError(message)
