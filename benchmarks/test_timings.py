"""Every timed asv benchmark as a pytest-benchmark case: `pytest benchmarks`."""

from itertools import product
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from benchmarks import accuracy, harness, selection, solvers
from benchmarks.base import Timed
from ridgecheck.bench.machine import blas_threads

# asv imports this file too, in an environment without pytest.
if TYPE_CHECKING:
    from pytest import Metafunc  # noqa: PT013
    from pytest_benchmark.fixture import BenchmarkFixture


def pytest_generate_tests(metafunc: "Metafunc") -> None:
    cases = {
        "-".join([suite.__name__, *map(_word, cell)]): (suite, cell)
        for module in (solvers, selection, accuracy, harness)
        for suite in vars(module).values()
        if suite in Timed.__subclasses__()
        for cell in product(*suite.params)
    }
    metafunc.parametrize(("suite", "cell"), cases.values(), ids=list(cases))


def test_time(benchmark: "BenchmarkFixture", suite: type[Timed], cell: tuple[object, ...]) -> None:
    import pytest

    timed = suite()
    try:
        timed.setup(*cell)
    except NotImplementedError as obstacle:
        pytest.skip(str(obstacle))
    # Rivals differ on the first axis, so they share a table.
    others = zip(suite.param_names[1:], cell[1:], strict=True)
    benchmark.group = " ".join([suite.__name__, *(f"{name}={value!r}" for name, value in others)])
    with threadpool_limits(1):
        benchmark.extra_info["blas_threads"] = blas_threads()
        assert benchmark(timed.call) is not None


def _word(value: object) -> str:
    return value if isinstance(value, str) else repr(value)
