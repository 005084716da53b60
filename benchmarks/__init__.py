"""The asv suite, which the pytest-benchmark cases reuse."""

from benchmarks.history import use_workloads_of_checkout

use_workloads_of_checkout()
