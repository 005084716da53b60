"""The standings as tables of text, which the terminal and the page both show."""

from typing import NamedTuple

from ridgecheck.bench.compare.heats import Heat
from ridgecheck.bench.compare.standings import Record, Result, Standings
from ridgecheck.bench.entrant import EXCUSED
from ridgecheck.bench.timing import format_seconds

LEGEND = (
    "Times are medians over interleaved rounds, with half the interquartile range. An error is "
    "|coef - exact| / |exact|; on a large problem the SVD stands in for the exact answer. "
    "A hard problem has condition number 1e5 and a tiny penalty."
)


class Cell(NamedTuple):
    text: str
    tone: str = ""  # good, bad or muted


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Cell]]
    remarks: list[str]


def headlines(standings: Standings) -> list[Cell]:
    """Sum the comparison up: a sentence for each solver worth one, and the crossover."""
    lines = []
    for record in standings.records:
        if record.verdict != "ok":
            advice = "" if record.is_reference else " Run ridgecheck check on it to see why."
            lines.append(Cell(f"{record.name} is not ranked ({record.verdict}).{advice}", "bad"))
        elif not record.is_reference:
            wins = sum(standings.fastest(heat) is record for heat in standings.heats)
            timed = sum(result.status == "ok" for result in record.results.values())
            summary = f"finished {timed} of {len(standings.heats)} problems, all correctly"
            text = f"{record.name} {summary}, and was the fastest on {wins or 'none'}."
            lines.append(Cell(text, "good"))
    if standings.crossover:
        found = ", ".join(f"{aspect:.2f} (n = {n})" for n, aspect in standings.crossover.items())
        lines.append(Cell(f"The dual overtakes the primal at p/n = {found}."))
    return lines


def main_tables(standings: Standings) -> list[Table]:
    references = standings.references
    times = [
        [Cell(str(heat)), *(_time(standings, record, heat) for record in references)]
        for heat in standings.heats
    ]
    return [
        Table("The references", _reference_header(standings), times, [_objective(references[0])]),
        *(_candidate_table(standings, record) for record in standings.candidates),
        _summary_table(standings),
    ]


def reference_errors(standings: Standings) -> Table:
    rows = [
        [Cell(str(heat)), *(_error(record.results[heat]) for record in standings.references)]
        for heat in standings.heats
    ]
    return Table("The references' errors", _reference_header(standings), rows, [])


def _reference_header(standings: Standings) -> list[str]:
    names = [record.name.removeprefix("reference.") for record in standings.references]
    return ["n \N{MULTIPLICATION SIGN} p", *names]


def _candidate_table(standings: Standings, record: Record) -> Table:
    rows = [
        [
            Cell(str(heat)),
            _time(standings, record, heat),
            _error(record.results[heat]),
            _against_references(standings, record, heat),
        ]
        for heat in standings.heats
    ]
    header = ["n \N{MULTIPLICATION SIGN} p", "time", "error", "against the fastest reference"]
    return Table(record.name, header, rows, [_objective(record), *record.remarks()])


def _summary_table(standings: Standings) -> Table:
    rows = [
        [
            Cell(record.name),
            Cell(format_seconds(record.load_seconds)),
            Cell(format_seconds(record.first_call_seconds) if record.first_call_seconds else "-"),
            *(Cell(_format_error(record.worst_error(hard=hard))) for hard in (False, True)),
            Cell(record.verdict, "" if record.verdict == "ok" else "bad"),
        ]
        for record in standings.records
    ]
    header = ["solver", "start", "first call", "worst error", "if hard", "verdict"]
    return Table("Cold start and accuracy", header, rows, [])


def _objective(record: Record) -> str:
    return f"Objective: {record.objective}."


def _time(standings: Standings, record: Record, heat: Heat) -> Cell:
    result = record.results[heat]
    if result.timing is None:
        return Cell(result.status, "muted" if result.status in EXCUSED else "bad")
    return Cell(str(result.timing), "good" if standings.fastest(heat) is record else "")


def _error(result: Result) -> Cell:
    if result.status == "wrong":
        return Cell(f"wrong: {_format_error(result.error)}", "bad")
    return Cell(_format_error(result.error))


def _format_error(error: float | None) -> str:
    return "-" if error is None else f"{error:.0e}" if error else "0"


def _against_references(standings: Standings, record: Record, heat: Heat) -> Cell:
    best = standings.fastest(heat, references_only=True)
    own, theirs = record.ranked_seconds(heat), best.ranked_seconds(heat) if best else None
    if not (best and own and theirs):
        return Cell("-" if record.verdict == "ok" else "not ranked", "muted")
    factor, word = (theirs / own, "faster") if own < theirs else (own / theirs, "slower")
    route = best.name.removeprefix("reference.")
    if round(factor, 1) == 1:
        return Cell(f"level with {route}")
    return Cell(f"{factor:,.1f}\N{MULTIPLICATION SIGN} {word} than {route}")
