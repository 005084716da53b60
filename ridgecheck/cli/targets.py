"""The arguments that name and declare a candidate, shared by the subcommands."""

import argparse
from typing import TYPE_CHECKING, Any

from ridgecheck.errors import UsageError

if TYPE_CHECKING:
    from ridgecheck.candidates.loading import Target


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "candidate",
        metavar="TARGET",
        nargs="?",
        help="file.py:name, file.R:name, package.module:name, or a built-in name",
    )
    parser.add_argument("--exec", metavar="COMMAND", help="a program in any language, instead")
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=float,
        help="the limit on each call (default: 10, and more for large problems)",
    )


def add_operation(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--operation",
        default="fit",
        help="what a bare function computes, such as loo or path (default: fit)",
    )


def add_declaration(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what the candidate claims")
    group.add_argument("--intercept", choices=["none", "free", "penalized"])
    group.add_argument("--penalty", choices=["sum", "mean", "squared"])
    group.add_argument("--standardize", choices=["none", "population", "sample", "rms"])
    group.add_argument(
        "--accuracy",
        type=_accuracy,
        help="textbook (default), direct, stable, or an iterative solver's tolerance such as 1e-4",
    )
    group.add_argument(
        "--supports",
        metavar="NAME,...",
        type=lambda names: [name.strip() for name in names.split(",")],
        help="capabilities to check too, such as multi_target,float32,sparse",
    )


def _accuracy(text: str) -> str | float:
    return text if text.isalpha() else float(text)


def target_of(arguments: argparse.Namespace) -> "Target":
    from ridgecheck.candidates.loading import Target
    from ridgecheck.operations import named

    if (arguments.candidate is None) == (arguments.exec is None):
        raise UsageError(
            'Name one candidate: a TARGET such as my_ridge.py:fit, or --exec "COMMAND".'
        )
    given = vars(arguments)
    fields = ("intercept", "penalty", "standardize", "accuracy", "supports")
    overrides: dict[str, Any] = {
        name: given[name] for name in fields if given.get(name) is not None
    }
    if overrides.get("standardize") == "none":
        overrides["standardize"] = None
    is_command = arguments.exec is not None
    subject = arguments.exec if is_command else arguments.candidate
    return Target(subject, is_command, named(given.get("operation", "fit")), overrides)
