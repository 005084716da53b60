"""The dashboard's first page."""

import math
from urllib.parse import urlencode

from matplotlib.figure import Figure

from ridgecheck.bench.dashboard.heat_map import crossover_figure
from ridgecheck.bench.dashboard.measurements import Measured, Run
from ridgecheck.bench.plots import scaling_plot, speed_accuracy_plot
from ridgecheck.bench.shapes import CROSSOVER_ROWS, SCALING_SIZE
from ridgecheck.bench.timing import format_seconds
from ridgecheck.pages.figures import inline_svg
from ridgecheck.pages.rendering import render

SOLVE = "solvers.Solve.time_call"
CROSSOVER = "solvers.Crossover.track_value"
HARD_SOLVE = "accuracy.HardSolve.time_call"
DIGITS_LOST = "accuracy.Digits.track_value"


def overview(run: Run, notes: list[str]) -> str:
    solve, hard_solve, lost = run[SOLVE], run[HARD_SOLVE], run[DIGITS_LOST]
    description = "Primal time over dual time across n and p, with the crossover"
    figures = {
        "crossover": inline_svg(crossover_picture(run), description)
        if solve.has_values()
        else None,
        "scaling": scaling_plot(solve.axis("solver"), lambda name, shape: solve.at(name, *shape)),
        "accuracy": speed_accuracy_plot(hard_solve.axis("solver"), hard_solve.at, lost.at),
    }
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
