"""Each solver's record, put together from asv's numbers and the judge's journal."""

from dataclasses import replace

from ridgecheck.bench.accuracy import UNIT_ROUNDOFF
from ridgecheck.bench.costs import ROUTES
from ridgecheck.bench.dashboard.measurements import Reading, Run
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.records import Record, Result
from ridgecheck.bench.shapes import EXACTLY_SOLVED, SCALING_SIZE, SIZES, Shape
from ridgecheck.bench.timing import Timing

SOLVE = "solvers.Solve.time_call"
HARD_SOLVE = "accuracy.HardSolve.time_call"
DIGITS_LOST = "accuracy.Digits.track_value"
HARD_HEATS = [Heat(shape, hard=True) for shape in EXACTLY_SOLVED]
SCALING_HEATS = [Heat(Shape(n, p)) for n in SIZES for p in SIZES if SCALING_SIZE in (n, p)]
UNEXPLAINED = Result("failed", "asv has no result for it, and no reason was recorded")


def records(run: Run) -> list[Record]:
    names = [*ROUTES, *(cell[0] for one in (SOLVE, HARD_SOLVE) for cell in run[one].cells)]
    names += [name for name, _ in run.judged]
    found = [Record(name, _results(run, name)) for name in dict.fromkeys(names)]
    return [record for record in found if record.results]


def unexplained_failures(run: Run) -> list[str]:
    """Name the failed cells, apart from those of a user's solver that is known to be at fault."""
    return run.failures(but={one.name for one in records(run) if one.fault} - set(ROUTES))


def _results(run: Run, solver: str) -> dict[Heat, Result]:
    results = {}
    for heat in [*SCALING_HEATS, *HARD_HEATS]:
        if heat.hard:
            reading = run[HARD_SOLVE].reading(solver, heat.shape)
        else:
            reading = run[SOLVE].reading(solver, *heat.shape)
        result = run.judged.get((solver, heat))
        if reading and (result is None or result.status == "ok"):
            timing = _timing(reading)
            result = replace(result or Result("ok"), timing=timing) if timing else UNEXPLAINED
        if result and heat.hard and (lost := run[DIGITS_LOST].at(solver, heat.shape)) >= 0:
            result = replace(result, error=UNIT_ROUNDOFF * 10**lost)
        if result:
            results[heat] = result
    return results


def _timing(reading: Reading) -> Timing | None:
    if reading.value is None:
        return None
    lower, upper = reading.quartiles or (reading.value, reading.value)
    # asv does not keep the best sample.
    return Timing(lower, lower, reading.value, upper, reading.samples)
