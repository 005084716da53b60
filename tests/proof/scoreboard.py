"""Judge every built-in library: python -m tests.proof.scoreboard > docs/scoreboard.md"""

import argparse
import subprocess
import sys
import warnings
from fnmatch import fnmatch
from importlib.metadata import version

import numpy as np

from ridgecheck import UsageError, check
from ridgecheck.candidates.builtin import BUILT_IN, built_in
from ridgecheck.candidates.marshalling import lay_out, read_result
from ridgecheck.report.wording import input_rows, miss_rows, shortfall_title
from tests.libraries import R_PACKAGES

INTRODUCTION = """# Scoreboard

What `ridgecheck check NAME` says of each built-in library, under the {profile} profile and seed 0.
`python -m tests.proof.scoreboard > docs/scoreboard.md` writes this page.

A direct solver is held to the `direct` grade, and an iterative one to its tolerance. Each finding
is confirmed without ridgecheck's bounds or its fast oracle. The library is called again on the
witness. A wrong value must be off from mpmath's answer by over 100 times as much as that answer
moves when the input is perturbed by a rounding error. An exception must be raised again.
"""


def release(name):
    if name in R_PACKAGES:
        script = f'cat(format(packageVersion("{R_PACKAGES[name]}")))'
        return subprocess.check_output(["Rscript", "-e", script], text=True)
    return version(BUILT_IN[name].library.distribution)


def by_mpmath(problem, convention):
    reading = next(iter(problem.operation.in_mpmath(problem, convention)))
    return np.concatenate([np.ravel(value) for value in reading])


def confirmed(name, finding, convention):
    problem, inputs = finding.problem, lay_out(finding.problem)
    weights = {"sample_weight": inputs.pop("sample_weight")} if "sample_weight" in inputs else {}
    try:
        with warnings.catch_warnings(action="ignore"):
            values = read_result(
                problem,
                getattr(built_in(name), problem.operation.name)(*inputs.values(), **weights),
            ).values
    except Exception:
        return finding.check.endswith(".returns")
    exact = np.ravel(by_mpmath(problem, convention))
    got = np.concatenate([np.ravel(value) for value in values])
    rng, unit = np.random.default_rng(0), np.finfo(np.result_type(problem.X, np.float32)).eps

    def shaken(data):
        return data + unit * np.abs(data).max() * rng.choice([-1.0, 1.0], data.shape)

    others = [
        by_mpmath(problem.but(X=shaken(problem.X), y=shaken(problem.y)), convention)
        for _ in range(8)
    ]
    movement = max(np.abs(np.ravel(other) - exact).max() for other in others)
    return not np.abs(got - exact[: len(got)]).max() <= 100 * movement


def witness(title, problem, miss):
    rows = input_rows(problem) + (miss_rows(miss, confirmed=False) if miss else [])
    lines = [f"{label:<14}{' '.join(text.split())}" for label, text in rows]
    return "\n".join([f"{title.splitlines()[0].rstrip('.')}.", "", "```text", *lines, "```"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", default="default")
    parser.add_argument("--only", default="*", help="a glob over the built-in names")
    arguments = parser.parse_args()
    table = ["| Candidate | Version | Objective | Verdict | Grade |", "|---|---|---|---|---|"]
    sections = []
    for name in BUILT_IN:
        if name.startswith("reference.") or not fnmatch(name, arguments.only):
            continue
        try:
            report = check(name, profile=arguments.profile)
        except UsageError as error:
            print(error, file=sys.stderr)
            continue
        print(repr(report), f"{report.seconds:.0f} s", file=sys.stderr)
        convention = report.declaration.convention
        objective = str(convention).replace("|b|^2", "‖b‖²")
        table.append(
            f"| `{name}` | {release(name)} | {objective} "
            f"| {report.verdict} | {report.grade or 'none'} |"
        )
        parts = [f"## {name}", f"{BUILT_IN[name].description}."]
        for finding in report.findings:
            if not confirmed(name, finding, convention):
                sys.exit(f"Not confirmed, so nothing is published:\n{report}")
            title = f"**Fails** `{finding.check}`: {finding.violation.message}"
            parts.append(witness(title, finding.problem, finding.violation.miss))
        parts += [
            witness(shortfall_title(each), each.problem, each.miss) for each in report.shortfalls
        ]
        sections += parts if len(parts) > 2 else []
    print(
        INTRODUCTION.format(profile=arguments.profile),
        "\n".join(table),
        "",
        "\n\n".join(sections),
        sep="\n",
    )


if __name__ == "__main__":
    main()
