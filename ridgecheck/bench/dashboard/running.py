"""Driving asv in a checkout."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from ridgecheck.bench.dashboard.asv_pages import COMMIT_URL
from ridgecheck.bench.dashboard.checkout import Checkout
from ridgecheck.bench.dashboard.store import add_run, result_files
from ridgecheck.bench.datasets import gaussian
from ridgecheck.bench.entrant import Entrant
from ridgecheck.bench.records import is_fault
from ridgecheck.bench.settings import CANDIDATES_VARIABLE, JOURNAL_VARIABLE, QUICK_VARIABLE
from ridgecheck.bench.shapes import SMALL
from ridgecheck.candidates.isolated import SMALL_CALL_SECONDS
from ridgecheck.candidates.loading import Target
from ridgecheck.errors import UsageError
from ridgecheck.threads import thread_environment

SOME_BENCHMARKS_FAILED = 2


def admit(checkout: Checkout, name: str) -> str:
    """Try a target on a small problem, and return its name as seen from the root."""
    target = Target(name)
    with closing(Entrant(target.name, target, SMALL_CALL_SECONDS)) as entrant:
        entrant.warm_up()
        showing = entrant.attempt(gaussian(SMALL))
    if is_fault(showing.status):
        raise UsageError(
            f"{name} fails on a {SMALL} problem ({showing.status}: {showing.reason}), so its "
            f"times would mean nothing. Run `ridgecheck check {name}` to see why."
        )
    home, attribute = target.location
    if not Path(home).expanduser().is_file():
        return name
    return f"{os.path.relpath(Path(home).expanduser(), checkout.root)}:{attribute}"


def measure(checkout: Checkout, targets: Sequence[str], *, quick: bool, only: str | None) -> None:
    """Benchmark the working tree in this Python. It joins HEAD's results only if it is HEAD."""
    checkout.workspace.mkdir(exist_ok=True)
    checkout.log.unlink(missing_ok=True)
    if not _machine_is_registered():
        _asv(checkout, "Describing the machine", ["machine", "--yes"])
    destination = checkout.uncommitted if checkout.is_modified() else checkout.results
    with tempfile.TemporaryDirectory() as scratch:
        results, journal = Path(scratch, "results"), Path(scratch, "journal")
        journal.touch()
        # asv applies the thread settings of asv.conf.json only to environments that it builds.
        environment = thread_environment(1) | {
            "ASV_PYTHONPATH": str(checkout.root),
            QUICK_VARIABLE: str(int(quick)),
            CANDIDATES_VARIABLE: shlex.join(targets),
            JOURNAL_VARIABLE: str(journal),
        }
        command = ["run", "--python=same", "--set-commit-hash", checkout.head(), "--show-stderr"]
        command += [f"--bench={only}"] if only else []
        with _configuration(checkout, results) as option:
            _asv(checkout, "Benchmarking", [*command, option], environment)
        for file in result_files(results):
            shutil.copy(journal, file.journal)
        shutil.rmtree(checkout.uncommitted, ignore_errors=True)
        add_run(results, destination)


def publish(checkout: Checkout, results: Path, folder: Path) -> None:
    """Write asv's pages. asv first deletes the folder."""
    with _configuration(checkout, results) as option:
        _asv(checkout, "Publishing", ["publish", "--html-dir", str(folder), option])


@contextmanager
def _configuration(checkout: Checkout, results: Path) -> Iterator[str]:
    """Yield the option that gives asv the checkout's settings with another results folder."""
    from asv.config import Config

    settings = vars(Config.load(str(checkout.root / "asv.conf.json")))
    # asv takes relative paths from the folder of the file.
    settings |= {
        key: str(checkout.root / settings[key]) for key in ("repo", "benchmark_dir", "env_dir")
    }
    settings |= {
        "version": Config.api_version,
        "results_dir": str(results),
        "show_commit_url": COMMIT_URL,
    }
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "asv.conf.json")).write_text(json.dumps(settings))
        yield f"--config={file}"


def _asv(
    checkout: Checkout, doing: str, command: list[str], environment: dict[str, str] | None = None
) -> None:
    line, console = "", Console(stderr=True)
    with (
        checkout.log.open("a", encoding="utf-8", buffering=1) as log,
        Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
        subprocess.Popen(
            [sys.executable, "-m", "asv", *command],
            cwd=checkout.root,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"} | (environment or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            process_group=0,
        ) as asv,
    ):
        task = progress.add_task(doing, total=100)
        try:
            for line in asv.stdout or ():
                log.write(line)
                if percent := re.match(r"\[ *([\d.]+)%\]", line):
                    progress.update(task, completed=float(percent[1]))
        except KeyboardInterrupt:
            # Exactly one interrupt, from here, lets asv end the processes that it started.
            asv.send_signal(signal.SIGINT)
            asv.communicate()
            raise
    if asv.returncode not in (0, SOME_BENCHMARKS_FAILED):
        reason = line.strip("\N{MIDDLE DOT} \n")
        raise UsageError(f"`asv {command[0]}` stopped: {reason}\nIts output is in {checkout.log}.")


def _machine_is_registered() -> bool:
    from asv.machine import Machine, MachineCollection
    from asv.util import UserError

    try:
        MachineCollection.load(Machine.get_unique_machine_name())
    except UserError:
        return False
    return True
