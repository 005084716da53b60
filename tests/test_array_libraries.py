"""PyTorch, JAX and other array libraries, none of which is a dependency."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from ridgecheck import Candidate, check
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.candidates.meeting import meet
from ridgecheck.operations import FIT
from ridgecheck.problems.examples import example
from tests.checking import explained
from tests.zoo import as_written
from tests.zoo.correct_fits import svd

pytestmark = pytest.mark.slow


class OnDevice:
    """Like CuPy's array, it refuses to become a NumPy array unasked."""

    __cuda_array_interface__ = None

    def __init__(self, values):
        self.values = values

    def __array__(self, *arguments, **options):
        raise TypeError("use .get()")

    def get(self):
        return self.values


def test_arrays_on_a_device_go_there_and_back_and_get_one_process(monkeypatch):
    waits = []
    stream = SimpleNamespace(synchronize=lambda: waits.append(1))
    cupy = SimpleNamespace(
        asarray=OnDevice, cuda=SimpleNamespace(get_current_stream=lambda: stream)
    )
    monkeypatch.setitem(sys.modules, "cupy", cupy)

    def fit(X, y, lam):
        return OnDevice(svd(X.get(), y.get(), lam))

    report = explained(fit)
    assert report.passed
    assert "cupy.asarray(X)" in report.declaration.called_as
    assert len(waits) >= report.cases
    assert meet(LocalSolver(Target(fit))).on_accelerator


def test_a_result_that_only_has_dlpack_converts():
    def fit(X, y, lam):
        coef = svd(X, y, lam)
        return SimpleNamespace(__dlpack__=coef.__dlpack__, __dlpack_device__=coef.__dlpack_device__)

    assert explained(fit).passed


def test_the_clock_stops_only_once_the_result_is_ready(monkeypatch):
    events = []

    class Pending(np.ndarray):
        def block_until_ready(self):
            events.append("ready")

    solver = LocalSolver(Target(lambda X, y, lam: svd(X, y, lam).view(Pending)))
    monkeypatch.setattr(
        "ridgecheck.candidates.local.perf_counter", lambda: events.append("clock") or 0.0
    )
    solver.call(example(FIT, 5, 3, 1.0))
    assert events == ["clock", "ready", "clock"]


def test_torch_code_for_float32_is_judged_in_that_and_says_so():
    pytest.importorskip("torch")
    report = explained(as_written.torch_defaults, device="cpu")
    assert (report.verdict, report.precision) == ("passed", "float32")
    assert ".to('cpu')" in report.declaration.called_as
    assert "--precision float64" in str(report)
    assert (
        explained(as_written.torch_defaults, precision="float64", explain=False).verdict == "failed"
    )


def test_jax_arrays_are_given_to_code_that_needs_them(folder):
    pytest.importorskip("jax")
    folder.write(
        "mine.py",
        """
        import jax.numpy as jnp
        def fit(X, y, lam):
            X = X.at[0].multiply(1)
            return jnp.linalg.solve(X.T @ X + lam * jnp.eye(X.shape[1]), X.T @ y)
        """,
    )
    folder.write("table.csv", "a,b,y\n1,2,3\n2,0,1\n0,1,5\n3,3,2\n")
    status, report = folder.check(
        "mine.py:fit", "--data", "table.csv", "--target", "y", "--device", "cpu"
    )
    assert (status, report["precision"]) == (0, "float32")
    assert "jax.device_put(X" in report["called_as"]


@pytest.mark.parametrize(("factor", "verdict"), [(1, "passed"), (1.001, "failed")])
def test_code_that_compiles_for_each_shape_gets_few_shapes(factor, verdict, monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", SimpleNamespace(default_backend=lambda: "cpu"))
    jnp, shapes = np, set()

    def fit(X, y, lam):
        shapes.add(X.shape)
        U, s, Vt = jnp.linalg.svd(X, full_matrices=False)
        return Vt.T @ (s / (s * s + lam * factor ** (X.shape[1] > len(X))) * (U.T @ y))

    report = check(Candidate(fit=fit), only="matches_oracle", explain=False)
    assert report.verdict == verdict
    assert report.cases > 3000
    assert len(shapes) < 50
