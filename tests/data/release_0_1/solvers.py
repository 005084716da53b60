"""The solvers for which version 0.1.0 wrote the files in this folder."""

import numpy as np

from ridgecheck import Candidate


def right(X, y, lam, sample_weight=None):
    root = np.ones(len(y)) if sample_weight is None else np.sqrt(sample_weight)
    U, s, Vt = np.linalg.svd(X * root[:, None], full_matrices=False)
    return Vt.T @ (s / (s * s + lam) * (U.T @ (root * y)))


def normal_equations(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def two_faults(X, y, lam):
    if len(y) == 3:
        raise KeyError("three rows")
    return right(X, y, lam * (1 + (X.shape[1] == 1)))


def wrong_when_large(X, y, lam):
    return right(X, y, lam * (1 + (X.size > 4100)))


def _cv(X, y, lam, folds, sample_weight=None, weigh=True):
    w, errors = np.ones(len(y)) if sample_weight is None else sample_weight, np.empty(len(y))
    for fold in folds:
        X_fit, y_fit, w_fit = (np.delete(each, fold, 0) for each in (X, y, w))
        errors[fold] = y[fold] - X[fold] @ right(X_fit, y_fit, lam * w_fit.sum(), w_fit)
    return np.average(errors**2, weights=w if weigh else None)


right_cv = Candidate(cv=_cv)
unweighted_cv = Candidate(cv=lambda *data, sample_weight=None: _cv(*data, sample_weight, False))
