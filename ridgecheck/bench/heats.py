"""The problems on which solvers are compared."""

from typing import NamedTuple

from ridgecheck.bench.datasets import Dataset, gaussian, ill_conditioned
from ridgecheck.bench.shapes import Shape


class Heat(NamedTuple):
    """One problem that all the solvers meet."""

    shape: Shape
    hard: bool = False

    @property
    def size(self) -> tuple[int, int]:
        """What to sort by: the number of entries, then the width."""
        return self.shape.n * self.shape.p, self.shape.p

    def dataset(self) -> Dataset:
        return ill_conditioned(self.shape) if self.hard else gaussian(self.shape)

    def __str__(self) -> str:
        return f"{self.shape} hard" if self.hard else str(self.shape)
