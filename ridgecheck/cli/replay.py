"""Run one saved case again."""

import argparse
import sys
from pathlib import Path

from ridgecheck.cli.targets import add_declaration, add_target, target_of
from ridgecheck.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "case",
        metavar="CASE",
        type=Path,
        help="a saved case, the case:... word of a report, or a baseline",
    )
    add_target(parser)
    add_declaration(parser)


def run(arguments: argparse.Namespace) -> int:
    from ridgecheck.cli.terminal import show
    from ridgecheck.printable import plain
    from ridgecheck.report.replaying import replay
    from ridgecheck.report.saved_cases import SavedCase
    from ridgecheck.report.text import describe

    target, status = target_of(arguments), 0
    cases = SavedCase.read(arguments.case)
    if not cases:
        raise UsageError(f"{arguments.case} holds no known failure, so there is nothing to replay.")
    for case in cases:
        declaration, finding = replay(case, target, arguments.timeout)
        name = plain(declaration.name)
        if finding is None:
            show(f"PASSED  {name}: it passes {case.check} on this case", sys.stdout)
        else:
            status = 1
            show(f"FAILED  {name}\n\n{describe(finding, declaration)}", sys.stdout)
    return status
