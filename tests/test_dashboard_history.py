"""The dashboard over two commits, built from stored results."""

import json
import math
import threading
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks import selection, solvers
from ridgecheck.bench import journal
from ridgecheck.bench.dashboard import running, site, store
from ridgecheck.bench.dashboard.checkout import Checkout
from ridgecheck.bench.dashboard.measurements import latest_run
from ridgecheck.bench.dashboard.server import address, open_server
from ridgecheck.bench.dashboard.solvers import SOLVE, records
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.records import Result
from ridgecheck.bench.shapes import Shape
from ridgecheck.errors import UsageError
from tests.browser import assert_readable_on_a_dark_phone, offline_visit
from tests.clones import commit, commit_copy

pytestmark = pytest.mark.slow
pytest.importorskip("asv")

GCV, BUDGET = "selection.GCV.time_call", "selection.Budget.time_call"
SUITES = {SOLVE: solvers.Solve, GCV: selection.GCV, BUDGET: selection.Budget}
COLUMNS = ["result", "params", "version", "started_at", "stats_q_25", "stats_q_75", "stats_repeat"]
REASON = "the error in <b>coef</b> is 0.5"
SUBJECT = "Slow <i>GCV</i> down"
# So far beyond any noise that the verdict does not depend on the machine's load.
DELAY = """
def {name}(*arguments, _call={name}):
    sum(range(2_000_000))
    return _call(*arguments)
"""


def write_run(folder, commit_hash, date, values, named=()):
    """Store a run as asv does. `values` has the seconds by benchmark and cell."""
    machine = {"machine": "box", "cpu": "a CPU"}
    definitions, results = {"version": 2}, {}
    for name, suite in SUITES.items():
        axes = [[*suite.params[0], *(named if name == SOLVE else ())], *suite.params[1:]]
        params = [list(map(repr, axis)) for axis in axes]
        definitions[name] = {"name": name, "params": params, "param_names": suite.param_names}
        definitions[name] |= {"unit": "seconds", "version": "1", "type": "time", "code": ""}
        if name in values:
            cells = [values[name].get(cell, math.nan) for cell in product(*axes)]
            results[name] = [cells, params, "1", date]
    document = {"version": 2, "commit_hash": commit_hash, "date": date, "env_name": "env"}
    document |= {"params": machine | {"python": "3"}, "python": "3", "requirements": {}}
    document |= {"result_columns": COLUMNS, "results": results}
    (folder / "box").mkdir(parents=True)
    (folder / "benchmarks.json").write_text(json.dumps(definitions))
    (folder / "box" / "machine.json").write_text(json.dumps(machine | {"version": 1}))
    (path := folder / "box" / f"{commit_hash[:8]}-env.json").write_text(json.dumps(document))
    return store.ResultFile.load(path)


def selection_times(seconds):
    return {name: {(Shape(100, 20),): seconds} for name in (GCV, BUDGET)}


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """The first commit ran everything, with a wrong solver. The second ran two benchmarks."""
    root, runs = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("runs")
    commit_copy(root)
    checkout, module = Checkout(root), root / "ridgecheck" / "reference" / "__init__.py"
    source, hashes = module.read_text(), []
    for name, subject in (("budget", "Slow the budget down"), ("gcv", SUBJECT)):
        module.write_text(source + DELAY.format(name=name))
        commit(root, subject)
        hashes.append(checkout.head())

    cells = product(("primal", "dual", "fit", "mine:fit"), (200,), (20, 200, 2000, 20_000))
    solve = {cell: 1e-6 * cell[2] for cell in cells} | {("mine:fit", 200, 2000): None}
    first = write_run(
        runs / "1", hashes[0], 1000, selection_times(1) | {SOLVE: solve}, ["mine:fit"]
    )
    journal.append(first.journal, "mine:fit", Heat(Shape(200, 2000)), Result("wrong", REASON, 0.5))
    write_run(runs / "2", hashes[1], 2000, selection_times(2))
    for run in "12":
        store.add_run(runs / run, checkout.results)

    folder = checkout.workspace / "dashboard"
    notes = site.build(checkout, latest_run([checkout.results], hashes[1]), folder, measure=True)
    with open_server(folder, 0) as server:
        threading.Thread(target=server.serve_forever).start()
        yield SimpleNamespace(
            url=address(server), checkout=checkout, hashes=hashes, folder=folder, notes=notes
        )
        server.shutdown()


@pytest.fixture
def asv_page(history):
    if history.notes:
        pytest.skip("npm is not on PATH, or cannot reach its registry")
    with offline_visit(history.url) as visit:
        yield visit.page


def test_the_first_page_keeps_older_results_and_marks_the_wrong_solver(history):
    with offline_visit(history.url) as visit:
        page = visit.page
        assert page.locator("svg").count() == 4
        assert history.hashes[0][:8] in page.inner_text(".older")
        assert "mine:fit is not ranked (wrong)" in page.inner_text("#faults")
        assert REASON in page.inner_text("#faults")
        assert (
            page.inner_text(".key li:has-text('mine:fit')") == "mine:fit wrong so it is not drawn"
        )
        assert set(page.locator("#comparison td .good").all_inner_texts()) == {"fit"}
        assert_readable_on_a_dark_phone(page)
        assert visit.problems == []


def test_only_the_slowdown_that_happens_again_is_listed(history):
    listed = json.loads((history.folder / "asv" / "regressions.json").read_text())["regressions"]
    assert [entry[0] for entry in listed] == [f"{GCV}(100x20)"]


def test_a_regression_links_to_its_commit_and_back_leaves_the_list(history, asv_page):
    asv_page.click("text=Regressions")
    asv_page.wait_for_url("**sort=*")
    asv_page.click(f"#regressions-body a:text('{history.hashes[1][:8]}')")
    assert asv_page.inner_text("section:target h2") == SUBJECT
    asv_page.go_back()
    asv_page.wait_for_selector("#regressions-body table")
    asv_page.go_back()
    assert asv_page.url == history.url


def test_asv_keeps_a_solver_that_the_last_run_did_not_name_and_spaces_sizes_evenly(asv_page):
    asv_page.click("a:text('time against p')")
    asv_page.wait_for_selector("#graphdisplay-navigation >> text=mine:fit (wrong)")
    assert REASON in asv_page.get_attribute("text=Solvers at fault: 1", "title")
    asv_page.wait_for_selector("#main-graph .flot-x-axis >> text=20,000")
    places = "() => $('#main-graph').data('plot').getAxes().xaxis.p2c"
    low, middle, high = asv_page.evaluate(f"[20, 200, 2000].map(({places})())")
    assert middle - low == pytest.approx(high - middle)


def test_a_second_run_of_a_commit_adds_to_the_first(tmp_path):
    first = {("fit", 20, 20): 1.0, ("fit", 20, 60): 1.0, ("a:fit", 200, 20): 3.0}
    write_run(tmp_path / "1", "0" * 40, 1, {SOLVE: first}, ["a:fit"])
    write_run(tmp_path / "2", "0" * 40, 1, {SOLVE: {("fit", 20, 20): 2.0}}, ["b:fit"])
    for run in "12":
        store.add_run(tmp_path / run, tmp_path / "history")
    run = latest_run([tmp_path / "history"], "0" * 40)
    assert [run[SOLVE].at(*cell) for cell in first] == [2, 1, 3]
    assert run.failures() == []


def test_a_forgotten_solver_leaves_and_the_others_stay(tmp_path):
    times = {("a:fit", 200, 20): None, ("b:fit", 200, 20): 3.0, ("fit", 200, 20): 1.0}
    file = write_run(tmp_path, "0" * 40, 1, {SOLVE: times}, ["a:fit", "b:fit"])
    journal.append(file.journal, "a:fit", Heat(Shape(200, 20)), Result("wrong"))
    store.forget("a:fit", [tmp_path])
    run = latest_run([tmp_path], "0" * 40)
    assert [record.name for record in records(run)] == ["fit", "b:fit"]
    assert run[SOLVE].at("b:fit", 200, 20) == 3
    with pytest.raises(UsageError, match="Those saved are: b:fit"):
        store.forget("fit", [tmp_path])


def test_a_run_with_uncommitted_edits_is_shown_but_leaves_the_history_alone(history, monkeypatch):
    checkout, head = history.checkout, history.hashes[1]

    def asv(checkout, doing, command, environment):
        settings = json.loads(Path(command[-1].removeprefix("--config=")).read_text())
        write_run(Path(settings["results_dir"]), head, 2000, selection_times(9))

    def shown():
        return latest_run(checkout.results_to_show(), head)[GCV].at(Shape(100, 20))

    monkeypatch.setattr(running, "_asv", asv)
    monkeypatch.setattr(running, "_machine_is_registered", lambda: True)
    (edit := checkout.root / "ridgecheck" / "edit.py").touch()
    running.measure(checkout, [], quick=True, only=None)
    assert shown() == 9
    edit.unlink()
    assert shown() == 2
