"""The hardware and libraries behind a measurement."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil
import scipy.linalg  # noqa: F401  (threadpoolctl sees a BLAS only once it is loaded)
from threadpoolctl import threadpool_info


def blas_threads() -> float:
    """Return the threads that BLAS uses in this process, or NaN if the library does not say."""
    return max((pool["num_threads"] for pool in _blas_pools()), default=float("nan"))


def spare_bytes() -> int:
    """Return the memory that one benchmark may take: half of what is free."""
    return int(psutil.virtual_memory().available) // 2


def describe_machine() -> str:
    """Return one line that names the processor, the memory and the numerical libraries."""
    blas = sorted({f"{pool['internal_api']} {pool['version']}" for pool in _blas_pools()})
    return (
        f"{_processor()}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB; "
        f"{platform.system()} {platform.machine()}; Python {platform.python_version()}, "
        + ", ".join([f"NumPy {version('numpy')}", f"SciPy {version('scipy')}", *blas])
    )


def _blas_pools() -> list[dict[str, int]]:
    return [pool for pool in threadpool_info() if pool["user_api"] == "blas"]


def _processor() -> str:
    # On Linux, platform.processor() gives no more than the architecture.
    listing = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    return model[1] if model else platform.processor() or "unknown processor"
