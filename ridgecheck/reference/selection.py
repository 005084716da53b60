"""Generalised cross-validation, and choosing lam by it or by leave-one-out."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.dense import length
from ridgecheck.reference.inputs import as_penalties, as_penalty
from ridgecheck.reference.leave_one_out import least_loo_error
from ridgecheck.reference.residuals import residual_path


def gcv(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> float:
    """(RSS/n)/(1 - df/n)². RSS is weighted and summed over targets; n counts every row."""
    data = Centred(X, y, intercept, sample_weight)
    return float(_root_gcv_path(data, np.array([as_penalty(lam)]))[0] ** 2)


def select_by_gcv(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The penalty with the least GCV."""
    data, penalties = Centred(X, y, intercept, sample_weight), as_penalties(lams)
    return float(penalties[_root_gcv_path(data, penalties).argmin()])


def select_by_loo(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The penalty with the least weighted mean of squared leave-one-out residuals."""
    data, penalties = Centred(X, y, intercept, sample_weight), as_penalties(lams)
    return float(penalties[least_loo_error(data, penalties)])


def _root_gcv_path(data: Centred, lams: Array) -> Array:
    """sqrt(n) |r|/(n - df), with n - df summed from the slacks so that nothing cancels."""
    n = len(data.X)
    if data.intercept and n == 1:
        raise ValueError(
            "GCV is 0/0 for one row with an intercept; give more rows, or pass intercept=False"
        )
    values, slack = residual_path(data, lams)
    freedom_left = slack.sum(axis=1) + np.count_nonzero(~data.kept)
    roots: Array = np.sqrt(n) * _lengths(values) / freedom_left
    return roots


def _lengths(residuals: Array) -> Array:
    return np.array([length(at_one_penalty) for at_one_penalty in residuals])
