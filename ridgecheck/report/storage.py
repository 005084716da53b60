"""Problems as JSON, exact to the last bit."""

from typing import Any

import numpy as np

from ridgecheck.operations import OPERATIONS
from ridgecheck.problems.arguments import SAMPLE_WEIGHT
from ridgecheck.problems.problem import Problem


def encode(problem: Problem) -> dict[str, Any]:
    inputs = {kind.name: kind.encode(value) for kind, value in problem.arguments()}
    return {"operation": problem.operation.name, "layout": problem.layout, **inputs}


def decode(document: dict[str, Any]) -> Problem:
    """The inverse of `encode`. A damaged document raises KeyError, TypeError or ValueError."""
    operation = OPERATIONS[document["operation"]]
    kinds = [*operation.arguments, *[SAMPLE_WEIGHT] * (SAMPLE_WEIGHT.name in document)]
    inputs = {kind.name: kind.decode(document[kind.name]) for kind in kinds}
    problem = Problem(operation, layout=document["layout"], **inputs)
    if np.ndim(problem.X) != 2 or np.shape(problem.y)[:1] != np.shape(problem.X)[:1]:
        raise ValueError("X and y do not have the same number of rows")
    return problem
