"""Targets and bad usage."""

import pytest

from ridgecheck.candidates.builtin import BUILT_IN, Library, built_in
from ridgecheck.errors import UsageError
from ridgecheck.operations import LAWS
from tests.conftest import ROOT


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.py:fit"], "no file absent.py"),
        (["mine.py:fitt"], "did you mean fit"),
        (["mine.py:np"], "Name a function"),
        (["no_such_package.solver:fit"], "No module named"),
        (["sklearn.rigde"], "did you mean sklearn.ridge"),
        (["broken.py:fit"], "SyntaxError"),
        (["exits.py:fit"], "SystemExit"),
        (["aborts.py:fit"], "signal 6"),
        (["short.py:fit"], "fit(X, y, lam)"),
        (["mine.py:fit", "--only", "nothing*"], "No check"),
        (["mine.py:fit", "--accuracy", "exact"], "accuracy must be"),
        (["mine.py:fit", "--seed", "-1"], "seed"),
        (["mine.py:fit", "--json", "mine.py"], "file of its own"),
        (["mine.py:fit", "--lam", "1"], "needs --data"),
        (["mine.py:fit", "--update-baseline"], "needs --baseline"),
        (["--exec", "no-such-program"], "Cannot start"),
        ([], "Name one candidate"),
    ],
)
def test_what_cannot_be_checked_gets_one_message_and_status_two(folder, words, cause):
    folder.solver()
    folder.write("broken.py", "def fit(:")
    folder.write("exits.py", "raise SystemExit(0)")
    folder.write("aborts.py", "import os; os.abort()")
    folder.write("short.py", "def fit(X, y): ...")
    done = folder.run("check", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_files_find_their_neighbours_and_packages_their_members(folder):
    folder.solver(name="code/core.py")
    folder.write("code/my-ridge.py", "from core import fit")
    folder.solver(name="package/core.py")
    folder.write("package/__init__.py", "")
    folder.write("package/api.py", "from .core import fit")
    for target in ("code/my-ridge.py:fit", "package/api.py:fit", "package.api:fit"):
        assert folder.check(target, "--only", "row_space")[0] == 0
    assert not list(folder.path.rglob("__pycache__"))


def test_a_bare_function_can_be_another_operation(folder):
    target = folder.solver(result="np.sum(s * s / (s * s + lam))")
    status, report = folder.check(target, "--operation", "df")
    assert (status, report["checks"][0]["name"]) == (0, "df.matches_oracle")


def test_a_missing_library_says_how_to_install_it(monkeypatch):
    absent = BUILT_IN["glum.ridge"]._replace(library=Library("glum_glm", "absent", "glum"))
    monkeypatch.setitem(BUILT_IN, "glum.ridge", absent)
    with pytest.raises(UsageError, match="pip install glum"):
        built_in("glum.ridge")


def test_list_and_its_page_show_every_law(folder):
    listed = folder.run("list").stdout
    assert all(law.statement in listed for law in LAWS.values())
    assert all(name in listed for name in BUILT_IN)
    assert folder.run("list", "--markdown").stdout in (ROOT / "docs/checks.md").read_text()


def test_help_loads_nothing_heavy(folder):
    done = folder.python("-X", "importtime", "-m", "ridgecheck", "--help")
    assert "replay" in done.stdout
    assert "numpy" not in done.stderr
