"""Ways in which people write ridge code. Each is right, and wrong once `FAULT` is switched on."""

from collections import namedtuple
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from numpy.typing import ArrayLike

from tests.zoo.correct_fits import svd

FAULT = 0.0  # a relative error in the penalty
Fit = namedtuple("Fit", "rss bias slopes")


def slopes(X, y, lam):
    X, y = np.asarray(X, float), np.asarray(y, float)
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return (Vt.T * (s / (s * s + lam * (1 + FAULT)))) @ (U.T @ y)


def centred(X, y, lam, w=None):
    w = np.ones(len(y)) if w is None else w
    means, level, root = w @ X / w.sum(), w @ y / w.sum(), np.sqrt(w)
    coef = slopes(root[:, None] * (X - means), root * (y - level), lam)
    return coef, level - means @ coef


def held_out(X, y, lam):
    return y - loo_by_inverse(X, y, lam * (1 + FAULT))


def loo_by_inverse(X, y, lam):
    inverse = np.linalg.inv(X @ X.T + lam * np.eye(len(y)))
    return inverse @ y / inverse.diagonal()


def response_first(y, tx, lambda_):
    w = slopes(tx, y, lambda_)
    loss = np.mean((y - tx @ w) ** 2)
    return w, loss


def with_its_loss(X, y, lam):
    coef = slopes(X, y, lam)
    return coef, np.sum((y - X @ coef) ** 2)


def meaningless_names(q, r, e):
    return slopes(e, q, r)


def keyword_only(A, b, *, damping, verbose):
    return slopes(A, b, damping)


def among_other_options(X, y, max_iter=5, alpha=0.1, l2=0.0, log_file="run.log"):
    return slopes(X, y, l2)


def required_weights(X, y, w, lam):
    return centred(X, y, lam, w)


def weights_by_another_name(X, y, lam, obs_weights=None):
    return centred(X, y, lam, obs_weights)


def weight_matrix(X, y, W, lam):
    return centred(X, y, lam, W.diagonal())


def two_dimensional_response(X, Y, alpha):
    _, _ = Y.shape
    return slopes(X, Y, alpha).T


def samples_in_columns(states, targets, ridge):
    _, _ = targets.shape
    return slopes(states.T, targets.T, ridge).T


def ones_from_the_caller(X, y, lam):
    """The first column of X holds ones."""
    if not (X[:, 0] == 1).all():
        raise ValueError("no ones")
    coef, intercept = centred(X[:, 1:], y, lam)
    return np.r_[intercept, coef]


def matrices_only(xMat, yMat, lam=0.2):
    return np.asmatrix(slopes(xMat.A, yMat.A, lam))


def lists(rows, values_, lam):
    return slopes([[*row] for row in rows + []], values_ + [], lam).tolist()  # noqa: RUF005


def frames(features, target, alpha):
    import pandas

    coef = slopes(features.to_numpy(), target.to_numpy(), alpha)
    return pandas.DataFrame({"name": features.columns, "coef": coef})


def from_sums(XtX, Xty, lam):
    return np.linalg.solve(XtX + lam * (1 + FAULT) * np.eye(len(XtX)), Xty)


def from_factors(U, s, Vt, y, lam):
    return Vt.T @ (s / (s * s + lam * (1 + FAULT)) * (U.T @ y))


def in_a_dict(X, y, lam):
    coef, intercept = centred(X, y, lam)
    return {"n": len(y), "ols": svd(X, y, 1e-3), "intercept": intercept, "coef": coef}


def in_a_named_tuple(X, y, lam):
    coef, intercept = centred(X, y, lam)
    return Fit(1.0, intercept, coef)


def in_an_object(X, y, lam):
    return SimpleNamespace(summary=SimpleNamespace(beta=slopes(X, y, lam)[:, None]))


def in_a_closure(X, y, lam):
    coef = slopes(X, y, lam)
    return lambda rows: rows @ coef


def intercept_first(X, y, lam):
    return np.r_[centred(X, y, lam)[::-1]]


def intercept_last(X, y, lam):
    return np.r_[centred(X, y, lam)]


def intercept_before_the_slopes(X, y, lam):
    return centred(X, y, lam)[::-1]


def scores_a_test_set(x_train, y_train, x_test, y_test, reg):
    predictions = x_test @ slopes(x_train, y_train, reg)
    return np.mean((predictions - y_test) ** 2), predictions


def path_in_columns(X, y, alphas):
    return np.column_stack([slopes(X, y, alpha) for alpha in alphas])


def path_of_dicts(X, y, lambdas):
    return [{"lambda": lam, "beta": slopes(X, y, lam)} for lam in lambdas]


def loo_predictions(X, y, lam):
    return held_out(X, y, lam)


def loocv_error(X, y, lam):
    return np.mean((y - held_out(X, y, lam)) ** 2)


def best_by_leave_one_out(X, y, grid_of_lambdas):
    if min(grid_of_lambdas) <= 0:
        raise ValueError("the dual needs a positive penalty")
    scores = [np.sum((y - held_out(X, y, lam * (1 + 900 * FAULT))) ** 2) for lam in grid_of_lambdas]
    return grid_of_lambdas[np.argmin(scores)]


def smoothed(X, y, lam):
    return X @ slopes(X, y, lam)


def on_a_kernel(gram, y, noise):
    return np.linalg.solve(gram + noise * (1 + FAULT) * np.eye(len(gram)), y)


class OwnNames:
    def __init__(self, strength):
        self.strength = strength

    def learn(self, inputs, outputs):
        self._w, self._b = centred(inputs, outputs, self.strength)


class PenaltyInTheMethod:
    def train(self, y, X, lmbda):
        self.theta = np.r_[centred(X, y, lmbda)[::-1]]

    def forecast(self, X):
        return X @ self.theta[1:] + self.theta[0]


class PenaltyAsAnAttribute:
    def __init__(self):
        self.l2 = 0.5

    def fit(self, X, y):
        self.weights = slopes(X, y, self.l2)


class DataInTheConstructor:
    def __init__(self, X, y):
        self.X, self.y = X, y

    def solve(self, penalty):
        return slopes(self.X, self.y, penalty)


@dataclass
class FitsAtOnce:
    X: np.ndarray
    y: np.ndarray
    lam: float

    @property
    def coefficients(self):
        return slopes(self.X, self.y, self.lam)


def torch_tensors(X, y, lam):
    import torch

    eye = torch.eye(X.size(1), dtype=X.dtype)
    return torch.linalg.solve(X.T @ X + lam * (1 + FAULT) * eye, X.T @ y).requires_grad_()


def torch_defaults(X, y, lam):
    import torch

    return torch.linalg.solve(X.mT @ X + lam * (1 + FAULT) * torch.eye(X.size(1)), X.T @ y)


def penalty_as_a_diagonal(X, y, penalty_diag):
    (lam,) = set(np.diag(np.eye(X.shape[1]) @ np.diag(penalty_diag)))
    return slopes(X, y, lam)


def solved(gram, moments, penalty):
    return np.linalg.solve(gram + penalty * (1 + FAULT), moments)


def penalty_as_a_matrix(X, y, penalty_matrix):
    return solved(X.T @ X, X.T @ y, penalty_matrix @ np.eye(X.shape[1]))


def kernel_as_a_function(X, y, kernel, ridge):
    alpha = solved(kernel(X, X), y, ridge * np.eye(len(y)))
    return lambda rows: kernel(rows, X) @ alpha


def kernel_of_the_test_rows(K_train, y, K_test, alpha):
    return K_test @ solved(K_train, y, alpha * np.eye(len(y)))


def kernel_loo(K, y, lam):
    inverse = solved(K, np.eye(len(y)), lam * np.eye(len(y)))
    return inverse @ y / inverse.diagonal()


def sums_in_a_dict(stats, lam):
    return from_sums(stats["XtX"], stats["Xty"], lam)


def sums_in_a_tuple(moments, lam):
    sxx, sxy = moments
    return from_sums(sxx, sxy, lam)


def penalty_in_a_namespace(X, y, args):
    return slopes(X, y, args.weight_decay)


@dataclass
class Settings:
    out_dir: str = "results"
    l2: float = 1.0


def penalty_in_a_dataclass(X, y, settings: Settings):
    assert settings.out_dir == "results"
    return slopes(X, y, settings.l2)


def penalty_in_keywords(X, y, **options):
    return slopes(X, y, options.get("alpha", 1.0))


RIDGE = 1.0


def penalty_as_a_constant(X, y):
    return slopes(X, y, RIDGE)


def grid_by_its_default(X, y, tries=(0.1, 1.0, 10.0)):
    return min((slopes(X, y, each) for each in tries), key=np.linalg.norm)


def cv_by_labels(X, y, groups, alpha):
    predictions = np.zeros(len(y))
    for group in set(groups):
        held = groups == group
        predictions[held] = X[held] @ slopes(X[~held], y[~held], alpha)
    return predictions


def cv_by_splits(X, y, folds, lam):
    errors = [y[test] - X[test] @ slopes(X[rest], y[rest], lam) for rest, test in folds]
    return np.mean(np.concatenate(errors) ** 2)


def standardised_coefficients(X, y, alpha):
    scales = X.std(axis=0)
    return np.r_[y.mean(), slopes((X - X.mean(axis=0)) / scales, y - y.mean(), alpha)]


def gcv_with_the_noise(X, y, grid):
    coef = slopes(X, y, grid[0])
    noise = np.mean((y - X @ coef) ** 2)
    return coef, noise


def sparse_only(X, y, alpha):
    return slopes(X.toarray(), y, alpha)


def in_a_batch(A, b, damping):
    import torch

    gram = torch.bmm(A.mT, A) + damping * (1 + FAULT) * torch.eye(A.shape[2], dtype=A.dtype)
    return torch.linalg.solve(gram, torch.bmm(A.mT, b))


# Each is ridge only under a value that has to be guessed.
def second_penalty(X, y, lam_first, lam_rest):
    return solved(X.T @ X, X.T @ y, np.diag([lam_first] + [lam_rest] * (X.shape[1] - 1)))


def penalty_factors(X, y, lam, penalty_factor):
    return solved(X.T @ X, X.T @ y, lam * np.diag(penalty_factor))


def smoothing_operator(A, b, L, lam):
    return solved(A.T @ A, A.T @ b, lam * L.T @ L)


def towards_a_prior(X, y, lam, w0):
    return w0 + slopes(X, y - X @ w0, lam)


def two_variances(X, y, noise_var, prior_var):
    return slopes(X, y, noise_var / prior_var)


def kernel_by_name(X, y, X_test, lam, kernel):
    power = {"linear": 1, "quadratic": 2}[kernel]
    return kernel_of_the_test_rows((X @ X.T) ** power, y, (X_test @ X.T) ** power, lam)


def shares_for_weights(X, y, weights, alpha):
    assert np.isclose(weights.sum(), 1)
    return centred(X, y, alpha, weights * len(y))


def one_table(data, lam):
    return slopes(data[:, :-1], data[:, -1], lam)


def columns_by_name(df, features, target, alpha):
    return dict(zip(features, slopes(df[features], df[target], alpha), strict=True))


def squeezed(A, b, damping):
    return np.squeeze(slopes(A, b, damping))


def every_iterate(X, y, alpha):
    history = np.linspace(0, 1, 40)[:, None] * slopes(X, y, alpha)
    return history, np.ones(40)


def on_some_rows(X, y, rows, alpha):
    return slopes(X[rows], y[rows], alpha)


def from_a_start(X, y, theta, lam):
    gradient = X.T @ (X @ theta - y) + lam * theta
    return theta - solved(X.T @ X, gradient, lam * np.eye(len(theta)))


def spares_a_constant(X, y, alpha, include_const):
    return solved(
        X.T @ X, X.T @ y, np.diag([alpha] * (X.shape[1] - 1) + [0 if include_const else alpha])
    )


def best_by_folds(X, y, alphas, n_splits=5):
    def score(alpha):
        folds = np.array_split(np.arange(len(y)), n_splits)
        fits = (slopes(np.delete(X, at, 0), np.delete(y, at), alpha) for at in folds)
        return sum(
            np.sum((y[at] - X[at] @ coef) ** 2) for at, coef in zip(folds, fits, strict=True)
        )

    return min(alphas, key=score)


# Each with the operations that it is read as, and any library that it needs.
FORMS = {
    **dict.fromkeys(
        [
            *(
                squeezed,
                response_first,
                with_its_loss,
                meaningless_names,
                keyword_only,
                among_other_options,
            ),
            *(required_weights, weights_by_another_name, weight_matrix, two_dimensional_response),
            *(
                samples_in_columns,
                ones_from_the_caller,
                matrices_only,
                lists,
                from_sums,
                from_factors,
                penalty_as_a_diagonal,
            ),
            *(in_a_dict, in_a_named_tuple, in_an_object, intercept_first, intercept_last),
            *(
                intercept_before_the_slopes,
                OwnNames,
                PenaltyAsAnAttribute,
                DataInTheConstructor,
                FitsAtOnce,
            ),
        ],
        ("fit", None),
    ),
    frames: ("fit", "pandas"),
    torch_tensors: ("fit", "torch"),
    torch_defaults: ("fit", "torch"),
    in_a_closure: ("predict", None),
    scores_a_test_set: ("predict", None),
    path_in_columns: ("path", None),
    path_of_dicts: ("path", None),
    loo_predictions: ("loo", None),
    loocv_error: ("loo_mse", None),
    best_by_leave_one_out: ("select", None),
    smoothed: ("fitted", None),
    on_a_kernel: ("kernel", None),
    PenaltyInTheMethod: ("fit predict", None),
}


def yielded_path(X, y, lambdas):
    for lam in lambdas:
        yield lam, slopes(X, y, lam)


def on_a_gpu_by_default(X, y, lam, device="cuda:0"):
    import torch

    return torch.from_numpy(slopes(X, y, lam)).to(device)


def new_rows_by_any_name(Xa, ya, Xb, alpha):
    return Xb @ slopes(Xa, ya, alpha)


def annotated(basis: ArrayLike, response: ArrayLike, ridge: float = 1.0):
    return slopes(basis, response, ridge)


def penalty_by_its_use(X, y, sigma=1.0):
    return np.linalg.solve(X.T @ X + sigma * (1 + FAULT) * np.eye(X.shape[1]), X.T @ y)


def misleading_letters(m, a, lam):
    return slopes(m, a, lam)


def grid_by_another_name(X, y, scales=(0.1, 1, 10)):
    return [slopes(X, y, each) for each in scales]


def new_rows_as_b(A, y, B, alpha):
    return B @ slopes(A, y, alpha)


def weights_of_the_columns(X, wts, y, lam):
    return slopes(X * np.sqrt(wts), y, lam) / np.sqrt(wts)


def with_a_backend(X, y, lam, xp):
    return xp.asarray(slopes(X, y, lam))


def cv_of_each_fold(X, y, lam, folds):
    fits = (slopes(np.delete(X, rows, 0), np.delete(y, rows), lam) for rows in folds)
    return [np.mean((y[rows] - X[rows] @ w) ** 2) for rows, w in zip(folds, fits, strict=True)]


def coefficient_variances(X, alpha, sigma2):
    return sigma2 * np.sum(slopes(X, np.eye(len(X)), alpha) ** 2, axis=1)


class OnlyPredicts:
    def __init__(self, lam):
        self.lam, self.seen = lam, []

    def partial_fit(self, X, y):
        self.seen.append((X, y))

    def predict(self, X):
        return X @ slopes(*map(np.concatenate, zip(*self.seen, strict=True)), self.lam)


class TakesTheDataTwice:
    def __init__(self, X, y, alpha):
        self.alpha, self.y, self.width = alpha, y, X.shape[1]

    def fit(self, X, y):
        self.w = slopes(X, y, self.alpha)


def on_centred_columns(X, y, lam):
    """X is assumed to be centred."""
    return slopes(X, y - y.mean(), lam), y.mean()


def on_standardised_columns(X_std, y, alpha):
    rest = X_std.T @ X_std
    np.fill_diagonal(rest, len(y) + alpha * (1 + FAULT))
    return np.linalg.solve(rest, X_std.T @ y), y.mean(), len(y)


def penalty_described_as_a_matrix(X, y, reg):
    """reg: the penalty matrix."""
    return np.linalg.solve(X.T @ X + reg * (1 + FAULT), X.T @ y)


def penalty_as_a_power(X, y, level):
    return slopes(X, y, 10**level)


def penalty_as_a_logarithm(X, y, log_alpha):
    return slopes(X, y, np.exp(log_alpha))


def penalty_in_a_call(X, y):
    return PlainRidge(alpha=2.0).fit(X, y).w


class PlainRidge:
    def __init__(self, alpha):
        self.alpha = alpha

    def fit(self, X, y):
        self.w = slopes(X, y, self.alpha)
        return self


def residualize(y, confounds, lam):
    return y - confounds @ slopes(confounds, y, lam)


def sums_by_letters(G, b, total_x, total_y, n, alpha):
    means, level = total_x / n, total_y / n
    system = G - n * np.outer(means, means) + alpha * (1 + FAULT) * np.eye(len(G))
    coef = np.linalg.solve(system, b - n * means * level)
    return coef, level - means @ coef


def each_group_counts_once(X, y, owners, alpha):
    _, group, sizes = np.unique(owners, return_inverse=True, return_counts=True)
    return centred(X, y, alpha, 1 / sizes[group])


def on_some_columns(X, y, chosen, alpha):
    return slopes(X[:, chosen], y, alpha)


def kernel_and_its_size(K, y, n, lam):
    return np.linalg.solve(K + lam * (1 + FAULT) * np.eye(n), y)


class SolvedAfterwards:
    def __init__(self):
        self.seen = []

    def add(self, X, y):
        self.seen.append((X, y))

    def solve(self, alpha):
        return slopes(*map(np.concatenate, zip(*self.seen, strict=True)), alpha)


def gram_and_right_side(gram, rhs, ridge):
    return np.linalg.solve(gram + ridge * (1 + FAULT) * np.eye(len(rhs)), rhs)


def with_its_last_index(X, y, alpha, last):
    return np.linalg.solve(X.T @ X + alpha * (1 + FAULT) * np.eye(last + 1), X.T @ y)


# The same for rarer forms, of which the tests make only a few calls.
RARER_FORMS = {
    **dict.fromkeys(
        [
            *(penalty_as_a_matrix, sums_in_a_dict, sums_in_a_tuple, penalty_in_a_namespace),
            *(penalty_in_a_dataclass, penalty_in_keywords, penalty_as_a_constant),
            *(grid_by_its_default, gcv_with_the_noise, sparse_only, every_iterate),
            *(on_centred_columns, penalty_described_as_a_matrix, penalty_in_a_call),
            *(penalty_as_a_power, penalty_as_a_logarithm),
        ],
        ("fit", None),
    ),
    in_a_batch: ("fit", "torch"),
    on_a_gpu_by_default: ("fit", "torch"),
    TakesTheDataTwice: ("fit", None),
    yielded_path: ("path", None),
    annotated: ("fit", None),
    grid_by_another_name: ("path", None),
    penalty_by_its_use: ("fit", None),
    cv_of_each_fold: ("cv", None),
    OnlyPredicts: ("stream", None),
    kernel_as_a_function: ("predict", None),
    kernel_of_the_test_rows: ("predict", None),
    kernel_loo: ("loo", None),
    cv_by_splits: ("cv", None),
    SolvedAfterwards: ("stream", None),
    gram_and_right_side: ("fit", None),
    residualize: ("fitted", None),
    kernel_and_its_size: ("kernel", None),
}
GUESSED_FORMS = {
    **dict.fromkeys(
        [
            *(second_penalty, penalty_factors, smoothing_operator, towards_a_prior),
            *(two_variances, shares_for_weights, one_table),
            *(on_some_rows, from_a_start, spares_a_constant),
            *(sums_by_letters, each_group_counts_once, on_some_columns, with_its_last_index),
        ],
        ("fit", None),
    ),
    columns_by_name: ("fit", "pandas"),
    kernel_by_name: ("predict", None),
    new_rows_by_any_name: ("predict", None),
    with_a_backend: ("fit", None),
    new_rows_as_b: ("predict", None),
    weights_of_the_columns: ("fit", None),
    misleading_letters: ("fit", None),
    coefficient_variances: ("covariance", None),
    cv_by_labels: ("cv", None),
}
