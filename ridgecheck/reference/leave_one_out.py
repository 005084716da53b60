"""Leave-one-out residuals: y_i minus the prediction of the fit without row i."""

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.dense import length
from ridgecheck.reference.fitting import predict
from ridgecheck.reference.hat import leverages
from ridgecheck.reference.inputs import as_penalties, as_positive_penalty
from ridgecheck.reference.paths import solve_path
from ridgecheck.reference.residuals import LEAST_SAFE_SLACK, column_spectrum, is_tall, residual_path

# With l penalties and k targets, screening takes about 2 l + 3 k products with an n by p matrix.
# All the residuals take l (k + 1), or a third of that by the series, which is more from this k on.
LEAST_SCREENED_TARGETS = 6


def loo_path(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """The residuals at each penalty, from one decomposition: shape (len(lams), n[, k])."""
    data, penalties = Centred(X, y, intercept, sample_weight), as_penalties(lams)
    held_out = weighted_loo_path(data, penalties)
    if sample_weight is not None:
        held_out /= data.root_weights[:, None]
    if data.kept.all():
        return data.like_y(held_out)
    # A row of zero weight is already left out of the fit.
    dropped = ~data.kept
    residuals = np.empty((len(penalties), len(data.X), held_out.shape[2]))
    residuals[:, data.kept] = held_out
    responses = data.y.reshape(len(data.X), -1)[dropped] - data.y_mean
    residuals[:, dropped] = responses - solve_path(data, penalties, data.X[dropped] - data.x_mean)
    return data.like_y(residuals)


def loo(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """The residuals at one penalty, in the form that does not cancel."""
    lams = [as_positive_penalty(lam)]
    residuals: Array = loo_path(X, y, lams, intercept=intercept, sample_weight=sample_weight)[0]
    return residuals


def loo_shortcut(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """The textbook e_i/(1 - h_ii). Both parts cancel as h_ii nears 1; `loo` avoids that."""
    data, lam = Centred(X, y, intercept, sample_weight), as_positive_penalty(lam)
    require_a_row_to_spare(data)
    errors = data.y - predict(X, y, lam, X, intercept=intercept, sample_weight=sample_weight)
    slack = 1 - leverages(X, lam, intercept=intercept, sample_weight=sample_weight)
    if slack.min() <= 0:
        raise np.linalg.LinAlgError(f"a leverage rounds to 1 at lam = {lam:g}; use loo")
    residuals: Array = (errors.T / slack).T
    return residuals


def loo_refits(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    *,
    intercept: bool = False,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """The definition: n fits, each without one row. It also allows lam = 0."""
    data = Centred(X, y, intercept, sample_weight)
    require_a_row_to_spare(data)
    residuals = data.y.copy()
    for row in range(len(data.X)):
        weights = data.weights.copy()
        weights[row] = 0
        if weights.any():  # A fit to no rows predicts 0.
            residuals[row] -= predict(
                data.X, data.y, lam, data.X[[row]], intercept=intercept, sample_weight=weights
            )[0]
    return residuals


def weighted_loo_path(data: Centred, lams: Array) -> Array:
    """r/m: sqrt(w) times the residuals, at the rows of positive weight."""
    require_a_row_to_spare(data)
    values, slack = residual_path(data, lams)
    values /= slack[:, :, None]
    return values


def least_loo_error(data: Centred, lams: Array) -> int:
    """The index of the penalty with the least sum of |r_i|²/m_i² over the rows i."""
    as_positive_penalty(lams.min())
    worth_screening = is_tall(data) and data.targets.shape[1] >= LEAST_SCREENED_TARGETS
    errors = _screened_errors(data, lams) if worth_screening else None
    if errors is None:
        errors = np.array([length(held_out) for held_out in weighted_loo_path(data, lams)])
    return int(errors.argmin())


def _screened_errors(data: Centred, lams: Array) -> Array | None:
    """That sum up to a factor, or infinity where it cannot be the least; None if inaccurate.

    With W = ZV and C = W't, the residuals are r = e + D: those of the least penalty, and
    D = W diag(g) C with g = 1/(s² + least) - 1/(s² + lam). In |r_i|² = |e_i|² + 2 e_i·D_i + |D_i|²
    only the last term needs D at each penalty. Its sum over the rows is |diag(s g) C|², so the
    extreme m_i bracket the error, and D is formed only where brackets overlap with the lowest.
    """
    spectrum = column_spectrum(data, lams)
    if spectrum is None:
        return None
    basis, least = data.times(spectrum.vectors), lams.argmin()
    reciprocals = 1 / (spectrum.squares + lams[:, None])
    slack = 1 - data.constant**2 - reciprocals @ np.square(basis).T
    if slack[least].min() < LEAST_SAFE_SLACK:
        return None
    emphasis, gaps = slack**-2, reciprocals[least] - reciprocals
    targets = data.targets / (length(data.targets) or 1)  # so that squares stay in range
    coordinates = basis.T @ targets
    base = targets - basis @ (reciprocals[least, :, None] * coordinates)
    crossed = _row_products(emphasis @ (basis * (base @ coordinates.T)), gaps)
    known = emphasis @ _row_products(base, base) + 2 * crossed
    drift = (gaps * spectrum.squares * gaps) @ _row_products(coordinates, coordinates)
    lower, upper = known + drift * emphasis.min(axis=1), known + drift * emphasis.max(axis=1)
    contending = lower <= upper.min()
    contending[upper.argmin()] = True
    errors = np.where(contending, known, np.inf)
    if np.count_nonzero(contending) > 1:
        for step in np.flatnonzero(contending):
            change = basis @ (gaps[step, :, None] * coordinates)
            errors[step] += emphasis[step] @ _row_products(change, change)
    return errors


def _row_products(left: Array, right: Array) -> Array:
    products: Array = np.einsum("ij,ij->i", left, right)
    return products


def require_a_row_to_spare(data: Centred) -> None:
    if data.intercept and len(data.root_weights) == 1:
        raise ValueError(
            "leaving out the only row of positive weight leaves the intercept undefined; "
            "give at least two rows, or pass intercept=False"
        )
