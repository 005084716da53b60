"""Right and wrong solvers of uncertainty, streaming, norms, and penalties as users pass them."""

from functools import partial

import numpy as np
import scipy.linalg as sl
from scipy.optimize import brentq

from ridgecheck import Candidate
from tests.zoo.correct_fits import centre, eye, ones_system, svd, with_ones
from tests.zoo.correct_operations import alone, budget_by_brent, dense, loo_by_svd, select_by

DOUBLE = {"sample_weight", "multi_target", "integer"}


def curvature(X, y, lam, w):
    Z, t, means, _ = centre(X, y, w)
    return Z, t, means, Z.T @ Z + lam * eye(Z.shape[1], Z)


def covariance_by_solve(X, y, lam, w):
    Z, _, _, A = curvature(X, y, lam, w)
    gain = np.linalg.solve(A, Z.T)
    return gain @ gain.T


def covariance_by_difference(X, y, lam, w):
    inverse = np.linalg.inv(curvature(X, y, lam, w)[3])
    return inverse - lam * inverse @ inverse


def covariance_in_the_dual(X, y, lam, w):
    Z = centre(X, y, w)[0]
    inverse = np.linalg.inv(Z @ Z.T + lam * eye(len(Z), Z))
    return Z.T @ (inverse @ inverse) @ Z


def standard_errors_with_ones(X, y, lam, w):
    A, system = ones_system(X, lam, w)
    inverse, gram = np.linalg.inv(system), (A.T * w) @ A
    errors = y - A @ (inverse @ (A.T @ (w * y)))
    noise = w @ errors**2 / (len(y) - np.trace(inverse @ gram))
    return np.sqrt(noise * np.diag(inverse @ gram @ inverse))


def posterior_by_cholesky(X, y, lam, w):
    A = curvature(X, y, lam, w)[3]
    return sl.cho_solve(sl.cho_factor(A), eye(len(A), A))


def posterior_by_woodbury(X, y, lam, w):
    Z = centre(X, y, w)[0]
    return (eye(Z.shape[1], Z) - Z.T @ np.linalg.inv(Z @ Z.T + lam * eye(len(Z), Z)) @ Z) / lam


def posterior_by_pinv(X, y, lam, w):
    return np.linalg.pinv(ones_system(X, lam, w)[1])


def posterior_with_noise(X, y, lam, w):
    Z, t, _, A = curvature(X, y, lam, w)
    values, vectors = np.linalg.eigh(A)
    return np.sum((t - Z @ svd(Z, t, lam)) ** 2) / len(y) * (vectors / values) @ vectors.T


def variance_by_cholesky(X, y, lam, X_new, w):
    _, _, means, A = curvature(X, y, lam, w)
    return np.sum(np.linalg.solve(np.linalg.cholesky(A), (dense(X_new, X) - means).T) ** 2, axis=0)


def variance_by_kernel(X, y, lam, X_new, w):
    Z, _, means, _ = curvature(X, y, lam, w)
    rows = dense(X_new, X) - means
    cross = rows @ Z.T
    solved = np.linalg.solve(Z @ Z.T + lam * eye(len(Z), Z), cross.T).T
    return ((rows * rows).sum(axis=1) - (cross * solved).sum(axis=1)) / lam


def variance_by_inverse(X, y, lam, X_new):
    return quadratic(X_new, np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1])))


def predictive_deviation(X, y, lam, X_new, w):
    rows = with_ones(dense(X_new, X))
    return np.sqrt(1 + ((rows @ np.linalg.inv(ones_system(X, lam, w)[1])) * rows).sum(axis=1))


def thin_posterior(X, y, lam, w):
    _, s, Vt = np.linalg.svd(centre(X, y, w)[0], full_matrices=False)
    return Vt.T / (s * s + lam) @ Vt


def quadratic(rows, matrix):
    return ((rows @ matrix) * rows).sum(axis=1)


def stream_by_sums(batches, lam, every_batch=0.0, weigh=lambda X: 1.0):
    gram = moments = 0.0
    for X, y in batches:
        A = with_ones(X.astype(float))
        penalty = np.diag(np.append(0, np.full(X.shape[1], lam)))
        gram = gram + weigh(X) * A.T @ A + every_batch * penalty
        moments = moments + weigh(X) * A.T @ y
    theta = np.linalg.solve(gram + (1 - every_batch) * penalty, moments)
    return theta[1:], theta[0]


def stream_by_running_means(batches, lam, corrects=True):
    count = x_mean = y_mean = gram = moments = 0
    for X, y in batches:
        X, y = X.astype(float), y.astype(float)
        dx, dy, total = X.mean(axis=0) - x_mean, y.mean(axis=0) - y_mean, count + len(y)
        Z, between = X - X.mean(axis=0), corrects * count * len(y) / total
        gram = gram + Z.T @ Z + between * np.outer(dx, dx)
        moments = moments + Z.T @ (y - y.mean(axis=0)) + between * np.multiply.outer(dx, dy)
        count, x_mean, y_mean = total, x_mean + dx * len(y) / total, y_mean + dy * len(y) / total
    coef = np.linalg.solve(gram + lam * np.eye(len(gram)), moments)
    return coef, y_mean - x_mean @ coef


def stream_by_rank_one_updates(batches, lam):
    p = batches[0][0].shape[1]
    inverse, coef = np.eye(p) / lam, np.zeros(p)
    for X, y in batches:
        for row, response in zip(X, y, strict=True):
            image = inverse @ row
            gain = image / (1 + row @ image)
            coef, inverse = coef + gain * (response - row @ coef), inverse - np.outer(gain, image)
    return coef


def by_norm(root):
    def fraction(X, y, share, w):
        Z, t, mx, my = centre(X, y, w)
        U, s, Vt = np.linalg.svd(Z, full_matrices=False)
        kept = s > np.finfo(float).eps * max(Z.shape) * s[0]
        s, columns = s[kept], []
        for along in (U[:, kept].T @ t.reshape(len(t), -1)).T:
            columns.append(Vt[kept].T @ (s * along / (s * s + root(s, along, share))))
        coef = np.column_stack(columns).reshape(-1, *y.shape[1:])
        return coef, my - mx @ coef

    return fraction


def excess(log_lam, s, along, share):
    return np.linalg.norm(s * along / (s * s + np.exp(log_lam))) / np.linalg.norm(along / s) - share


def brent(s, along, share):
    low, high = 2 * np.log(s[-1]) - 45, 2 * np.log(s[0]) - np.log(share) + 1
    if excess(low, s, along, share) <= 0:
        return 0.0
    return np.exp(brentq(excess, low, high, (s, along, share), xtol=1e-12))


def newton(s, along, share):
    lam, radius = 0.0, share * np.linalg.norm(along / s)
    for _ in range(200):
        size = np.linalg.norm(coef := s * along / (s * s + lam))
        if size <= radius * (1 + 1e-13):
            break
        lam += (size / radius - 1) / np.sum((coef / size) ** 2 / (s * s + lam))
    return lam


def shrunk_alike(X, y, share, w):
    coef, _ = by_norm(newton)(X, y, 1.0, w)
    return share * coef


def square_targets_refused(X, y, share, w):
    return by_norm(newton)(X, y.T[:2] if y.shape == (len(y),) * 2 and len(y) > 2 else y, share, w)


def budget_with_intercept(X, y, gamma, w, kept=1.0):
    (coef, lam), (_, _, mx, my) = budget_by_brent(X, y, gamma, w), centre(X, y, w)
    return coef, kept * (my - mx @ coef), lam


def path_with_intercepts(X, y, lams, w, pick=slice(None)):
    Z, t, mx, my = centre(X, y, w)
    coefs = np.array([svd(Z, t, lam) for lam in lams])
    return coefs, np.array([my - mx @ coef for coef in coefs])[pick] + 0 * coefs[:, 0]


def path_in_the_grids_type(X, y, lams):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    shifted = np.empty((len(lams), len(s)), dtype=lams.dtype)
    shifted[:] = s * s + lams[:, None]
    return (s / shifted * (U.T @ y)) @ Vt


def select_by_dual(X, y, lams):
    values, vectors = np.linalg.eigh(X @ X.T)
    inverses = [
        vectors / (np.where(values > 1e-14 * values[-1], values, 0) + lam) @ vectors.T
        for lam in lams
    ]
    return lams[np.argmin([np.sum((each @ y / each.diagonal()) ** 2) for each in inverses])]


def fill_in_lams_type(X, y, lam):
    diagonal = np.full(X.shape[1], lam)
    diagonal[:] = diagonal + (X * X).sum(axis=0)
    return np.linalg.solve(X.T @ X * (1 - np.eye(X.shape[1])) + np.diag(diagonal), X.T @ y)


def banded(X, y, lam, axis=0):
    units = np.sqrt(np.broadcast_to(lam, X.shape[1]))
    if axis and y.ndim == 2:
        units = units * 0 + units[0]
    return (svd(X / units, y, 1.0).T / units).T


def over_spread(X, y, lam, guards=True):
    Z, t, mx, my = centre(X, y, np.ones(len(y)))
    if guards and not np.ptp(y):
        return 0 * mx, y[0]
    coef = svd(Z, t / y.std(), lam / y.std()) * y.std()
    return coef, my - mx @ coef


def tuning(solve, keeps=None, level_at=None):
    """The choice is by the fit to the even rows. `keeps` and `level_at` take another penalty."""

    def tuned(X, y, lams, w):
        Z, t, means, level = centre(X, y, w)
        scores = [np.sum((t[1::2] - Z[1::2] @ svd(Z[::2], t[::2], lam)) ** 2) for lam in lams]
        best = int(np.argmin(scores))
        coef, other = (solve(Z, t, lams[at(best) if at else best]) for at in (keeps, level_at))
        return coef, lams[best], level - means @ other

    return alone("tuned", tuned, supports=DOUBLE - {"multi_target"})


def by_normal_equations(Z, t, lam):
    return np.linalg.solve(Z.T @ Z + lam * eye(Z.shape[1], Z), Z.T @ t)


def ones_beside_centred(X, y, lam, solve=svd, scales=lambda X: 1.0, mean_penalty=1.0):
    means, spread = X.mean(axis=0), scales(X)
    theta = solve(np.c_[(X - means) / spread, np.full(len(X), mean_penalty**-0.5)], y, lam)
    return theta[:-1] / spread, theta[-1] / mean_penalty**0.5 - means @ (theta[:-1] / spread)


def shrunk_loo(X, y, lam):
    fits = (ones_beside_centred(np.delete(X, i, 0), np.delete(y, i), lam) for i in range(len(y)))
    return y - [row @ coef + level for row, (coef, level) in zip(X, fits, strict=True)]


def last_of(solve):
    return Candidate(refit=lambda datasets, lam: solve(datasets, lam))


def streaming(function, **fields):
    return Candidate(stream=function, supports={"multi_target", "integer"}, **fields)


BANDS = {"multi_target", "per_feature_lam"}
# Each with the worst grade that its method can earn.
PRACTICE = {
    "covariance_by_solve": (alone("covariance", covariance_by_solve), "direct"),
    "covariance_by_difference": (alone("covariance", covariance_by_difference), "textbook"),
    "covariance_in_the_dual": (alone("covariance", covariance_in_the_dual), "textbook"),
    "standard_errors_with_ones": (alone("covariance", standard_errors_with_ones), "textbook"),
    "posterior_by_cholesky": (alone("posterior", posterior_by_cholesky), "direct"),
    "posterior_by_woodbury": (alone("posterior", posterior_by_woodbury), "textbook"),
    "posterior_by_pinv": (alone("posterior", posterior_by_pinv, supports=DOUBLE), "textbook"),
    "posterior_with_noise": (alone("posterior", posterior_with_noise), "textbook"),
    "variance_by_cholesky": (alone("variance", variance_by_cholesky), "direct"),
    "variance_by_kernel": (alone("variance", variance_by_kernel), "textbook"),
    "variance_by_inverse": (Candidate(variance=variance_by_inverse), "textbook"),
    "predictive_deviation": (alone("variance", predictive_deviation), "textbook"),
    "stream_by_sums": (streaming(stream_by_sums), "textbook"),
    "stream_by_running_means": (streaming(stream_by_running_means), "textbook"),
    "stream_by_rank_one_updates": (Candidate(stream=stream_by_rank_one_updates), "textbook"),
    "refit_by_svd": (last_of(lambda datasets, lam: svd(*datasets[-1], lam)), "stable"),
    "refit_by_sums": (
        last_of(lambda datasets, lam: stream_by_sums(datasets[-1:], lam)),
        "textbook",
    ),
    "tuned_by_svd": (tuning(svd), "stable"),
    "tuned_by_normal_equations": (tuning(by_normal_equations), "textbook"),
    "shrunk_by_svd": (Candidate(fit=ones_beside_centred, intercept="shrunk"), "textbook"),
    "shrunk_standardised": (
        Candidate(
            fit=partial(ones_beside_centred, solve=by_normal_equations, scales=lambda X: X.std(0)),
            intercept="shrunk",
            standardize="population",
        ),
        "textbook",
    ),
    "shrunk_loo": (
        Candidate(loo=shrunk_loo, intercept="shrunk", accepts=lambda X, y: X.size < 2000),
        "textbook",
    ),
    "fraction_by_brent": (alone("fraction", by_norm(brent), supports=DOUBLE), "textbook"),
    "fraction_by_newton": (alone("fraction", by_norm(newton), supports=DOUBLE), "textbook"),
    "budget_with_intercept": (alone("budget", budget_with_intercept, supports=DOUBLE), "textbook"),
    "path_with_intercepts": (alone("path", path_with_intercepts), "stable"),
    "banded": (Candidate(fit=banded, supports=BANDS), "stable"),
    "over_spread": (Candidate(fit=over_spread, penalty="lam/sd_y"), "textbook"),
    "select_by_svd": (alone("select", select_by(loo_by_svd)), "textbook"),
}


def off(right, factor=1 + 1e-6):
    return lambda X, y, lam, *rest: right(X, y, lam * factor, *rest)


FAULTS = {
    "covariance_from_the_inverse_alone": alone("covariance", posterior_by_cholesky),
    "covariance_with_lam_off": alone("covariance", off(covariance_by_solve)),
    "covariance_ignores_weights": alone(
        "covariance", lambda X, y, lam, w: covariance_by_solve(X, y, lam, w**0)
    ),
    "covariance_changes_its_noise": alone(
        "covariance",
        lambda X, y, lam, w: standard_errors_with_ones(X, y, lam, w) * (1 + (len(y) < 5) / 9),
    ),
    "posterior_from_a_thin_svd": alone("posterior", thin_posterior),
    "posterior_with_jitter": alone(
        "posterior", lambda X, y, lam, w: posterior_by_cholesky(X, y, lam + 1e-6, w)
    ),
    "posterior_as_a_sandwich": alone("posterior", covariance_by_solve),
    "variance_of_uncentred_rows": alone(
        "variance",
        lambda X, y, lam, rows, w: quadratic(dense(rows, X), posterior_by_cholesky(X, y, lam, w)),
    ),
    "variance_from_a_thin_svd": alone(
        "variance",
        lambda X, y, lam, rows, w: quadratic(
            dense(rows, X) - centre(X, y, w)[2], thin_posterior(X, y, lam, w)
        ),
    ),
    "variance_with_lam_off": alone("variance", off(variance_by_cholesky)),
    "stream_penalises_each_batch": streaming(
        lambda batches, lam: stream_by_sums(batches, lam, 1.0)
    ),
    "stream_averages_batches": streaming(
        lambda batches, lam: stream_by_sums(
            batches, lam, weigh=lambda X: len(batches[0][0]) / len(X)
        )
    ),
    "stream_centres_each_batch": streaming(
        lambda batches, lam: stream_by_running_means(batches, lam, False)
    ),
    "stream_drops_a_last_single_row": streaming(
        lambda batches, lam: stream_by_sums(
            batches[:-1] if batches[1:] and len(batches[-1][1]) == 1 else batches, lam
        )
    ),
    "tuned_keeps_the_last_fit": tuning(svd, keeps=lambda best: -1, level_at=lambda best: -1),
    "tuned_is_off_by_one": tuning(svd, keeps=lambda best: max(best - 1, 0)),
    "tuned_keeps_the_first_intercept": tuning(svd, level_at=lambda best: 0),
    "shrunk_by_another_penalty": Candidate(
        fit=partial(ones_beside_centred, mean_penalty=1.001), intercept="shrunk"
    ),
    "refit_accumulates": last_of(stream_by_sums),
    "refit_keeps_the_first_fit": last_of(lambda datasets, lam: svd(*datasets[0], lam)),
    "refit_keeps_the_first_design": last_of(
        lambda datasets, lam: svd(datasets[0][0], datasets[1][1], lam)
    ),
    "fraction_rescales_least_squares": alone("fraction", shrunk_alike, supports=DOUBLE),
    "fraction_of_the_squared_norm": alone(
        "fraction", by_norm(lambda s, a, share: newton(s, a, share**0.5)), supports=DOUBLE
    ),
    "fraction_wrong_when_wide": alone(
        "fraction",
        lambda X, y, share, w: by_norm(newton)(X, y, share ** (1 + (X.shape[1] > len(X))), w),
        supports=DOUBLE,
    ),
    "fraction_trips_on_square_targets": alone("fraction", square_targets_refused, supports=DOUBLE),
    "fraction_erases_a_tiny_multiplier": alone(
        "fraction",
        by_norm(lambda *given: (lam := newton(*given)) * (lam > 1e-10)),
        supports=DOUBLE,
        accuracy=1e-3,
    ),
    "budget_loses_its_intercept": alone(
        "budget", lambda *given: budget_with_intercept(*given, 0.0), supports=DOUBLE
    ),
    "path_keeps_its_first_intercept": alone("path", lambda *given: path_with_intercepts(*given, 0)),
    "path_in_the_grids_type": Candidate(path=path_in_the_grids_type),
    "select_lets_nan_win_at_zero": Candidate(select=select_by_dual),
    "diagonal_in_lams_type": Candidate(fit=fill_in_lams_type),
    "bands_lost_with_many_targets": Candidate(
        fit=lambda X, y, lam: banded(X, y, lam, 1), supports=BANDS
    ),
    "constant_y_divided_by_its_spread": Candidate(
        fit=lambda X, y, lam: over_spread(X, y, lam, False), penalty="lam/sd_y"
    ),
}
