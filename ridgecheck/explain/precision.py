"""Naming the precision that a candidate really works in."""

from contextlib import suppress

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.rounding import FLOAT32, PLAIN_ROUNDOFFS
from ridgecheck.candidates.solver import Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import judge
from ridgecheck.operations import Operation
from ridgecheck.problems.examples import gaussian
from ridgecheck.problems.problem import Problem

# Rounding to b bits leaves a relative error of about 2^-(b + 2) on a plain problem: 10 bits are
# told from 7 half way between, and anything far above 7 bits is not rounding.
TEN_BITS_AT_MOST = 2.0**-10
SEVEN_BITS_AT_MOST = 2.0**-6
# float16 overflows at 65,504, and the other formats at 3e38.
BEYOND_FLOAT16 = 2.0**17


def fewer_bits(solver: Solver, operation: Operation, largest: tuple[int, int]) -> str:
    """If plain problems show the noise of a format with fewer bits than float32, its name."""
    law, declaration = operation.laws.get("keeps_its_precision"), solver.declaration
    in_float32 = declaration.precision != FLOAT32 and "float32" in declaration.supports[operation]
    shapes = [
        shape
        for shape in (law.shapes if law else ())
        if shape[0] <= largest[0] and shape[1] <= largest[1]
    ]
    accurate, dtype = None, solver.call(gaussian(operation, 6, 3)).dtype
    if dtype in ("float16", "bfloat16"):
        return (
            f"Its results are {dtype}, which keeps three digits at most. Compute and return "
            "float32."
        )
    if declaration.tolerance and dtype == "float64":  # where it stops is just as erratic
        return ""
    for n, p in sorted(shapes, key=lambda shape: shape[0] * shape[1]):
        with suppress(NoVerdict):
            plain = gaussian(operation, n, p)
            problem = declaration.convention.restate(
                plain.in_type(np.float32) if in_float32 else plain
            )
            errors = _errors(solver, problem)
            if (
                level := float(np.median([norm(each) for each in errors]))
            ) <= PLAIN_ROUNDOFFS * FLOAT32.unit:
                accurate = f"{n} x {p}"
                continue
            # A mistake in the formula gives the same error each time, and rounding another.
            if not (level < SEVEN_BITS_AT_MOST and norm(np.std(errors, axis=0)) > level / 3):
                return ""
            start = f" from {n} x {p} on, though not at {accurate}" if accurate else ""
            return _cause(solver, problem, level).format(start)
    return ""


def _errors(solver: Solver, problem: Problem) -> list[Array]:
    """Relative, on copies in slightly other units."""
    errors = []
    for copy in range(5):
        made = judge(solver, problem.scaled(1 + copy / 61, 1 + copy / 47))
        if not made.comparisons:
            raise NoVerdict("it gave no answer")
        first = made.comparisons[0]
        errors.append(np.ravel(first.got - first.quantity.exact) / norm(first.quantity.exact))
    return errors


def _cause(solver: Solver, problem: Problem, level: float) -> str:
    size = f"Its error on plain problems is {level:.0e}{{}}."
    if level > TEN_BITS_AT_MOST:
        return f"{size} That is the noise of bfloat16, which keeps 7 bits. Compute in float32."
    large = judge(solver, problem.scaled(design=BEYOND_FLOAT16))
    if (
        not large.comparisons
        or not large.comparisons[0].errors.max() < large.comparisons[0].sizes.max() / 10
    ):
        return (
            f"{size} That is the noise of float16, which keeps 10 bits and overflows. Compute in "
            "float32."
        )
    return (
        f"{size} That is the noise of TF32, which keeps 10 bits in matrix products. Switch it off: "
        'torch.set_float32_matmul_precision("highest"), or '
        'jax.config.update("jax_default_matmul_precision", "highest").'
    )
