"""Telling a slower commit from a busier machine.

asv compares times that were taken minutes or days apart. So each slowdown that it lists is timed
again, with the two commits taking turns, and stays listed only if it happens again.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ridgecheck.bench.costs import ROUTES
from ridgecheck.bench.dashboard.checkout import Checkout
from ridgecheck.bench.dashboard.store import SOLVER_AXIS
from ridgecheck.bench.timing import interleave
from ridgecheck.files import write_atomically
from ridgecheck.threads import thread_environment

LEAST_SLOWDOWN = 1.2
# The rounds and seconds of each trial. A short one clears most. Each has new processes, since the
# layout of a process's memory can favour it throughout.
TRIALS = ((3, 0.05), (5, 0.3), (5, 0.3))


class Suspect(NamedTuple):
    name: str
    cell: int  # its place among the benchmark's cells
    before: str
    after: str


def sift(checkout: Checkout, site: Path, *, measure: bool) -> None:
    """Take noise out of the list in asv's site. Without `measure`, only what is known to be."""
    index, listing = (
        json.loads((site / f"{one}.json").read_bytes()) for one in ("index", "regressions")
    )
    notebook = checkout.results / "retimed.verdicts"
    is_real: dict[str, bool] = json.loads(notebook.read_bytes()) if notebook.exists() else {}
    suspects: dict[str, Suspect] = {}
    keyed_jumps: list[dict[str, Any]] = []
    for title, _, _, cell, _, _, jumps in listing["regressions"]:
        benchmark = index["benchmarks"][title.partition("(")[0]]
        keyed_jumps.append({})
        for jump in jumps:
            after = index["revision_to_hash"][str(jump[1])]
            before = f"{after}^" if jump[0] is None else index["revision_to_hash"][str(jump[0])]
            keyed_jumps[-1][key := f"{title} {before}..{after}"] = jump
            if _is_of_a_users_solver(title, benchmark):  # the commits do not hold its code
                is_real[key] = False
            elif benchmark["unit"] == "seconds" and key not in is_real:
                suspects[key] = Suspect(benchmark["name"], cell or 0, before, after)
    if measure and suspects:
        print(f"Timing both commits again, for apparent slowdowns: {len(suspects)}", flush=True)
        for rounds, seconds in TRIALS:
            is_real |= _retime(checkout, suspects, rounds, seconds)
            suspects = {key: one for key, one in suspects.items() if is_real.get(key)}
        write_atomically(notebook, json.dumps(is_real, indent=1))
    for regression, jumps in zip(listing["regressions"], keyed_jumps, strict=True):
        regression[-1] = [jump for key, jump in jumps.items() if is_real.get(key, True)]
    kept = [regression for regression in listing["regressions"] if regression[-1]]
    write_atomically(site / "regressions.json", json.dumps({"regressions": kept}))
    (site / "regressions.xml").unlink()  # a feed of the list as it was


def _is_of_a_users_solver(title: str, benchmark: dict[str, Any]) -> bool:
    is_route = any(f"({route!r}," in title for route in ROUTES)
    return benchmark["param_names"][:1] == [SOLVER_AXIS] and not is_route


def _retime(
    checkout: Checkout, suspects: dict[str, Suspect], rounds: int, seconds: float
) -> dict[str, bool]:
    """Say which are slower. One that cannot be timed on both commits is left out."""
    verdicts = {}
    for commits in {(one.before, one.after) for one in suspects.values()}:
        with ExitStack() as stack:
            watches = {one: stack.enter_context(_stopwatch(checkout, one)) for one in commits}
            for key, suspect in suspects.items():
                if (suspect.before, suspect.after) == commits:
                    timers = {one: partial(_ask, watches[one], suspect) for one in commits}
                    timings = interleave(timers, rounds=rounds, seconds=seconds, most_rounds=200)
                    if len(timings) == 2:
                        before, after = (timings[one].best for one in commits)
                        verdicts[key] = after >= LEAST_SLOWDOWN * before
    return verdicts


@contextmanager
def _stopwatch(checkout: Checkout, commit: str) -> Iterator[subprocess.Popen[bytes]]:
    """Start today's benchmarks on a commit's package, which is first on the path."""
    with tempfile.TemporaryDirectory() as folder, checkout.log.open("a") as log:
        checkout.export(commit, Path(folder))
        path = {"PYTHONPATH": os.pathsep.join([folder, str(checkout.root)])}
        with subprocess.Popen(
            [sys.executable, "-m", "benchmarks.stopwatch"],
            cwd=folder,
            env=os.environ | thread_environment(1) | path,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
        ) as process:
            try:
                yield process
            finally:
                process.kill()


def _ask(watch: subprocess.Popen[bytes], suspect: Suspect) -> float | None:
    assert watch.stdin
    assert watch.stdout
    with suppress(BrokenPipeError, ValueError):
        watch.stdin.write(f"{suspect.name} {suspect.cell}\n".encode())
        return float(watch.stdout.readline())
    return None
