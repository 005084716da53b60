"""Say which solver is faster at each shape, by how much, and how accurate each one is."""

import argparse
import math
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ridgecheck import options
from ridgecheck.cli.targets import add_declaration, add_options, target_of
from ridgecheck.errors import UsageError
from ridgecheck.files import require_replaceable, write_reports
from ridgecheck.threads import thread_environment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help="a solver to time beside the references"
    )
    parser.add_argument("--exec", metavar="COMMAND", help="a program in any language, as well")
    parser.add_argument("--quick", action="store_true", help="fewer shapes and fewer rounds")
    parser.add_argument(
        "--shape",
        action="append",
        default=[],
        metavar="NxP",
        help="time this shape, such as 60x20000, in place of the usual ones; may be repeated",
    )
    parser.add_argument(
        "--threads", type=int, default=1, metavar="N", help="BLAS threads for all (default: 1)"
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=10.0,
        metavar="SECONDS",
        help="the longest that a target's call may take (default: 10)",
    )
    parser.add_argument("--json", metavar="FILE", help="write the measurements")
    parser.add_argument("--html", metavar="FILE", help="write a self-contained page")
    add_options(parser, "further arguments", options.ARGUMENTS)
    add_declaration(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.threads < 1:
        raise UsageError(f"--threads must be at least 1; got {arguments.threads}.")
    if not 0 < arguments.timeout < math.inf:
        raise UsageError(f"--timeout must be a positive number; got {arguments.timeout}.")
    files = [file for file in (arguments.json, arguments.html) if file and file != "-"]
    require_replaceable(files)
    for file in files:
        _require_writable(Path(file))
    os.environ.update(thread_environment(arguments.threads))

    from rich.console import Console
    from rich.progress import track

    from ridgecheck.bench.compare.contest import compare
    from ridgecheck.bench.compare.plan import plan
    from ridgecheck.bench.compare.terminal import show

    subjects = [{"candidate": name, "exec": None} for name in arguments.targets]
    subjects += [{"candidate": None, "exec": arguments.exec}] if arguments.exec else []
    targets = [target_of(argparse.Namespace(**vars(arguments) | subject)) for subject in subjects]
    console = Console(stderr=True)
    standings = compare(
        targets,
        plan(arguments.shape, quick=arguments.quick),
        quick=arguments.quick,
        timeout=arguments.timeout,
        threads=arguments.threads,
        # A bar that redrew itself from a thread would compete with what is being timed.
        progress=partial(
            track,
            description="Timing",
            console=console,
            transient=True,
            auto_refresh=False,
            disable=not console.is_terminal,
        ),
    )
    show(standings)
    reports: dict[str, Callable[[], str]] = {}
    if arguments.json:
        reports[arguments.json] = standings.to_json
    if arguments.html:
        from ridgecheck.bench.compare.page import page

        reports[arguments.html] = partial(page, standings)
    write_reports(reports)
    return 0 if standings.passed else 1


def _require_writable(path: Path) -> None:
    """Try the folder now, without leaving anything in it, so that a long run is not lost."""
    try:
        if path.is_file() or not path.exists():  # a pipe or a device is written in place
            folder = next(parent for parent in path.resolve().parents if parent.exists())
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
