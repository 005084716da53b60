"""The picture of the crossover: primal time over dual time across n and p."""

import math

import numpy as np
from markupsafe import Markup
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ridgecheck.arrays import Array
from ridgecheck.bench.costs import predicted_ratio
from ridgecheck.bench.crossover import Crossing
from ridgecheck.bench.dashboard.measurements import Measured
from ridgecheck.bench.plots import label_sizes, tidy
from ridgecheck.bench.shapes import SIZES, TIMES, Shape
from ridgecheck.pages.figures import MUTED, inline_svg, new_figure

STRONGEST_RATIO = 300.0
# The cells keep their colours in a dark theme, so what is written on them must too.
ON_LIGHT, ON_DARK = "#111111", "#fefefe"


def crossover_figure(solve: Measured, crossings: dict[int, Crossing]) -> Figure:
    """Draw the heat map, and beside it the same ratios against p/n. `crossings` is by n."""
    figure = new_figure(10.5, 5.4)
    left, right = figure.subplots(1, 2, width_ratios=[1.35, 1])
    _draw(left, right, solve, crossings)
    return figure


def crossover_panels(solve: Measured, crossings: dict[int, Crossing]) -> list[Markup]:
    """Draw the same two pictures apart, for a page."""
    left, right = new_figure(4.6, 4.6), new_figure(4.6, 4.6)
    _draw(left.subplots(), right.subplots(), solve, crossings)
    return [
        inline_svg(left, "Primal time over dual time across n and p, with the crossover"),
        inline_svg(right, "Primal time over dual time against p/n"),
    ]


def _draw(left: Axes, right: Axes, solve: Measured, crossings: dict[int, Crossing]) -> None:
    primal, dual = (
        np.array([[solve.at(route, n, p) for p in SIZES] for n in SIZES])
        for route in ("primal", "dual")
    )
    _shade_cells(left, primal, dual)
    _draw_crossover(left, crossings)
    _draw_against_aspect(right, primal / dual)


def _shade_cells(axes: Axes, primal: Array, dual: Array) -> None:
    logs = np.log(SIZES)
    middles = (logs[1:] + logs[:-1]) / 2
    edges = np.exp([2 * logs[0] - middles[0], *middles, 2 * logs[-1] - middles[-1]])
    ratios, scale = primal / dual, LogNorm(1 / STRONGEST_RATIO, STRONGEST_RATIO)
    colours = colormaps["RdBu_r"].with_extremes(bad="#f0f0f0")
    axes.pcolormesh(edges, edges, ratios, norm=scale, cmap=colours, edgecolors="white", lw=1)
    for (row, column), ratio in np.ndenumerate(ratios):
        if math.isfinite(ratio):
            lead = max(ratio, 1 / ratio)
            text = f"{lead:.1f}{TIMES}" if lead < 9.95 else f"{float(f'{lead:.2g}'):,.0f}{TIMES}"
            colour = ON_DARK if lead > 25 else ON_LIGHT
        elif math.isfinite(primal[row, column]):
            text, colour = "primal\nonly", "#2166ac"
        elif math.isfinite(dual[row, column]):
            text, colour = "dual\nonly", "#b2182b"
        else:
            continue
        axes.annotate(
            text,
            (SIZES[column], SIZES[row]),
            # The crossover runs through the middle of the square shapes.
            xytext=(7, -10) if row == column else (0, 0),
            textcoords="offset points",
            color=colour,
            fontsize=8.5,
            ha="center",
            va="center",
        )
    axes.set(xscale="log", yscale="log", xlim=edges[[0, -1]], ylim=edges[[0, -1]])
    axes.set(xlabel="columns, p", ylabel="rows, n")
    axes.set_title("Times faster: primal in blue, dual in red", fontsize=11)
    label_sizes(axes.xaxis)
    label_sizes(axes.yaxis)
    axes.tick_params(labelsize=9)
    axes.spines[:].set_visible(False)


def _draw_crossover(axes: Axes, crossings: dict[int, Crossing]) -> None:
    ends, rows, green = axes.get_xlim(), np.array(list(crossings)), "#008a60"
    axes.plot(ends, ends, "--", color="#6b7480", lw=1, label="equal work")
    middle, low, high = rows * np.reshape(list(crossings.values()), (-1, 3)).T
    axes.plot(
        middle, rows, "o-", color=green, lw=2, ms=5, label="measured crossover", gid="crossover"
    )
    axes.hlines(rows, low, high, color=green, lw=2)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2, frameon=False, fontsize=9)


def _draw_against_aspect(axes: Axes, ratios: Array) -> None:
    sizes = np.array(SIZES)
    shades = colormaps["viridis"](np.linspace(0.25, 0.95, len(SIZES)))
    for n, row, shade in zip(SIZES, ratios, shades, strict=True):
        if np.isfinite(row).any():
            axes.plot(sizes / n, row, "o-", color=shade, ms=4, lw=1.2, label=f"n = {n:,}")
    n = SIZES[-1]
    aspects = np.geomspace(0.01, 100, 41)
    predicted = [predicted_ratio(Shape(n, round(n * aspect))) for aspect in aspects]
    axes.plot(aspects, predicted, "--", color=MUTED, label="operation counts")
    axes.axhline(1, color="black", lw=0.8)
    axes.set(xscale="log", yscale="log", xlabel="p / n", ylabel="primal time / dual time")
    axes.set_title("The same ratios against p / n", fontsize=11)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(NullLocator())
    axes.legend(frameon=False, fontsize=9)
    tidy(axes)
