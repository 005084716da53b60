"""Correct versions of the other operations, each with a free intercept unless it says not."""

import numpy as np
import scipy.linalg as sl
from scipy.optimize import brentq

from ridgecheck import Candidate
from ridgecheck.operations import named
from tests.zoo import correct_fits as fits
from tests.zoo.correct_fits import centre, eye, floats, ones_system, rows_times, with_ones


def on_floats(raw):
    """An operation(X, y, ..., w) on dense floats, given the public signature."""

    def operation(X, y, *arguments, sample_weight=None):
        X, y, w = floats(X, y, sample_weight)
        return raw(X, y, *arguments, w)

    return operation


def dense(rows, like):
    return (rows.toarray() if hasattr(rows, "toarray") else rows).astype(like.dtype)


def predict_by_svd(X, y, lam, X_new, w):
    Z, t, mx, my = centre(X, y, w)
    return (dense(X_new, X) - mx) @ fits.svd(Z, t, lam) + my


def predict_by_inner_products(X, y, lam, X_new, w):
    Z, t, mx, my = centre(X, y, w)
    return (dense(X_new, X) - mx) @ Z.T @ np.linalg.solve(Z @ Z.T + lam * eye(len(Z), Z), t) + my


def predict_by_inverse(X, y, lam, X_new, w):
    A, system = ones_system(X, lam, w)
    return with_ones(dense(X_new, X)) @ np.linalg.inv(system) @ A.T @ rows_times(w, y)


def predict_by_centred_kernel(X, y, lam, X_new, w):
    shares, K, cross = w / w.sum(), X @ X.T, dense(X_new, X) @ X.T
    cross = cross - shares @ K
    return (cross - (cross @ shares)[:, None]) @ kernel_centred(K, y, lam, w) + shares @ y


def dual_by_solve(X, y, lam, w):
    Z, t, _, _ = centre(X, y, w)
    return rows_times(np.sqrt(w), sl.solve(Z @ Z.T + lam * eye(len(Z), Z), t, assume_a="pos"))


def dual_by_full_svd(X, y, lam):
    """Without an intercept or weights."""
    U, s, _ = sl.svd(X, full_matrices=len(X) > X.shape[1])
    return U @ (U.T @ y / (np.pad(s, (0, len(U) - len(s))) ** 2 + lam))


def dual_by_smaller_gram(X, y, lam):
    if X.shape[1] <= len(X):
        return (y - X @ fits.primal_cholesky(X, y, lam)) / lam
    return sl.solve(X @ X.T + lam * eye(len(X), X), y, assume_a="pos")


def dual_by_inverse(X, y, lam, w):
    Xc, yc = X - w @ X / w.sum(), y - w @ y / w.sum()
    return np.linalg.inv(rows_times(w, Xc @ Xc.T) + lam * eye(len(X), X)) @ rows_times(w, yc)


def dual_by_pinv(X, y, lam, w):
    return kernel_by_pinv(X @ X.T, y, lam, w)


def dual_by_residuals(X, y, lam, w):
    coef, intercept = fits.ones_solve(X, y, lam, w)
    return rows_times(w, y - X @ coef - intercept) / lam


def kernel_by_eigh(K, y, lam, w):
    root = np.sqrt(w)
    # SciPy's default driver can return vectors that are 6e-7 from orthogonal, which is a fault.
    values, vectors = sl.eigh(K * np.outer(root, root), driver="evd")
    along = rows_times(1 / (np.maximum(values, 0) + lam), vectors.T @ rows_times(root, y))
    return rows_times(root, vectors @ along)


def kernel_by_lu(K, y, lam):
    return np.linalg.solve(K + lam * eye(len(K), K), y)


def kernel_by_inverse(K, y, lam, w):
    return np.linalg.inv(rows_times(w, K) + lam * eye(len(K), K)) @ rows_times(w, y)


def kernel_by_pinv(K, y, lam, w):
    return np.linalg.pinv(rows_times(w, K) + lam * eye(len(K), K)) @ rows_times(w, y)


def kernel_centred(K, y, lam, w):
    H = eye(len(K), K) - w / w.sum()
    return np.linalg.solve(rows_times(w, H @ K @ H.T) + lam * eye(len(K), K), rows_times(w, H @ y))


def tikhonov_by_lstsq(X, y, Gamma, w):
    Z, t, mx, my = centre(X, y, w)
    zeros = np.zeros((len(Gamma), *y.shape[1:]), y.dtype)
    coef = sl.lstsq(np.vstack([Z, Gamma]), np.concatenate([t, zeros]))[0]
    return coef, my - mx @ coef


def tikhonov_by_inverse(X, y, Gamma, w):
    return np.linalg.inv(rows_times(w, X).T @ X + Gamma.T @ Gamma) @ X.T @ rows_times(w, y)


def path_by_eigh(X, y, lams, w):
    Z, t, _, _ = centre(X, y, w)
    values, vectors = np.linalg.eigh(Z.T @ Z)
    along = vectors.T @ (Z.T @ t)
    return np.array([vectors @ rows_times(1 / (values + lam), along) for lam in lams])


def path_by_loop(X, y, lams, w):
    Z, t, _, _ = centre(X, y, w)
    return [fits.smaller_gram(Z, t, float(lam)) for lam in lams]


def hat_by_inverse(X, lam, w):
    A, system = ones_system(X, lam, w)
    return A @ np.linalg.inv(system) @ rows_times(w, A).T


def hat_by_kernel(X, lam, w):
    Xc = X - w @ X / w.sum()
    K = Xc @ rows_times(w, Xc).T
    return K @ np.linalg.inv(K + lam * eye(len(X), X)) + w / w.sum()


def loo_by(hat):
    def loo(X, y, lam, w):
        H = hat(X, lam, w)
        return rows_times(1 / (1 - np.diag(H)), y - H @ y)

    return loo


def loo_by_svd(X, y, lam, w):
    Z, t, mx, my = centre(X, y, w)
    U, s, _ = sl.svd(Z, full_matrices=False)
    leverages = (U * U) @ (s * s / (s * s + lam)) + w / w.sum()
    return rows_times(1 / (1 - leverages), y - my - (X - mx) @ fits.svd(Z, t, lam))


def loo_by_full_svd(X, y, lam):
    """Without an intercept or weights, like the next three. Nothing is subtracted."""
    U, s, _ = sl.svd(X, full_matrices=len(X) > X.shape[1])
    shares = lam / (np.pad(s, (0, len(U) - len(s))) ** 2 + lam)
    return U @ (shares * (U.T @ y)) / (U * U @ shares)


def loo_by_subtraction(X, y, lam):
    U, s, _ = sl.svd(X, full_matrices=False)
    kept = s * s / (s * s + lam)
    return (y - U @ (kept * (U.T @ y))) / (1 - U * U @ kept)


def loo_by_smaller_gram(X, y, lam):
    if X.shape[1] < len(X):
        factor = sl.cholesky(X.T @ X + lam * eye(X.shape[1], X), lower=True)
        half = sl.solve_triangular(factor, X.T, lower=True)
        return (y - half.T @ (half @ y)) / (1 - np.sum(half * half, axis=0))
    factor = sl.cholesky(X @ X.T + lam * eye(len(X), X), lower=True)
    half = sl.solve_triangular(factor, eye(len(X), X), lower=True)
    return half.T @ (half @ y) / np.sum(half * half, axis=0)


def loo_by_dual_inverse(X, y, lam):
    inverse = np.linalg.inv(X @ X.T + lam * eye(len(X), X))
    return rows_times(1 / np.diag(inverse), inverse @ y)


def loo_by_bordered_inverse(X, y, lam):
    inverse = np.linalg.inv(fits.bordered_system(X, lam, np.ones(len(X))))[:-1, :-1]
    return inverse @ y / np.diag(inverse)


def loo_by_stacked_qr(X, y, lam):
    A = np.delete(fits.stacked(with_ones(X), y, lam)[0], len(X), axis=0)
    Q = np.linalg.qr(A)[0][: len(X)]
    return (y - Q @ (Q.T @ y)) / (1 - np.sum(Q * Q, axis=1))


def loo_by_downdated_inverse(X, y, lam):
    inverse, residuals = np.linalg.pinv(X.T @ X + lam * np.eye(X.shape[1])), []
    for row, response in zip(X, y, strict=True):
        image = inverse @ row
        without = inverse + np.outer(image, image) / (1 - row @ image)
        residuals.append(response - row @ without @ (X.T @ y - row * response))
    return residuals


def held_out(X, y, lam, w, fold, fit=fits.centred(fits.smaller_gram)):  # noqa: B008
    training = np.setdiff1d(np.arange(len(y)), fold)
    coef, intercept = fit(X[training], y[training], lam, w[training])
    return y[fold] - X[fold] @ coef - intercept


def loo_by_refits(X, y, lam, w):
    return np.concatenate([held_out(X, y, lam, w, [row]) for row in range(len(y))])


def loo_by_standardised_refits(X, y, lam, w):
    def fit(X, y, lam, w):
        return fits.standardised(X, y, lam * w.sum(), w)

    return np.concatenate([held_out(X, y, lam, w, [row], fit) for row in range(len(y))])


def gcv_by(hat):
    def gcv(X, y, lam, w):
        H, n = hat(X, lam, w), len(y)
        return np.sum(w @ (y - H @ y) ** 2) / n / (1 - np.trace(H) / n) ** 2

    return gcv


def gcv_by_spectrum(X, y, lam, w):
    Z, t, _, _ = centre(X, y, w)
    U, s, _ = sl.svd(Z, full_matrices=False)
    along, n = U.T @ t, len(y)
    rss = np.sum(t * t) - np.sum(along**2) + np.sum(rows_times(lam / (s * s + lam), along) ** 2)
    return n * rss / (n - 1 - np.sum(s * s / (s * s + lam))) ** 2


def gcv_by_smaller_gram(X, y, lam):
    rss = np.sum((lam * dual_by_smaller_gram(X, y, lam)) ** 2)
    return len(y) * rss / (len(y) - df_by_smaller_gram(X, y, lam)) ** 2


def gcv_by_fit(X, y, lam, w):
    coef, intercept = fits.ones_last_pinv(X, y, lam, w)
    spare = len(y) - df_by_singular_values(X, y, lam, w)
    return len(y) * np.sum(w @ (y - X @ coef - intercept) ** 2) / spare**2


def gcv_by_expansion(X, y, lam):
    A, system = ones_system(X, lam, np.ones(len(y)))
    theta, df = np.linalg.solve(system, A.T @ y), np.trace(np.linalg.solve(system, A.T @ A))
    rss = y @ y - 2 * theta @ (A.T @ y) + theta @ (A.T @ A) @ theta
    return len(y) * rss / (len(y) - df) ** 2


def gcv_by_eigh(X, y, lam, w):
    Z, t, _, _ = centre(X, y, w)
    values, vectors = np.linalg.eigh(Z.T @ Z)
    along = (vectors.T @ (Z.T @ t)) ** 2
    rss = np.sum(t * t) - np.sum((values + 2 * lam) / (values + lam) / (values + lam) @ along)
    return len(y) * rss / (len(y) - 1 - np.sum(values / (values + lam))) ** 2


def df_by_singular_values(X, y, lam, w):
    s = sl.svdvals(centre(X, y, w)[0])
    return 1 + np.sum(s * s / (s * s + lam))


def df_by_smaller_gram(X, y, lam):
    values = np.linalg.eigvalsh(X.T @ X if X.shape[1] <= len(X) else X @ X.T)
    return np.sum(values / (values + lam))


def df_by_inverse(X, y, lam, w):
    Z, p = centre(X, y, w)[0], X.shape[1]
    return 1 + p - lam * np.trace(np.linalg.inv(Z.T @ Z + lam * eye(p, Z)))


def df_by(hat):
    return lambda X, y, lam, w: np.trace(hat(X, lam, w))


def select_by(loo, weighted=True):
    def select(X, y, lams, w):
        shares = w if weighted else np.ones(len(y))
        return lams[np.argmin([np.sum(shares @ loo(X, y, float(lam), w) ** 2) for lam in lams])]

    return select


def fitted_from_residuals(X, y, lam):
    return y - (y - X @ fits.svd(X, y, lam))


def fitted_by(predict):
    return lambda X, y, lam, w: predict(X, y, lam, X, w)


def loo_mse_by(loo):
    return lambda X, y, lam, w: np.average(loo(X, y, lam, w) ** 2, axis=0, weights=w).mean()


def loo_path_by(loo):
    return lambda X, y, lams, w: np.array([loo(X, y, float(lam), w) for lam in lams])


def loo_path_by_eigh(X, y, lams, w):
    Z, t, mx, my = centre(X, y, w)
    values, vectors = np.linalg.eigh(Z.T @ Z)
    scores, along, path = (X - mx) @ vectors, vectors.T @ (Z.T @ t), []
    for lam in lams:
        slack = 1 - w * (scores**2 @ (1 / (values + lam))) - w / w.sum()
        path.append(rows_times(1 / slack, y - my - scores / (values + lam) @ along))
    return np.array(path)


def fold_mse(errors, w):
    return np.mean(w @ errors**2 / w.sum())


def cv_by_refits(X, y, lam, folds, w):
    return [fold_mse(held_out(X, y, lam, w, fold), w[fold]) for fold in folds]


def pooled(errors, folds, w):
    return fold_mse(np.concatenate(errors), w[np.concatenate(folds)])


def cv_by_downdating(X, y, lam, folds, w):
    A, system = ones_system(X, lam, w)
    weighted, errors = rows_times(w, A), []
    for fold in folds:
        moment = weighted.T @ y - weighted[fold].T @ y[fold]
        theta = np.linalg.solve(system - weighted[fold].T @ A[fold], moment)
        errors.append(y[fold] - A[fold] @ theta)
    return pooled(errors, folds, w)


def cv_by_hat_blocks(X, y, lam, folds, w):
    rest = eye(len(X), X) - hat_by_inverse(X, lam, w)
    return pooled([np.linalg.solve(rest[np.ix_(f, f)], rest[f] @ y) for f in folds], folds, w)


def spectral_parts(X, y, w):
    Z, t, _, _ = centre(X, y, w)
    U, s, Vt = np.linalg.svd(Z, full_matrices=False)
    kept = s > 1e-15 * max(Z.shape) * np.linalg.norm(rows_times(np.sqrt(w), X))
    return s[kept], (U.T @ t)[kept], Vt[kept]


def budget_by_brent(X, y, gamma, w):
    s, along, Vt = spectral_parts(X, y, w)
    if gamma == 0:
        return np.zeros(X.shape[1]), np.inf

    def excess(lam):
        return np.sum((s * along / (s * s + lam)) ** 2) - gamma

    lam = 0.0
    if excess(0) > 0:
        lam = brentq(
            excess,
            0,
            2 * np.linalg.norm(s * along) / gamma**0.5,
            xtol=1e-300,
            rtol=1e-12,
            maxiter=500,
        )
    return Vt.T @ (s * along / (s * s + lam)), lam


def budget_by_bisection(X, y, gamma, w):
    Z, t, _, _ = centre(X, y, w)
    s, along, Vt = spectral_parts(X, y, w)
    shortest = Vt.T @ (along / s)
    if shortest @ shortest <= gamma or gamma == 0:
        return shortest * (gamma > 0), 0.0
    gram, moment = Z.T @ Z, Z.T @ t
    low, high = 0.0, np.linalg.norm(moment) / gamma**0.5
    for _ in range(100):
        lam = (low + high) / 2
        coef = np.linalg.solve(gram + lam * np.eye(len(gram)), moment)
        low, high = (lam, high) if coef @ coef > gamma else (low, lam)
        if high - low <= 1e-10 * high or high < 1e-14 * s[-1] ** 2:
            break
    return coef, lam


def budget_by_newton(X, y, gamma):
    """Without an intercept, from the eigenvalues of X'X, with a pseudoinverse if it is slack."""
    shortest = np.linalg.pinv(X) @ y
    if gamma == 0 or shortest @ shortest <= gamma:
        return shortest * (gamma > 0), 0.0
    values, vectors = np.linalg.eigh(X.T @ X)
    values, along = np.maximum(values, 0), vectors.T @ (X.T @ y)
    lam = 1e-16 * values[-1]
    for _ in range(100):
        coef = along / (values + lam)
        size = np.linalg.norm(coef)
        step = (size / gamma**0.5 - 1) / np.sum((coef / size) ** 2 / (values + lam))
        lam = max(lam + step, lam / 2)
    return vectors @ (along / (values + lam)), lam


SUPPORTS = frozenset({"sample_weight", "multi_target", "sparse", "float32", "integer"})


def alone(operation, raw, **fields):
    fields = {"intercept": "free", "supports": SUPPORTS, **fields}
    fields["supports"] = named(operation).capabilities & set(fields["supports"])
    return Candidate(**{operation: on_floats(raw)}, **fields)


_DOUBLE = SUPPORTS - {"float32"}
# Each with the worst grade that its method can earn.
OPERATIONS = {
    "predict_by_svd": (alone("predict", predict_by_svd), "stable"),
    "predict_by_inner_products": (alone("predict", predict_by_inner_products), "textbook"),
    "predict_by_inverse": (alone("predict", predict_by_inverse), "textbook"),
    "predict_by_centred_kernel": (alone("predict", predict_by_centred_kernel), "textbook"),
    "dual_by_solve": (alone("dual", dual_by_solve), "direct"),
    "dual_by_full_svd": (Candidate(dual=dual_by_full_svd), "stable"),
    "dual_by_smaller_gram": (Candidate(dual=dual_by_smaller_gram), "direct"),
    "dual_by_inverse": (alone("dual", dual_by_inverse), "textbook"),
    "dual_by_pinv": (alone("dual", dual_by_pinv, intercept="none"), "textbook"),
    "dual_by_residuals": (alone("dual", dual_by_residuals), "textbook"),
    "kernel_by_eigh": (alone("kernel", kernel_by_eigh, intercept="none"), "direct"),
    "kernel_by_lu": (Candidate(kernel=kernel_by_lu), "stable"),
    "kernel_by_inverse": (alone("kernel", kernel_by_inverse, intercept="none"), "textbook"),
    "kernel_by_pinv": (alone("kernel", kernel_by_pinv, intercept="none"), "textbook"),
    "kernel_centred": (alone("kernel", kernel_centred), "textbook"),
    "tikhonov_by_lstsq": (alone("tikhonov", tikhonov_by_lstsq), "direct"),
    "tikhonov_by_inverse": (alone("tikhonov", tikhonov_by_inverse, intercept="none"), "textbook"),
    "path_by_eigh": (alone("path", path_by_eigh), "textbook"),
    "path_by_loop": (alone("path", path_by_loop), "direct"),
    "loo_by_inverse": (alone("loo", loo_by(hat_by_inverse)), "textbook"),
    "loo_by_kernel": (alone("loo", loo_by(hat_by_kernel)), "textbook"),
    "loo_by_svd": (alone("loo", loo_by_svd), "direct"),
    "loo_by_full_svd": (Candidate(loo=loo_by_full_svd), "stable"),
    "loo_by_subtraction": (Candidate(loo=loo_by_subtraction), "direct"),
    "loo_by_smaller_gram": (Candidate(loo=loo_by_smaller_gram), "direct"),
    "loo_by_dual_inverse": (
        Candidate(loo=loo_by_dual_inverse),
        "textbook",
    ),
    "loo_by_bordered_inverse": (
        Candidate(loo=loo_by_bordered_inverse, intercept="free"),
        "textbook",
    ),
    "loo_by_stacked_qr": (Candidate(loo=loo_by_stacked_qr, intercept="free"), "textbook"),
    "loo_by_downdated_inverse": (Candidate(loo=loo_by_downdated_inverse), "textbook"),
    "loo_by_refits": (
        alone("loo", loo_by_refits, supports=SUPPORTS | {"per_target_lam", "per_feature_lam"}),
        "direct",
    ),
    "loo_by_standardised_refits": (
        alone(
            "loo",
            loo_by_standardised_refits,
            penalty="mean",
            standardize="population",
            supports=_DOUBLE,
        ),
        "stable",
    ),
    "fitted_by_svd": (alone("fitted", fitted_by(predict_by_svd)), "direct"),
    "fitted_from_residuals": (Candidate(fitted=fitted_from_residuals), "textbook"),
    "fitted_by_inverse": (alone("fitted", fitted_by(predict_by_inverse)), "textbook"),
    "loo_mse_by_svd": (alone("loo_mse", loo_mse_by(loo_by_svd)), "direct"),
    "loo_mse_by_inverse": (alone("loo_mse", loo_mse_by(loo_by(hat_by_inverse))), "textbook"),
    "loo_path_by_svd": (alone("loo_path", loo_path_by(loo_by_svd)), "direct"),
    "loo_path_by_eigh": (alone("loo_path", loo_path_by_eigh), "textbook"),
    "gcv_by_inverse": (alone("gcv", gcv_by(hat_by_inverse)), "textbook"),
    "gcv_by_kernel": (alone("gcv", gcv_by(hat_by_kernel)), "textbook"),
    "gcv_by_spectrum": (alone("gcv", gcv_by_spectrum), "textbook"),
    "gcv_by_smaller_gram": (Candidate(gcv=gcv_by_smaller_gram), "direct"),
    "gcv_by_fit": (alone("gcv", gcv_by_fit), "textbook"),
    "gcv_by_expansion": (Candidate(gcv=gcv_by_expansion, intercept="free"), "textbook"),
    "gcv_by_eigh": (alone("gcv", gcv_by_eigh, supports=_DOUBLE), "textbook"),
    "df_by_singular_values": (alone("df", df_by_singular_values), "stable"),
    "df_by_smaller_gram": (Candidate(df=df_by_smaller_gram), "direct"),
    "df_by_inverse": (alone("df", df_by_inverse), "textbook"),
    "df_by_hat": (alone("df", df_by(hat_by_inverse)), "textbook"),
    "df_by_kernel": (alone("df", df_by(hat_by_kernel)), "textbook"),
    "select_by_inverse": (alone("select", select_by(loo_by(hat_by_inverse))), "textbook"),
    "select_by_refits": (alone("select", select_by(loo_by_refits, weighted=False)), "direct"),
    "cv_by_refits": (alone("cv", cv_by_refits), "direct"),
    "cv_by_downdating": (alone("cv", cv_by_downdating), "textbook"),
    "cv_by_hat_blocks": (alone("cv", cv_by_hat_blocks), "textbook"),
    "budget_by_newton": (Candidate(budget=budget_by_newton), "textbook"),
    "budget_by_brent": (alone("budget", budget_by_brent, supports=_DOUBLE), "textbook"),
    "budget_by_bisection": (alone("budget", budget_by_bisection, supports=_DOUBLE), "textbook"),
}

# One candidate with every operation, so that the checks of agreement run.
ALL_OPERATIONS = {
    "fit": fits.ones_solve,
    "predict": predict_by_inner_products,
    "dual": dual_by_solve,
    "kernel": kernel_by_inverse,
    "tikhonov": tikhonov_by_lstsq,
    "path": path_by_eigh,
    "loo": loo_by_svd,
    "fitted": fitted_by(predict_by_svd),
    "loo_mse": loo_mse_by(loo_by_svd),
    "loo_path": loo_path_by(loo_by_svd),
    "gcv": gcv_by(hat_by_inverse),
    "df": df_by_singular_values,
    "select": select_by(loo_by_svd),
    "cv": cv_by_refits,
    "budget": budget_by_brent,
}
OPERATIONS["every_operation"] = (
    Candidate(
        **{name: on_floats(raw) for name, raw in ALL_OPERATIONS.items()},
        supports={"sample_weight", "multi_target"},
    ),
    "textbook",
)
