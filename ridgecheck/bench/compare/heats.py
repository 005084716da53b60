"""The problems on which solvers are compared."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ridgecheck.bench.costs import cost
from ridgecheck.bench.datasets import Dataset, gaussian, ill_conditioned
from ridgecheck.bench.machine import spare_bytes
from ridgecheck.bench.shapes import EXACTLY_SOLVED, GENOMICS, SCALING_SIZE, SIZES, SQUARE, Shape
from ridgecheck.errors import UsageError


class Heat(NamedTuple):
    """One problem that all the solvers meet."""

    shape: Shape
    hard: bool = False

    def dataset(self) -> Dataset:
        return ill_conditioned(self.shape) if self.hard else gaussian(self.shape)

    def __str__(self) -> str:
        return f"{self.shape} hard" if self.hard else str(self.shape)


def plan(shapes: Sequence[str], *, quick: bool) -> list[Heat]:
    """Return the given shapes or else the usual ones, after the two ill-conditioned problems.

    The order is by size, so that a solver that runs out of time is spared the larger shapes.
    """
    chosen = {parse_shape(text) for text in shapes}
    if not chosen:
        chosen = {GENOMICS} if quick else {GENOMICS, SQUARE}
        for size in SIZES[:-1:2] if quick else SIZES:
            chosen |= {Shape(size, SCALING_SIZE), Shape(SCALING_SIZE, size)}
    ordered = sorted(chosen, key=lambda shape: (shape.n * shape.p, shape.p))
    return [Heat(shape, hard=True) for shape in EXACTLY_SOLVED] + [Heat(shape) for shape in ordered]


def parse_shape(text: str) -> Shape:
    match = re.fullmatch(r"([1-9]\d{0,11})[xX\N{MULTIPLICATION SIGN}]([1-9]\d{0,11})", text)
    if not match:
        raise UsageError(f"{text!r} is not a shape. Give rows by columns, as in --shape 60x20000.")
    shape = Shape(int(match[1]), int(match[2]))
    # The answers are judged against an SVD.
    if (needed := cost("svd", shape).bytes) > spare_bytes():
        raise UsageError(
            f"Judging a {shape} problem takes about {needed / 2**30:,.1f} GiB, which is more than "
            "half of the free memory. Choose a smaller shape."
        )
    return shape
