"""The same work done by other means: scikit-learn and other libraries, mpmath and Hypothesis."""

import tempfile
import time
from functools import partial
from pathlib import Path

import mpmath
import numpy as np
from hypothesis import HealthCheck, configuration, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ridgecheck.arrays import Array
from ridgecheck.bench.datasets import Dataset, penalty_grid
from ridgecheck.bench.timing import Call
from ridgecheck.bench.workloads import plain_fit

try:
    from fastridge import RidgeLOOCV
    from fracridge import fracridge
    from reservoirpy.nodes import Ridge as Readout
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.linear_model import BayesianRidge, Ridge, RidgeCV
except ImportError as error:
    error.add_note(
        "The ratios need their peers: pip install fastridge fracridge reservoirpy scikit-learn"
    )
    raise

MPMATH_DIGITS = 60
PLAIN_EXAMPLES = 300
PLAIN_LARGEST_SIDE = 24


def loo_searches(dataset: Dataset, intercept: bool) -> dict[str, Call]:
    """Return calls that give the least leave-one-out mean squared error over the grid."""
    X, y, _ = dataset
    lams = penalty_grid(dataset)

    def ridge_cv(mode: str) -> float:
        return -float(RidgeCV(lams, fit_intercept=intercept, gcv_mode=mode).fit(X, y).best_score_)

    def fastridge() -> float:
        search = RidgeLOOCV(lams, fit_intercept=intercept, normalize=False).fit(X, y)
        return float(np.min(search.loo_mse_))

    modes: dict[str, Call] = {
        f"RidgeCV {mode}": partial(ridge_cv, mode) for mode in ("eigen", "svd")
    }
    return modes | {"fastridge": fastridge}


def sklearn_fit(dataset: Dataset, intercept: bool) -> Call:
    X, y, lam = dataset
    return lambda: Ridge(lam, fit_intercept=intercept).fit(X, y).coef_


def sklearn_kernel(K: Array, y: Array, lam: float) -> Array:
    return np.asarray(KernelRidge(alpha=lam, kernel="precomputed").fit(K, y).dual_coef_)


def sklearn_path(X: Array, y: Array, lams: Array, solver: str) -> Array:
    """One copy of y for each penalty."""
    model = Ridge(lams, fit_intercept=False, solver=solver)
    return np.asarray(model.fit(X, np.tile(y[:, None], len(lams))).coef_)


def sklearn_choice(X: Array, Y: Array, lams: Array) -> float:
    return float(RidgeCV(lams, fit_intercept=False).fit(X, Y).alpha_)


def _bayesian(X: Array, y: Array, lam: float) -> BayesianRidge:
    """One step, under priors so firm that it keeps the noise at 1 and the penalty at lam."""
    firm = 1e30
    priors = {"alpha_1": firm, "alpha_2": firm, "lambda_1": lam * firm, "lambda_2": firm}
    return BayesianRidge(max_iter=1, fit_intercept=False, **priors).fit(X, y)


def sklearn_posterior(X: Array, y: Array, lam: float) -> Array:
    return np.asarray(_bayesian(X, y, lam).sigma_)


def sklearn_variance(X: Array, y: Array, lam: float, X_new: Array) -> Array:
    return np.asarray(_bayesian(X, y, lam).predict(X_new, return_std=True)[1] ** 2 - 1)


def numpy_covariance(X: Array, lam: float) -> Array:
    gram = X.T @ X
    inverse = np.linalg.inv(gram + lam * np.eye(len(gram)))
    return np.asarray(inverse @ gram @ inverse)


def reservoirpy_stream(batches: list[tuple[Array, Array]], lam: float) -> Array:
    node = Readout(ridge=lam, fit_bias=False)
    node.fit([X for X, _ in batches], [y[:, None] for _, y in batches])
    return np.asarray(node.Wout[:, 0])


def fracridge_fit(X: Array, y: Array, share: float) -> Array:
    return np.asarray(fracridge(X, y, fracs=share, jit=False)[0])


def mpmath_fit(X: Array, y: Array, lam: float) -> Array:
    """Form the normal equations in mpmath, and solve them with `lu_solve`."""
    with mpmath.workdps(MPMATH_DIGITS):
        design, response = mpmath.matrix(X.tolist()), mpmath.matrix(y.tolist())
        system = design.T * design + lam * mpmath.eye(X.shape[1])
        return np.array(list(mpmath.lu_solve(system, design.T * response)), dtype=float)


def plain_test_seconds_per_case() -> float:
    """Run the test that one would write without a harness, through all of its examples."""
    sides, entries = st.integers(1, PLAIN_LARGEST_SIDE), st.floats(-100, 100)
    verdicts = []

    @settings(
        max_examples=PLAIN_EXAMPLES,
        deadline=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data(), sides, sides, st.floats(1e-3, 1e3))
    def plain_test(data: st.DataObject, n: int, p: int, lam: float) -> None:
        X = data.draw(arrays(float, (n, p), elements=entries))
        y = data.draw(arrays(float, n, elements=entries))
        # Recorded and not asserted: a false alarm would end the run early.
        verdicts.append(np.allclose(plain_fit(X, y, lam), mpmath_fit(X, y, lam)))

    with tempfile.TemporaryDirectory() as home:
        configuration.set_hypothesis_home_dir(Path(home))
        start = time.perf_counter()
        plain_test()
        seconds = time.perf_counter() - start
        configuration.set_hypothesis_home_dir(None)
    return seconds / len(verdicts)
