"""Bounding the time that explaining takes. It can make a witness larger, but changes no verdict."""

from collections.abc import Callable
from time import monotonic

from ridgecheck.explain.shrinking import Exhausted

ANNOUNCED_AFTER = 3.0
# For each stage of a finding, and for all the findings together.
STAGE_SECONDS, MOST_SECONDS = 15.0, 60.0


class Clock:
    def __init__(self, announce: Callable[[float], object] = float) -> None:
        self._announce: Callable[[float], object] | None = announce
        self._start = self._stage = monotonic()
        self.ran_out = False

    def start_stage(self) -> None:
        self._stage = monotonic()

    @property
    def is_spent(self) -> bool:
        return monotonic() - self._start > MOST_SECONDS

    def tick(self) -> None:
        """Raises Exhausted when the time is up."""
        if self._announce and monotonic() - self._start > ANNOUNCED_AFTER:
            self._announce(MOST_SECONDS)
            self._announce = None
        if self.is_spent or monotonic() - self._stage > STAGE_SECONDS:
            self.ran_out = True
            raise Exhausted
