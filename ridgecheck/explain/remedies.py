"""The kinds of input that can cost a right solver digits, each with its cause and its remedy."""

from collections.abc import Mapping
from typing import NamedTuple

from ridgecheck.operations import Operation
from ridgecheck.operations.operation import Remedy

TALL, WIDE = {"rows": 12, "columns": 5}, {"rows": 5, "columns": 12}
BY_SVD = (
    "U, s, Vt = np.linalg.svd(X, full_matrices=False)\n"
    "coef = Vt.T @ (s / (s * s + lam) * (U.T @ y))"
)
_CENTRED = (
    "means, level = X.mean(axis=0), y.mean()\n"
    "coef = solve(X - means, y - level, lam)  # your own formula, without an intercept\n"
    "intercept = level - means @ coef"
)
_STOPS_EARLY = Remedy(
    "it stops once the gradient is small, which on such data is far from the answer",
    "lower the tolerance, or solve directly by the SVD",
    BY_SVD,
)


SINGULAR_GRAM = Remedy(
    "the system that it solves is nearly singular there, though the problem is not",
    "work on X itself, by the SVD",
    BY_SVD,
)


def _squaring(what: str) -> Remedy:
    cause = f"forming X'X or XX' squares {what}, and the smaller parts round away"
    return Remedy(cause, "work on X itself, by the SVD", BY_SVD)


class Kind(NamedTuple):
    input: str  # in words
    setting: str
    measure: str  # the setting, in words
    decades: range  # of the setting, from mild to severe
    shapes: tuple[Mapping[str, int], ...]
    remedy: Remedy
    is_about_centring: bool = False
    is_sooner_in_float32: bool = True  # since there are fewer digits to lose

    def remedy_for(self, operation: Operation, is_iterative: bool) -> Remedy:
        if self.is_about_centring:
            return self.remedy
        return operation.remedy or (_STOPS_EARLY if is_iterative else self.remedy)


_SHARE = "lam over the top eigenvalue of X'X"
_ONES = Remedy(
    "a column of ones, or a constant, is added to numbers in other units",
    "centre X and y, and leave the ones out",
    _CENTRED,
)
# A name may have several kinds, of which the worst is reported.
KINDS: tuple[tuple[str, Kind], ...] = (
    (
        "wide",
        Kind(
            "more columns than rows and a small penalty",
            "share",
            _SHARE,
            range(-2, -16, -1),
            (WIDE,),
            Remedy(
                "X'X is singular there, so the normal equations rest on lam alone",
                "solve in the dual when p > n",
                "coef = X.T @ np.linalg.solve(X @ X.T + lam * np.eye(len(X)), y)",
                changes_side=True,
            ),
        ),
    ),
    (
        "tall",
        Kind(
            "more rows than columns and a small penalty",
            "share",
            _SHARE,
            range(-2, -16, -1),
            (TALL,),
            Remedy(
                "XX' is singular there, so the dual rests on lam alone",
                "solve the normal equations when n > p",
                "coef = np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)",
                changes_side=True,
            ),
        ),
    ),
    (
        "large_means",
        Kind(
            "columns that are far from zero, such as dates",
            "mean",
            "a column's mean over its spread",
            range(1, 10),
            (TALL, WIDE),
            Remedy("sums of uncentred products cancel", "centre X and y first", _CENTRED),
            True,
        ),
    ),
    (
        "collinear",
        Kind(
            "nearly dependent columns or rows and a small penalty",
            "collinearity",
            "the condition number of X",
            range(1, 9),
            (TALL, WIDE),
            _squaring("the condition number"),
        ),
    ),
    (
        "uneven_columns",
        Kind(
            "columns in very different units and a small penalty",
            "uneven columns",
            "the ratio of their spreads",
            range(1, 9),
            (TALL, WIDE),
            _squaring("the ratio of the columns"),
        ),
    ),
    (
        "uneven_rows",
        Kind(
            "rows of very different sizes and a small penalty",
            "uneven rows",
            "the ratio of their sizes",
            range(1, 9),
            (TALL, WIDE),
            _squaring("the ratio of the rows"),
        ),
    ),
    (
        "uneven_weights",
        Kind(
            "very uneven weights and a small penalty",
            "uneven weights",
            "the ratio of the weights",
            range(2, 18, 2),
            (TALL, WIDE),
            _squaring("the ratio of the weighted rows"),
        ),
    ),
    (
        "high_leverage",
        Kind(
            "one row far larger than the rest",
            "leverage",
            "the ratio of that row to the others",
            range(1, 9),
            (TALL, WIDE),
            _squaring("that row"),
        ),
    ),
    *(
        (
            "scale",
            Kind(
                f"very {size} entries in X",
                "scale",
                "their size",
                decades,
                (TALL, WIDE),
                _ONES,
                True,
            ),
        )
        for size, decades in (("small", range(-2, -16, -2)), ("large", range(2, 16, 2)))
    ),
    (
        "heavy_penalty",
        Kind(
            "a penalty far larger than X'X",
            "share",
            _SHARE,
            range(2, 18, 2),
            (TALL, WIDE),
            Remedy(
                "the rows of sqrt(lam) I swamp those of X in the stacked system",
                "use the SVD of X",
                BY_SVD,
            ),
            is_sooner_in_float32=False,
        ),
    ),
)
