"""A second opinion on every small witness, from mpmath."""

import numpy as np

from ridgecheck.bounds.grades import Grade
from ridgecheck.conventions import Convention
from ridgecheck.judge import expect
from ridgecheck.problems.problem import Problem

# The two exact answers must agree to this share of the tightest bound.
AGREEMENT = 0.25


class OraclesDisagree(RuntimeError):
    """A fault in ridgecheck, which must not be reported as the candidate's."""


def confirm(problem: Problem, convention: Convention) -> bool:
    """Whether the problem is small enough for mpmath, which then has confirmed its exact answer."""
    if not problem.is_small:
        return False
    from ridgecheck.oracle import slow  # mpmath is slow to import

    expected, noise = expect(problem, convention), slow.noise(problem.X, problem.y)
    with np.errstate(all="ignore"):
        for reading in problem.operation.in_mpmath(problem, convention):
            for each in expected.compare_canonical([np.asarray(value) for value in reading]):
                if not np.all(each.errors <= AGREEMENT * each.bounds[Grade.STABLE] + noise):
                    raise OraclesDisagree(
                        f"mpmath gives {each.quantity.name} {each.errors.max():.1e} away "
                        f"from the oracle, for {problem.operation} on a problem of shape "
                        f"{problem.X.shape}"
                    )
    return True
