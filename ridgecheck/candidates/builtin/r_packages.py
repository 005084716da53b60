"""R's glmnet and MASS::lm.ridge. The calls themselves are in r_packages.R."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate
from ridgecheck.candidates.r_code import from_r


def glmnet_penalty(lam: Any, X: Array, y: Array, w: Array) -> Any:
    """glmnet scales the response to unit variance, but not the penalty with it."""
    variance = np.average((y - np.average(y, weights=w)) ** 2, weights=w)
    return lam * w.sum() / np.sqrt(variance)


def glmnet_accepts(X: Array, y: Array) -> bool:
    return min(X.shape) >= 2 and bool(y.min() < y.max())


def candidate(name: str) -> Candidate:
    served = from_r(Path(__file__).with_suffix(".R"), name)
    assert isinstance(served, Candidate)
    if name == "lm_ridge":
        return replace(served, standardize="population", accuracy="direct")
    return replace(
        served,
        penalty=glmnet_penalty,
        standardize="population",
        accuracy=1e-6,
        accepts=glmnet_accepts,
    )
