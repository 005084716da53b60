"""Why each library fails, with a reproduction that needs only that library."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ridgecheck.results import Finding

Test = Callable[[Finding], bool]


class Cause(NamedTuple):
    title: str
    explains: Mapping[str, Test]  # which findings of each candidate
    text: str
    code: str  # one statement to a line
    upstream: str = ""
    language: str = "python"


def _is_wrong(finding: Finding) -> bool:
    return finding.violation.kind == "value"


def _raises(words: str) -> Test:
    return lambda finding: words in finding.violation.message


def _has_weights(finding: Finding) -> bool:
    return finding.problem.sample_weight is not None


def _has_tiny_spread(finding: Finding) -> bool:
    return _is_wrong(finding) and bool(finding.problem.X.std(axis=0).min() < 1e-6)


def _has_dependent_columns(finding: Finding) -> bool:
    X = finding.problem.X
    return _is_wrong(finding) and bool(np.linalg.matrix_rank(X) < X.shape[1] < len(X))


def _has_integers(finding: Finding) -> bool:
    return finding.problem.X.dtype.kind in "iu"


def _has_unreached_directions(finding: Finding) -> bool:
    rows, columns = finding.problem.X.shape
    return _is_wrong(finding) and rows < columns and np.ndim(finding.problem.lam) == 1


def _is_a_choice(finding: Finding) -> bool:
    return _is_wrong(finding) and finding.problem.operation.name == "select"


def _stops_early(finding: Finding) -> bool:
    return _is_wrong(finding) and not _has_weights(finding)


_SAG = ("sklearn.ridge_sag", "sklearn.ridge_saga")
# Failures that are no news to a maintainer. Their rows' sentences account for them.
MINOR: dict[str, tuple[Test, ...]] = dict.fromkeys(
    _SAG, (_stops_early, _raises("step_size * alpha_scaled == 1"))
)

CAUSES = (
    Cause(
        "scikit-learn: sag and saga with weights",
        dict.fromkeys(_SAG, _has_weights),
        "The step size ignores the weights, so weights above 1 can make either solver diverge.",
        """
        from sklearn.linear_model import Ridge
        X, y, weights = [[0], [0], [0], [3]], [0, 0, 0, 1], [3, 1, 1, 3]
        print(Ridge(solver="saga", random_state=0).fit(X, y, weights).coef_)
        print(Ridge(solver="cholesky").fit(X, y, weights).coef_)
        """,
        "https://github.com/scikit-learn/scikit-learn/issues/31536",
    ),
    Cause(
        "scikit-learn: svd on tiny values",
        {"sklearn.ridge_svd": _has_tiny_spread},
        "Singular values under a fixed cutoff are dropped, whatever the scale of X.",
        """
        from sklearn.linear_model import Ridge
        print(Ridge(1e-32, solver="svd").fit([[0], [1e-15]], [0, 1e-15]).coef_)
        print(Ridge(1e-32, solver="cholesky").fit([[0], [1e-15]], [0, 1e-15]).coef_)
        """,
    ),
    Cause(
        "scikit-learn: RidgeCV with scoring and a zero weight",
        {"sklearn.ridgecv_scoring": _raises("NaN")},
        "Each held-out prediction is divided by the square root of its weight.",
        """
        from sklearn.linear_model import RidgeCV
        X, y, weights = [[0], [1], [2], [3]], [1, 0, 2, 5], [1, 0, 1, 1]
        RidgeCV(scoring="neg_mean_squared_error").fit(X, y, weights)
        """,
    ),
    Cause(
        "statsmodels: a penalty for each column of a wide X",
        {"statsmodels.ridge": _has_unreached_directions},
        "It looks for the fit among combinations of the rows, which is right only for equal "
        "penalties. The second result is from the normal equations.",
        """
        import numpy as np, statsmodels.api as sm
        X, y, alpha = np.array([[1.0, 1.0]]), np.array([1.0]), np.array([2.0, 1.0])
        print(sm.OLS(y, X).fit_regularized(alpha=alpha, L1_wt=0).params)
        print(np.linalg.solve(X.T @ X + len(y) * np.diag(alpha), X.T @ y))
        """,
    ),
    Cause(
        "SciPy: lsmr on small values",
        {"scipy.lsmr": _has_tiny_spread},
        "Its estimate of the condition number grows as X shrinks, so it stops on `conlim` "
        "(`istop` 3) on an easy problem. `conlim=0` turns that test off.",
        """
        import numpy as np; from scipy.sparse.linalg import lsmr
        X, y = np.array([[1e-9, 1e-9], [1e-8, 0]]), np.array([1.0, 0])
        print(lsmr(X, y, damp=1e-9)[:2], np.linalg.cond(X).round())
        print(lsmr(X, y, damp=1e-9, conlim=0)[:2])
        """,
    ),
    Cause(
        "himalaya: KernelRidge with weights and an intercept",
        {"himalaya.kernel_ridge": _has_weights},
        "y is scaled by the weights before it is centred. A constant y should be predicted as "
        "that constant.",
        """
        import numpy as np; from himalaya.kernel_ridge import KernelRidge
        X, y, weights = np.array([[0.0], [1.0]]), np.ones(2), np.full(2, 4.0)
        print(KernelRidge(fit_intercept=True).fit(X, y, weights).predict(X))
        """,
    ),
    Cause(
        "glum: a column with a tiny spread",
        {"glum.ridge": _has_tiny_spread},
        "The column and its penalty are rescaled under different cutoffs. For a spread between "
        "the two, the penalty is wrong; the second fit is just outside that band.",
        """
        import numpy as np; from glum import GeneralizedLinearRegressor
        model, X = GeneralizedLinearRegressor(alpha=1, l1_ratio=0), np.array([[1.0], [-1.0]])
        print(model.fit(1.2e-7 * X, [1, 0]).coef_, model.fit(2e-7 * X, [1, 0]).coef_)
        """,
    ),
    Cause(
        "glum: a NumPy integer as the penalty",
        {"glum.ridge": _raises("Penalty term must be a non-negative number")},
        "It refuses the values that a loop over a NumPy grid of integers gives.",
        """
        import numpy as np; from glum import GeneralizedLinearRegressor
        GeneralizedLinearRegressor(alpha=np.int64(1)).fit(np.eye(2), [1, 0])
        """,
    ),
    Cause(
        "fastridge: leave-one-out without the intercept",
        {"fastridge.loo": _is_a_choice},
        "The intercept's share of each leverage is left out. On wide data the smallest penalty "
        "then wins, and claims to predict pure noise of variance 1 without error.",
        """
        import numpy as np; from fastridge import RidgeLOOCV
        noise = np.random.default_rng(0).normal(size=(30, 101))
        model = RidgeLOOCV(np.logspace(-6, 3, 19), normalize=False).fit(noise[:, 1:], noise[:, 0])
        print(model.alpha_, f"{model.loo_mse_.min():.0e}")
        """,
    ),
    Cause(
        "fracridge: a singular value of zero",
        {"fracridge.fraction": _raises("Maximum allowed size exceeded")},
        "Its grid of penalties starts from the logarithm of the least singular value.",
        """
        import numpy as np; from fracridge import fracridge
        fracridge(np.array([[0.0, 0], [0, 1]]), np.array([0.0, 1]), fracs=0.5)
        """,
    ),
    Cause(
        "fracridge: small values",
        {"fracridge.fraction": _has_tiny_spread},
        "It interpolates `log(1 + alpha)`, which erases a tiny penalty. Half of the "
        "least-squares fit is asked for, and all of it comes back.",
        """
        import numpy as np; from fracridge import fracridge
        print(fracridge(np.array([[1e-9]]), np.array([1e-9]), fracs=0.5)[0])
        """,
    ),
    Cause(
        "fracridge: dependent columns in a tall X",
        {"fracridge.fraction": _has_dependent_columns},
        "It decomposes `X.T @ X`, whose rounding noise passes for a singular value. The ratio of "
        "the norms should be the fraction that is asked for.",
        """
        import numpy as np; from numpy.linalg import norm, pinv; from fracridge import fracridge
        X, y = np.array([[1.0, 1], [2, 2], [3, 3]]), np.array([0.0, 1, 4])
        print(norm(fracridge(X, y, fracs=0.5)[0]) / norm(pinv(X) @ y))
        """,
        "https://github.com/nrdg/fracridge/pull/48",
    ),
    Cause(
        "reservoirpy: integer input",
        {"reservoirpy.ridge": _has_integers},
        "`X.T @ X` is formed in the type of X, and overflows silently.",
        """
        import numpy as np; from reservoirpy.nodes import Ridge
        X, y = np.array([[200], [0], [100]], np.uint8), np.array([[1.0], [0], [1]])
        print(Ridge(1.0).fit(X, y).Wout, Ridge(1.0).fit(X.astype(float), y).Wout)
        """,
    ),
    Cause(
        "river: a weak prior",
        {"river.bayesian": _is_wrong},
        "`learn_one` updates an inverse that starts at `1/alpha`, and the subtraction loses "
        "digits as `alpha` shrinks beside the data. One row should be fitted almost exactly.",
        """
        from river.linear_model import BayesianLinearRegression
        model = BayesianLinearRegression(alpha=1e-6); model.learn_one({"x": 1e5}, 1.0)
        print(model.predict_one({"x": 1e5}))
        """,
    ),
    Cause(
        "MASS: lm.ridge with one column",
        {"r.lm_ridge": _raises("at least two dimensions")},
        "Taking away the intercept's column leaves a vector, where a matrix is needed.",
        "MASS::lm.ridge(mpg ~ wt, mtcars, lambda = 1)",
        language="r",
    ),
)
