"""Timing that treats rivals alike on a machine whose speed drifts."""

import time
import timeit
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Call: TypeAlias = Callable[[], Any]
# Takes one sample, in seconds; None means that it cannot go on.
Timer: TypeAlias = Callable[[], float | None]

# A sample repeats a short call for this long, so that it runs with its own data in the cache.
SAMPLE_SECONDS = 0.01
MOST_ROUNDS = 25


class Timing(NamedTuple):
    """Seconds per call, over the rounds."""

    best: float
    lower_quartile: float
    median: float
    upper_quartile: float
    rounds: int

    @property
    def spread(self) -> float:
        """Half the interquartile range, relative to the median."""
        return (self.upper_quartile - self.lower_quartile) / (2 * self.median)

    def __str__(self) -> str:
        return f"{format_seconds(self.median)} \N{PLUS-MINUS SIGN}{self.spread:.0%}"


def stopwatch(call: Call) -> Timer:
    """Warm the call up, and return a timer for it."""
    number = 1 + int(SAMPLE_SECONDS / timeit.timeit(call, number=1))
    return lambda: timeit.timeit(call, number=number) / number


def processor_time(call: Call) -> Timer:
    """Time one call a sample, leaving out the turns that other programs take during it."""
    timer = partial(timeit.timeit, call, number=1)
    # Some sandboxes advance that clock only every few milliseconds.
    return lambda: timer(timer=time.thread_time) or timer()


def interleave(
    timers: Mapping[str, Timer], *, rounds: int, seconds: float, most_rounds: int = MOST_ROUNDS
) -> dict[str, Timing]:
    """Sample the timers in turn for `rounds` rounds, and for more while `seconds` last.

    A different timer opens each round. One that gives up is left out of the result.
    """
    samples: dict[str, list[float]] = {name: [] for name in timers}
    deadline = time.perf_counter() + seconds
    for done in range(max(rounds, most_rounds)):
        if not samples or (done >= rounds and time.perf_counter() > deadline):
            break
        names = list(samples)
        first = done % len(names)
        for name in names[first:] + names[:first]:
            if (sample := timers[name]()) is None:
                del samples[name]
            else:
                samples[name].append(sample)
    return {name: _summarise(taken) for name, taken in samples.items()}


def race(calls: Mapping[str, Call], *, rounds: int, seconds: float) -> dict[str, Timing]:
    """Time calls in this process, interleaved."""
    timers = {name: stopwatch(call) for name, call in calls.items()}
    return interleave(timers, rounds=rounds, seconds=seconds)


def format_seconds(seconds: float) -> str:
    """Return three significant digits, in the unit that suits them."""
    rounded = float(f"{seconds:.3g}")
    if rounded >= 1:
        return f"{rounded:g} s"
    return f"{rounded * 1e3:g} ms" if rounded >= 1e-3 else f"{rounded * 1e6:g} \N{MICRO SIGN}s"


def _summarise(samples: list[float]) -> Timing:
    best, lower, median, upper = np.percentile(samples, [0, 25, 50, 75]).tolist()
    return Timing(best, lower, median, upper, len(samples))
