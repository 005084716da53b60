"""The arguments that name and declare a candidate, shared by the subcommands."""

import argparse
from typing import TYPE_CHECKING

from ridgecheck import options
from ridgecheck.errors import UsageError

if TYPE_CHECKING:
    from ridgecheck.candidates.loading import Target


def add_options(
    parser: argparse.ArgumentParser, title: str, table: options.Options
) -> argparse._ArgumentGroup:
    group = parser.add_argument_group(title)
    for name, keywords in table.items():
        group.add_argument(options.flag(name), dest=name, **keywords)
    return group


def add_target(parser: argparse.ArgumentParser, more: options.Options | None = None) -> None:
    add_options(
        parser, "the candidate", options.CALLING | options.ARGUMENTS | (more or {})
    ).add_argument(
        "candidate",
        metavar="TARGET",
        nargs="?",
        help="file.py:name, file.R:name, package.module:name, or a built-in name",
    )


def add_declaration(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "what the candidate claims", options.DECLARATION)


def target_of(arguments: argparse.Namespace) -> "Target":
    from ridgecheck.candidates.loading import Target

    is_command = arguments.exec is not None
    if is_command == (arguments.candidate is not None):
        raise UsageError(
            'Name one candidate: a TARGET such as my_ridge.py:fit, or --exec "COMMAND".'
        )
    declared = options.given(arguments, options.OF_TARGET)
    return Target.of(arguments.exec if is_command else arguments.candidate, is_command, **declared)
