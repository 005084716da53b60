"""The standings as one self-contained page."""

import math
from functools import partial

from ridgecheck.bench.accuracy import digits_lost
from ridgecheck.bench.compare.heats import Heat
from ridgecheck.bench.compare.standings import Standings
from ridgecheck.bench.compare.tables import LEGEND, headlines, main_tables, reference_errors
from ridgecheck.bench.plots import scaling_plot, speed_accuracy_plot
from ridgecheck.bench.shapes import Shape
from ridgecheck.pages.rendering import render


def page(standings: Standings) -> str:
    results = {
        record.name
        if record.verdict == "ok"
        else f"{record.name} ({record.verdict})": record.results
        for record in standings.records
    }

    def seconds(label: str, shape: Shape, hard: bool = False) -> float:
        result = results[label].get(Heat(shape, hard))
        return result.timing.median if result and result.timing else math.nan

    def lost(label: str, shape: Shape) -> float:
        error = results[label][Heat(shape, hard=True)].error
        return math.nan if error is None else digits_lost(error)

    return render(
        "ridgecheck.bench.compare",
        "comparison.html",
        standings=standings,
        headlines=headlines(standings),
        legend=LEGEND,
        scaling=scaling_plot(list(results), seconds),
        accuracy=speed_accuracy_plot(list(results), partial(seconds, hard=True), lost),
        tables=[*main_tables(standings), reference_errors(standings)],
    )
