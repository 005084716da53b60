"""The figures that the dashboard and `ridgecheck bench` share.

Each panel is a picture of its own and the key is text, so that a narrow screen can stack them.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ridgecheck.bench.heats import Heat
from ridgecheck.bench.records import Record
from ridgecheck.bench.shapes import SCALING_SIZE, SIZES, Shape
from ridgecheck.bench.tables import Cell, mark
from ridgecheck.bench.timing import format_seconds
from ridgecheck.pages.figures import INK, RULE, THEMED, inline_svg, new_figure

PANEL_INCHES = 4.6, 3.4


class Style(NamedTuple):
    colour: str
    marker: str
    glyph: str  # the marker as text

    @property
    def css_colour(self) -> str:
        return f"var({THEMED[self.colour]})" if self.colour in THEMED else self.colour


# Okabe and Ito's palette, which colour-blind readers can tell apart.
ROUTE_STYLES = {
    "primal": Style("#0072b2", "s", "■"),
    "dual": Style("#d55e00", "o", "●"),
    "augmented_qr": Style("#009e73", "^", "▲"),
    "svd": Style("#cc79a7", "v", "▼"),
    "fit": Style("#e69f00", "D", "◆"),
}
CANDIDATE_STYLES = (
    Style(INK, "*", "★"),
    Style("#9b59d0", "P", "✚"),
    Style("#56b4e9", "<", "◀"),
    Style("#888888", ">", "▶"),
)


class KeyEntry(NamedTuple):
    name: str
    style: Style | None  # None if the solver is at fault, and so is not drawn
    gaps: list[Cell]  # why points are missing


class Plot(NamedTuple):
    panels: list[Markup]
    key: list[KeyEntry]


def scaling_plot(records: Sequence[Record]) -> Plot:
    """Plot each solver's time against p, and against n."""
    sweeps = {
        f"columns p, with n = {SCALING_SIZE}": {p: Heat(Shape(SCALING_SIZE, p)) for p in SIZES},
        f"rows n, with p = {SCALING_SIZE}": {n: Heat(Shape(n, SCALING_SIZE)) for n in SIZES},
    }
    heats = [heat for sweep in sweeps.values() for heat in sweep.values()]
    panels = []
    for label, sweep in sweeps.items():
        lines = [
            (style, [(size, _seconds(record, heat)) for size, heat in sweep.items()])
            for record, style in _styled(records)
        ]
        if axes := _draw(lines):
            axes.set(xscale="log", yscale="log", xlabel=label, ylabel="time for one fit")
            label_sizes(axes.xaxis)
            _label_seconds(axes.yaxis, records, heats)
            panels.append(_picture(axes, f"Time against {label}"))
    return Plot(panels, _key(records, heats))


def speed_accuracy_plot(records: Sequence[Record], heats: Sequence[Heat]) -> Plot:
    """Plot correct digits against time, in a panel for each problem."""
    panels = []
    for heat in heats:
        points = [
            (style, [(_seconds(record, heat), record.results[heat].digits)])
            for record, style in _styled(records)
            if heat in record.results
        ]
        if axes := _draw(points, markersize=10):
            axes.set(xscale="log", title=str(heat), xlabel="time for one fit")
            axes.set(ylim=(-0.7, 16.9), yticks=range(0, 17, 4), ylabel="correct digits")
            _label_seconds(axes.xaxis, records, [one for one in heats if one.shape == heat.shape])
            panels.append(_picture(axes, f"Correct digits against time at {heat}"))
    return Plot(panels, _key(records, heats))


def label_sizes(axis: Axis) -> None:
    axis.set_ticks(SIZES, [f"{size:,}" for size in SIZES])
    axis.set_minor_locator(NullLocator())


def tidy(axes: Axes) -> None:
    axes.grid(color=RULE)
    axes.spines[["top", "right"]].set_visible(False)


def _seconds(record: Record, heat: Heat) -> float:
    timing = record.ranked_timing(heat)
    return timing.median if timing else math.nan


def _styled(records: Sequence[Record]) -> Iterator[tuple[Record, Style]]:
    spare = cycle(CANDIDATE_STYLES)
    for record in records:
        yield record, ROUTE_STYLES.get(record.name.removeprefix("reference.")) or next(spare)


def _key(records: Sequence[Record], heats: Sequence[Heat]) -> list[KeyEntry]:
    key = []
    for record, style in _styled(records):
        if record.fault:
            why = mark(record.fault)._replace(detail="so it is not drawn")
            key.append(KeyEntry(record.name, None, [why]))
        elif any(heat in record.results for heat in heats):
            gaps = [
                mark(status)._replace(detail=f"at {first}")
                for status, where in record.setbacks.items()
                if status != "skipped" and (first := next(filter(heats.__contains__, where), None))
            ]
            key.append(KeyEntry(record.name, style, gaps))
    return key


def _draw(
    lines: Sequence[tuple[Style, Sequence[tuple[float, float]]]], markersize: float = 6
) -> Axes | None:
    axes = new_figure(*PANEL_INCHES).subplots()
    for style, line in lines:
        if points := [(x, y) for x, y in line if math.isfinite(x + y)]:
            xs, ys = zip(*points, strict=True)
            axes.plot(xs, ys, color=style.colour, marker=style.marker, ms=markersize, alpha=0.85)
    tidy(axes)
    return axes if axes.lines else None


def _picture(axes: Axes, description: str) -> Markup:
    assert isinstance(axes.figure, Figure)
    return inline_svg(axes.figure, description)


def _label_seconds(axis: Axis, records: Sequence[Record], heats: Sequence[Heat]) -> None:
    """Span whole decades of all these times, so that panels to be compared share a scale."""
    times = [_seconds(record, heat) for record in records for heat in heats]
    powers = [math.log10(seconds) for seconds in times if seconds > 0]
    decades = [10.0**power for power in range(math.floor(min(powers)), math.ceil(max(powers)) + 1)]
    axis.set_ticks(decades, [format_seconds(seconds) for seconds in decades])
    axis.set_minor_locator(NullLocator())
