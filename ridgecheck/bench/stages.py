"""The primal and dual solves taken apart, as bare BLAS and LAPACK calls."""

from functools import partial

from scipy.linalg import cho_factor, cho_solve

from ridgecheck.arrays import Array
from ridgecheck.bench.datasets import Dataset
from ridgecheck.bench.timing import Call

# `multiply` is X'y in the primal, and the back-multiplication X'alpha in the dual.
STAGES = ("gram", "factorise", "substitute", "multiply")


def stage(name: str, route: str, dataset: Dataset) -> Call:
    """Return one stage, with the results of the stages before it ready."""
    X, y, _ = dataset
    gram = _gram(route, dataset)
    factor = _factorise(gram)
    right_side = X.T @ y if route == "primal" else y
    multiplied = y if route == "primal" else _substitute(factor, y)
    calls: dict[str, Call] = {
        "gram": partial(_gram, route, dataset),
        "factorise": partial(_factorise, gram),
        "substitute": partial(_substitute, factor, right_side),
        "multiply": lambda: X.T @ multiplied,
    }
    return calls[name]


def _gram(route: str, dataset: Dataset) -> Array:
    rows = dataset.X.T if route == "primal" else dataset.X
    gram: Array = rows @ rows.T
    gram.flat[:: len(gram) + 1] += dataset.lam
    return gram


def _factorise(gram: Array) -> Array:
    # The transpose is the same matrix in the order that LAPACK takes without a copy.
    factor: Array = cho_factor(gram.T, lower=True, check_finite=False)[0]
    return factor


def _substitute(factor: Array, right_side: Array) -> Array:
    solution: Array = cho_solve((factor, True), right_side, check_finite=False)
    return solution
