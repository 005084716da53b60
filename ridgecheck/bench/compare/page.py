"""The standings as one self-contained page."""

from matplotlib.figure import Figure

from ridgecheck.bench.accuracy import ALL_DIGITS, digits_lost
from ridgecheck.bench.compare.plan import Heat
from ridgecheck.bench.compare.standings import Record, Standings
from ridgecheck.bench.compare.tables import LEGEND, headlines, main_tables, reference_errors
from ridgecheck.bench.plots import scaling_figure, speed_accuracy_figure
from ridgecheck.bench.shapes import SCALING_SIZE, Shape
from ridgecheck.pages import inline_svg, render


def page(standings: Standings) -> str:
    on_curves = [heat for heat in standings.heats if SCALING_SIZE in heat.shape and not heat.hard]
    scaling = None
    if len(on_curves) > 1:
        scaling = inline_svg(_scaling(standings), "Time against p, and against n")
    return render(
        "ridgecheck.bench.compare",
        "comparison.html",
        standings=standings,
        headlines=headlines(standings),
        legend=LEGEND,
        scaling=scaling,
        accuracy=inline_svg(_speed_accuracy(standings), "Correct digits against time"),
        tables=[*main_tables(standings), reference_errors(standings)],
    )


def _scaling(standings: Standings) -> Figure:
    records = {_label(record): record for record in standings.records}

    def seconds(label: str, shape: Shape) -> float | None:
        result = records[label].results.get(Heat(shape))
        return result.timing.median if result and result.timing else None

    return scaling_figure(list(records), seconds)


def _speed_accuracy(standings: Standings) -> Figure:
    def points(record: Record, heat: Heat) -> list[tuple[float, float]]:
        result = record.results[heat]
        if result.timing is None or result.error is None:
            return []
        return [(result.timing.median, ALL_DIGITS - digits_lost(result.error))]

    return speed_accuracy_figure(
        {
            str(heat): {_label(record): points(record, heat) for record in standings.records}
            for heat in standings.heats
            if heat.hard
        }
    )


def _label(record: Record) -> str:
    return record.name if record.verdict == "ok" else f"{record.name} ({record.verdict})"
