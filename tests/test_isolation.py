"""No candidate takes the harness down, or outlives it."""

import json
import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import partial

import psutil
import pytest

from ridgecheck import check
from ridgecheck.candidates import isolated
from ridgecheck.candidates.loading import Target
from ridgecheck.operations import FIT, LAWS
from ridgecheck.problems.examples import example
from tests.zoo.correct_fits import svd

SPAWN = "import subprocess; subprocess.Popen(['sleep', '600'])"


def survivors(folder):
    """Processes started for this test, after a moment in which they may end."""
    for _ in range(100):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("RIDGECHECK_TEST_FOLDER") == str(folder.path):
                    found.append(process.cmdline())
        if not found:
            break
        time.sleep(0.1)
    return found


@pytest.mark.parametrize(
    ("action", "message", "jobs"),
    [
        (f"{SPAWN}; time.sleep(600)", "no answer in 1 s", 2),
        (f"{SPAWN}; os.abort()", "signal 6", 1),
        ("os._exit(0)", "status 0", 2),
        ("import ctypes; ctypes.string_at(0)", "signal 11", 1),
    ],
)
@pytest.mark.slow
def test_a_hang_or_crash_is_a_finding_with_its_input(folder, action, message, jobs):
    target = folder.solver(f"if X.shape[1] == 2: {action}")
    status, report = folder.check(target, "--timeout", 1, "--jobs", jobs, "--only", "returns")
    (finding,) = report["findings"]
    assert (status, finding["check"], finding["shape"][1]) == (1, "fit.returns", 2)
    assert message in finding["message"]
    assert survivors(folder) == []
    assert [path.name for path in folder.path.iterdir()] == ["mine.py"]


def test_a_slow_first_call_is_not_a_hang(folder):
    target = folder.solver("time.sleep(fit.__dict__.pop('compiling', 0))")
    folder.write("mine.py", (folder.path / "mine.py").read_text() + "fit.compiling = 1.5\n")
    assert folder.check(target, "--timeout", 1, "--only", "row_space")[0] == 0


def test_a_slow_import_on_a_later_call_is_not_a_hang(folder):
    folder.write("heavy.py", "import time; time.sleep(1.5)")
    target = folder.solver("if len(y) == 2: import heavy")
    assert folder.check(target, "--timeout", 0.5, "--only", "returns")[0] == 0


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="it pins processes to one core")
def test_time_spent_waiting_for_a_processor_is_not_a_hang(folder, monkeypatch):
    monkeypatch.chdir(folder.path)
    core = {min(os.sched_getaffinity(0))}
    work = "end = time.process_time() + 0.3 * (len(y) == 2)\nwhile time.process_time() < end: pass"
    target = Target(folder.solver(f"os.sched_setaffinity(0, {core})\n{work}"))
    with closing(isolated.IsolatedSolver(target, timeout=0.6)) as solver:
        solver.call(example(FIT, 3, 1, 1.0))
        rivals = [
            subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True)
            for _ in range(4)
        ]
        try:
            for rival in rivals:
                os.sched_setaffinity(rival.pid, core)
            assert solver.call(example(FIT, 2, 1, 1.0)).failure is None
        finally:
            for rival in rivals:
                rival.kill()
                rival.wait()


@pytest.mark.parametrize(
    "error",
    [
        "MemoryError()",
        "RuntimeError('CUDA out of memory. Tried to allocate 2 GiB')",
        'RuntimeError("DefaultCPUAllocator: can\'t allocate memory")',
        "ValueError('RESOURCE_EXHAUSTED: while trying to allocate')",
    ],
)
@pytest.mark.sampled(4)
def test_running_out_of_memory_is_no_wrong_answer_and_is_in_the_headline(error):
    def fit(X, y, lam, limit=300):
        if X.size > limit:
            raise eval(error)
        return svd(X, y, lam)

    options = {"profile": "quick", "only": "matches_oracle"}
    report = check(fit, **options)
    assert report.passed
    assert "ran out of memory on" in repr(report)
    assert check(partial(fit, limit=20), **options).verdict == "incomplete"


@pytest.mark.parametrize("ending", ["raise MemoryError", "os.kill(os.getpid(), 9)"])
@pytest.mark.slow
def test_a_leak_is_not_blamed_on_an_input(folder, ending):
    body = (
        f"kept = fit.__dict__.setdefault('kept', []); kept.append(X)\nif len(kept) > 200: {ending}"
    )
    status, report = folder.check(folder.solver(body), "--only", "matches_oracle")
    assert (status, report["findings"], report["skipped"]) == (0, [], {})
    assert "seems to leak" in report["text"]


def test_a_crash_that_needs_earlier_calls_says_so(folder):
    body = "fit.calls = getattr(fit, 'calls', 0) + 1\nif fit.calls > 50: os.abort()"
    status, report = folder.check(folder.solver(body), "--only", "returns")
    assert status == 1
    assert "the input is not the cause" in report["text"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_candidate_gets_to_clean_up(folder, jobs):
    body = """
        if not hasattr(fit, "scratch"):
            import atexit, tempfile
            fit.scratch = tempfile.mkdtemp(dir=".")
            atexit.register(os.rmdir, fit.scratch)
        lam *= 1 + (len(y) == 5)
        """
    assert folder.check(folder.solver(body), "--jobs", jobs, "-x")[0] == 1
    assert [path.name for path in folder.path.iterdir()] == ["mine.py"]


@pytest.mark.slow
def test_a_crash_on_the_very_first_call_is_a_finding(folder):
    status, report = folder.check(folder.solver("os.abort()"))
    assert (status, report["findings"][0]["check"]) == (1, "fit.returns")


@pytest.mark.parametrize(
    "result", ["None", "'text'", "{}", "coef * 1j", "[coef[1:], 1, 2]", "sys.exit(0)", "object()"]
)
@pytest.mark.sampled(4)
def test_nonsense_is_one_finding(result):
    report = check(
        lambda X, y, lam: eval(result, {"coef": svd(X, y, lam), "sys": sys}), profile="quick"
    )
    assert (report.verdict, len(report.findings), report.grade) == ("failed", 1, None)


def test_printing_and_reading_do_no_harm(folder):
    status, report = folder.check(
        folder.solver("print('{'); os.write(2, b'\\xff'); sys.stdin.read()")
    )
    assert (status, report["grade"]) == (0, "stable")


@pytest.mark.parametrize(
    ("seconds", "kind"), [("(len(y) / 150) ** 3", "too slow"), ("600 * (len(y) > 200)", "hung")]
)
@pytest.mark.slow
def test_a_slow_solver_is_told_from_one_that_hangs_when_large(folder, monkeypatch, seconds, kind):
    monkeypatch.setattr(isolated, "LARGE_CALL_SECONDS", 1.5)
    monkeypatch.setattr(isolated, "FIRST_CALL_SECONDS", 1.5)
    monkeypatch.chdir(folder.path)
    target = Target(folder.solver(f"time.sleep({seconds})"))
    with closing(isolated.IsolatedSolver(target)) as solver:
        assert solver.call(example(FIT, 300, 1, 1.0)).failure.kind == kind


def start_slow_check(folder):
    target = folder.solver("open('started', 'a').write('.'); time.sleep(0.05)")
    words = ["-m", "ridgecheck", "check", target, "--jobs", "2", "--json", "report.json"]
    process = folder.start(*words)
    started = folder.path / "started"
    while process.poll() is None and not (started.exists() and started.stat().st_size > 30):
        time.sleep(0.05)
    return process


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_an_interrupt_gives_the_report_so_far(folder, stop):
    process = start_slow_check(folder)
    process.send_signal(stop)
    output, errors = process.communicate()
    report = json.loads((folder.path / "report.json").read_text())
    assert (process.returncode, report["verdict"]) == (2, "incomplete")
    assert 0 < report["cases"] < 2000
    assert "interrupted" in output
    assert "--profile quick" in errors
    assert survivors(folder) == []


def test_nothing_survives_when_the_harness_is_killed(folder):
    process = start_slow_check(folder)
    process.kill()
    process.communicate()
    assert survivors(folder) == []


def test_a_worker_can_send_back_a_law_that_failed():
    assert all(pickle.loads(pickle.dumps(law)) is law for law in LAWS.values())
