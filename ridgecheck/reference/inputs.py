"""Turn arguments into float64 arrays, or say what is wrong with them."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array


def as_real(values: ArrayLike, name: str, dimensions: tuple[int, ...]) -> Array:
    """A float64 array with one of the given numbers of dimensions; float64 input is not copied."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} must be a dense array of real numbers, not {type(values).__name__} of dtype "
            f"{array.dtype}; convert it first (a sparse matrix with .toarray())"
        )
    if array.ndim not in dimensions:
        expected = " or ".join(map(str, dimensions))
        raise ValueError(f"{name} has shape {array.shape}; reshape it to {expected} dimension(s)")
    if array.size == 0:
        raise ValueError(f"{name} is empty, with shape {array.shape}; give at least one value")
    return array.astype(np.float64, copy=False)


def as_finite(values: ArrayLike, name: str, dimensions: tuple[int, ...]) -> Array:
    array = as_real(values, name, dimensions)
    if not _is_finite(array):
        raise ValueError(f"{name} holds NaN or infinity; remove or replace those values")
    return array


def _is_finite(array: Array) -> bool:
    if array.ndim == 2:
        # NaN or infinity spoils a column's mean, and that takes half as long as testing each value.
        with np.errstate(invalid="ignore"):
            array = np.full(len(array), 0.5 / len(array)) @ array
    return bool(np.isfinite(array).all())


def as_nonnegative(values: ArrayLike, name: str, dimensions: tuple[int, ...]) -> Array:
    array = as_finite(values, name, dimensions)
    if array.min() < 0:
        raise ValueError(f"{name} must be zero or more, but holds {array.min()}")
    return array


def as_responses(y: ArrayLike, n: int) -> Array:
    responses = as_finite(y, "y", (1, 2))
    if len(responses) != n:
        raise ValueError(f"y has {len(responses)} rows but there are {n} samples; give one each")
    return responses


def as_weights(sample_weight: ArrayLike | None, n: int) -> Array:
    if sample_weight is None:
        return np.ones(n)
    weights = as_nonnegative(sample_weight, "sample_weight", (1,))
    if len(weights) != n:
        raise ValueError(
            f"sample_weight has {len(weights)} values but there are {n} samples; give one each"
        )
    if not weights.any():
        raise ValueError("every sample_weight is zero; give at least one row a positive weight")
    return weights


def as_matrix(values: ArrayLike, name: str, p: int) -> Array:
    """A finite matrix with a column for each of the p features."""
    matrix = as_finite(values, name, (2,))
    if matrix.shape[1] != p:
        raise ValueError(f"{name} has {matrix.shape[1]} columns but X has {p}; make them match")
    return matrix


def as_penalty(lam: float) -> float:
    return float(as_nonnegative(lam, "lam", (0,)))


def as_positive_penalty(lam: float) -> float:
    if as_penalty(lam) == 0:
        raise ValueError(
            "this formula needs lam > 0; for lam = 0 use fit, svd, path or loo_refits, "
            "which give the minimum-norm fit"
        )
    return float(lam)


def as_penalties(lams: ArrayLike) -> Array:
    return as_nonnegative(lams, "lams", (1,))
