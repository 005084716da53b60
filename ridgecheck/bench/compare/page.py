"""The standings as one self-contained page."""

from ridgecheck.bench.compare.standings import Standings
from ridgecheck.bench.compare.summary import background, comparison, headlines
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.plots import scaling_plot, speed_accuracy_plot
from ridgecheck.bench.tables import LEGEND
from ridgecheck.pages.rendering import render


def page(standings: Standings) -> str:
    return render(
        "ridgecheck.bench",
        "comparison.html",
        standings=standings,
        headlines=headlines(standings),
        legend=LEGEND,
        comparison=comparison(standings),
        scaling=scaling_plot(standings.records),
        accuracy=speed_accuracy_plot(standings.records, _largest(standings.heats)),
        background=background(standings),
    )


def _largest(heats: list[Heat]) -> list[Heat]:
    """The largest tall shape and the largest wide one, each as an ordinary and a hard problem."""
    ordinary = sorted((heat for heat in heats if not heat.hard), key=lambda heat: heat.size)
    by_side = {heat.shape.p > heat.shape.n: heat.shape for heat in ordinary}
    return [Heat(shape, hard) for shape in by_side.values() for hard in (False, True)]
