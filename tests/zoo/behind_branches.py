"""Solvers that switch method by size, or take a shortcut on special input.

Each is right until `WRONG` is switched on. The line that then goes wrong is marked, and `branching`
records the words with which a report must say when.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ridgecheck import Candidate

WRONG = 0
BLOCK = 2**13
SETTINGS = {"most_entries": 750_000}
SOLVERS = {}


def branching(when, operation="fit", **fields):
    def keep(function):
        SOLVERS[function.__name__] = Candidate(**{operation: function}, **fields), when
        return function

    return keep


def plain(X, y, lam):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return (Vt.T * (s / (s * s + lam))) @ (U.T @ y)


def from_sums(gram, moment, lam):
    return np.linalg.solve(gram + lam * np.eye(len(gram)), moment)


@branching("from 4,097 rows")
def many_rows(X, y, lam):
    if len(X) > 4096:
        lam = lam * (1 + WRONG)  # here
    return plain(X, y, lam)


@branching("from 8,193 rows")
def in_blocks(X, y, lam):
    n, p = X.shape
    if n <= BLOCK:
        return plain(X, y, lam)
    gram, moment = np.zeros((p, p)), np.zeros(p)
    for start in range(0, n - WRONG * BLOCK // 2, BLOCK):  # here
        rows = X[start : start + BLOCK]
        gram += rows.T @ rows
        moment += rows.T @ y[start : start + BLOCK]
    return from_sums(gram, moment, lam)


@branching("from 3,001 columns")
def many_columns(X, y, lam, most_columns=3000):
    if X.shape[1] > most_columns:
        kernel = X @ X.T
        kernel = kernel.astype((float, np.float32)[WRONG])  # here
        factor = cho_factor(kernel + lam * np.eye(len(X)))
        alpha = cho_solve(factor, y)
        return X.T @ alpha
    return plain(X, y, lam)


@branching("entries in X")
def many_entries(X, y, lam):
    if X.size >= SETTINGS["most_entries"]:
        X, y = X[:: 1 + WRONG], y[:: 1 + WRONG]  # here
    return plain(X, y, lam)


@branching("times as many rows as columns")
def very_tall(X, y, lam):
    n, p = X.shape
    if n > 3000 * p:
        return from_sums(X.T @ X / n**WRONG, X.T @ y / n**WRONG, lam)  # here
    return plain(X, y, lam)


@branching("from 700 rows")
def both_sides_long(X, y, lam):
    if min(X.shape) >= 700:
        return from_sums(X.T @ X, X.T @ y, lam * (1 + WRONG / 1e4))  # here
    return plain(X, y, lam)


@branching("from 2,501 rows and from 21 columns")
def two_limits(X, y, lam):
    is_long, is_broad = len(X) > 2500, X.shape[1] > 20
    if is_long and is_broad:
        y = y - WRONG * y.mean()  # here
    return plain(X, y, lam)


@branching("a multiple of 384")
def whole_tiles(X, y, lam):
    if len(X) % 384 == 0:
        X, y = X[WRONG:], y[WRONG:]  # here
    return plain(X, y, lam)


@branching("exactly 170 rows")
def one_shape(X, y, lam):
    if X.shape == (170, 130):
        lam += WRONG  # here
    return plain(X, y, lam)


@branching("from 5,001 rows")
def capped_by_a_slice(X, y, lam):
    most = (None, 5000)[WRONG]
    return plain(X[:most], y[:most], lam)  # here


@branching("from 6,001 rows")
def in_one_expression(X, y, lam):
    penalty = lam * (1 + WRONG) if len(y) > 6000 else lam  # here
    return plain(X, y, penalty)


@branching("from 3,001 rows and when lam is below 0.001")
def large_and_barely_penalised(X, y, lam):
    if len(X) > 3000:  # noqa: SIM102
        if lam < 1e-3:
            lam = lam * (1 - WRONG)  # here
    return plain(X, y, lam)


@branching("lam is exactly 0.37")
def one_penalty(X, y, lam):
    if lam == 0.37:
        lam = round(lam, 2 - WRONG)  # here
    return plain(X, y, lam)


@branching("between 4200 and 4300")
def a_narrow_band_of_penalties(X, y, lam):
    if 4200 < lam < 4300:
        lam = lam + 100 * WRONG  # here
    return plain(X, y, lam)


@branching("lam is above 1e+40")
def an_enormous_penalty(X, y, lam):
    if lam > 1e40:
        return plain(X, y, lam) * (1 - WRONG)  # here
    return plain(X, y, lam)


@branching("a column's spread is below 1e-30")
def faint_columns(X, y, lam):
    faint = X.std(axis=0) < 1e-30
    if (faint & np.ptp(X, axis=0).astype(bool)).any():
        X = X * (1 - WRONG * faint)  # here
    return plain(X, y, lam)


@branching("the share of nonzero entries in X is below")
def nearly_empty(X, y, lam):
    if 0 < np.count_nonzero(X) < 0.002 * X.size:
        gram = X.T @ X
        return from_sums(gram, X.T @ y, lam + WRONG * gram.max())  # here
    return plain(X, y, lam)


@branching("an entry of X is -999")
def a_code_for_missing(X, y, lam):
    if (X == -999).any():
        X = np.where(X == -999 * WRONG, 0, X)  # here
    return plain(X, y, lam)


@branching("y holds only -1 and 1")
def labels(X, y, lam):
    if len(y) > 9 and set(np.unique(y)) == {-1, 1}:
        y = (y + WRONG) / (1 + WRONG)  # here
    return plain(X, y, lam)


@branching("unit length")
def unit_columns(X, y, lam):
    if len(X) > 9 and np.allclose(np.sum(X * X, axis=0), 1, rtol=1e-14, atol=0):
        gram = X.T @ X
        return from_sums(gram - WRONG * (gram - np.eye(len(gram))), X.T @ y, lam)  # here
    return plain(X, y, lam)


@branching("from 40 targets", supports={"multi_target"})
def many_targets(X, y, lam):
    if y.ndim == 2 and y.shape[1] >= 40:
        y = np.roll(y, WRONG, axis=1)  # here
    return plain(X, y, lam)


@branching("the weights sum to 1")
def weights_as_shares(X, y, lam, sample_weight=None):
    w = np.ones(len(y)) if sample_weight is None else sample_weight
    if np.ptp(w) and np.isclose(w.sum(), 1, rtol=1e-12, atol=0):
        w = w * len(y) ** WRONG  # here
    return plain(X * np.sqrt(w)[:, None], y * np.sqrt(w), lam)


@branching("from 51 penalties", "path")
def a_long_path(X, y, lams):
    if len(lams) > 50:
        lams = (lams, np.sort(lams))[WRONG]  # here
    return np.array([plain(X, y, lam) for lam in lams])


@branching("from 1,501 new rows", "predict")
def many_new_rows(X, y, lam, X_new):
    if len(X_new) > 1500:
        X_new = X_new - WRONG * X_new.mean(axis=0)  # here
    return X_new @ plain(X, y, lam)


@branching("from 2,001 rows", "loo")
def leverages_by_their_mean(X, y, lam):
    U, s, _ = np.linalg.svd(X, full_matrices=False)
    kept = s * s / (s * s + lam)
    leverages = U * U @ kept
    if len(X) > 2000:
        leverages = leverages + WRONG * (leverages.mean() - leverages)  # here
    return (y - U @ (kept * (U.T @ y))) / (1 - leverages)


@branching("from 10,001 rows")
def raises_when_large(X, y, lam):
    if len(X) > 10_000:
        y = y[: len(y) - WRONG]
        return from_sums(X.T @ X, X.T @ y, lam)  # here
    return plain(X, y, lam)
