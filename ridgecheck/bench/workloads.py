"""What is timed. Each function does the set-up, and returns the call to put on the clock."""

import time
from functools import partial
from typing import Any

import numpy as np

import ridgecheck
from ridgecheck import oracle, reference
from ridgecheck.arrays import Array
from ridgecheck.bench.datasets import Dataset, gaussian, penalty_grid
from ridgecheck.bench.shapes import Shape
from ridgecheck.bench.timing import Call, interleave, processor_time

NEW_ROWS = 100


def once(function: str, dataset: Dataset, **options: Any) -> Call:
    """Call `reference.<function>` at one penalty: a fit, leave-one-out residuals or GCV."""
    return partial(getattr(reference, function), *dataset, **options)


def over_grid(function: str, dataset: Dataset, **options: Any) -> Call:
    """Call `reference.<function>` with the whole grid of penalties."""
    X, y, _ = dataset
    return partial(getattr(reference, function), X, y, penalty_grid(dataset), **options)


def solve_per_penalty(dataset: Dataset) -> Call:
    X, y, _ = dataset
    fit, lams = reference.fit, penalty_grid(dataset)
    return lambda: np.array([fit(X, y, lam).coef for lam in lams])


def binding_budget(dataset: Dataset) -> Call:
    """Fit within the budget that leads back to the dataset's penalty."""
    coef = reference.fit(*dataset).coef
    return partial(reference.budget, dataset.X, dataset.y, float(coef @ coef))


def fit_and_predict(function: str, dataset: Dataset) -> Call:
    return partial(getattr(reference, function), *dataset, _new_rows(dataset))


def predict_from_dual(order: str, dataset: Dataset) -> Call:
    """Evaluate X_new X' alpha, forming either the `inner_products` or the `coefficients` first."""
    X, X_new, alpha = dataset.X, _new_rows(dataset), reference.dual_coefficients(*dataset)
    if order == "inner_products":
        return lambda: (X_new @ X.T) @ alpha
    return lambda: X_new @ (X.T @ alpha)


def exact_fit(dataset: Dataset) -> Call:
    return partial(oracle.fit, *dataset)


def plain_fit(X: Array, y: Array, lam: float) -> Array:
    """The kind of function that a user would check."""
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def seconds_per_case(profile: str) -> Call:
    """Run a whole check of `plain_fit` in one process, and divide its time among the cases."""
    check = ridgecheck.check

    def measure() -> float:
        start = time.perf_counter()
        report = check(plain_fit, profile=profile, seed=0, jobs=1)
        return (time.perf_counter() - start) / report.cases

    return measure


def primal_over_dual(shape: Shape) -> float:
    """Measure the ratio of the two routes' fastest calls: other work can only add time."""
    timers = {route: processor_time(once(route, gaussian(shape))) for route in ("primal", "dual")}
    timings = interleave(timers, rounds=3, seconds=0.25, most_rounds=500)
    return timings["primal"].best / timings["dual"].best


def _new_rows(dataset: Dataset) -> Array:
    return np.random.default_rng(0).standard_normal((NEW_ROWS, dataset.X.shape[1]))
