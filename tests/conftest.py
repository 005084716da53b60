import gc
import io
import json
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from itertools import islice
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import pytest

from ridgecheck import cli
from ridgecheck.search import running
from ridgecheck.search.plan import Plan
from tests.remembering import remember_answers, remember_problems

ROOT = Path(__file__).parent.parent


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    seen = Counter()
    for item in items:
        if sampled := item.get_closest_marker("sampled"):
            if seen[item.function] % sampled.args[0]:
                item.add_marker("slow")
            seen[item.function] += 1


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """Keep saved cases out of the real cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # as for users, and it saves time
        yield


@pytest.fixture(autouse=True)
def shared_work(request):
    """pytest-xdist has shared out the cores, and what is remembered need not be collected."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running, "MOST_DEFAULT_JOBS", 1)
        remember_problems(patch)
        if not request.node.get_closest_marker("changes_the_bounds"):
            remember_answers(patch)
        yield
    gc.freeze()


@pytest.fixture
def short_sweep(monkeypatch):
    """For a test of what follows the sweep: only its first problems, under any profile."""
    sweep = Plan._sweep
    monkeypatch.setattr(Plan, "_sweep", lambda *arguments: islice(sweep(*arguments), 60))


class Folder:
    """A user's working folder, with the command line run in it."""

    def __init__(self, path):
        self.path = path
        self.environment = {**os.environ, "RIDGECHECK_TEST_FOLDER": str(path)}

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(dedent(text))
        return file

    def solver(self, body="", name="mine.py", result="coef"):
        """A correct fit, with `body` run first."""
        lines = [
            "import os, sys, time, warnings",
            "import numpy as np",
            "def fit(X, y, lam):",
            *(f"    {line}" for line in dedent(body).strip().splitlines()),
            "    U, s, Vt = np.linalg.svd(X, full_matrices=False)",
            "    coef = Vt.T @ (s / (s * s + lam) * (U.T @ y))",
            f"    return {result}",
        ]
        self.write(name, "\n".join(lines) + "\n")
        return f"{name}:fit"

    def start(self, *words, **options):
        return subprocess.Popen(
            [sys.executable, *map(str, words)],
            cwd=self.path,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def python(self, *words):
        process = self.start(*words)
        output, errors = process.communicate(timeout=600)
        return subprocess.CompletedProcess(words, process.returncode, output, errors)

    def run(self, *words):
        """In this process, which spares the imports. `python` starts another."""
        output, errors = (io.TextIOWrapper(io.BytesIO(), write_through=True) for _ in range(2))
        with (
            pytest.MonkeyPatch.context() as patch,
            redirect_stdout(output),
            redirect_stderr(errors),
        ):
            patch.chdir(self.path)
            patch.setenv("RIDGECHECK_TEST_FOLDER", str(self.path))
            patch.setattr(cli, "signal", SimpleNamespace(**vars(signal) | {"signal": lambda *_: 0}))
            status = cli.main(list(map(str, words)))
        texts = (stream.buffer.getvalue().decode() for stream in (output, errors))
        return subprocess.CompletedProcess(words, status, *texts)

    def check(self, *words, profile="quick"):
        """The exit status and the JSON report, with the text report under "text"."""
        done = self.run("check", *words, "--profile", profile, "--json", "-")
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout) | {"text": done.stderr}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
