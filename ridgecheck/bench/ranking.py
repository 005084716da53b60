"""Which solver is faster on a problem, and by how much."""

from collections.abc import Sequence
from typing import NamedTuple

from ridgecheck.bench.heats import Heat
from ridgecheck.bench.records import Record
from ridgecheck.bench.shapes import TIMES

# A smaller lead comes and goes from one run to the next.
LEAST_LEAD = 1.05


class Lead(NamedTuple):
    winner: Record
    runner_up: Record | None = None
    factor: float | None = None  # the runner-up's median time over the winner's
    is_clear: bool = True  # False if noise could explain it


def lead(records: Sequence[Record], heat: Heat) -> Lead | None:
    """Return the lead of the fastest solver that was never wrong, if there is one."""
    timed = [(timing, record) for record in records if (timing := record.ranked_timing(heat))]
    timed.sort(key=lambda entry: entry[0].median)
    if len(timed) < 2:
        return Lead(timed[0][1]) if timed else None
    (first, winner), (second, runner_up) = timed[:2]
    factor = second.median / first.median
    is_clear = factor >= LEAST_LEAD and first.upper_quartile < second.lower_quartile
    return Lead(winner, runner_up, factor, is_clear)


def format_factor(factor: float) -> str:
    return (f"{factor:.1f}" if factor < 9.95 else f"{factor:,.0f}") + TIMES
