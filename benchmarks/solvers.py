"""One fit: each route across n and p, where the dual overtakes the primal, and why."""

from functools import partial

from benchmarks.base import Timed, Tracked, require_affordable
from benchmarks.candidates import CANDIDATES, candidate_fit
from ridgecheck.bench import workloads
from ridgecheck.bench.costs import ROUTES, cost, predicted_ratio
from ridgecheck.bench.crossover import SEARCHES, crossover
from ridgecheck.bench.datasets import gaussian
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.shapes import CROSSOVER_ROWS, SCALING_SIZE, SIZES, TYPICAL, Shape
from ridgecheck.bench.stages import STAGES, stage
from ridgecheck.bench.timing import Call


class Solve(Timed, solver=(*ROUTES, *CANDIDATES), n=SIZES, p=SIZES):
    def prepare(self, solver: str, n: int, p: int) -> Call:
        if solver in CANDIDATES:
            if SCALING_SIZE not in (n, p):
                raise NotImplementedError("candidates run along the scaling curves only")
            return candidate_fit(solver, Heat(Shape(n, p)))
        require_affordable(cost(solver, Shape(n, p)))
        return workloads.once(solver, gaussian(Shape(n, p)))


class Crossover(Tracked, source=(*SEARCHES, "predicted"), n=CROSSOVER_ROWS):
    unit = "p/n"

    def prepare(self, source: str, n: int) -> Call:
        if source == "predicted":
            return partial(crossover, n, predicted_ratio)
        require_affordable(cost("primal", Shape(n, n)))
        # Fails here, where it means a skip, if this commit lacks either route.
        workloads.primal_over_dual(Shape(2, 2))
        return partial(crossover, n, workloads.primal_over_dual)


class Stage(Timed, stage=STAGES, route=("primal", "dual"), p=SIZES):
    def prepare(self, name: str, route: str, p: int) -> Call:
        shape = Shape(SCALING_SIZE, p)
        require_affordable(cost(route, shape))
        return stage(name, route, gaussian(shape))


class FitAndPredict(Timed, function=("predict", "dual_predict"), shape=TYPICAL):
    def prepare(self, function: str, shape: Shape) -> Call:
        return workloads.fit_and_predict(function, gaussian(shape))


class PredictFromDual(Timed, first=("inner_products", "coefficients"), shape=TYPICAL):
    def prepare(self, first: str, shape: Shape) -> Call:
        return workloads.predict_from_dual(first, gaussian(shape))
