"""What each solver's speed costs in digits, on an ill-conditioned problem."""

from functools import partial

from benchmarks.base import Timed, Tracked
from benchmarks.candidates import CANDIDATES, candidate_error, candidate_fit
from ridgecheck.bench import workloads
from ridgecheck.bench.accuracy import digits_lost, relative_error
from ridgecheck.bench.costs import ROUTES
from ridgecheck.bench.datasets import ill_conditioned
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.shapes import EXACTLY_SOLVED, Shape
from ridgecheck.bench.timing import Call


class HardSolve(Timed, solver=(*ROUTES, *CANDIDATES), shape=EXACTLY_SOLVED):
    def prepare(self, solver: str, shape: Shape) -> Call:
        if solver in CANDIDATES:
            return candidate_fit(solver, Heat(shape, hard=True))
        return workloads.once(solver, ill_conditioned(shape))


class Digits(Tracked, solver=(*ROUTES, *CANDIDATES), shape=EXACTLY_SOLVED):
    # asv takes any rise for a regression, so this counts what is lost and not what is kept.
    unit = "digits lost"

    def prepare(self, solver: str, shape: Shape) -> Call:
        dataset = ill_conditioned(shape)
        if solver in CANDIDATES:
            return partial(digits_lost, candidate_error(solver, Heat(shape, hard=True)))
        solve, exact = workloads.once(solver, dataset), workloads.exact_fit(dataset)().coef
        return lambda: digits_lost(relative_error(solve().coef, exact))
