"""Driving asv in a checkout of ridgecheck."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from ridgecheck.bench.datasets import gaussian
from ridgecheck.bench.entrant import EXCUSED, Entrant
from ridgecheck.bench.settings import CANDIDATES_VARIABLE, QUICK_VARIABLE
from ridgecheck.bench.shapes import SMALL
from ridgecheck.candidates.isolated import SMALL_CALL_SECONDS
from ridgecheck.candidates.loading import Target
from ridgecheck.errors import UsageError
from ridgecheck.threads import thread_environment

SOME_BENCHMARKS_FAILED = 2


@dataclass(frozen=True)
class Checkout:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Checkout":
        """Find the checkout that holds the folder, and make sure that asv can run there."""
        for root in (folder, *folder.parents):
            if (root / "asv.conf.json").is_file() and (root / "ridgecheck" / "bench").is_dir():
                break
        else:
            raise UsageError(
                "The dashboard runs in a git clone of ridgecheck, and this folder is not in one. "
                "Change to a clone, or use `ridgecheck bench --html FILE`, which works anywhere."
            )
        if not (root / ".git").exists() or shutil.which("git") is None:
            raise UsageError(
                f"asv files its results by commit, so it needs git and the history of {root}. "
                "Install git, and get ridgecheck with `git clone`."
            )
        if find_spec("asv") is None:
            raise UsageError(f'asv is not installed. Run `pip install -e ".[dev]"` in {root}.')
        return cls(root)

    @property
    def workspace(self) -> Path:
        return self.root / ".asv"

    @property
    def results(self) -> Path:
        return self.workspace / "results"

    @property
    def log(self) -> Path:
        return self.workspace / "asv.log"

    def head(self) -> str:
        return self._git("rev-parse", "HEAD")

    def is_modified(self) -> bool:
        return bool(self._git("status", "--porcelain", "--", "ridgecheck", "benchmarks"))

    def admit(self, name: str) -> str:
        """Try a target on a small problem, and return its name as seen from the root."""
        target = Target(name)
        with closing(Entrant(target.name, target, SMALL_CALL_SECONDS)) as entrant:
            entrant.warm_up()
            showing = entrant.attempt(gaussian(SMALL))
        if showing.status not in ("ok", *EXCUSED):
            raise UsageError(
                f"{name} fails on a {SMALL} problem ({showing.status}: {showing.reason}), so its "
                f"times would mean nothing. Run `ridgecheck check {name}` to see why."
            )
        home, attribute = target.location
        if not Path(home).expanduser().is_file():
            return name
        return f"{os.path.relpath(Path(home).expanduser(), self.root)}:{attribute}"

    def measure(self, targets: Sequence[str], *, quick: bool, only: str | None) -> None:
        """Benchmark the working tree in this Python, filed under HEAD."""
        self.log.unlink(missing_ok=True)
        if not _machine_is_registered():
            self._asv("Describing the machine", ["machine", "--yes"])
        # asv applies the thread settings of asv.conf.json only to environments that it builds.
        environment = thread_environment(1) | {
            "ASV_PYTHONPATH": str(self.root),
            QUICK_VARIABLE: str(int(quick)),
            CANDIDATES_VARIABLE: shlex.join(targets),
        }
        command = ["run", "--python=same", "--set-commit-hash", self.head(), "--show-stderr"]
        command += [f"--bench={only}"] if only else []
        self._asv("Benchmarking", command, environment)

    def publish(self, folder: Path) -> None:
        """Write asv's pages. asv first deletes the folder."""
        self._asv("Publishing", ["publish", "--html-dir", str(folder)])

    def _asv(
        self, doing: str, command: list[str], environment: dict[str, str] | None = None
    ) -> None:
        self.workspace.mkdir(exist_ok=True)
        line, console = "", Console(stderr=True)
        with (
            self.log.open("a", encoding="utf-8", buffering=1) as log,
            Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
            subprocess.Popen(
                [sys.executable, "-m", "asv", *command],
                cwd=self.root,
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
            raise UsageError(f"`asv {command[0]}` stopped: {reason}\nIts output is in {self.log}.")

    def _git(self, *arguments: str) -> str:
        git = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        if git.returncode:
            raise UsageError(f"git cannot read {self.root}: {git.stderr.strip()}")
        return git.stdout.strip()


def _machine_is_registered() -> bool:
    from asv.machine import Machine, MachineCollection
    from asv.util import UserError

    try:
        MachineCollection.load(Machine.get_unique_machine_name())
    except UserError:
        return False
    return True
