"""Timing single calls on request, so that two commits can take turns.

Each line of input names a benchmark and the place of a cell. The answer is the processor time of
one call, or an empty line if the cell does not run on this commit.
"""

import sys
import traceback
from functools import lru_cache
from importlib import import_module
from itertools import product

from ridgecheck.bench.timing import Timer, processor_time


@lru_cache(maxsize=1)
def timer_for(request: str) -> Timer:
    name, place = request.split()
    module, suite, _ = name.split(".")
    benchmark = getattr(import_module(f"benchmarks.{module}"), suite)()
    benchmark.setup(*list(product(*benchmark.params))[int(place)])
    return processor_time(benchmark.call)


if __name__ == "__main__":
    for line in sys.stdin:
        try:
            print(timer_for(line)(), flush=True)
        except Exception:
            traceback.print_exc()
            print(flush=True)
