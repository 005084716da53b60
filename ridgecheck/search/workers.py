"""Spreading batches over processes. Results come back in order, so the verdict is the same
for any number of them."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import groupby
from types import ModuleType
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from ridgecheck.candidates.processes import when_parent_dies
from ridgecheck.candidates.solver import Declaration, Solver
from ridgecheck.errors import UsageError
from ridgecheck.operations import LAWS
from ridgecheck.search.batch import Brief, judge_batch
from ridgecheck.search.plan import Plan
from ridgecheck.search.sweep import Task
from ridgecheck.search.tally import Tally

# Forking spares each worker the imports; on macOS it is unsafe with Accelerate.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
BATCH_SECONDS = 0.1
LARGEST_BATCH = 100


def batches(tasks: Iterable[Task], seconds_per_call: float) -> list[list[Task]]:
    """Small enough that progress shows and Ctrl-C loses little. Large problems go singly."""
    size = int(min(max(BATCH_SECONDS / max(seconds_per_call, 1e-9), 1), LARGEST_BATCH))
    result = []
    for alone, run in groupby(
        tasks,
        key=lambda task: (
            task.group in ("large", "data") or bool(task.group in LAWS and LAWS[task.group].shapes)
        ),
    ):
        listed, step = list(run), 1 if alone else size
        result += [listed[start : start + step] for start in range(0, len(listed), step)]
    return result


@dataclass
class Job:
    """What a worker needs. Each opens its own solver, and takes over what first calls showed."""

    open_solver: Callable[[], Solver]
    settle: Callable[[Declaration], Declaration]
    plan: Plan
    brief: Brief
    solver: Solver | None = None


_job: Job
_taken: Any  # a flag for each batch, shared by all the processes


def in_parallel(
    job: Job, work: Sequence[list[Task]], jobs: int, here: Callable[[list[Task]], Tally]
) -> Generator[Tally, None, None]:
    """This process is one of the jobs, since its candidate is loaded already."""
    context = multiprocessing.get_context(START_METHOD)
    sent = job if START_METHOD == "fork" else cloudpickle.dumps(job)  # which can take __main__'s
    others, taken = set(multiprocessing.active_children()), context.Array("b", len(work))
    pool = ProcessPoolExecutor(jobs - 1, context, initializer=_enlist, initargs=(sent, taken))
    try:
        # A spawned process would run the caller's script again, which then needs a guard.
        with nullcontext() if sent is job else _without_main():
            futures = [pool.submit(_work, *each) for each in enumerate(work)]
        free = (number for number in range(len(work)) if _take(taken, number))
        own: dict[int, Tally] = {}
        for number, future in enumerate(futures):
            while not (number in own or future.done() or any(each.fatal for each in own.values())):
                if (ours := next(free, None)) is None:
                    break
                own[ours] = here(work[ours])
            tally = own.pop(number, None) or future.result()
            assert tally
            yield tally
    except BrokenProcessPool:
        raise UsageError(
            "A worker process died, most likely for want of memory. Use fewer jobs."
        ) from None
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown()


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


def _work(number: int, batch: list[Task]) -> Tally | None:
    if _job.solver is None:
        _job.solver = _job.open_solver()
        _job.solver.declaration = _job.settle(_job.solver.declaration)
    is_ours = _take(_taken, number)
    return judge_batch(_job.solver, _job.plan, batch, _job.brief) if is_ours else None
