"""The constant with which standardising code guards against a column that has no spread.

Dividing a column by s in place of its spread multiplies its penalty by (s / spread)², so each guard
is a penalty formula.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from ridgecheck.arrays import norm
from ridgecheck.candidates.solver import Reply, Solver
from ridgecheck.conventions import Convention
from ridgecheck.formulas import Formula
from ridgecheck.operations import Operation
from ridgecheck.problems.examples import example
from ridgecheck.problems.problem import Problem

# Each with the decades of its constant that a check can notice.
FACTORS = {
    "(1+{c}/{s})**2": range(3, 17),  # added to the spread
    "(1+{c}/{s}**2)": range(3, 25),  # added to the variance
    "max(1,{c}/{s})**2": range(3, 12),  # a floor
    "where({s}<{c},1/{s}**2,1)": range(3, 12),  # a threshold, below which it divides by 1
}
SPREADS = {"population": "sd_x", "sample": "(sd_x*sqrt(n/(n-1)))", "rms": "rms_x"}
FORMULAS = {"sum": "lam", "mean": "n*lam", "squared": "lam**2"}


@cache
def example_for(operation: Operation) -> Problem:
    """It has a column in each decade in which a guard may lie."""
    units = 2 * 10.0 ** -np.arange(2, 14)
    plain = example(operation, 20, len(units), 1.3)
    units /= plain.X.std(axis=0)
    rows = {name: getattr(plain, name) for name in ("X", "X_new") if name in operation.labels}
    grid = {"lams": plain.lams[:1]} if "lams" in operation.labels else {}
    return plain.but(**{name: value * units for name, value in rows.items()}, **grid)


def is_example(problem: Problem) -> bool:
    return problem.operation.design.has_columns and problem is example_for(problem.operation)


def ignores_units(solver: Solver, problem: Problem, reply: Reply) -> bool:
    """Whether the fit is about the same when X is in other units, as it is if X is standardised."""
    labels = problem.operation.labels
    rows = {name: 4 * getattr(problem, name) for name in ("X", "X_new") if name in labels}
    other = solver.call(problem.but(**rows))
    if other.failure or other.values[0].shape != reply.values[0].shape:
        return False
    factor = 4 if "coef" in problem.operation.results else 1
    return norm(factor * other.values[0] - reply.values[0]) < 5e-3 * norm(reply.values[0])


def conventions(plain: Convention) -> Iterator[Convention]:
    """With each usual guard."""
    if not plain.standardize:
        return
    penalty = FORMULAS.get(str(plain.penalty), str(plain.penalty))
    for factor, decades in FACTORS.items():
        for decade in decades:
            text = factor.format(c=f"1e-{decade}", s=SPREADS[plain.standardize])
            yield replace(plain, penalty=Formula(f"{penalty}*{text}"))
