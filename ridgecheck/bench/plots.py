"""The figures that the dashboard and `ridgecheck bench` share."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any, TypeAlias

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ridgecheck.bench.shapes import SCALING_SIZE, SIZES, Shape
from ridgecheck.bench.timing import format_seconds
from ridgecheck.pages import literal, new_figure

# By panel and then by solver, the (x, y) points.
Panels: TypeAlias = Mapping[str, Mapping[str, Sequence[tuple[float, float]]]]

# Okabe and Ito's palette, which colour-blind readers can tell apart.
ROUTE_STYLES = {
    "primal": ("#0072b2", "s"),
    "dual": ("#d55e00", "o"),
    "augmented_qr": ("#009e73", "^"),
    "svd": ("#cc79a7", "v"),
    "fit": ("#e69f00", "D"),
}
CANDIDATE_STYLES = (("#000000", "*"), ("#7b3294", "P"), ("#56b4e9", "X"), ("#777777", "h"))


def scaling_figure(solvers: Sequence[str], seconds: Callable[[str, Shape], float | None]) -> Figure:
    """Plot each solver's time against p, and against n. A missing time is None or NaN."""

    def curves(shapes: list[Shape]) -> dict[str, list[tuple[float, float]]]:
        return {
            solver: [
                (size, time)
                for size, shape in zip(SIZES, shapes, strict=True)
                if (time := seconds(solver, shape)) is not None
            ]
            for solver in solvers
        }

    panels = {
        f"features p, with n = {SCALING_SIZE}": curves([Shape(SCALING_SIZE, p) for p in SIZES]),
        f"samples n, with p = {SCALING_SIZE}": curves([Shape(n, SCALING_SIZE) for n in SIZES]),
    }
    figure, all_axes = _draw(panels, linestyle="-")
    for axes, title in zip(all_axes, panels, strict=True):
        axes.set(xscale="log", yscale="log", xlabel=title)
        label_sizes(axes.xaxis)
        _label_seconds(axes.yaxis)
    all_axes[0].set_ylabel("time for one fit")
    return figure


def speed_accuracy_figure(panels: Panels) -> Figure:
    """Plot correct digits against seconds, so that the best solver is at the top left."""
    figure, all_axes = _draw(panels, linestyle="none", markersize=10, alpha=0.85)
    for axes, title in zip(all_axes, panels, strict=True):
        axes.set(xscale="log", ylim=(-0.7, 16.7), title=title, xlabel="time for one fit")
        axes.set_yticks(range(0, 17, 4))
        low, high = axes.get_xlim()
        # A decade at least, so that there is always a labelled tick.
        axes.set_xlim(low / 3.2, high * 3.2)
        _label_seconds(axes.xaxis)
    all_axes[0].set_ylabel("correct digits")
    return figure


def label_sizes(axis: Axis) -> None:
    axis.set_ticks(SIZES, [f"{size:,}" for size in SIZES])
    axis.set_minor_locator(NullLocator())


def tidy(axes: Axes) -> None:
    axes.grid(color="#e6e9ed")
    axes.spines[["top", "right"]].set_visible(False)


def _draw(panels: Panels, **line: Any) -> tuple[Figure, list[Axes]]:
    figure = new_figure(10.5, 4.2)
    all_axes = list(figure.subplots(1, len(panels), sharey=True, squeeze=False)[0])
    spare_styles, legend = cycle(CANDIDATE_STYLES), {}
    styles = {
        solver: ROUTE_STYLES.get(solver.removeprefix("reference.")) or next(spare_styles)
        for solver in dict.fromkeys(solver for curves in panels.values() for solver in curves)
    }
    for axes, curves in zip(all_axes, panels.values(), strict=True):
        tidy(axes)
        for solver, points in curves.items():
            colour, marker = styles[solver]
            x, y = [point[0] for point in points], [point[1] for point in points]
            (legend[literal(solver)],) = axes.plot(x, y, color=colour, marker=marker, **line)
    columns = max(1, min(6, 110 // (8 + max(map(len, legend), default=0))))
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=columns, frameon=False)
    return figure, all_axes


def _label_seconds(axis: Axis) -> None:
    axis.set_major_formatter(lambda seconds, _: format_seconds(seconds))
    axis.set_minor_locator(NullLocator())
