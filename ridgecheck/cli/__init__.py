"""The `ridgecheck` command. Each subcommand imports its heavy parts only when it runs."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from ridgecheck.cli import bench, check, dashboard, listing, probe, replay
from ridgecheck.errors import UsageError
from ridgecheck.printable import plain

COMMANDS = {
    "check": check,
    "replay": replay,
    "probe": probe,
    "list": listing,
    "bench": bench,
    "dashboard": dashboard,
}


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="ridgecheck",
        description="Judge and time ridge regression solvers.",
        epilog="Exit status: 0 passed, 1 the candidate failed, 2 it could not be checked.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        summary = (module.__doc__ or "").splitlines()[0]
        command = commands.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    # Each ends the run with its report, and its children gone. A background job ignores SIGINT.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except UsageError as error:
        print(f"ridgecheck: {plain(str(error))}", file=sys.stderr)
    except KeyboardInterrupt:
        print("ridgecheck: interrupted", file=sys.stderr)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception:  # status 1 would accuse the candidate of ridgecheck's own fault
        sys.excepthook(*sys.exc_info())
        print(
            "ridgecheck: this is a fault in ridgecheck itself; please report it.", file=sys.stderr
        )
    else:
        return status
    return 2
