"""Git repositories that hold a copy of the project."""

import shutil
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]


def commit_copy(root):
    if shutil.which("git") is None:
        pytest.skip("git is not on PATH")
    for part in ("ridgecheck", "benchmarks"):
        shutil.copytree(PROJECT / part, root / part)
    for name in ("asv.conf.json", ".gitignore"):
        shutil.copy(PROJECT / name, root)
    subprocess.run(["git", "init"], cwd=root, check=True, capture_output=True)
    commit(root, "Copy")


def commit(root, subject):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in (["add", "."], [*author, "commit", "--no-gpg-sign", "-m", subject]):
        subprocess.run(["git", *command], cwd=root, check=True, capture_output=True)
