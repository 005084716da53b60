"""The report as one self-contained HTML page."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from ridgecheck import pages
from ridgecheck.bounds.grades import Grade
from ridgecheck.printable import plain
from ridgecheck.report import text, wording
from ridgecheck.report.headline import first_word, standing
from ridgecheck.report.snippets import snippet
from ridgecheck.results import Results
from ridgecheck.search.points import Point

COLOURS = ("#1b7f4b", "#2f6fbf", "#c98a00", "#8452b3", "#c62828")
MOST_POINTS_PER_GRADE = 600
WIDEST_CONDITION = 20  # in decades


def render(results: Results) -> str:
    word, banner, results = first_word(results), standing(results), text.shown(results)
    snippets = [snippet(results.declaration, each) for each in results.findings]
    return plain(
        pages.render(
            "ridgecheck.report",
            "report.html",
            results=results,
            findings=list(zip(results.findings, snippets, strict=True)),
            first_word=word,
            standing=banner,
            summary=text.summary_rows(results),
            explain=wording,
            plot=_digits_plot(results.tally.points),
        )
    )


def _digits_plot(points: Sequence[Point]) -> Markup | None:
    """Each result, coloured by its grade, among the slopes that the grades follow."""
    measured = [point for point in points if point.digits and np.isfinite(point.condition)]
    if not measured:
        return None
    figure = pages.new_figure(9, 4.6)
    axes = figure.subplots()
    for grade, colour in zip(Grade, COLOURS, strict=True):
        own = [point for point in measured if point.grade == grade]
        shown = own[:: len(own) // MOST_POINTS_PER_GRADE + 1]
        if shown:
            decades = np.log10([max(point.condition, 1) for point in shown]).clip(
                max=WIDEST_CONDITION
            )
            lost = [point.digits_lost for point in shown]
            label = f"{grade.label} ({len(own):,})"
            size = 10 if len(measured) > 50 else 36
            axes.scatter(decades, lost, s=size, color=colour, alpha=0.7, linewidths=0, label=label)
    guides = (
        (0.5, "stable, small residual", Grade.STABLE),
        (1.0, "direct", Grade.DIRECT),
        (2.0, "textbook, explicit inverse", Grade.TEXTBOOK),
    )
    for slope, label, grade in guides:
        end = min(WIDEST_CONDITION, 16 / slope)
        axes.plot([0, end], [0, slope * end], "--", color=COLOURS[grade], linewidth=1)
        place = {"ha": "right" if end == WIDEST_CONDITION else "center", "va": "bottom"}
        axes.text(end, slope * end + 0.2, label, fontdict=place, color=COLOURS[grade])
    axes.set(xlim=(-0.3, WIDEST_CONDITION + 0.3), ylim=(-0.4, 17.4))
    axes.set(xlabel="log10 of the condition number of X'X + lam I", ylabel="digits lost")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=5, frameon=False, markerscale=1.6)
    return pages.inline_svg(figure, "Digits lost against conditioning, coloured by grade")
