"""posterior(X, y, lam): the posterior covariance of the slopes, A⁻¹."""

import numpy as np

from ridgecheck.arrays import norm
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.uncertainty import (
    THIN,
    beside_the_curvature,
    the_other_matrix,
    thin,
    uncertainty,
)
from ridgecheck.problems.arguments import PENALTY

POSTERIOR = uncertainty(
    "posterior",
    is_sampling=False,
    slips={
        THIN: thin,
        "It is the sampling covariance. The posterior is inv(X'X + lam I) alone; or, if the "
        "former is meant, pass --operation covariance.": the_other_matrix,
    },
    code="posterior = (Vt.T / (s * s + lam)) @ Vt",
    known_as=r"posterior|bayes|\bpost\b",
    claimed_as=r"^post(erior)?(_(cov|var)\w*)_?$",
    further=(PENALTY,),
    probing_order=14,
)


@POSTERIOR.law()
def inverts_the_curvature(trial: Trial) -> Outcome:
    """(X'X + lam I) P = I, also along the directions that no row reaches."""
    P, error, _, A = beside_the_curvature(trial)
    return equal(A @ P, np.eye(len(P)), norm(A) * error)
