"""Choosing the penalty: paths, leave-one-out, GCV and the norm budget."""

from benchmarks.base import Timed, require_affordable
from ridgecheck.bench import workloads
from ridgecheck.bench.costs import cost
from ridgecheck.bench.datasets import PENALTIES, gaussian
from ridgecheck.bench.shapes import MODEST, TYPICAL, Shape
from ridgecheck.bench.timing import Call


class Path(Timed, method=("one_decomposition", "solve_per_penalty"), shape=TYPICAL):
    def prepare(self, method: str, shape: Shape) -> Call:
        if method == "one_decomposition":
            return workloads.over_grid("path", gaussian(shape))
        require_affordable(cost("fit", shape).repeated(PENALTIES))
        return workloads.solve_per_penalty(gaussian(shape))


class LeaveOneOut(Timed, function=("loo", "loo_shortcut", "loo_refits"), shape=MODEST):
    def prepare(self, function: str, shape: Shape) -> Call:
        return workloads.once(function, gaussian(shape))


class LeaveOneOutPath(Timed, intercept=(False, True), shape=TYPICAL):
    def prepare(self, intercept: bool, shape: Shape) -> Call:
        return workloads.over_grid("loo_path", gaussian(shape), intercept=intercept)


class GCV(Timed, shape=TYPICAL):
    def prepare(self, shape: Shape) -> Call:
        return workloads.once("gcv", gaussian(shape))


class Budget(Timed, shape=TYPICAL):
    def prepare(self, shape: Shape) -> Call:
        require_affordable(cost("svd", shape))
        return workloads.binding_budget(gaussian(shape))
