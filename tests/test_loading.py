"""Finding the user's code where it lives."""

import re
import shutil
import subprocess

import pytest

from tests.conftest import ROOT


@pytest.mark.parametrize("package", ["project/own", "project/src/own"])
def test_an_adapter_finds_the_projects_package_from_its_root(folder, package):
    folder.write("project/pyproject.toml", "")
    folder.solver(name=f"{package}/__init__.py")
    folder.write("project/tests/adapt.py", "from own import fit")
    assert folder.check("project/tests/adapt.py:fit", "--only", "row_space")[0] == 0


def test_a_script_needs_no_main_guard_where_processes_are_spawned(folder):
    script = folder.path / folder.solver(name="script.py").partition(":")[0]
    ending = """
from ridgecheck import check
from ridgecheck.search import workers
workers.START_METHOD = "spawn"
print(check(fit, profile="quick", only="matches_oracle", jobs=2).verdict)
"""
    script.write_text(script.read_text() + ending)
    assert folder.python("script.py").stdout == "passed\n"


def test_the_documented_c_library_passes(folder):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    section = (ROOT / "docs/languages.md").read_text().partition("## A C library")[2]
    for language, name in (("c", "ridge.c"), ("python", "through_c.py")):
        folder.write(name, re.search(f"```{language}\n(.*?)```", section, re.DOTALL)[1])
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", "ridge.so", "ridge.c"], cwd=folder.path, check=True
    )
    status, report = folder.check("through_c.py:fit")
    assert (status, report["grade"]) == (0, "textbook")
