"""Give a solver its verdict, its grade, and the smallest input on which it goes wrong."""

import argparse
import os
import sys
from pathlib import Path

from ridgecheck.cli.targets import add_declaration, add_operation, add_target, target_of
from ridgecheck.errors import UsageError
from ridgecheck.files import write_atomically

STATUS = {"passed": 0, "failed": 1, "incomplete": 2}
OPTIONS = (
    *("profile", "seed", "only", "jobs", "timeout", "fail_fast"),
    *("data", "target", "ignore", "cases", "baseline", "update_baseline"),
)
FORMATS = ("json", "junit", "html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add_operation(parser)
    add_declaration(parser)
    search = parser.add_argument_group("the search")
    search.add_argument("--profile", choices=["quick", "default", "thorough"], default="default")
    search.add_argument("--seed", metavar="N", type=int, default=0)
    search.add_argument(
        "--only",
        metavar="GLOB",
        action="append",
        default=[],
        help="run only these checks; may be repeated",
    )
    search.add_argument("--jobs", metavar="N", type=int, help="processes (default: the cores)")
    search.add_argument("-x", "--fail-fast", action="store_true", help="stop at the first failure")
    search.add_argument(
        "--data", metavar="FILE", help="judge on this CSV, TSV or .npz file instead"
    )
    search.add_argument("--target", metavar="COLUMN", help="the response in the --data file")
    search.add_argument(
        "--ignore",
        metavar="COLUMN",
        action="append",
        default=[],
        help="leave out a column, by name or number",
    )
    output = parser.add_argument_group("files")
    for name in FORMATS:
        output.add_argument(
            f"--{name}",
            metavar="FILE",
            help=f"also write the report as {name}; - for standard output",
        )
    output.add_argument(
        "--cases", metavar="DIR", help="where to save cases (default: your cache folder)"
    )
    output.add_argument(
        "--baseline", metavar="FILE", help="fail only on what this file does not hold"
    )
    output.add_argument(
        "--update-baseline", action="store_true", help="record this run in the baseline"
    )


def run(arguments: argparse.Namespace) -> int:
    # Before NumPy loads: small matrices gain nothing from threads, and starting them costs time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ridgecheck.api import check
    from ridgecheck.cli.terminal import TerminalProgress, show

    target = target_of(arguments)
    outputs = {name: file for name in FORMATS if (file := getattr(arguments, name))}
    _refuse_clashes(arguments, list(outputs.values()))
    with TerminalProgress(arguments.profile) as progress:
        report = check(
            target, progress=progress, **{name: getattr(arguments, name) for name in OPTIONS}
        )
    try:
        for name, file in outputs.items():
            content = getattr(report, f"to_{name}")()
            if file == "-":
                print(content, end="")
            else:
                write_atomically(Path(file), content)
    finally:
        show(str(report), sys.stderr if "-" in outputs.values() else sys.stdout)
    return STATUS[report.verdict]


def _refuse_clashes(arguments: argparse.Namespace, outputs: list[str]) -> None:
    """Before the run, so that neither time nor an input file is lost."""
    source = (arguments.candidate or "").rpartition(":")[0] or arguments.candidate
    taken = [Path(file).resolve() for file in (arguments.data, arguments.baseline, source) if file]
    for file in outputs:
        path = Path(file).resolve()
        if path in taken or path.is_dir():
            cause = "is a folder" if path.is_dir() else "is already used in this command"
            raise UsageError(f"{file} {cause}. Give the report a file of its own.")
        taken.append(path)
