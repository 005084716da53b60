"""No candidate takes the harness down, or outlives it."""

import json
import signal
import time
from contextlib import closing, suppress

import psutil
import pytest

from ridgecheck.candidates import isolated
from ridgecheck.candidates.loading import Target
from ridgecheck.operations import named
from ridgecheck.problems.examples import example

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


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("action", "message"),
    [
        (f"{SPAWN}; time.sleep(600)", "no answer in 3 s"),
        (f"{SPAWN}; os.abort()", "signal 6"),
        ("os._exit(0)", "status 0"),
        ("import ctypes; ctypes.string_at(0)", "signal 11"),
    ],
)
def test_a_hang_or_crash_is_a_finding_with_its_input(folder, action, message, jobs):
    target = folder.solver(f"if X.shape[1] == 2: {action}")
    status, report = folder.check(target, "--timeout", 3, "--jobs", jobs)
    (finding,) = report["findings"]
    assert (status, finding["check"], finding["shape"][1]) == (1, "fit.returns", 2)
    assert message in finding["message"]
    assert survivors(folder) == []
    assert [path.name for path in folder.path.iterdir()] == ["mine.py"]


def test_a_slow_first_call_is_not_a_hang(folder):
    target = folder.solver("time.sleep(fit.__dict__.pop('compiling', 0))")
    folder.write("mine.py", (folder.path / "mine.py").read_text() + "fit.compiling = 3\n")
    assert folder.check(target, "--timeout", 2, "--jobs", 1)[0] == 0


def test_a_crash_on_the_very_first_call_is_a_finding(folder):
    status, report = folder.check(folder.solver("os.abort()"))
    assert (status, report["findings"][0]["check"]) == (1, "fit.returns")


@pytest.mark.parametrize(
    "result", ["None", "'text'", "{}", "coef * 1j", "[coef, coef, 1]", "sys.exit(0)", "object()"]
)
def test_nonsense_is_one_finding(folder, result):
    status, report = folder.check(folder.solver(result=result))
    assert (status, len(report["findings"]), report["grade"]) == (1, 1, None)


def test_printing_and_reading_do_no_harm(folder):
    status, report = folder.check(
        folder.solver("print('{'); os.write(2, b'\\xff'); sys.stdin.read()")
    )
    assert (status, report["grade"]) == (0, "stable")


@pytest.mark.parametrize(
    ("seconds", "kind"), [("(len(y) / 100) ** 3", "too slow"), ("600 * (len(y) > 200)", "hung")]
)
def test_a_slow_solver_is_told_from_one_that_hangs_when_large(folder, monkeypatch, seconds, kind):
    monkeypatch.setattr(isolated, "LARGE_CALL_SECONDS", 8.0)
    monkeypatch.chdir(folder.path)
    target = Target(folder.solver(f"time.sleep({seconds})"))
    with closing(isolated.IsolatedSolver(target)) as solver:
        assert solver.call(example(named("fit"), 300, 1, 1.0)).failure.kind == kind


def start_slow_check(folder):
    target = folder.solver("open('started', 'a').write('.'); time.sleep(0.05)")
    words = ["-m", "ridgecheck", "check", target, "--jobs", "2", "--json", "report.json"]
    process = folder.start(*words)
    started = folder.path / "started"
    while process.poll() is None and not (started.exists() and started.stat().st_size > 30):
        time.sleep(0.05)
    return process


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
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
