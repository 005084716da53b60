"""Judge the correct solvers on many problems: python -m tests.proof.soak"""

import argparse
import multiprocessing
import time
import traceback
from collections import Counter
from fnmatch import fnmatch
from functools import partial

from ridgecheck import check, operations
from ridgecheck.bounds.grades import Grade
from ridgecheck.search import plan
from tests.zoo.correct import SOLVERS
from tests.zoo.correct_fits import FITS


def soak(name, scale, first_seed):
    """The default profile and then more, at thorough's extreme scales but not its huge shapes.

    Each solver has a seed of its own, so that no problem is judged twice.
    """
    plan.PROFILES["soak"] = scale
    for operation in operations.OPERATIONS.values():
        vars(operation)["effort"] = operation.effort._replace(huge=())
    seed = first_seed + list(SOLVERS).index(name)
    candidate, expected = SOLVERS[name]
    try:
        report = check(candidate, profile="soak", seed=seed, explain=False)
    except Exception:  # which must not cost the other solvers' results
        return 0, {}, f"{name}, seed {seed}: {traceback.format_exc(-3)}", ""
    rows = {row.name: row for row in report.checks if row.name.endswith(".matches_oracle")}
    tallies = {
        row.name.partition(".")[0]: Counter(solvers=1, cases=row.cases, informative=row.informative)
        for row in rows.values()
    }
    alarm = "" if report.passed else f"{name}, seed {seed}: {report}"
    # Outside `fit` a method may happen to do better than its class, and does on some BLAS kernels.
    lower = report.worst > Grade[expected.upper()] or (name in FITS and report.grade != expected)
    surprise = f"{name} is {report.grade}, not {expected}" if lower else ""
    return report.cases, tallies, alarm, surprise


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.5, help="times the default profile")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--only", nargs="+", default=["*"], help="globs over the solvers' names")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    names = [name for name in SOLVERS if any(fnmatch(name, glob) for glob in arguments.only)]
    start, total, alarms, by_operation = time.monotonic(), 0, 0, {}
    with multiprocessing.Pool(arguments.jobs) as pool:
        work = partial(soak, scale=arguments.scale, first_seed=arguments.seed)
        for cases, tallies, alarm, surprise in pool.imap_unordered(work, names):
            total, alarms = total + cases, alarms + bool(alarm)
            for operation, tally in tallies.items():
                by_operation.setdefault(operation, Counter()).update(tally)
            if alarm or surprise:
                print(alarm or surprise, flush=True)
    print("| Operation | Solvers | Results compared | Informative |\n|---|---:|---:|---:|")
    for operation, tally in by_operation.items():
        share = tally["informative"] / tally["cases"]
        print(f"| {operation} | {tally['solvers']} | {tally['cases']:,} | {share:.0%} |")
    minutes = (time.monotonic() - start) / 60
    print(f"\n{total:,} problems, {len(names)} solvers, {alarms} accused, {minutes:.0f} minutes.")
    return int(alarms > 0)


if __name__ == "__main__":
    raise SystemExit(main())
