"""Solvers' records as tables and sentences, which the terminal and both pages show."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ridgecheck.bench.heats import Heat
from ridgecheck.bench.ranking import format_factor, lead
from ridgecheck.bench.records import Record, is_fault
from ridgecheck.bench.shapes import TIMES

LEGEND = (
    "A time is a median, with half the interquartile range. Digits are the correct digits of the "
    "coefficients, of 16. On a large problem they are counted against the SVD, which flatters the "
    "SVD itself. A hard problem has nearly dependent rows or columns and a tiny penalty."
)
TONES = {"ok": "", "timed out": "slow", "out of memory": "large"}


class Cell(NamedTuple):
    text: str
    tone: str = ""  # good, bad or muted; or fault, slow or large for a status
    detail: str = ""


class Table(NamedTuple):
    title: str
    header: list[Cell]
    rows: list[list[Cell]]
    remarks: list[Cell]


def mark(status: str) -> Cell:
    return Cell(status, TONES.get(status, "fault" if is_fault(status) else "muted"))


def head_to_head(title: str, records: Sequence[Record], heats: Sequence[Heat]) -> Table:
    """A row for each problem: every solver's time and accuracy, then the winner and its lead."""
    header = [
        Cell(f"rows {TIMES} columns"),
        *(
            Cell(one.name, "bad", f"({one.fault})") if one.fault else Cell(one.name)
            for one in records
        ),
        Cell("faster" if len(records) == 2 else "fastest"),
    ]
    rows = [
        [Cell(str(heat)), *(_entry(one, heat) for one in records), _winner(records, heat)]
        for heat in sorted(heats, key=lambda heat: (heat.size, heat.hard))
    ]
    remarks = [
        mark(status)._replace(detail=f"{record.name} {record.explain(status)}")
        for record in records
        for status in record.setbacks
    ]
    return Table(title, header, rows, remarks)


def accusations(records: Sequence[Record]) -> list[Cell]:
    """Say of each solver at fault where it went wrong, and how."""
    return [
        Cell(
            f"{one.name} is not ranked ({one.fault}).",
            "bad",
            f"It fails {one.explain(one.fault).rstrip('.')}. "
            "Run ridgecheck check on it to see why.",
        )
        for one in records
        if one.fault
    ]


def _entry(record: Record, heat: Heat) -> Cell:
    if (result := record.results.get(heat)) is None:
        return Cell("not run", "muted")
    digits = "" if math.isnan(result.digits) else f"({result.digits:.0f} digits)"
    digits = digits.replace("(1 digits", "(1 digit")
    if result.status != "ok":
        return mark(result.status)._replace(detail=digits)
    return Cell(str(result.timing or "-"), "muted" if record.fault else "", digits)


def _winner(records: Sequence[Record], heat: Heat) -> Cell:
    if (ahead := lead(records, heat)) is None:
        return Cell("none ranked", "muted")
    if ahead.runner_up is None or ahead.factor is None:
        return Cell(ahead.winner.name, "good", "(alone)")
    if not ahead.is_clear:
        pair = f"({ahead.winner.name}, {ahead.runner_up.name})" if len(records) > 2 else ""
        return Cell("level", "", pair)
    return Cell(ahead.winner.name, "good", f"by {format_factor(ahead.factor)}")
