"""The picture of the crossover: primal time over dual time across n and p."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ridgecheck.arrays import Array
from ridgecheck.bench.costs import predicted_ratio
from ridgecheck.bench.dashboard.measurements import Measured
from ridgecheck.bench.plots import label_sizes, tidy
from ridgecheck.bench.shapes import SIZES, Shape
from ridgecheck.pages.figures import new_figure

STRONGEST_RATIO = 300.0
TIMES = "\N{MULTIPLICATION SIGN}"


def crossover_figure(solve: Measured, crossings: dict[int, float]) -> Figure:
    """Draw the heat map, and beside it the same ratios against p/n. `crossings` is p/n by n."""
    primal, dual = (
        np.array([[solve.at(route, n, p) for p in SIZES] for n in SIZES])
        for route in ("primal", "dual")
    )
    figure = new_figure(10.5, 5.4)
    left, right = figure.subplots(1, 2, width_ratios=[1.35, 1])
    _shade_cells(left, primal, dual)
    _draw_crossover(left, crossings)
    _draw_against_aspect(right, primal / dual)
    return figure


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
            colour = "white" if lead > 25 else "black"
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
            xytext=(12, -14) if row == column else (0, 0),
            textcoords="offset points",
            color=colour,
            fontsize=9,
            ha="center",
            va="center",
        )
    axes.set(xscale="log", yscale="log", xlim=edges[[0, -1]], ylim=edges[[0, -1]])
    axes.set(xlabel="features, p", ylabel="samples, n")
    axes.set_title("How many times faster: primal in blue, dual in red", fontsize=11)
    label_sizes(axes.xaxis)
    label_sizes(axes.yaxis)
    axes.spines[:].set_visible(False)


def _draw_crossover(axes: Axes, crossings: dict[int, float]) -> None:
    ends = axes.get_xlim()
    axes.plot(ends, ends, "--", color="#6b7480", lw=1, label="equal operation counts")
    widths = [n * aspect for n, aspect in crossings.items()]
    axes.plot(
        widths,
        list(crossings),
        "o-",
        color="black",
        lw=2,
        label="measured crossover",
        gid="crossover",
    )
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.11), ncols=2, frameon=False)


def _draw_against_aspect(axes: Axes, ratios: Array) -> None:
    sizes = np.array(SIZES)
    shades = colormaps["viridis"](np.linspace(0, 0.9, len(SIZES)))
    for n, row, shade in zip(SIZES, ratios, shades, strict=True):
        if np.isfinite(row).any():
            axes.plot(sizes / n, row, "o-", color=shade, ms=4, lw=1.2, label=f"n = {n:,}")
    n = SIZES[-1]
    aspects = np.geomspace(0.01, 100, 41)
    predicted = [predicted_ratio(Shape(n, round(n * aspect))) for aspect in aspects]
    axes.plot(aspects, predicted, "--", color="#6b7480", label="operation counts")
    axes.axhline(1, color="black", lw=0.8)
    axes.set(xscale="log", yscale="log", xlabel="p / n", ylabel="primal time / dual time")
    axes.set_title("The same ratios against p / n", fontsize=11)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(NullLocator())
    axes.legend(frameon=False, fontsize=9)
    tidy(axes)
