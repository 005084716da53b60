"""`ridgecheck dashboard`, run once on a few cells in a copy of the project."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

from ridgecheck.bench.dashboard import offline, running, site
from ridgecheck.bench.dashboard.checkout import Checkout
from ridgecheck.bench.dashboard.measurements import Measured, Reading, Run, latest_run
from ridgecheck.bench.dashboard.overview import overview
from ridgecheck.bench.dashboard.server import open_server
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.shapes import Shape
from ridgecheck.errors import UsageError
from tests.browser import offline_visit
from tests.clones import commit_copy

pytest.importorskip("asv")

CELLS = (
    r"Solve.*'(primal|dual)', (60|200), (60|200)\)",
    r"Crossover.*, 60\)",
    r"accuracy.*'(primal|svd)'",
    r"Digits.*fit.*20x200",
    "BlasThreads",
)
pytestmark = pytest.mark.slow
SOLVER = """
import numpy as np

def fit(X, y, lam):
    return X.T @ np.linalg.solve(X @ X.T + lam * np.eye(len(X)), y)
"""
# Whether a canvas of the chart has any pixel of asv's first colour.
HAS_INK = """selector => [...document.querySelectorAll(selector)].some(canvas => {
    const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return pixels.some((red, i) => i % 4 == 0 && pixels[i + 2] - red > 80);
})"""


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    root, home = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("home")
    commit_copy(root)
    (root / "mine").mkdir()
    (root / "mine" / "<b>.py").write_text(SOLVER)
    # asv describes the machine in the home folder; npm keeps the real one's settings and cache.
    npm = {
        "npm_config_userconfig": Path.home() / ".npmrc",
        "npm_config_cache": Path.home() / ".npm",
    }
    inherited = {name: path for name, path in npm.items() if name.upper() not in os.environ}
    command = ["ridgecheck", "dashboard", "<b>.py:fit", "--quick", "--only", "|".join(CELLS)]
    with subprocess.Popen(
        [sys.executable, "-m", *command],
        cwd=root / "mine",
        env=inherited | dict(os.environ, HOME=str(home)),
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            urls = (line.split()[1] for line in process.stdout if line.startswith("Serving"))
            url = next(urls, None) or pytest.fail("the dashboard ended without serving")
            checkout = Checkout(root)
            run = latest_run([checkout.results], checkout.head())
            yield SimpleNamespace(url=url, checkout=checkout, run=run, pid=process.pid)
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


def test_the_run_records_the_crossover_and_its_threads(dashboard):
    crossings = dashboard.run["solvers.Crossover.track_value"]
    assert crossings.at("predicted", 60) == pytest.approx(1)
    assert crossings.at("measured", 60) > 0
    assert not dashboard.run["harness.BlasThreads.track_value"].at() > 1
    assert dashboard.run.failures() == []


def test_a_candidate_joins_the_run(dashboard):
    lost = dashboard.run["accuracy.Digits.track_value"]
    assert lost.at("mine/_b_.py:fit", "20x200") > lost.at("svd", "20x200") > 0
    assert dashboard.run.judged["mine/_b_.py:fit", Heat(Shape(20, 200), hard=True)].status == "ok"


def test_the_server_listens_on_loopback_only(dashboard):
    sockets = psutil.Process(dashboard.pid)
    sockets = (getattr(sockets, "net_connections", None) or sockets.connections)()
    listening = [tuple(one.laddr) for one in sockets if one.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", urlsplit(dashboard.url).port)]


def test_the_first_page_shows_the_crossover_offline(dashboard):
    with offline_visit(dashboard.url) as visit:
        assert visit.page.inner_text("h1").startswith("The dual overtakes the primal at p/n = ")
        assert visit.page.locator("svg").count() == 6
        assert visit.page.locator("#crossover use").first.is_visible()
        assert visit.problems == []


def test_asvs_pages_draw_offline_after_one_commit(dashboard):
    if not (dashboard.checkout.workspace / "dashboard" / "asv" / "vendor").exists():
        pytest.skip("npm is not on PATH, or cannot reach its registry")
    with offline_visit(dashboard.url) as visit:
        page = visit.page
        page.click("h3:has-text('Digits lost') a")
        page.wait_for_function(HAS_INK, arg="#main-graph canvas")
        page.click("text=Benchmark grid")
        page.wait_for_function(HAS_INK, arg=".benchmark-plot canvas")
        page.goto(dashboard.url)
        page.click("text=All results")
        page.wait_for_selector("#summarylist-body >> text=solvers.Crossover")
        # The benchmarks that this run left out have no thumbnails.
        assert [problem for problem in visit.problems if "/graphs/summary/" not in problem] == []


def test_without_npm_the_overview_is_built_and_says_what_is_missing(
    dashboard, tmp_path, monkeypatch
):
    shutil.rmtree(dashboard.checkout.workspace / "assets", ignore_errors=True)
    monkeypatch.setattr(offline.shutil, "which", lambda name: None)
    (note,) = site.build(dashboard.checkout, dashboard.run, tmp_path, measure=False)
    assert "npm is not on PATH" in note
    assert "npm is not on PATH" in (tmp_path / "index.html").read_text()


def test_a_run_with_nothing_but_a_failure_still_has_a_page():
    failed = Measured(
        "selection.GCV.time_call",
        "seconds",
        {"shape": ["<i>"]},
        {("<i>",): Reading(None, "0" * 40)},
    )
    machine = dict.fromkeys(("machine", "cpu", "python"), "")
    page = overview(Run("0" * 40, machine, {failed.name: failed}), [])
    assert "has not been measured" in page
    assert "selection.GCV.time_call(&lt;i&gt;)" in page


def test_a_folder_of_other_files_is_not_overwritten(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UsageError, match="new or empty folder"):
        site.claim(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


def test_outside_a_checkout_the_message_points_to_bench(tmp_path):
    with pytest.raises(UsageError, match="ridgecheck bench"):
        Checkout.around(tmp_path)


def test_no_results_is_an_error_with_a_remedy(tmp_path):
    with pytest.raises(UsageError, match="Leave out --no-run"):
        latest_run([tmp_path / "absent"], "0" * 40)


def test_a_busy_port_is_refused(tmp_path):
    with open_server(tmp_path, 0) as first, pytest.raises(UsageError, match="Choose another"):
        open_server(tmp_path, first.server_port)


def test_a_wrong_candidate_is_refused_before_the_run(tmp_path):
    (tmp_path / "wrong.py").write_text("def fit(X, y, lam):\n    return X.T @ y\n")
    with pytest.raises(UsageError, match="where rounding allows"):
        running.admit(Checkout(tmp_path), f"{tmp_path / 'wrong.py'}:fit")
