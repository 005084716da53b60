"""Memory on lopsided designs, where an n by n or a p by p array would dwarf the input."""

import tracemalloc

import numpy as np

from benchmarks.base import Prepared, require_affordable
from ridgecheck.bench import workloads
from ridgecheck.bench.costs import cost
from ridgecheck.bench.datasets import gaussian
from ridgecheck.bench.shapes import LOPSIDED, Shape
from ridgecheck.bench.timing import Call


class Memory(Prepared, function=("fit", "svd", "loo_path"), shape=LOPSIDED):
    def prepare(self, function: str, shape: Shape) -> Call:
        require_affordable(cost("svd" if function == "svd" else "fit", shape))
        workload = workloads.over_grid if function == "loo_path" else workloads.once
        return workload(function, gaussian(shape), intercept=True)

    def peakmem_process(self, function: str, shape: Shape) -> None:
        self.call()

    def track_arrays(self, function: str, shape: Shape) -> float:
        """The most that the call's arrays take at once, over the size of its input and output."""
        tracemalloc.start()
        result = self.call()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        output = np.asarray(getattr(result, "coef", result))
        return peak / (gaussian(shape).X.nbytes + output.nbytes)

    track_arrays.unit = "times input and output"  # type: ignore[attr-defined]
