"""Give a solver its verdict, its grade, and the smallest input on which it goes wrong."""

import argparse
import gc
import os
import sys
from pathlib import Path

from ridgecheck import options
from ridgecheck.cli.targets import add_declaration, add_options, add_target, target_of
from ridgecheck.errors import UsageError
from ridgecheck.files import cache_folder, require_replaceable, write_reports

STATUS = {"passed": 0, "failed": 1, "incomplete": 2}
OPTIONS = ("timeout", "search", "fail_fast", *options.SEARCH, *options.OWN_DATA, *options.FILES)
FORMATS = ("json", "junit", "html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser, options.OPERATION)
    add_declaration(parser)
    search = add_options(parser, "the search", options.SEARCH)
    search.add_argument(
        "--search", choices=["sweep", "hypothesis"], help="who chooses the problems"
    )
    search.add_argument("-x", "--fail-fast", action="store_true", help="stop at the first failure")
    add_options(parser, "your own data", options.OWN_DATA)
    files = add_options(parser, "files", options.FILES)
    for name in FORMATS:
        help = f"also write the report as {name}; - for standard output"
        files.add_argument(f"--{name}", metavar="FILE", help=help)


def run(arguments: argparse.Namespace) -> int:
    # Before NumPy loads: small matrices gain nothing from threads, and starting them costs time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Hypothesis would otherwise keep its caches in the user's folder.
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(cache_folder() / "hypothesis"))
    from ridgecheck.candidates.processes import host_started_early

    with host_started_early():
        return _check(arguments)


def _check(arguments: argparse.Namespace) -> int:
    from ridgecheck.api import check
    from ridgecheck.cli.terminal import TerminalProgress, show

    gc.freeze()  # so that neither collections nor the exit go through the imports
    target = target_of(arguments)
    outputs = {name: file for name in FORMATS if (file := getattr(arguments, name))}
    require_replaceable(file for file in outputs.values() if file != "-")
    if arguments.baseline and Path(arguments.baseline).resolve() in (
        Path(file).resolve() for file in outputs.values()
    ):
        raise UsageError(
            f"{arguments.baseline} is the baseline. Give the report a file of its own."
        )
    if list(outputs.values()).count("-") > 1:
        raise UsageError("Only one report can go to standard output. Give the other a file.")
    with TerminalProgress(arguments.profile) as progress:
        report = check(target, progress=progress, **options.given(arguments, OPTIONS))
    try:
        write_reports({file: getattr(report, f"to_{name}") for name, file in outputs.items()})
    finally:
        show(str(report), sys.stderr if "-" in outputs.values() else sys.stdout)
    return STATUS[report.verdict]
