"""Each kind of argument: how it is drawn, cut down, simplified, passed and saved."""

from ridgecheck.problems.arguments.batches import BATCH_ENDS
from ridgecheck.problems.arguments.folds import FOLDS
from ridgecheck.problems.arguments.kind import Argument
from ridgecheck.problems.arguments.penalties import (
    NORM_BUDGET,
    NORM_SHARE,
    PENALTY,
    PENALTY_GRID,
    PENALTY_MATRIX,
)
from ridgecheck.problems.arguments.samples import (
    FEATURES,
    KERNEL_MATRIX,
    NEW_ROWS,
    RESPONSE,
    SAMPLE_WEIGHT,
    Features,
)

__all__ = [
    "BATCH_ENDS",
    "FEATURES",
    "FOLDS",
    "KERNEL_MATRIX",
    "NEW_ROWS",
    "NORM_BUDGET",
    "NORM_SHARE",
    "PENALTY",
    "PENALTY_GRID",
    "PENALTY_MATRIX",
    "RESPONSE",
    "SAMPLE_WEIGHT",
    "Argument",
    "Features",
]
