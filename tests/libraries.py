"""Skipping, with a reason, what needs a library or R that is not installed."""

import shutil
import subprocess
from functools import cache

import pytest

from ridgecheck.candidates.builtin import BUILT_IN

R_PACKAGES = {"r.glmnet": "glmnet", "r.lm_ridge": "MASS"}


@cache
def _r_has(package):
    probe = ["Rscript", "-e", f"library({package})"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def require_r(*packages):
    for package in ("jsonlite", *packages):
        if not _r_has(package):
            pytest.skip(f"R with the package {package} is not installed")


def require(built_in):
    if built_in in R_PACKAGES:
        require_r(R_PACKAGES[built_in])
    pytest.importorskip(BUILT_IN[built_in].library.module)
