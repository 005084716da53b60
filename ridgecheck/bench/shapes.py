"""The sizes that are benchmarked."""

from typing import NamedTuple

TIMES = "\N{MULTIPLICATION SIGN}"


class Shape(NamedTuple):
    n: int
    p: int

    def __repr__(self) -> str:
        return f"{self.n}x{self.p}"

    def __str__(self) -> str:
        return f"{self.n:,} {TIMES} {self.p:,}"

    def covers(self, other: "Shape") -> bool:
        return self.n >= other.n and self.p >= other.p


# Half-decade steps, for both rows and columns.
SIZES = (20, 60, 200, 600, 2_000, 6_000, 20_000)
# Scaling curves hold one dimension at this size and let the other run through SIZES.
SCALING_SIZE = 200
CROSSOVER_ROWS = (60, 200, 600, 2_000)

SMALL = Shape(100, 20)
TALL = Shape(5_000, 200)
SQUARE = Shape(1_000, 1_000)
GENOMICS = Shape(60, 20_000)
TYPICAL = (SMALL, TALL, SQUARE, GENOMICS)
# Small enough that a verdict rests on the oracle, so that even the SVD has an error to show.
EXACTLY_SOLVED = (Shape(200, 20), Shape(20, 200))
# Small enough for n refits.
MODEST = (Shape(200, 60), Shape(60, 200))
# Large enough that an n by n or a p by p array could not go unnoticed.
LOPSIDED = (TALL, Shape(50_000, 200), GENOMICS, Shape(60, 200_000))
