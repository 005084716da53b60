"""Run one saved case again."""

import argparse
import sys
from pathlib import Path

from ridgecheck.cli.targets import add_declaration, add_target, target_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("case", metavar="CASE", type=Path, help="a case that `check` saved")
    add_target(parser)
    add_declaration(parser)


def run(arguments: argparse.Namespace) -> int:
    from ridgecheck.cli.terminal import show
    from ridgecheck.printable import plain
    from ridgecheck.report.text import describe
    from ridgecheck.runner.cases import Case, replay

    case = Case.read(arguments.case)
    declaration, finding = replay(case, target_of(arguments), arguments.timeout)
    name = plain(declaration.name)
    if finding is None:
        show(f"PASSED  {name}: it passes {case.check} on this case", sys.stdout)
        return 0
    finding.case_file = arguments.case
    show(f"FAILED  {name}\n\n{describe(finding, declaration)}", sys.stdout)
    return 1
