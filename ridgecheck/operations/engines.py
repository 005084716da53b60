"""Posing a problem to mpmath, or to the reference."""

from functools import partial
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.answers import by_target
from ridgecheck.conventions import Convention
from ridgecheck.problems.problem import Problem


def mpmath_options(problem: Problem, convention: Convention) -> dict[str, Any]:
    """The keywords of `oracle.slow` for a problem with one target."""
    X, y, weights = problem.X.astype(float), problem.y.astype(float), problem.weights

    def canonical(lam: Any, rows: Array) -> Any:
        return convention.canonical_lam(lam, X[rows], y[rows], weights[rows])

    def on_the_mean(lam: Any, rows: Array) -> float:
        return convention.penalty_on_the_mean(lam, X[rows], y[rows], weights[rows])

    return {
        "intercept": convention.intercept != "none",
        "sample_weight": weights,
        "penalize_intercept": convention.intercept == "penalized",
        "standardize": convention.standardize,
        "canonical": canonical,
        "on_the_mean": on_the_mean,
    }


def single_targets(problem: Problem) -> list[Problem]:
    if problem.y.ndim == 1:
        return [problem]
    return [problem.targets(target) for target in range(problem.y.shape[1])]


def mpmath_by_target(
    definition: str, problem: Problem, convention: Convention, **options: Any
) -> list[Array]:
    """The results of a function of `oracle.slow`, each with any targets along its last axis."""
    from ridgecheck.oracle import slow  # mpmath is slow to import

    answers = []
    for one in single_targets(problem):
        arguments = (getattr(one, kind.name) for kind in one.operation.arguments)
        answer = getattr(slow, definition)(*arguments, **mpmath_options(one, convention), **options)
        named = isinstance(answer, slow.Minimiser)
        answers.append(
            [getattr(answer, name) for name in one.operation.results] if named else [answer]
        )
    return [by_target(problem, np.array(part)) for part in zip(*answers, strict=True)]


def _one_reading(definition: str, problem: Problem, convention: Convention) -> list[list[Array]]:
    return [mpmath_by_target(definition, problem, convention)]


def slow_oracle(definition: str) -> partial[list[list[Array]]]:
    """For an operation that is a function of `oracle.slow`, target by target."""
    return partial(_one_reading, definition)


def call_reference(X: Array, y: Array, *arguments: Any, formula: str, **weights: Array) -> Any:
    from ridgecheck import reference

    return getattr(reference, formula)(X, y, *arguments, intercept=True, **weights)


def reference_formula(formula: str) -> partial[Any]:
    return partial(call_reference, formula=formula)
