"""What the benchmarks have in common: skipping, and how long to sample."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from benchmarks.history import skipped_if_absent
from ridgecheck.bench.costs import Cost
from ridgecheck.bench.settings import is_quick
from ridgecheck.bench.timing import Call


class Prepared(ABC):
    """A workload over the axes named in the class statement.

    asv skips a cell whose set-up raises NotImplementedError.
    """

    param_names: ClassVar[list[str]]
    params: ClassVar[list[Sequence[object]]]
    timeout = 120.0

    def __init_subclass__(cls, **axes: Sequence[object]) -> None:
        cls.param_names, cls.params = list(axes), list(axes.values())

    def __init__(self) -> None:
        self.calls: dict[tuple[object, ...], Call] = {}

    @abstractmethod
    def prepare(self, *cell: Any, **unused: Any) -> Call:
        """Return the call to measure at these values of the axes."""

    def setup(self, *cell: object) -> None:
        # asv repeats the set-up before every sample, and no call changes its input.
        if cell not in self.calls:
            with skipped_if_absent():
                self.calls[cell] = self.prepare(*cell)
        self.call = self.calls[cell]


class Timed(Prepared):
    rounds = 1 if is_quick() else 2
    # The fewest samples, the most, and the seconds after which to stop.
    repeat = (2, 20, 0.1) if is_quick() else (3, 50, 0.3)
    # Any positive time gives at least one untimed call.
    warmup_time = 0.01

    def time_call(self, *cell: object) -> None:
        self.call()


class Tracked(Prepared):
    def track_value(self, *cell: object) -> object:
        return self.call()


def require_affordable(cost: Cost) -> None:
    if obstacle := cost.obstacle(quick=is_quick()):
        raise NotImplementedError(obstacle)
