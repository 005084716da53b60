"""The harness itself, and the conditions of the run."""

from benchmarks.base import Timed, Tracked
from ridgecheck.bench import workloads
from ridgecheck.bench.datasets import gaussian
from ridgecheck.bench.machine import blas_threads
from ridgecheck.bench.shapes import MODEST, SMALL, Shape
from ridgecheck.bench.timing import Call


class Oracle(Timed, shape=(SMALL, *MODEST)):
    def prepare(self, shape: Shape) -> Call:
        return workloads.exact_fit(gaussian(shape))


class Check(Tracked):
    # asv takes any rise for a regression, so this is the reciprocal of cases per second.
    unit = "seconds"

    def prepare(self) -> Call:
        measure = workloads.seconds_per_case("quick")
        return lambda: min(measure() for _ in range(3))


class BlasThreads(Tracked):
    unit = "threads"

    def prepare(self) -> Call:
        return blas_threads
