"""Pinning BLAS threads."""

THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def thread_environment(threads: int) -> dict[str, str]:
    """Return the variables that pin the BLAS threads of a new process."""
    return dict.fromkeys(THREAD_VARIABLES, str(threads))
