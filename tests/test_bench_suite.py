"""The asv suite, on today's code and on a commit that has next to nothing."""

import math
import shutil
import subprocess
import sys

import pytest

from benchmarks import accuracy, harness, memory, selection, solvers
from benchmarks.base import Prepared, Timed, Tracked
from benchmarks.history import CHECKOUT, skipped_if_absent

SUITES = [
    suite
    for module in (accuracy, harness, memory, selection, solvers)
    for suite in vars(module).values()
    if isinstance(suite, type)
    and issubclass(suite, Prepared)
    and suite not in (Prepared, Timed, Tracked)
]
FIRST_CELLS = """
import sys
sys.path.append(sys.argv[1])
from benchmarks import accuracy, harness, memory, selection, solvers
for suite in (accuracy.Digits, harness.Check, memory.Memory, selection.Path, solvers.Crossover):
    try:
        suite().setup(*(axis[0] for axis in suite.params))
    except NotImplementedError:
        print("skipped")
"""


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite.__name__)
def test_no_benchmark_is_skipped_for_want_of_a_function(suite):
    # The first axis names the function, and the others only its input.
    for first in [[value] for value in suite.params[0]] if len(suite.params) > 1 else [[]]:
        benchmark = suite()
        benchmark.setup(*first, *(axis[0] for axis in suite.params[len(first) :]))
        assert callable(benchmark.call)
        if suite is not harness.Check:
            value = benchmark.call()
            assert math.isfinite(value) if suite is accuracy.Digits else value is not None


def test_a_commit_without_the_solvers_is_skipped(tmp_path):
    early = tmp_path / "ridgecheck"
    early.mkdir()
    (early / "__init__.py").touch()
    shutil.copy(CHECKOUT / "ridgecheck" / "arrays.py", early)
    # An editable install would supply what the early commit lacks.
    forget_install = (
        "import sys; sys.meta_path[:] = [f for f in sys.meta_path if 'editable' not in repr(f)]"
    )
    command = [sys.executable, "-c", forget_install + FIRST_CELLS, CHECKOUT]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.split() == ["skipped"] * 5, run.stderr


def test_other_errors_are_not_mistaken_for_a_missing_function():
    with pytest.raises(AttributeError), skipped_if_absent():
        _ = math.no_such_function
    with pytest.raises(ImportError), skipped_if_absent():
        __import__("no_such_library")


def test_pytest_benchmark_runs_the_same_cases():
    pytest.importorskip("pytest_benchmark")
    case = "benchmarks/test_timings.py::test_time[Solve-dual-20-60]"
    command = [sys.executable, "-m", "pytest", case, "--benchmark-max-time=0.01"]
    run = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert "1 passed" in run.stdout
