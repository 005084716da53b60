"""Calling a candidate in a child process, where it can hang or crash without harm."""

import re
import signal
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.processes import Child, Ended, new_host
from ridgecheck.candidates.solver import FATAL, OUT_OF_MEMORY, Declaration, Failure, Reply, is_huge
from ridgecheck.errors import UsageError
from ridgecheck.problems.problem import Problem
from ridgecheck.watching.tracer import Reach

# Default limits, far above what a correct solver takes, even one that compiles for each shape.
SMALL_CALL_SECONDS = 60.0
LARGE_CALL_SECONDS = 120.0
HUGE_CALL_SECONDS = 1800.0
LARGE_SIDE = 100
SMALLEST_SLOW_SIDE = 16
MANY_CALLS = 20
# A process's first call may import or compile, whatever limit the user has set.
FIRST_CALL_SECONDS = 60.0
# For loading, and for any call whose stack shows an import or a compiler at work.
PREPARING_SECONDS = 600.0
PREPARING = re.compile(r"<frozen importlib|numba/core/|jax/_src/compiler|torch/_(dynamo|inductor)")


class _Lost(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def _corner(problem: Problem, divisor: int) -> Problem:
    n, p = (min(max(side // divisor, 4), side) for side in problem.X.shape)
    return problem.rows(np.arange(n)).columns(np.arange(p))


class IsolatedSolver:
    """`timeout` is in seconds per call; by default it follows the size of the problem."""

    def __init__(self, target: Target, timeout: float | None = None) -> None:
        self.target, self.timeout = target, timeout
        self._child: Child | None = None
        self._warm_up, self._is_new = FIRST_CALL_SECONDS, True
        self._adopt(self._start())

    def settle_call(self) -> None:
        self._send(("settle", [()]))
        try:
            self._adopt(self._receive(PREPARING_SECONDS, patient=False))
        except _Lost:  # a call that was not meant cost it its process, so the documented one stands
            self._adopt(replace(self.declaration, is_open=False))

    def _adopt(self, declaration: Declaration) -> None:
        if not declaration.is_open:
            self.target = replace(self.target, reading=declaration.reading)
        convention = declaration.convention
        if isinstance(convention.penalty, type):  # the host's mark for a function of the user's
            convention = replace(convention, penalty=partial(self._ask, "penalty"))
        accepts = partial(self._ask, "accepts") if declaration.accepts else None
        self.declaration = replace(declaration, convention=convention, accepts=accepts)

    def call(self, problem: Problem, after: Problem | None = None) -> Reply:
        return self._call_all([(problem, after)])[0]

    def call_each(self, problems: Sequence[Problem]) -> list[Reply]:
        return self._call_all([(problem, None) for problem in problems])

    def watch(self, problem: Problem) -> Reply:
        self._send(("watch", [(problem,)]))
        return self._reply(problem)

    def reach(self) -> Reach:
        return self._ask("reach") if self._child and self.target.is_followed else Reach()

    def _call_all(self, calls: list[tuple[Problem, Problem | None]]) -> list[Reply]:
        """One request for them all, since waking the other process costs more than a small fit."""
        replies: list[Reply] = []
        unsent, retried = True, False
        while len(replies) < len(calls):
            if unsent:
                self._send(("call", calls[len(replies) :]))
            child, was_new = self._child, self._is_new
            if child and len(calls) - len(replies) > MANY_CALLS:
                child.let_answers_gather()
            reply = self._reply(calls[len(replies)][0])
            kind = reply.failure and reply.failure.kind
            if kind == "out of memory" and not was_new:  # earlier calls may have used it up
                self.close()
                unsent = retried = True
                continue
            if reply.leaked:
                self.close()
            replies.append(reply._replace(leaked=True) if retried and not kind else reply)
            if kind in FATAL:
                break
            unsent, retried = self._child is not child, False
        return replies

    def _reply(self, problem: Problem) -> Reply:
        was_new, self._is_new = self._is_new, False
        try:
            reply: Reply = self._receive(max(self.limit(problem), self._warm_up * was_new))
        except _Lost as lost:
            if was_new and self._warm_up == FIRST_CALL_SECONDS:  # it has never answered
                self._warm_up = 0.0
            reply = Reply(failure=lost.failure)
            if lost.failure.kind == "hung" and not self.timeout and self._is_just_slow(problem):
                return Reply(failure=lost.failure._replace(kind="too slow"))
        else:
            if was_new:  # once a first call is timed, that sets the allowance
                self._warm_up = min(self._warm_up, 3 * reply.seconds)
        if not reply.failure or reply.failure.kind != "crashed":
            return reply
        # The child, or a program behind it, has ended. A kill is how the system reclaims memory.
        failure = (
            reply.failure._replace(trace=self._child.last_output())
            if self._child
            else reply.failure
        )
        self.close()
        killed = failure.status == -signal.SIGKILL and not (was_new and problem.is_small)
        starved = killed or OUT_OF_MEMORY.search(failure.trace)
        return Reply(failure=failure._replace(kind="out of memory") if starved else failure)

    def _is_just_slow(self, problem: Problem) -> bool:
        """Whether its time on a corner of the problem, growing as the fourth power of the side
        at most, could reach the limit. A hang gives no such warning."""
        if max(problem.X.shape) <= SMALLEST_SLOW_SIDE:
            return False
        tiny = _corner(problem, 16)
        self.call(tiny)  # the process is new, and its first call is not typical
        overhead, quarter = self.call(tiny).seconds, self.call(_corner(problem, 4))
        self.close()  # as after any other call that ran out of time
        if quarter.failure:
            return quarter.failure.kind == "too slow"
        return quarter.seconds > max(self.limit(problem) / 4**4, 2 * overhead)

    def versions(self) -> dict[str, str]:
        return self._ask("versions") if self._child else {}

    def restart(self) -> None:
        self.close()

    def close(self) -> None:
        """End the child and all that it started. The next call starts another."""
        child, self._child = self._child, None
        if child:
            child.end()

    def limit(self, problem: Problem) -> float:
        if self.timeout:
            return self.timeout
        if is_huge(problem):
            return HUGE_CALL_SECONDS
        return LARGE_CALL_SECONDS if max(problem.X.shape) > LARGE_SIDE else SMALL_CALL_SECONDS

    def _start(self) -> Declaration:
        self._child, self._is_new = new_host(), True
        try:
            self._send(self.target)
            declaration: Declaration = self._receive(PREPARING_SECONDS, patient=False)
        except _Lost as lost:
            raise UsageError(
                f"While loading {self.target.name}, {lost.failure.message}.\n{lost.failure.trace}"
            ) from None
        except UsageError as error:
            output = self._child.last_output()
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
        if self._child is None:
            self._start()
        assert self._child
        self._child.send(request)

    def _receive(self, seconds: float, patient: bool = True) -> Any:
        child, waited = self._child, 0.0
        assert child
        try:
            while True:
                try:
                    answer = child.receive(seconds)
                    break
                except TimeoutError:
                    waited, output, stack = waited + seconds, child.last_output(), child.stack()
                    if patient and waited < PREPARING_SECONDS and PREPARING.search(stack):
                        continue
                    trace = output if self.target.is_command else child.last_output()
                    raise _Lost(
                        Failure("hung", f"it gave no answer in {waited:g} s", trace)
                    ) from None
                except Ended:
                    status = child.status()
                    how = (
                        f"signal {-status} ({signal.strsignal(-status)})"
                        if status < 0
                        else f"status {status}"
                    )
                    message = f"its process ended with {how}"
                    raise _Lost(
                        Failure("crashed", message, child.last_output(), status=status)
                    ) from None
        except (_Lost, KeyboardInterrupt):
            self.close()  # an answer may be half read
            raise
        if isinstance(answer, Exception):
            raise answer
        return answer
