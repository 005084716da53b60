"""`ridgecheck bench`, run once on a folder of good and bad solvers."""

import json
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from tests.browser import assert_readable_on_a_dark_phone, offline_visit

MARKUP = "<img src=x onerror=alert(1)> [bold]$x^$"
pytestmark = pytest.mark.slow
FILE = "_<b>$ridge$.py"
SOLVERS = f"""
import os, time
import numpy as np
from ridgecheck import Candidate

def primal(X, y, lam):
    if X.shape[1] > 5000 and not os.path.exists("/proc"):
        raise MemoryError  # only Linux lets the harness cap a call's memory
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)

def centred_mean_loss(X, y, lam):
    centred = X - X.mean(axis=0)
    left, values, right = np.linalg.svd(centred, full_matrices=False)
    coef = right.T @ (values / (values**2 + len(y) * lam) * (left.T @ (y - y.mean())))
    return coef, y.mean() - X.mean(axis=0) @ coef

declared = Candidate(fit=centred_mean_loss, penalty="mean")

def wrong_when_wide(X, y, lam):
    return primal(X, y, lam) if X.shape[1] <= len(X) else np.full(X.shape[1], np.nan)

def wrong_when_hard(X, y, lam):
    return primal(X, y, lam) * (lam > 1e-9 or 3)

def hangs(X, y, lam):
    time.sleep(600 if X.shape[1] > 200 else 0)
    return primal(X, y, lam)

def breaks(X, y, lam):
    if X.shape[1] > 5000:
        os.abort()
    raise ValueError({MARKUP!r})
"""
NAMES = ("primal", "declared", "wrong_when_wide", "hangs", "breaks", "wrong_when_hard")
SETBACKS = ("wrong", "timed out", "out of memory", "skipped")


def bench(folder, *arguments):
    command = [sys.executable, "-m", "ridgecheck", "bench", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    (folder / FILE).write_text(SOLVERS)
    run = bench(
        folder,
        *(f"{FILE}:{name}" for name in NAMES),
        *("--shape=200x20", "--shape=20x200", "--shape=5x210", "--shape=5x30000"),
        *("--quick", "--timeout=1.5", "--json=out.json", "--html=out.html"),
    )
    assert run.returncode == 1, run.stderr
    document = json.loads((folder / "out.json").read_text())
    solvers = document["solvers"]
    by_name = {solver["name"].removeprefix(f"{FILE}:"): solver for solver in solvers}
    return SimpleNamespace(folder=folder, text=run.stdout, solvers=by_name, document=document)


def result(outcome, name, n, p):
    results = outcome.solvers[name]["results"]
    return next(one for one in results if (one["n"], one["p"], one["hard"]) == (n, p, False))


def test_a_right_answer_has_a_time_a_spread_and_an_error(outcome):
    right = result(outcome, "primal", 200, 20)
    assert right["status"] == "ok"
    assert right["error"] < 1e-13
    seconds = right["seconds"]
    assert 0 < seconds["lower_quartile"] <= seconds["median"] <= seconds["upper_quartile"]
    assert outcome.solvers["primal"]["first_call_seconds"] > 0


def test_a_solver_is_judged_by_its_own_convention(outcome):
    assert {one["status"] for one in outcome.solvers["declared"]["results"]} == {"ok"}
    assert "free intercept" in outcome.solvers["declared"]["objective"]


def test_a_solver_that_is_wrong_anywhere_wins_nowhere(outcome):
    cheat = outcome.solvers["wrong_when_wide"]
    assert result(outcome, "wrong_when_wide", 200, 20)["status"] == "ok"
    assert result(outcome, "wrong_when_wide", 20, 200)["status"] == cheat["verdict"] == "wrong"
    assert not any(one["fastest"] for one in cheat["results"])
    assert "wrong_when_wide is not ranked (wrong)" in outcome.text


def test_an_answer_without_a_right_digit_is_wrong_whatever_its_bound(outcome):
    hard = [one for one in outcome.solvers["wrong_when_hard"]["results"] if one["hard"]][:3]
    assert [(one["status"], one["fastest"]) for one in hard] == [("wrong", False)] * 3


def test_every_problem_has_one_winner(outcome):
    by_problem = zip(*(solver["results"] for solver in outcome.solvers.values()), strict=True)
    assert {sum(one["fastest"] for one in results) for results in by_problem} == {1}


def test_running_out_of_memory_is_not_a_fault(outcome):
    assert result(outcome, "primal", 5, 30_000)["status"] == "out of memory"
    assert result(outcome, "reference.primal", 5, 30_000)["status"] == "skipped"
    assert outcome.solvers["primal"]["verdict"] == "ok"


def test_after_a_timeout_only_larger_shapes_are_skipped(outcome):
    assert result(outcome, "hangs", 5, 210)["status"] == "timed out"
    assert result(outcome, "hangs", 20, 200)["status"] == "ok"
    assert result(outcome, "hangs", 5, 30_000)["status"] == "skipped"


def test_exceptions_and_crashes_are_reported(outcome):
    assert result(outcome, "breaks", 5, 30_000)["status"] == "crashed"
    assert f"ValueError: {MARKUP}" in outcome.text


def test_nothing_is_left_behind(outcome):
    assert {path.name for path in outcome.folder.iterdir()} == {FILE, "out.html", "out.json"}
    assert str(outcome.folder) not in [one.info["cwd"] for one in psutil.process_iter(["cwd"])]


def test_the_page_stands_alone_and_keeps_names_as_text(outcome):
    with offline_visit((outcome.folder / "out.html").as_uri()) as visit:
        assert visit.page.locator("svg").count() == 6
        assert visit.page.locator("img, b, script").count() == 0
        assert MARKUP in visit.page.inner_text("main")
        assert f"{FILE}:primal" in visit.page.locator(".key").first.inner_text()
        assert visit.problems == []


def test_the_winner_is_one_of_the_named_solvers_that_was_never_wrong(outcome):
    winners = {row["winner"] for row in outcome.document["comparison"]}
    assert winners <= {f"{FILE}:{name}" for name in ("primal", "declared", "hangs")}
    assert len(outcome.document["comparison"]) == 8


def test_the_page_tells_wrong_from_timed_out_and_out_of_memory(outcome):
    look = "mark => ['color', 'background', 'border'].map(key => getComputedStyle(mark)[key])"
    with offline_visit((outcome.folder / "out.html").as_uri()) as visit:
        banner = visit.page.inner_text(".banner.bad:has-text('wrong_when_wide')")
        assert "is not ranked (wrong). It fails at 5 \N{MULTIPLICATION SIGN} 210" in banner
        assert "coef is not finite" in banner
        assert "not drawn" in visit.page.inner_text(".key li:has-text('wrong_when_wide')")
        table = visit.page.locator("#comparison table")
        marks = [table.get_by_text(text, exact=True).first for text in SETBACKS]
        assert len({str(mark.evaluate(look)) for mark in marks}) == len(SETBACKS)
        assert_readable_on_a_dark_phone(visit.page)


def test_bench_and_check_agree_on_a_solver_that_raises_when_it_does_not_converge(folder):
    folder.write(
        "krylov.py",
        """
        import numpy as np
        from scipy.sparse.linalg import cg

        def fit(X, y, lam):
            coef, info = cg(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y, rtol=1e-12, maxiter=100)
            if info:
                raise RuntimeError("did not converge")
            return coef
        """,
    )
    words = ("krylov.py:fit", "--accuracy", "1e-8")
    assert folder.check(*words)[0] == 0
    assert bench(folder.path, *words, "--quick", "--shape=20x5").returncode == 0


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("absent.py:fit", "There is no file absent.py"),
        ("reference.loo_path", "has no `fit`"),
        (f"--html={__file__}/under-a-file.html", "Cannot write"),
        ("--threads=0", "at least 1"),
        ("--timeout=nan", "positive number"),
    ],
)
def test_bad_usage_gets_a_message_and_status_2(tmp_path, argument, message):
    run = bench(tmp_path, argument)
    assert run.returncode == 2
    assert message in run.stderr
    assert run.stdout == ""
