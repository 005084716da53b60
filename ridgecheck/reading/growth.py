"""How the work of code that loops over entries in Python grows with the size of a problem.

Lines are counted, since a verdict may not depend on the clock.
"""

import sys
from math import log2
from types import FrameType
from typing import TYPE_CHECKING, Any, NamedTuple

from ridgecheck.reading.calls import Call
from ridgecheck.reading.trials import Example
from ridgecheck.watching.own_code import is_installed

if TYPE_CHECKING:
    from ridgecheck.reading.searching import Search

BASE = Example(12, 12, 0.6)
# A call that runs more lines than this takes about a second.
MOST_LINES = 10_000_000


class Growth(NamedTuple):
    lines: int  # on BASE
    by_rows: float  # the powers
    by_columns: float

    def lines_on(self, n: int, p: int) -> float:
        return float(self.lines * (n / BASE.n) ** self.by_rows * (p / BASE.p) ** self.by_columns)

    def is_slow(self, n: int, p: int) -> bool:
        return self.lines_on(n, p) > MOST_LINES and n * p > 4 * BASE.n * BASE.p


def growth(search: "Search", call: Call) -> Growth | None:
    """None unless the count follows from the shape alone, as that of an iteration need not."""
    first = _lines(search, call, BASE)
    if first < BASE.n * BASE.p**2:
        return None
    others = BASE._replace(lam=40.0, is_mild=True), BASE._replace(n=24), BASE._replace(p=24)
    easier, taller, wider = (_lines(search, call, each) for each in others)
    if not (taller and wider and abs(easier - first) < first / 20):
        return None
    return Growth(first, log2(taller / first), log2(wider / first))


def _lines(search: "Search", call: Call, sample: Example) -> int:
    """Of code that is neither installed nor ridgecheck's; 0 if the call fails."""
    count = 0

    def line(*_: object) -> Any:
        nonlocal count
        count += 1
        return line

    def entered(frame: FrameType, *_: object) -> Any:
        is_ours = frame.f_globals.get("__name__", "").startswith("ridgecheck.")
        return None if is_ours or is_installed(frame.f_code.co_filename) else line

    if sys.gettrace():
        return 0
    sys.settrace(entered)
    try:
        return 0 if search.run(call, sample).error else count
    finally:
        sys.settrace(None)
