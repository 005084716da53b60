"""The usual way to write ridge regression in JAX, which has no estimator for it."""

from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate


def solve(X: Array, y: Array, lam: float) -> Any:
    import jax.numpy as jnp

    A, b = jnp.asarray(X), jnp.asarray(y)
    return jnp.linalg.solve(A.T @ A + lam * jnp.eye(A.shape[1]), A.T @ b)


def candidate(name: str) -> Candidate:
    """No precision is declared: JAX works in float32 unless JAX_ENABLE_X64 is set."""
    return Candidate(fit=solve, supports={"multi_target"})
