"""fastridge's choice of penalty by leave-one-out error."""

from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate


def choose(X: Array, y: Array, lams: Array) -> Any:
    from fastridge import RidgeLOOCV

    return RidgeLOOCV(alphas=lams, normalize=False).fit(X, y).alpha_


def candidate(name: str) -> Candidate:
    return Candidate(select=choose, intercept="free")
