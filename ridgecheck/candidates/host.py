"""The child process in which a candidate runs. `IsolatedSolver` is its other end."""

import atexit
import faulthandler
import gc
import os
import resource
import signal
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import psutil

from ridgecheck.candidates.local import LocalSolver
from ridgecheck.candidates.processes import GRACE_SECONDS, when_parent_dies
from ridgecheck.candidates.solver import Declaration, Reply
from ridgecheck.errors import UsageError

# A process that keeps this much more memory than after its first call is replaced.
MOST_KEPT_BYTES = 2**31


class _Watched:
    """Calls the solver, and says when the memory that it keeps has grown too large."""

    def __init__(self, solver: LocalSolver) -> None:
        self._solver, self._process, self._limit = solver, psutil.Process(), 0

    def __call__(self, *problems: Any) -> Reply:
        reply = self._solver.call(*problems)
        if self._limit and reply.seconds < 1e-3:  # too short to have filled much
            return reply
        kept = self._process.memory_info().rss
        self._limit = self._limit or kept + MOST_KEPT_BYTES
        return reply._replace(leaked=kept > self._limit)


def serve(connection: Connection) -> None:
    try:
        solver = LocalSolver(connection.recv())
    except UsageError as error:
        connection.send(error)
        return

    def settle() -> Declaration:
        solver.settle_call()
        return _sendable(solver.declaration)

    connection.send(_sendable(solver.declaration))
    methods: dict[str, Any] = {"call": _Watched(solver), "versions": solver.versions}
    methods |= {"penalty": solver.declaration.convention.penalty, "settle": settle}
    methods |= {"accepts": solver.declaration.accepts, "watch": solver.watch, "reach": solver.reach}
    while True:
        method, calls = connection.recv()
        os.ftruncate(1, 0)  # only recent output is ever shown
        for arguments in calls:
            try:
                connection.send(methods[method](*arguments))
            except (UsageError, ArithmeticError) as error:
                connection.send(error)


def _sendable(declaration: Declaration) -> Declaration:
    """The user's functions stay here; `bool` marks their places for the other end."""

    def placeholder(field: Any) -> Any:
        return bool if isinstance(field, partial) else field

    convention = replace(
        declaration.convention, penalty=placeholder(declaration.convention.penalty)
    )
    return replace(declaration, convention=convention, accepts=placeholder(declaration.accepts))


def _unwind(*_: object) -> None:
    """So that the candidate's `finally` blocks and exit handlers run."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def _orphaned() -> None:
    os.killpg(0, signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    gc.freeze()  # so that neither the candidate's collections nor the exit go through the imports
    faulthandler.enable(all_threads=False)
    faulthandler.register(signal.SIGUSR1, all_threads=False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGTERM, _unwind)
    atexit.register(os.killpg, 0, signal.SIGTERM)  # runs last, for what the candidate left running
    when_parent_dies(_orphaned)
    descriptor = int(sys.argv.pop())
    os.set_inheritable(descriptor, False)
    with suppress(KeyboardInterrupt):
        with suppress(EOFError, ConnectionError):
            serve(Connection(descriptor))
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
