"""Nothing of the user's is overwritten, lost or leaked."""

import os
import re
import shlex
import sys

import numpy as np
import pytest

from ridgecheck import UsageError, check
from ridgecheck.candidates.loading import Target
from ridgecheck.files import require_replaceable, write_atomically
from ridgecheck.report.replaying import replay
from ridgecheck.report.saved_cases import SavedCase
from tests.conftest import ROOT
from tests.zoo.correct_fits import svd

BRIEF = {"profile": "quick", "only": "row_space"}


def test_a_report_never_replaces_the_solver_or_the_program(folder):
    folder.solver()
    before = (folder.path / "mine.py").read_text()
    program = shlex.join([sys.executable, "mine.py"])
    for words in (
        ["check", "mine:fit", "--json", "mine.py"],
        ["check", "--exec", program, "--junit", "mine.py"],
        ["bench", "mine:fit", "--html", "mine.py"],
    ):
        done = folder.run(*words)
        assert (done.returncode, (folder.path / "mine.py").read_text()) == (2, before)
        assert "not a report that ridgecheck wrote" in done.stderr


def test_a_report_replaces_an_earlier_report_or_an_empty_file(tmp_path):
    report, file = check(svd, **BRIEF), tmp_path / "report"
    released = (ROOT / "tests/data/release_0_1/report.json").read_text()
    for content in ("", report.to_json(), report.to_junit(), report.to_html(), released):
        file.write_text(content)
        require_replaceable([file])
    for content in ('{"schema": 1}', "<!doctype html><title>Mine</title>", "\0\xff"):
        file.write_text(content)
        with pytest.raises(UsageError, match="not replaced"):
            require_replaceable([file])


def test_one_unwritable_report_does_not_lose_the_others(folder):
    words = ["--json", "mine.py/under-a-file.json", "--junit", "report.xml", "--only", "row_space"]
    done = folder.run("check", folder.solver(), *words)
    assert (done.returncode, done.stdout[:6]) == (2, "PASSED")
    assert "under-a-file.json" in done.stderr
    assert "<testsuite" in (folder.path / "report.xml").read_text()


def test_rewriting_a_file_keeps_its_permissions(tmp_path):
    (file := tmp_path / "private.json").touch(0o600)
    write_atomically(file, "new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_candidate_that_changes_folder_does_not_redirect_what_is_written(tmp_path, monkeypatch):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)

    def fit(X, y, lam):
        os.chdir(elsewhere)
        return svd(X, y, 2 * lam)

    check(fit, profile="quick", only="row_space", baseline="known.json", update_baseline=True)
    check(fit, profile="quick", only="matches_oracle", cases="cases")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cases", "elsewhere", "known.json"]
    assert not list(elsewhere.iterdir())


@pytest.fixture
def table(tmp_path):
    """Every value starts with the same seven digits, by which a leak is found."""
    values = np.random.default_rng(0).integers(10**4, 10**5, (4100, 3))
    rows = [",".join(f"{7318046 * 10**5 + value}e-9" for value in row) for row in values]
    (file := tmp_path / "private.csv").write_text("\n".join(["a,b,y", *rows]))
    return file


def only_on_the_table(action):
    return lambda X, y, lam: action(X, y, lam) if X.min() > 700 else svd(X, y, lam)


def quoting(X, y, lam):
    raise ValueError(f"cannot take {X[0, 0]!r}")


def interrupting(X, y, lam, calls=[]):  # noqa: B006
    calls.append(1)
    if len(calls) % 4 == 0:
        raise KeyboardInterrupt
    return X[0]


def everything_written(report, folder):
    files = [path.read_text() for path in folder.rglob("*.json")]
    return "\n".join([str(report), report.to_json(), report.to_junit(), report.to_html(), *files])


@pytest.mark.parametrize(
    "action",
    [lambda X, y, lam: X[0], quoting, interrupting],
    ids=["wrong", "raises", "interrupted"],
)
def test_no_value_of_the_users_is_shown_or_saved(table, action):
    files = {"cases": table.parent / "cases", "baseline": table.parent / "known.json"}
    candidate = only_on_the_table(action)
    for update in (True, False):
        options = files if update else {"cases": files["cases"]}
        report = check(candidate, data=table, target="y", update_baseline=update, **options)
        written = everything_written(report, table.parent)
        assert report.findings
        assert not re.search(r"731\.?8046|base64\"", written)
    assert len(written) < 200_000


def test_a_private_case_replays_from_the_file_until_that_changes(table):
    candidate = only_on_the_table(lambda X, y, lam: X[0])
    (finding,) = check(candidate, data=table, target="y", cases=table.parent / "cases").findings
    (case,) = SavedCase.read(finding.case_file)
    assert replay(case, Target(candidate))[1].is_private
    assert replay(case, Target(svd))[1] is None
    table.write_text(table.read_text() + "\n1,2,3")
    with pytest.raises(UsageError, match="has changed"):
        SavedCase.read(finding.case_file)


def test_show_data_shows_them(table):
    report = check(only_on_the_table(quoting), data=table, target="y", show_data=True)
    assert "cannot take" in str(report)
    assert report.findings[0].problem.X.size < 10


def test_a_fault_that_needs_no_private_value_gets_a_made_up_witness(table):
    report = check(lambda X, y, lam: svd(X, y, 1.3 * lam), data=table, target="y")
    assert "made-up numbers" in str(report)
    assert report.findings[0].problem.X.size <= 2
