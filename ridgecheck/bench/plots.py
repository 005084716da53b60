"""The figures that the dashboard and `ridgecheck bench` share."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any, TypeAlias

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ridgecheck.bench.accuracy import ALL_DIGITS
from ridgecheck.bench.shapes import EXACTLY_SOLVED, SCALING_SIZE, SIZES, Shape
from ridgecheck.bench.timing import format_seconds
from ridgecheck.pages.figures import inline_svg, literal, new_figure

# A solver's value at a shape, or NaN where it has none.
Lookup: TypeAlias = Callable[[str, Shape], float]
# By solver, the (x, y) points.
Panel: TypeAlias = Mapping[str, Sequence[tuple[float, float]]]

# Okabe and Ito's palette, which colour-blind readers can tell apart.
ROUTE_STYLES = {
    "primal": ("#0072b2", "s"),
    "dual": ("#d55e00", "o"),
    "augmented_qr": ("#009e73", "^"),
    "svd": ("#cc79a7", "v"),
    "fit": ("#e69f00", "D"),
}
CANDIDATE_STYLES = (("#000000", "*"), ("#7b3294", "P"), ("#56b4e9", "X"), ("#777777", "h"))
LEGEND_CHARACTERS = 110


def scaling_plot(solvers: Sequence[str], seconds: Lookup) -> Markup | None:
    """Plot each solver's time against p, and against n, if there is anything to plot."""
    panels = [
        {name: [(p, seconds(name, Shape(SCALING_SIZE, p))) for p in SIZES] for name in solvers},
        {name: [(n, seconds(name, Shape(n, SCALING_SIZE))) for n in SIZES] for name in solvers},
    ]
    if (figure := _draw(solvers, panels, linestyle="-")) is None:
        return None
    for axes, label in zip(figure.axes, ["features p, with n", "samples n, with p"], strict=True):
        axes.set(xscale="log", yscale="log", xlabel=f"{label} = {SCALING_SIZE}")
        label_sizes(axes.xaxis)
    figure.axes[0].set_ylabel("time for one fit")
    _label_seconds(figure.axes[0].yaxis)
    return inline_svg(figure, "Time against p, and against n")


def speed_accuracy_plot(solvers: Sequence[str], seconds: Lookup, lost: Lookup) -> Markup | None:
    """Plot correct digits against time on the hard problems, if there is anything to plot."""
    panels = [
        {name: [(seconds(name, shape), ALL_DIGITS - lost(name, shape))] for name in solvers}
        for shape in EXACTLY_SOLVED
    ]
    if (figure := _draw(solvers, panels, linestyle="none", markersize=10, alpha=0.85)) is None:
        return None
    for axes, shape in zip(figure.axes, EXACTLY_SOLVED, strict=True):
        axes.set(xscale="log", title=str(shape), xlabel="time for one fit")
    figure.axes[0].set(ylim=(-0.7, 16.7), yticks=range(0, 17, 4), ylabel="correct digits")
    _label_seconds(figure.axes[0].xaxis)
    return inline_svg(figure, "Correct digits against time")


def label_sizes(axis: Axis) -> None:
    axis.set_ticks(SIZES, [f"{size:,}" for size in SIZES])
    axis.set_minor_locator(NullLocator())


def tidy(axes: Axes) -> None:
    axes.grid(color="#e6e9ed")
    axes.spines[["top", "right"]].set_visible(False)


def _draw(solvers: Sequence[str], panels: Sequence[Panel], **line: Any) -> Figure | None:
    figure, spare_styles, legend = new_figure(10.5, 4.2), cycle(CANDIDATE_STYLES), {}
    figure.subplots(1, len(panels), sharex=True, sharey=True)
    for name in solvers:
        colour, marker = ROUTE_STYLES.get(name.removeprefix("reference.")) or next(spare_styles)
        for axes, panel in zip(figure.axes, panels, strict=True):
            if points := [(x, y) for x, y in panel[name] if math.isfinite(x + y)]:
                drawn = axes.plot(*zip(*points, strict=True), color=colour, marker=marker, **line)
                legend[literal(name)] = drawn[0]
    if not legend:
        return None
    for axes in figure.axes:
        tidy(axes)
    columns = max(1, LEGEND_CHARACTERS // (8 + max(map(len, legend))))
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=columns, frameon=False)
    return figure


def _label_seconds(axis: Axis) -> None:
    # Whole decades, so that there are always labelled ticks.
    low, high = map(math.log10, axis.get_data_interval())
    decades = [10.0**power for power in range(math.floor(low), math.ceil(high) + 1)]
    axis.set_ticks(decades, [format_seconds(seconds) for seconds in decades])
    axis.set_minor_locator(NullLocator())
