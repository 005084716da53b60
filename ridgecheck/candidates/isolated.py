"""Calling a candidate in a child process, where it can hang or crash without harm."""

import os
import select
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing import Pipe
from time import monotonic
from typing import Any

import numpy as np

from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.solver import FATAL, Declaration, Failure, Reply
from ridgecheck.errors import UsageError
from ridgecheck.lifetime import kill_descendants
from ridgecheck.problems.problem import Problem
from ridgecheck.threads import thread_environment

# Default limits, far above what a correct solver takes, even one that compiles on first use.
SMALL_CALL_SECONDS = 10.0
LARGE_CALL_SECONDS = 120.0
HUGE_CALL_SECONDS = 1800.0
SMALLEST_SLOW_SIDE = 16
LOADING_SECONDS = 30.0
OUTPUT_SHOWN = 2000
HOST_NOISE = ("Extension modules:", "ridgecheck/candidates/", "<frozen")


class _Lost(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def _corner(problem: Problem, divisor: int) -> Problem:
    n, p = (min(max(side // divisor, 4), side) for side in problem.X.shape)
    return problem.rows(np.arange(n)).columns(np.arange(p))


class IsolatedSolver:
    """`timeout` is in seconds per call; by default it follows the size of the problem."""

    def __init__(self, target: Target, timeout: float | None = None) -> None:
        self._target, self.timeout = target, timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._warm_up, self._is_cold = SMALL_CALL_SECONDS, True
        declaration = self._start()
        convention = declaration.convention
        if callable(convention.penalty):
            convention = replace(convention, penalty=partial(self._ask, "penalty"))
        accepts = partial(self._ask, "accepts") if declaration.accepts else None
        self.declaration = replace(declaration, convention=convention, accepts=accepts)

    def call(self, problem: Problem, after: Problem | None = None) -> Reply:
        self._send(("call", [(problem, after)]))
        return self._reply(problem)

    def call_each(self, problems: Sequence[Problem]) -> list[Reply]:
        """One request for them all, since waking the other process costs more than a small fit."""
        replies: list[Reply] = []
        unsent = True
        for problem in problems:
            if unsent:
                self._send(("call", [(each,) for each in problems[len(replies) :]]))
            replies.append(reply := self._reply(problem))
            if reply.failure and reply.failure.kind in FATAL:
                break
            unsent = bool(reply.failure and reply.failure.kind == "too slow")  # it was restarted
        return replies

    def _reply(self, problem: Problem) -> Reply:
        # A process's first call may import or compile. Once one is timed, that sets the allowance.
        warm_up, self._is_cold = self._warm_up * self._is_cold, False
        try:
            reply: Reply = self._receive(max(self.limit(problem), warm_up))
            self._warm_up = min(self._warm_up, 3 * reply.seconds) if warm_up else self._warm_up
        except _Lost as lost:
            if warm_up == SMALL_CALL_SECONDS:  # it has never answered
                self._warm_up = 0.0
            slow = lost.failure.kind == "hung" and not self.timeout and self._is_just_slow(problem)
            return Reply(failure=lost.failure._replace(kind="too slow") if slow else lost.failure)
        if reply.failure and reply.failure.kind == "crashed":  # a program behind the child did
            reply = Reply(failure=reply.failure._replace(trace=self._last_output()))
            self.close()
        return reply

    def _is_just_slow(self, problem: Problem) -> bool:
        """Whether its time on a corner of the problem, growing as the fourth power of the side
        at most, could reach the limit. A hang gives no such warning."""
        if max(problem.X.shape) <= SMALLEST_SLOW_SIDE:
            return False
        tiny = _corner(problem, 16)
        self.call(tiny)  # the process is new, and its first call is not typical
        overhead, quarter = self.call(tiny).seconds, self.call(_corner(problem, 4))
        if quarter.failure:
            return quarter.failure.kind == "too slow"
        return quarter.seconds > max(self.limit(problem) / 4**4, 2 * overhead)

    def restart(self) -> None:
        self.close()

    def close(self) -> None:
        """End the child and all that it started. The next call starts another."""
        if self._process is None:
            return
        process, self._process = self._process, None
        kill_descendants(process.pid)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self._connection.close()
        self._output.close()

    def limit(self, problem: Problem) -> float:
        if self.timeout:
            return self.timeout
        if max(problem.X.shape) <= 100:
            return SMALL_CALL_SECONDS
        huge = problem.X.size >= 500_000 or max(problem.X.shape) > 3000
        return HUGE_CALL_SECONDS if huge else LARGE_CALL_SECONDS

    def _start(self) -> Declaration:
        self._connection, theirs = Pipe()
        self._is_cold = True
        self._output = tempfile.TemporaryFile("ab+")  # noqa: SIM115 (lives as long as the child)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-Pu", "-m", "ridgecheck.candidates.host", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                env=thread_environment(1) | dict(os.environ),
                start_new_session=True,
            )
        try:
            self._send(self._target)
            declaration: Declaration = self._receive(max(LOADING_SECONDS, self.timeout or 0))
        except _Lost as lost:
            raise UsageError(
                f"While loading {self._target.name}, {lost.failure.message}.\n{lost.failure.trace}"
            ) from None
        except UsageError as error:
            output = self._last_output()
            self.close()
            raise UsageError(
                f"{error}\nIts output ended:\n{output}" if output else str(error)
            ) from None
        except BaseException:
            self.close()
            raise
        return declaration

    def _ask(self, method: str, *arguments: Any) -> Any:
        self._send((method, [arguments]))
        try:
            return self._receive(max(SMALL_CALL_SECONDS, self.timeout or 0))
        except _Lost as lost:
            raise UsageError(f"In the candidate's {method}, {lost.failure.message}.") from None

    def _send(self, request: Any) -> None:
        if self._process is None:
            self._start()
        with suppress(OSError):  # if the child has died, waiting for its answer will say so
            self._connection.send(request)

    def _receive(self, seconds: float) -> Any:
        assert self._process is not None
        deadline = monotonic() + seconds
        try:
            while not select.select([self._connection], [], [], min(seconds, 0.1))[0]:
                if self._process.poll() is not None:
                    raise EOFError
                if monotonic() > deadline:
                    raise self._lose(f"it gave no answer in {seconds:g} s", hung=True)
            answer = self._connection.recv()
        except (EOFError, OSError):
            raise self._lose("", hung=False) from None
        except KeyboardInterrupt:
            self.close()  # an answer may be half read
            raise
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _lose(self, message: str, hung: bool) -> _Lost:
        process = self._process
        assert process is not None
        if hung and not self._target.is_command:
            process.send_signal(signal.SIGABRT)  # makes it print where it is stuck
        with suppress(subprocess.TimeoutExpired):
            process.wait(0 if self._target.is_command and hung else 1)
        status, output = process.returncode, self._last_output()
        self.close()
        if hung:
            return _Lost(
                Failure("hung", message, output.replace("Fatal Python error: Aborted\n", ""))
            )
        how = (
            f"status {status}"
            if (status or 0) >= 0
            else f"signal {-status} ({signal.strsignal(-status)})"
        )
        return _Lost(Failure("crashed", f"its process ended with {how}", output))

    def _last_output(self) -> str:
        descriptor = self._output.fileno()
        start = max(os.fstat(descriptor).st_size - 4 * OUTPUT_SHOWN, 0)
        lines = os.pread(descriptor, 4 * OUTPUT_SHOWN, start).decode(errors="replace").splitlines()
        kept = [
            line for line in lines if line.strip() and not any(word in line for word in HOST_NOISE)
        ]
        return "\n".join(kept)[-OUTPUT_SHOWN:]
