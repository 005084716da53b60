"""Spreading work over processes. Results come back in order, so the verdict is the same for any
number of them."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

import cloudpickle
from threadpoolctl import threadpool_limits

from ridgecheck.candidates.processes import when_parent_dies
from ridgecheck.candidates.solver import Declaration, Solver
from ridgecheck.errors import UsageError
from ridgecheck.search.batch import Brief
from ridgecheck.search.plan import Plan

T = TypeVar("T")
Work: TypeAlias = Callable[[Solver, Plan, Brief], T]

# Forking spares each worker the imports; on macOS it is unsafe with Accelerate.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
MOST_PIECES = 2**20


@dataclass
class Job:
    """What a worker needs. Each opens its own solver, and takes over what first calls showed."""

    open_solver: Callable[[], Solver]
    settle: Callable[[Declaration], Declaration]
    plan: Plan
    brief: Brief
    solver: Solver | None = None


_job: Job
_taken: Any  # a flag for each piece of work, shared by all the processes


class Crew:
    """This process, whose candidate is loaded already, and any workers that it hires."""

    def __init__(self, solver: Solver, plan: Plan, brief: Brief) -> None:
        self._own = solver, plan, brief
        self._pool: ProcessPoolExecutor | None = None
        self._offered = 0

    def hire(self, job: Job, count: int) -> None:
        context = multiprocessing.get_context(START_METHOD)
        sent = job if START_METHOD == "fork" else cloudpickle.dumps(job)  # which takes __main__'s
        self._taken = context.Array("b", MOST_PIECES)
        self._pool = ProcessPoolExecutor(count, context, _enlist, (sent, self._taken))
        self._strangers = set(multiprocessing.active_children())

    def dismiss(self) -> None:
        """The workers start to clean up. `close` waits until they have."""
        for worker in (
            set(multiprocessing.active_children()) - self._strangers if self._pool else ()
        ):
            worker.terminate()

    def close(self) -> None:
        self.dismiss()
        if self._pool:
            self._pool.shutdown()

    def do(
        self,
        work: Sequence[Work[T]],
        is_final: Callable[[T], bool] = lambda _: False,
        last_is_long: bool = False,
    ) -> Iterator[T]:
        """The results in order. After a final one, this process starts nothing more."""
        if self._pool is None:
            yield from (piece(*self._own) for piece in work)
            return
        first, self._offered = self._offered, self._offered + len(work)
        order = [(at - last_is_long) % len(work) for at in range(len(work))]
        free = (at for at in range(len(work)) if _take(self._taken, first + at))
        own: dict[int, T] = {}
        try:
            # A spawned process would run the caller's script again, which then needs a guard.
            with nullcontext() if START_METHOD == "fork" else _without_main():
                futures = {at: self._pool.submit(_work, first + at, work[at]) for at in order}
            for at, future in sorted(futures.items()):
                while not (at in own or future.done() or any(map(is_final, own.values()))):
                    if (ours := next(free, None)) is None:
                        break
                    own[ours] = work[ours](*self._own)
                yield own.pop(at) if at in own else future.result()
        except BrokenProcessPool:
            raise UsageError(
                "A worker process died, most likely for want of memory. Use fewer jobs."
            ) from None


@contextmanager
def _without_main() -> Iterator[None]:
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _take(taken: Any, number: int) -> bool:
    with taken.get_lock():
        was_free, taken[number] = not taken[number], True
    return was_free


def _enlist(job: Job | bytes, taken: Any) -> None:
    global _job, _taken
    _taken = taken
    _job = cloudpickle.loads(job) if isinstance(job, bytes) else job
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    when_parent_dies(lambda: os.kill(os.getpid(), signal.SIGTERM))


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        if _job.solver:
            _job.solver.close()
    finally:  # a child that was still starting notices for itself that its parent has gone
        os._exit(0)


def _work(number: int, piece: Work[T]) -> Any:
    """None if another process has taken the piece."""
    if _job.solver is None:
        _job.solver = _job.open_solver()
        _job.solver.declaration = _job.settle(_job.solver.declaration)
    return piece(_job.solver, _job.plan, _job.brief) if _take(_taken, number) else None
