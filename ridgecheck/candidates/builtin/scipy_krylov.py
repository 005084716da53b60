"""SciPy's damped least-squares iterations."""

from functools import partial
from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate

DEFAULT_TOLERANCE = 1e-6


def damped(X: Any, y: Array, damp: float, *, method: str) -> Any:
    from scipy.sparse import linalg

    # The default limits, 2p and min(n, p) steps, assume exact arithmetic and end silently.
    steps = {"iter_lim" if method == "lsqr" else "maxiter": 100 + 10 * X.shape[1]}
    return getattr(linalg, method)(X, y, damp=damp, **steps)[0]


def candidate(name: str) -> Candidate:
    return Candidate(
        fit=partial(damped, method=name),
        penalty="squared",
        supports={"sparse"},
        accuracy=DEFAULT_TOLERANCE,
    )
