"""Say which objective a solver minimises, and print the line that declares it."""

import argparse
import sys
from contextlib import closing
from typing import Any

from ridgecheck import options
from ridgecheck.cli.targets import add_target, target_of
from ridgecheck.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser, options.OPERATION)


def run(arguments: argparse.Namespace) -> int:
    from ridgecheck.candidates.meeting import meet
    from ridgecheck.cli.terminal import show
    from ridgecheck.explain.diagnosis import declaration_fields, probe
    from ridgecheck.printable import plain
    from ridgecheck.session import open_solver

    target = target_of(arguments)
    with closing(open_solver(target, arguments.timeout)) as solver:
        if meet(solver).fatal:
            raise UsageError(
                f"{target.name} cannot be probed: it hung or crashed. Run `ridgecheck check`."
            )
        found = probe(solver)
        name, sources = solver.declaration.name, solver.declaration.sources
    if found is None:
        show(
            plain(f"{name} solves no known ridge objective. `ridgecheck check` shows where."),
            sys.stdout,
        )
        return 1
    match, tolerance = found
    usual = {"penalty": "sum", "standardize": "none"}
    declared: dict[str, Any] = {
        name: text
        for name, text in match.convention.declaration().items()
        if usual.get(name) != text
    }
    declared |= {"accuracy": tolerance} if tolerance else {}
    fields = [f"{each}={_expression(each.name, source)}" for each, source in sources.items()]
    lines = [
        f"{name} minimises {match.convention}.",
        f"Its answers agree with that to {max(match.error, 1e-16):.0e}. To declare it:",
        "",
        f"    {options.flags(declared)}",
        "  or",
        f"    Candidate({', '.join(fields + declaration_fields(declared))})",
    ]
    show(plain("\n".join(lines)), sys.stdout)
    return 0


def _expression(operation: str, source: str) -> str:
    """How the user's own code names an operation; an adapter has no such name."""
    if "partial(" in source or "\ndef " in source:
        return "..."
    last = source.splitlines()[-1]
    return last.removeprefix(f"{operation} = ") if last.startswith(f"{operation} = ") else operation
