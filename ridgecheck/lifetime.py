"""Keeping child processes from outliving the harness."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil


def when_parent_dies(action: Callable[[], object]) -> None:
    """A parent that is killed outright cannot clean up, so each child watches for that."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        action()

    threading.Thread(target=watch, daemon=True).start()


def kill_descendants(pid: int) -> None:
    """All that a process started, with the process groups that they lead."""
    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(OSError):
                os.killpg(descendant.pid, signal.SIGKILL)
            with suppress(psutil.Error):
                descendant.kill()
