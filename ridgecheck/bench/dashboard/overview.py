"""The dashboard's first page."""

from urllib.parse import urlencode

from matplotlib.figure import Figure

from ridgecheck.bench.costs import ROUTES
from ridgecheck.bench.crossover import SEARCHES, Crossing
from ridgecheck.bench.dashboard.heat_map import crossover_figure, crossover_panels
from ridgecheck.bench.dashboard.measurements import Measured, Reading, Run
from ridgecheck.bench.dashboard.solvers import HARD_HEATS, SOLVE, records, unexplained_failures
from ridgecheck.bench.plots import scaling_plot, speed_accuracy_plot
from ridgecheck.bench.records import Record
from ridgecheck.bench.shapes import CROSSOVER_ROWS, SCALING_SIZE
from ridgecheck.bench.tables import LEGEND, Cell, Table, accusations, head_to_head, mark
from ridgecheck.bench.timing import format_seconds
from ridgecheck.pages.rendering import render

CROSSOVER = "solvers.Crossover.track_value"


def overview(run: Run, notes: list[str]) -> str:
    solvers, crossings = records(run), _crossings(run)
    return render(
        "ridgecheck.bench",
        "overview.html",
        run=run,
        notes=notes,
        accusations=accusations(solvers),
        faults={solver.name: mark(solver.fault) for solver in solvers if solver.fault},
        failures=unexplained_failures(run),
        comparison=_comparison(solvers),
        legend=LEGEND,
        crossings=crossings,
        crossover=crossover_panels(run[SOLVE], crossings) if run[SOLVE].has_values() else [],
        scaling=scaling_plot(solvers),
        accuracy=speed_accuracy_plot(solvers, HARD_HEATS),
        scaling_size=SCALING_SIZE,
        format_reading=_format_reading,
        graph_link=_graph_link,
    )


def crossover_picture(run: Run) -> Figure:
    return crossover_figure(run[SOLVE], _crossings(run))


def _crossings(run: Run) -> dict[int, Crossing]:
    found = {n: Crossing.of(run[CROSSOVER].at(one, n) for one in SEARCHES) for n in CROSSOVER_ROWS}
    return {n: crossing for n, crossing in found.items() if crossing}


def _comparison(solvers: list[Record]) -> Table | None:
    """The user's solvers beside `fit`."""
    own = [solver for solver in solvers if solver.name not in ROUTES]
    heats = list(dict.fromkeys(heat for solver in own for heat in solver.results))
    rivals = own + [solver for solver in solvers if solver.name == "fit"]
    return head_to_head("Your solvers", rivals, heats) if own else None


def _format_reading(reading: Reading | None, unit: str) -> Cell:
    if reading is None:
        return Cell("not run", "muted")
    if (value := reading.value) is None:
        return mark("failed")
    if unit == "bytes":
        return Cell(f"{value / 2**20:,.0f} MiB")
    return Cell(format_seconds(value) if unit == "seconds" else f"{value:.2f}")


def _graph_link(benchmark: Measured, **fixed: int) -> str:
    """Link to asv's graph along the last free axis, which is worth seeing after one commit."""
    free = [name for name in benchmark.axes if name not in fixed]
    query = {f"p-{name}": str(value) for name, value in fixed.items()}
    query["x-axis"] = free[-1] if free else "commit"
    if "p" in benchmark.axes:  # these times span decades
        query["y-axis-scale"] = "log"
    return f"asv/#{benchmark.name}?{urlencode(query)}"
