"""A penalty convention as arithmetic, such as 2*n*lam."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import CodeType
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.errors import UsageError


def _deviations(values: Array, w: Array, centred: bool) -> Array:
    """Through one of the rows, so that a constant column becomes exactly zero."""
    shifted = values - centred * values[w.argmax()]
    return np.asarray(shifted - centred * np.average(shifted, axis=0, weights=w))


def _top(X: Array, w: Array, centred: bool) -> Any:
    return np.linalg.norm(np.sqrt(w)[:, None] * _deviations(X, w, centred), 2) ** 2


def _squares(values: Array, w: Array, centred: bool) -> Any:
    return np.sum(w @ _deviations(values, w, centred) ** 2)


def _spreads(X: Array, w: Array, centred: bool) -> Any:
    return np.sqrt(w @ _deviations(X, w, centred) ** 2 / w.sum())


# Of X, one target and the weights.
QUANTITIES: dict[str, Callable[[Array, Array, Array], Any]] = {
    "n": lambda X, y, w: w.sum(),
    "rows": lambda X, y, w: len(y),
    "p": lambda X, y, w: X.shape[1],
    "sd_y": lambda X, y, w: np.sqrt(_squares(y, w, True) / w.sum()),
    "rms_y": lambda X, y, w: np.sqrt(_squares(y, w, False) / w.sum()),
    "sd_x": lambda X, y, w: _spreads(X, w, True),
    "rms_x": lambda X, y, w: _spreads(X, w, False),
    "trace": lambda X, y, w: _squares(X, w, False),
    "centred_trace": lambda X, y, w: _squares(X, w, True),
    "top": lambda X, y, w: _top(X, w, False),
    "centred_top": lambda X, y, w: _top(X, w, True),
}
_FUNCTIONS = {"sqrt": np.sqrt, "min": min, "max": np.maximum, "where": np.where}
_ALLOWED = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Call, ast.Load, ast.Compare)
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.USub, ast.Lt)


@dataclass(frozen=True)
class Formula:
    """It is its own source text, so what is printed is what was tested."""

    formula: str

    def __post_init__(self) -> None:
        _compiled(self.formula)

    def __call__(self, lam: Any, X: Array, y: Array, w: Array) -> Any:
        code = _compiled(self.formula)
        values = {
            name: np.asarray(QUANTITIES[name](X, y, w), float)
            for name in code.co_names
            if name in QUANTITIES
        }
        return eval(code, {"__builtins__": {}, **_FUNCTIONS, **values, "lam": np.float64(lam)})

    def __str__(self) -> str:
        return self.formula


@cache
def _compiled(formula: str) -> CodeType:
    """Formulas also come from saved cases, so nothing but arithmetic is let through."""
    refusal = UsageError(
        f"penalty must be 'sum', 'mean', 'squared', a function, or a formula such as '2*n*lam' in "
        f"lam, {', '.join(QUANTITIES)}; got {formula!r}."
    )
    try:
        tree = ast.parse(formula.strip().replace("^", "**"), mode="eval")
    except (SyntaxError, ValueError):
        raise refusal from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            node.value = float(node.value)  # type: ignore[arg-type]  # a power of integers can take for ever
        elif isinstance(node, ast.Name) and node.id in ("lam", *QUANTITIES, *_FUNCTIONS):
            continue
        elif not isinstance(node, _ALLOWED + _OPERATORS):
            raise refusal
    code = compile(tree, "<penalty>", "eval")
    try:
        float(eval(code, {**_FUNCTIONS, **dict.fromkeys(QUANTITIES, 3.7), "lam": 1.3}))
    except (TypeError, ValueError, ArithmeticError):
        raise refusal from None
    if "lam" not in code.co_names:
        raise refusal
    return code
