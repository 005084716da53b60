"""The report as one self-contained HTML page."""

from collections import defaultdict

from ridgecheck.operations import OPERATIONS
from ridgecheck.pages import rendering
from ridgecheck.printable import plain
from ridgecheck.report import opening, text, wording
from ridgecheck.report.headline import first_word, standing
from ridgecheck.report.replaying import replay_command
from ridgecheck.report.snippets import snippet
from ridgecheck.results import Cell, Results


def render(results: Results) -> str:
    word, banner, tone = first_word(results), standing(results), results.verdict
    results = text.shown(results)
    absent = [name for name, each in OPERATIONS.items() if each not in results.declaration.supports]
    return plain(
        rendering.render(
            "ridgecheck.report",
            "report.html",
            results=results,
            first_word=word,
            standing=banner,
            verdict=tone if word == tone.upper() else "incomplete",
            opening=opening.opening_rows(results),
            unreached=opening.unreached(results, len(results.unreached)),
            findings=[
                (each, snippet(results.declaration, each), replay_command(each, results))
                for each in sorted(results.findings, key=lambda each: each.known is not None)
            ],
            digits_map=_by_penalty(results.digits_map),
            shapes=list(dict.fromkeys(cell.shape for cell in results.digits_map)),
            summary=text.summary_rows(results)
            + [("not provided", ", ".join(absent))] * bool(absent),
            explain=wording,
        )
    )


def _by_penalty(cells: list[Cell]) -> dict[int, dict[tuple[int, int], Cell]]:
    rows: dict[int, dict[tuple[int, int], Cell]] = defaultdict(dict)
    for cell in sorted(cells, key=lambda cell: -cell.decade):
        rows[cell.decade][cell.shape] = cell
    return rows
