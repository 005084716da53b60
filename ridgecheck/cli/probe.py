"""Say which objective a solver minimises, and print the line that declares it."""

import argparse
import sys

from ridgecheck import options
from ridgecheck.cli.targets import add_target, target_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser, options.OPERATION)


def run(arguments: argparse.Namespace) -> int:
    from ridgecheck.api import probe
    from ridgecheck.cli.terminal import show

    found = probe(target_of(arguments), timeout=arguments.timeout)
    show(str(found), sys.stdout)
    return 0 if found else 1
