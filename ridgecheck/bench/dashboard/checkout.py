"""A git clone of ridgecheck, and where the benchmarks keep their files in it."""

import shutil
import subprocess
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ridgecheck.bench.dashboard.store import result_files
from ridgecheck.errors import UsageError


class Commit(NamedTuple):
    hash: str
    date: str
    subject: str
    changes: str


@dataclass(frozen=True)
class Checkout:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Checkout":
        """Find the checkout that holds the folder, and make sure that asv can run there."""
        for root in (folder, *folder.parents):
            if (root / "asv.conf.json").is_file() and (root / "ridgecheck" / "bench").is_dir():
                break
        else:
            raise UsageError(
                "The dashboard runs in a git clone of ridgecheck, and this folder is not in one. "
                "Change to a clone, or use `ridgecheck bench --html FILE`, which works anywhere."
            )
        if not (root / ".git").exists() or shutil.which("git") is None:
            raise UsageError(
                f"asv files its results by commit, so it needs git and the history of {root}. "
                "Install git, and get ridgecheck with `git clone`."
            )
        if find_spec("asv") is None:
            raise UsageError(f'asv is not installed. Run `pip install -e ".[dev]"` in {root}.')
        return cls(root)

    @property
    def workspace(self) -> Path:
        return self.root / ".asv"

    @property
    def results(self) -> Path:
        return self.workspace / "results"

    @property
    def uncommitted(self) -> Path:
        """The results of the last run, if it had edits that were not committed."""
        return self.workspace / "uncommitted"

    @property
    def log(self) -> Path:
        return self.workspace / "asv.log"

    def head(self) -> str:
        return self._git("rev-parse", "HEAD")

    def is_modified(self) -> bool:
        return bool(self._git("status", "--porcelain", "--", "ridgecheck", "benchmarks"))

    def results_to_show(self) -> list[Path]:
        """The history, and over it a run with edits until they are committed or undone."""
        commits = {file.commit for file in result_files(self.uncommitted)}
        is_current = self.head() in commits and self.is_modified()
        is_all_there_is = commits and not any(result_files(self.results))
        return [self.results, self.uncommitted] if is_current or is_all_there_is else [self.results]

    def describe(self, commits: Collection[str]) -> list[Commit]:
        """Return those of the commits that git still has, newest first."""
        layout = "--format=%x00%H%n%cs%n%s"
        log = self._git("log", "--no-walk", "--ignore-missing", "--stat=72", layout, *commits)
        entries = [f"{entry}\n".split("\n", 3) for entry in log.split("\0")[1:]]
        return [
            Commit(hash, date, subject, rest.strip("\n")) for hash, date, subject, rest in entries
        ]

    def export(self, commit: str, folder: Path) -> None:
        """Put a commit's `ridgecheck` package into a folder."""
        archive = folder / "commit.zip"
        self._git("archive", f"--output={archive}", commit)
        with zipfile.ZipFile(archive) as files:
            files.extractall(
                folder, [one for one in files.namelist() if one.startswith("ridgecheck/")]
            )

    def _git(self, *arguments: str) -> str:
        git = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        if git.returncode:
            raise UsageError(f"git cannot read {self.root}: {git.stderr.strip()}")
        return git.stdout.strip()
