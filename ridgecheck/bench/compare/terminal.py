"""The standings on a terminal."""

from typing import Literal

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from ridgecheck.bench.compare.standings import Standings
from ridgecheck.bench.compare.summary import background, comparison, headlines
from ridgecheck.bench.tables import LEGEND, Cell, Table
from ridgecheck.printable import plain

STYLES = {
    "": "",
    "good": "bold green",
    "bad": "bold red",
    "muted": "dim",
    "fault": "bold white on red",
    "slow": "yellow",
    "large": "magenta",
}
# A file or a pipe has no width, and a wrapped table is hard to search.
WIDTH_OFF_TERMINAL = 200


def show(standings: Standings) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = WIDTH_OFF_TERMINAL
    console.print(f"{standings.machine}; BLAS threads: {standings.threads}\n{LEGEND}", style="dim")
    for table in [*background(standings), comparison(standings)]:  # the answer nearest the prompt
        grid = _grid(table, " ")
        if console.measure(grid).maximum >= console.width:
            grid = _grid(table, "\n")
        console.print(f"\n{plain(table.title)}", style="bold")
        console.print(grid, *map(_styled, table.remarks), sep="\n")
    console.print()
    for line in headlines(standings):
        console.print(_styled(line))


def _grid(table: Table, gap: str) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, heading in enumerate(table.header):
        justify: Literal["left", "right"] = "right" if position else "left"
        grid.add_column(_styled(heading, gap), justify=justify, overflow="fold")
    for row in table.rows:
        grid.add_row(*(_styled(cell, gap) for cell in row))
    return grid


def _styled(cell: Cell, gap: str = " ") -> Text:
    text = Text.assemble((plain(cell.text), STYLES[cell.tone]))
    detail = cell.detail.strip("()") if gap == "\n" else cell.detail  # a line sets it apart
    return text.append(gap + plain(detail)) if detail else text
