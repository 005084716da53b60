"""What a benchmark's process is told through its environment."""

import os
import re
import shlex

QUICK_VARIABLE = "RIDGECHECK_QUICK"
CANDIDATES_VARIABLE = "RIDGECHECK_CANDIDATES"
THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def thread_environment(threads: int) -> dict[str, str]:
    """Return the variables that pin the BLAS threads of a new process."""
    return dict.fromkeys(THREAD_VARIABLES, str(threads))


def is_quick() -> bool:
    return os.environ.get(QUICK_VARIABLE, "") not in ("", "0")


def candidate_targets() -> dict[str, str]:
    """Return the targets by their names in asv, whose pages would read markup in a name as HTML."""
    targets = shlex.split(os.environ.get(CANDIDATES_VARIABLE, ""))
    return {re.sub(r"[^\w.:/-]", "_", target, flags=re.ASCII): target for target in targets}
