"""Judging one library, and confirming a finding without ridgecheck's bounds or its fast oracle."""

import subprocess
import sys
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from ridgecheck import check
from ridgecheck.arrays import Array
from ridgecheck.candidates.builtin import BUILT_IN, built_in
from ridgecheck.candidates.marshalling import lay_out, read_result
from ridgecheck.conventions import Convention
from ridgecheck.problems.problem import Problem
from ridgecheck.results import Finding
from tests.libraries import R_PACKAGES


class Row(NamedTuple):
    name: str
    release: str
    profile: str
    convention: Convention
    verdict: str
    grade: str | None
    cases: int
    findings: list[Finding]
    report: str


def release(name: str) -> str:
    if name in R_PACKAGES:
        script = f'cat(format(packageVersion("{R_PACKAGES[name]}")))'
        return subprocess.check_output(["Rscript", "-e", script], text=True)
    return version(BUILT_IN[name].library.distribution).partition("+")[0]


def judged(name: str, profile: str, jobs: int | None, kept: Path | None) -> Row:
    """A row that is in the folder `kept` is not judged again."""
    file = kept / f"{name}-{release(name)}-{profile}.pickle" if kept else None
    if file and file.exists():
        row: Row = cloudpickle.loads(file.read_bytes())
        return row
    report = check(name, profile=profile, jobs=jobs)
    print(repr(report), f"{report.seconds:.0f} s", file=sys.stderr)
    outcome = report.verdict, report.grade, report.cases, report.findings, str(report)
    row = Row(name, release(name), profile, report.declaration.convention, *outcome)
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(cloudpickle.dumps(row))
    return row


def is_confirmed(row: Row, finding: Finding) -> bool:
    problem = finding.problem
    try:
        with warnings.catch_warnings(action="ignore"):
            values = read_result(problem, _called(row.name, problem)).values
    except Exception:
        return finding.check.endswith(".returns")
    exact = _by_mpmath(problem, row.convention)
    got = np.concatenate([np.ravel(value) for value in values])
    rng, unit = np.random.default_rng(0), np.finfo(np.result_type(problem.X, np.float32)).eps

    def shaken(data: Array) -> Any:
        return data + unit * np.abs(data).max() * rng.choice([-1.0, 1.0], data.shape)

    others = [
        _by_mpmath(problem.but(X=shaken(problem.X), y=shaken(problem.y)), row.convention)
        for _ in range(8)
    ]
    movement = max(np.abs(other - exact).max() for other in others)
    return not np.abs(got - exact[: len(got)]).max() <= 100 * movement


def _called(name: str, problem: Problem) -> Any:
    inputs = lay_out(problem)
    weights = {"sample_weight": inputs["sample_weight"]} if "sample_weight" in inputs else {}
    function = getattr(built_in(name), problem.operation.name)
    return function(*problem.operation.packed(inputs), **weights)


def _by_mpmath(problem: Problem, convention: Convention) -> Array:
    reading = next(iter(problem.operation.in_mpmath(problem, convention)))
    return np.concatenate([np.ravel(value) for value in reading])
