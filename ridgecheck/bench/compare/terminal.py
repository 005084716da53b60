"""The standings on a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ridgecheck.bench.compare.standings import Standings
from ridgecheck.bench.compare.tables import LEGEND, Cell, headlines, main_tables
from ridgecheck.printable import plain

STYLES = {"": "", "good": "bold green", "bad": "bold red", "muted": "dim"}
# A file or a pipe has no width, and a wrapped table is hard to search.
WIDTH_OFF_TERMINAL = 200


def show(standings: Standings) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = WIDTH_OFF_TERMINAL
    console.print(f"{standings.machine}; BLAS threads: {standings.threads}\n{LEGEND}", style="dim")
    for table in main_tables(standings):
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for position, heading in enumerate(table.header):
            grid.add_column(heading, justify="right" if position else "left", overflow="fold")
        for row in table.rows:
            grid.add_row(*map(_styled, row))
        console.print(f"\n{plain(table.title)}", style="bold")
        console.print(grid, *map(plain, table.remarks), sep="\n")
    console.print()
    for line in headlines(standings):
        console.print(_styled(line))


def _styled(cell: Cell) -> Text:
    return Text(plain(cell.text), STYLES[cell.tone])
