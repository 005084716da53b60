"""Child processes: starting one, waiting for it fairly, and ending it with all that it started."""

import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from typing import Any

import psutil

from ridgecheck.threads import thread_environment

# How long a process has to clean up after itself, before it is killed.
GRACE_SECONDS = 3.0
POLL_SECONDS = 0.1
GATHERING_SECONDS = 0.002
# However busy the machine, a wait ends at this many times its limit.
LONGEST_STRETCH = 20
OUTPUT_SHOWN = 2000
# JAX would take most of the memory in each process.
SHARED_GPU = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
HOST_NOISE = ("Extension modules:", "ridgecheck/candidates/", "<frozen runpy")


class Ended(Exception):
    """The child ended without answering."""


class Child:
    """A Python module run in a session of its own, with a pipe to it and its output kept aside."""

    def __init__(self, module: str) -> None:
        self._connection, theirs = Pipe()
        self._output = tempfile.TemporaryFile("ab+")  # noqa: SIM115 (lives as long as the child)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-Pu", "-m", module, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                env=thread_environment(1) | SHARED_GPU | dict(os.environ),
                start_new_session=True,
            )

    def send(self, request: Any) -> None:
        with suppress(OSError):  # if the child has died, waiting for its answer will say so
            self._connection.send(request)

    def let_answers_gather(self) -> None:
        """Being woken for each answer costs more than a small fit does."""
        if not select.select([self._connection], [], [], 0)[0]:
            time.sleep(GATHERING_SECONDS)

    def receive(self, seconds: float) -> Any:
        """Raises TimeoutError or Ended. Time spent queueing for a processor is not counted."""
        clock = None
        while not select.select([self._connection], [], [], min(seconds, POLL_SECONDS))[0]:
            if self._process.poll() is not None:
                raise Ended
            clock = clock or _FairClock(self._process.pid)
            if clock.elapsed() > seconds:
                raise TimeoutError
        try:
            return self._connection.recv()
        except (EOFError, OSError):
            raise Ended from None

    def status(self) -> int:
        """Once it has ended. A negative status is a signal."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_SECONDS)
        return self._process.returncode or 0

    def stack(self) -> str:
        """Where it is now, after what it has printed."""
        before = os.fstat(self._output.fileno()).st_size
        self._process.send_signal(signal.SIGUSR1)
        for _ in range(50):
            time.sleep(POLL_SECONDS / 4)
            if os.fstat(self._output.fileno()).st_size > before:
                break
        time.sleep(POLL_SECONDS / 4)
        return self._read(before)

    def last_output(self) -> str:
        lines = self._read(os.fstat(self._output.fileno()).st_size - 8 * OUTPUT_SHOWN).splitlines()
        kept = [
            line for line in lines if line.strip() and not any(word in line for word in HOST_NOISE)
        ]
        return "\n".join(kept)[-OUTPUT_SHOWN:]

    def _read(self, start: int) -> str:
        return os.pread(self._output.fileno(), 16 * OUTPUT_SHOWN, max(start, 0)).decode(
            errors="replace"
        )

    def end(self) -> None:
        """First the child, whose exit handlers may stop what it started; then whatever is left."""
        family = _family(self._process.pid)
        try:
            self._connection.close()
            self._process.terminate()
            self.status()
            family = _living(family | _family(self._process.pid))
            _signal(family, signal.SIGTERM)
            deadline = time.monotonic() + GRACE_SECONDS
            while (family := _living(family)) and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS / 10)
        finally:
            _signal(family, signal.SIGKILL)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._output.close()


HOST = "ridgecheck.candidates.host"
_SPARE: list[Child] = []


def new_host() -> Child:
    return _SPARE.pop() if _SPARE else Child(HOST)


@contextmanager
def host_started_early() -> Iterator[None]:
    """So that its imports overlap this process's own."""
    _SPARE.append(Child(HOST))
    try:
        yield
    finally:
        while _SPARE:
            _SPARE.pop().end()


class _FairClock:
    """While a process or its children want a processor, only the time that they get one counts."""

    def __init__(self, pid: int) -> None:
        self._pid, self._counted = pid, POLL_SECONDS
        self._start = self._last = time.monotonic()
        self._used = self._look()[0]

    def elapsed(self) -> float:
        (used, wants_more), now = self._look(), time.monotonic()
        wall = now - self._last
        self._counted += min(max(used - self._used, 0), wall) if wants_more else wall
        self._used, self._last = used, now
        return max(self._counted, (now - self._start) / LONGEST_STRETCH)

    def _look(self) -> tuple[float, bool]:
        used, wants_more = 0.0, False
        with suppress(psutil.Error):
            root = psutil.Process(self._pid)
            for process in (root, *root.children(recursive=True)):
                used += sum(process.cpu_times()[:2])
                wants_more |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        return used, wants_more


def _family(leader: int) -> set[psutil.Process]:
    """Its descendants, and the orphans in its session."""
    members = set()
    with suppress(psutil.Error):
        members.update(psutil.Process(leader).children(recursive=True))
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == leader:
                members.add(psutil.Process(pid))
    return members


def _living(processes: set[psutil.Process]) -> set[psutil.Process]:
    living = set()
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.add(process)
    return living


def _signal(processes: set[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def when_parent_dies(action: Callable[[], object]) -> None:
    """A parent that is killed outright cannot clean up, so each child watches for that."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(2 * POLL_SECONDS)
        action()

    threading.Thread(target=watch, daemon=True).start()
