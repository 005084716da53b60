"""Choosing the problems of a comparison."""

import re
from collections.abc import Sequence

from ridgecheck.bench.costs import cost
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.machine import spare_bytes
from ridgecheck.bench.shapes import EXACTLY_SOLVED, GENOMICS, SCALING_SIZE, SIZES, SQUARE, Shape
from ridgecheck.errors import UsageError


def plan(shapes: Sequence[str], *, quick: bool) -> list[Heat]:
    """Return the given shapes or else the usual ones, each as an ordinary and a hard problem.

    A solver that runs out of time is spared the shapes that are as large. So the order is by
    size, and the hard problems, which slow an iterative solver down, come last.
    """
    chosen = {parse_shape(text) for text in shapes}
    if not chosen:
        chosen = {GENOMICS} if quick else {GENOMICS, SQUARE}
        for size in SIZES[:-1:2] if quick else SIZES:
            chosen |= {Shape(size, SCALING_SIZE), Shape(SCALING_SIZE, size)}
    heats = [Heat(shape) for shape in chosen]
    heats += [Heat(shape, hard=True) for shape in chosen.union(EXACTLY_SOLVED)]
    return sorted(heats, key=lambda heat: (heat.hard, heat.size))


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
