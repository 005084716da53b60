"""Correct fits, written in different ways. None uses ridgecheck's reference."""

import numpy as np
import scipy.linalg as sl
import scipy.sparse as sp

from ridgecheck import Candidate

EVERYTHING = frozenset(
    {"multi_target", "per_target_lam", "per_feature_lam", "sparse", "float32", "integer"}
)


def floats(X, y, w=None):
    """Dense floats, keeping float32, and weights of the same type."""
    X = X.toarray() if sp.issparse(X) else np.asarray(X)
    dtype = np.float32 if X.dtype == np.float32 else float
    return X.astype(dtype), y.astype(dtype), (np.ones(len(y)) if w is None else w).astype(dtype)


def rows_times(scale, values):
    return (values.T * scale).T


def centre(X, y, w):
    mx, my = w @ X / w.sum(), w @ y / w.sum()
    return rows_times(np.sqrt(w), X - mx), rows_times(np.sqrt(w), y - my), mx, my


def eye(size, like):
    return np.eye(size, dtype=like.dtype)


def generalised(raw):
    """A fit(X, y, lam, w) on floats and one lam, given every capability."""

    def fit(X, y, lam, sample_weight=None):
        X, y, w = floats(X, y, sample_weight)
        if np.ndim(lam) == 0:
            return raw(X, y, lam, w)
        if lam.shape == y.shape[1:]:
            fits = [raw(X, column, float(each), w) for column, each in zip(y.T, lam, strict=True)]
            return np.column_stack([coef for coef, _ in fits]), np.array([b0 for _, b0 in fits])
        scale = np.sqrt(lam / lam.min()).astype(X.dtype)
        coef, intercept = raw(X / scale, y, float(lam.min()), w)
        return (coef.T / scale).T, intercept

    return fit


def centred(core):
    def raw(X, y, lam, w):
        Z, t, mx, my = centre(X, y, w)
        coef = core(Z, t, lam)
        return coef, my - mx @ coef

    return generalised(raw)


def through_origin(core):
    def raw(X, y, lam, w):
        coef = core(rows_times(np.sqrt(w), X), rows_times(np.sqrt(w), y), lam)
        return coef, np.zeros(y.shape[1:])

    return generalised(raw)


def svd(Z, t, lam):
    U, s, Vt = sl.svd(Z, full_matrices=False)
    return Vt.T @ rows_times(s / (s * s + lam), U.T @ t)


def full_svd(Z, t, lam):
    U, s, Vt = sl.svd(Z, full_matrices=max(Z.shape) < 1000, lapack_driver="gesvd")
    return (Vt[: len(s)].T * (s / (s**2 + lam))) @ U[:, : len(s)].T @ t


def stacked(Z, t, lam):
    p = Z.shape[1]
    zeros = np.zeros((p, *t.shape[1:]), t.dtype)
    return np.vstack([Z, lam**0.5 * eye(p, Z)]), np.concatenate([t, zeros])


def pivoted_qr(Z, t, lam):
    A, b = stacked(Z, t, lam)
    order = np.argsort(-np.abs(A).max(axis=1))
    Q, R, pivots = sl.qr(A[order], mode="economic", pivoting=True)
    return sl.solve_triangular(R, Q.T @ b[order])[np.argsort(pivots)]


def plain_qr(Z, t, lam):
    A, b = stacked(Z, t, lam)
    Q, R = sl.qr(A, mode="economic")
    return sl.solve_triangular(R, Q.T @ b)


def stacked_lstsq(Z, t, lam):
    return sl.lstsq(*stacked(Z, t, lam))[0]


def primal_cholesky(Z, t, lam):
    return sl.cho_solve(sl.cho_factor(Z.T @ Z + lam * eye(Z.shape[1], Z)), Z.T @ t)


def dual_cholesky(Z, t, lam):
    return Z.T @ sl.cho_solve(sl.cho_factor(Z @ Z.T + lam * eye(len(Z), Z)), t)


def smaller_gram(Z, t, lam):
    return (primal_cholesky if Z.shape[1] <= len(Z) else dual_cholesky)(Z, t, lam)


def smaller_eigh(Z, t, lam):
    tall = Z.shape[1] <= len(Z)
    values, vectors = sl.eigh(Z.T @ Z if tall else Z @ Z.T)
    solved = vectors @ rows_times(1 / (values + lam), vectors.T @ (Z.T @ t if tall else t))
    return solved if tall else Z.T @ solved


def primal_lu(Z, t, lam):
    return np.linalg.solve(Z.T @ Z + lam * eye(Z.shape[1], Z), Z.T @ t)


def primal_inverse(Z, t, lam):
    return np.linalg.inv(Z.T @ Z + lam * eye(Z.shape[1], Z)) @ Z.T @ t


def primal_pinv(Z, t, lam):
    return np.linalg.pinv(Z.T @ Z + lam * eye(Z.shape[1], Z)) @ (Z.T @ t)


def primal_lstsq(Z, t, lam):
    return np.linalg.lstsq(Z.T @ Z + lam * eye(Z.shape[1], Z), Z.T @ t, rcond=None)[0]


def dual_pinvh(Z, t, lam):
    return Z.T @ (sl.pinvh(Z @ Z.T + lam * eye(len(Z), Z)) @ t)


def cholesky_or_svd(Z, t, lam):
    """Falls back from one correct method to another."""
    try:
        return primal_cholesky(Z, t, lam)
    except np.linalg.LinAlgError:
        return svd(Z, t, lam)


def refined(Z, t, lam):
    """Refinement, which stops converging as the condition number nears 1/u."""
    factors, coef = sl.lu_factor(Z.T @ Z + lam * eye(Z.shape[1], Z)), 0 * (Z.T @ t)
    for _ in range(6):
        coef = coef + sl.lu_solve(factors, Z.T @ (t - Z @ coef) - lam * coef, check_finite=False)
    return coef


def dual_inverse(Z, t, lam):
    return Z.T @ sl.inv(Z @ Z.T + lam * eye(len(Z), Z)) @ t


def woodbury(Z, t, lam):
    inner = np.linalg.solve(Z @ Z.T + lam * eye(len(Z), Z), Z @ (Z.T @ t))
    return (Z.T @ t - Z.T @ inner) / lam


def with_ones(X):
    return np.column_stack([np.ones(len(X), X.dtype), X])


def ones_system(X, lam, w):
    A = with_ones(X)
    return A, rows_times(w, A).T @ A + np.diag(np.r_[0, np.full(X.shape[1], lam)].astype(X.dtype))


def ones_solve(X, y, lam, w):
    A, system = ones_system(X, lam, w)
    theta = np.linalg.solve(system, A.T @ rows_times(w, y))
    return theta[1:], theta[0]


def ones_inverse(X, y, lam, w):
    A, system = ones_system(X, lam, w)
    theta = np.linalg.inv(system) @ A.T @ rows_times(w, y)
    return theta[1:], theta[0]


def ones_qr(X, y, lam, w):
    """Pivoted QR of the normal equations, with the ones last."""
    A, system = ones_system(X, lam, w)
    Q, R, pivots = sl.qr(system[::-1, ::-1], pivoting=True)
    theta = sl.solve_triangular(R, Q.T @ (A.T @ rows_times(w, y))[::-1])[np.argsort(pivots)][::-1]
    return theta[1:], theta[0]


def ones_lstsq(X, y, lam, w):
    A, b = stacked(rows_times(np.sqrt(w), with_ones(X)), rows_times(np.sqrt(w), y), lam)
    theta = np.linalg.lstsq(np.delete(A, len(X), 0), np.delete(b, len(X), 0), rcond=None)[0]
    return theta[1:], theta[0]


def ones_last_pinv(X, y, lam, w):
    A, b = stacked(rows_times(np.sqrt(w), with_ones(X)[:, ::-1]), rows_times(np.sqrt(w), y), lam)
    theta = (np.linalg.pinv(A[:-1]) @ b[:-1])[::-1]
    return theta[1:], theta[0]


def sufficient_statistics(X, y, lam, w):
    total, sx, sy = w.sum(), w @ X, w @ y
    gram = rows_times(w, X).T @ X - np.outer(sx, sx / total)
    moment = rows_times(w, X).T @ y - np.multiply.outer(sx, sy / total)
    coef = np.linalg.solve(gram + lam * eye(len(gram), X), moment)
    return coef, (sy - sx @ coef) / total


def centred_kernel(X, y, lam, w):
    """Centres the Gram matrix of the raw rows, with the weights on one side only."""
    H = eye(len(X), X) - w / w.sum()
    alpha = np.linalg.solve(
        rows_times(w, H @ (X @ X.T) @ H.T) + lam * eye(len(X), X), rows_times(w, H @ y)
    )
    coef = (H @ X).T @ alpha
    return coef, w @ (y - X @ coef) / w.sum()


def raw_rows_times_alpha(X, y, lam, w):
    """The dual weights sum to zero, so the rows need no centring in the last product."""
    Z, t, mx, my = centre(X, y, w)
    coef = X.T @ rows_times(np.sqrt(w), np.linalg.solve(Z @ Z.T + lam * eye(len(Z), Z), t))
    return coef, my - mx @ coef


def bordered_system(X, lam, w):
    system = np.pad(rows_times(w, X @ X.T) + lam * eye(len(X), X), (0, 1))
    system[:-1, -1], system[-1, :-1] = w, 1
    return system


def bordered_dual(X, y, lam, w):
    """The intercept as the multiplier of the constraint that the dual weights sum to zero."""
    right_side = np.concatenate([rows_times(w, y), 0 * y[:1]])
    solution = np.linalg.solve(bordered_system(X, lam, w), right_side)
    return X.T @ solution[:-1], solution[-1]


def response_left_uncentred(X, y, lam, w):
    Z, _, mx, my = centre(X, y, w)
    coef = smaller_gram(Z, rows_times(np.sqrt(w), y), lam)
    return coef, my - mx @ coef


def recursive(Z, t, lam):
    """One Sherman-Morrison update for each row."""
    inverse = eye(Z.shape[1], Z) / lam
    for row in Z:
        image = inverse @ row
        inverse -= np.outer(image / (1 + row @ image), image)
    return inverse @ (Z.T @ t)


def diagonal_penalty(X, y, lam, sample_weight=None):
    """A penalty per feature in raw coordinates, through least squares on the stacked system."""
    Z, t, mx, my = centre(*floats(X, y, sample_weight))
    roots = np.diag(np.sqrt(lam) * np.ones(Z.shape[1]))
    coef = np.linalg.lstsq(np.vstack([Z, roots]), np.append(t, 0 * mx), rcond=None)[0]
    return coef, my - mx @ coef


def minimum_norm_lstsq(Z, t, lam):
    return np.linalg.lstsq(*(stacked(Z, t, lam) if lam else (Z, t)), rcond=None)[0]


def minimum_norm_pinv(Z, t, lam):
    return svd(Z, t, lam) if lam else np.linalg.pinv(Z) @ t


def mean_loss(X, y, lam, w):
    Z, t, mx, my = centre(X, y, w / w.sum())
    coef = smaller_gram(Z, t, lam)
    return coef, my - mx @ coef


def penalised_ones(X, y, lam, w):
    theta = smaller_gram(rows_times(np.sqrt(w), with_ones(X)), rows_times(np.sqrt(w), y), lam)
    return theta[1:], theta[0]


def standardised(X, y, lam, w, ddof=0):
    Z, t, mx, my = centre(X, y, w)
    spread = np.sqrt((Z * Z).sum(axis=0) / (w.sum() - ddof))
    coef = rows_times(1 / spread, svd(Z / spread, t, lam))
    return coef, my - mx @ coef


def raw_sample_variance(X, y, lam, w):
    """Standardising as a diagonal penalty, with the variance taken in one pass."""
    Z, t, mx, my = centre(X, y, w)
    variance = (w @ (X * X) - w.sum() * mx * mx) / (w.sum() - 1)
    coef = np.linalg.solve(Z.T @ Z + lam * np.diag(variance), Z.T @ t)
    return coef, my - mx @ coef


def response_scaled(X, y, lam, w):
    if not np.ptp(y[w > 0]):
        return np.zeros(X.shape[1]), y[w > 0][0]
    spread = np.sqrt(np.cov(y, aweights=w, ddof=0))
    coef, intercept = mean_loss(X, y / spread, lam / spread, w)
    return coef * spread, intercept * spread


def _all(fit, **fields):
    return Candidate(fit=fit, **{"supports": EVERYTHING, **fields})


_MINIMUM_NORM = {"zero_lam", "multi_target", "integer", "sparse"}

# Each with the grade that it should get.
FITS = {
    "svd": (_all(centred(svd)), "stable"),
    "full_svd": (_all(through_origin(full_svd), intercept="none"), "stable"),
    "pivoted_qr": (_all(centred(pivoted_qr)), "stable"),
    "plain_qr": (_all(centred(plain_qr)), "direct"),
    "stacked_lstsq": (_all(through_origin(stacked_lstsq), intercept="none"), "direct"),
    "smaller_gram": (_all(centred(smaller_gram)), "direct"),
    "smaller_eigh": (_all(centred(smaller_eigh)), "direct"),
    "primal_cholesky": (_all(centred(primal_cholesky)), "textbook"),
    "dual_cholesky": (_all(centred(dual_cholesky)), "textbook"),
    "primal_lu": (Candidate(fit=primal_lu), "textbook"),
    "primal_inverse": (_all(centred(primal_inverse)), "textbook"),
    "primal_pinv": (_all(centred(primal_pinv)), "textbook"),
    "primal_lstsq": (_all(centred(primal_lstsq)), "textbook"),
    "dual_pinvh": (_all(centred(dual_pinvh)), "textbook"),
    "cholesky_or_svd": (_all(centred(cholesky_or_svd)), "textbook"),
    "refined": (_all(centred(refined)), "direct"),
    "ones_qr": (_all(generalised(ones_qr)), "textbook"),
    "dual_inverse": (_all(through_origin(dual_inverse), intercept="none"), "textbook"),
    "woodbury": (_all(centred(woodbury)), "textbook"),
    "ones_solve": (_all(generalised(ones_solve)), "textbook"),
    "ones_inverse": (_all(generalised(ones_inverse)), "textbook"),
    "ones_lstsq": (_all(generalised(ones_lstsq)), "textbook"),
    "ones_last_pinv": (_all(generalised(ones_last_pinv)), "textbook"),
    "sufficient_statistics": (_all(generalised(sufficient_statistics)), "textbook"),
    "centred_kernel": (_all(generalised(centred_kernel)), "textbook"),
    "raw_rows_times_alpha": (_all(generalised(raw_rows_times_alpha)), "textbook"),
    "bordered_dual": (_all(generalised(bordered_dual)), "textbook"),
    "response_left_uncentred": (_all(generalised(response_left_uncentred)), "textbook"),
    "recursive": (_all(centred(recursive)), "textbook"),
    "diagonal_penalty": (_all(diagonal_penalty, supports={"per_feature_lam"}), "direct"),
    "minimum_norm_lstsq": (_all(centred(minimum_norm_lstsq), supports=_MINIMUM_NORM), "direct"),
    "minimum_norm_pinv": (_all(centred(minimum_norm_pinv), supports=_MINIMUM_NORM), "stable"),
    "mean_loss": (_all(generalised(mean_loss), penalty="mean"), "direct"),
    "squared_penalty": (
        Candidate(fit=lambda X, y, damp: svd(X, y, damp * damp), penalty="squared"),
        "stable",
    ),
    "penalised_ones": (
        _all(
            generalised(penalised_ones),
            intercept="penalized",
            supports=EVERYTHING - {"per_feature_lam"},
        ),
        "direct",
    ),
    "standardised": (
        _all(generalised(standardised), standardize="population", supports={"multi_target"}),
        "stable",
    ),
    "raw_sample_variance": (
        Candidate(fit=generalised(raw_sample_variance), standardize="sample"),
        "textbook",
    ),
    "response_scaled": (
        Candidate(
            fit=generalised(response_scaled),
            penalty=lambda lam, X, y, w: lam * w.sum() / np.sqrt(np.cov(y, aweights=w, ddof=0)),
        ),
        "direct",
    ),
}
