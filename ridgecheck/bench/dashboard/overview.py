"""The dashboard's first page."""

import math
from urllib.parse import urlencode

from matplotlib.figure import Figure

from ridgecheck.bench.accuracy import ALL_DIGITS
from ridgecheck.bench.dashboard.heat_map import crossover_figure
from ridgecheck.bench.dashboard.results import Measured, Run
from ridgecheck.bench.plots import scaling_figure, speed_accuracy_figure
from ridgecheck.bench.shapes import CROSSOVER_ROWS, EXACTLY_SOLVED, SCALING_SIZE
from ridgecheck.bench.timing import format_seconds
from ridgecheck.pages import inline_svg, render

SOLVE = "solvers.Solve.time_call"
CROSSOVER = "solvers.Crossover.track_value"
HARD_SOLVE = "accuracy.HardSolve.time_call"
DIGITS_LOST = "accuracy.Digits.track_value"


def overview(run: Run, notes: list[str]) -> str:
    figures = {}
    if run[SOLVE].has_values():
        description = "Primal time over dual time across n and p, with the crossover"
        figures["crossover"] = inline_svg(crossover_picture(run), description)
        figures["scaling"] = inline_svg(_scaling(run[SOLVE]), "Time against p, and against n")
    if run[HARD_SOLVE].has_values() and run[DIGITS_LOST].has_values():
        figures["accuracy"] = inline_svg(_speed_accuracy(run), "Correct digits against time")
    return render(
        "ridgecheck.bench.dashboard",
        "overview.html",
        run=run,
        notes=notes,
        figures=figures,
        crossings=_crossings(run),
        scaling_size=SCALING_SIZE,
        format_cell=_format_cell,
        graph_link=_graph_link,
    )


def crossover_picture(run: Run) -> Figure:
    return crossover_figure(run[SOLVE], _crossings(run))


def _crossings(run: Run) -> dict[int, float]:
    aspects = {n: run[CROSSOVER].at("measured", n) for n in CROSSOVER_ROWS}
    return {n: aspect for n, aspect in aspects.items() if math.isfinite(aspect)}


def _scaling(solve: Measured) -> Figure:
    return scaling_figure(solve.axis("solver"), lambda solver, shape: solve.at(solver, *shape))


def _speed_accuracy(run: Run) -> Figure:
    times, lost = run[HARD_SOLVE], run[DIGITS_LOST]
    return speed_accuracy_figure(
        {
            str(shape): {
                solver: [(times.at(solver, repr(shape)), ALL_DIGITS - lost.at(solver, repr(shape)))]
                for solver in times.axis("solver")
            }
            for shape in EXACTLY_SOLVED
        }
    )


def _format_cell(value: float | None, unit: str) -> str:
    if value is None:
        return "failed"
    if math.isnan(value):
        return "skipped"
    if unit == "bytes":
        return f"{value / 2**20:,.0f} MiB"
    return format_seconds(value) if unit == "seconds" else f"{value:.2f}"


def _graph_link(benchmark: Measured, **fixed: int) -> str:
    """Link to asv's graph along the last free axis, which is worth seeing after one commit."""
    free = [name for name in benchmark.axes if name not in fixed]
    query = {f"p-{name}": str(value) for name, value in fixed.items()}
    query["x-axis"] = free[-1] if free else "commit"
    if "p" in benchmark.axes:  # these times span decades
        query["y-axis-scale"] = "log"
    return f"asv/#{benchmark.name}?{urlencode(query)}"
