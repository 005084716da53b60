"""CSV and TSV tables, as people save them."""

import csv
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import TextIO

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.errors import UsageError

SEPARATORS = ",\t;| "
HEADER_WITHIN_LINES = 50
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "?", "-", ".", "#n/a"})


def _plain(name: str) -> str:
    return " ".join(name.split()).casefold()


def position(wanted: str, names: list[str], path: Path, kind: str = "column") -> int:
    found = [at for at, name in enumerate(names) if name.strip() == wanted]
    found = found or [at for at, name in enumerate(names) if _plain(name) == _plain(wanted)]
    if len(found) > 1:
        raise UsageError(f"{path} has {len(found)} {kind}s named {wanted!r}. Rename all but one.")
    if not found:
        shown = get_close_matches(wanted, names[:2000]) or names[:8]
        raise UsageError(
            f"{path} has no {kind} {wanted!r}. It has {', '.join(map(repr, shown))[:300]}."
        )
    return found[0]


def _header(file: TextIO, path: Path, target: str) -> tuple[int, str, list[str]]:
    """The header is the first line that names the target, which also shows the separator."""
    widest: list[str] = []
    for number, line in enumerate(islice(file, HEADER_WITHIN_LINES), start=1):
        if "\0" in line:
            raise UsageError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8, or as .npz.")
        # A title has spaces too, so they separate columns only where nothing else could.
        for separator in (
            SEPARATORS if path.suffix.lower() not in (".csv", ".tsv") else SEPARATORS[:-1]
        ):
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            named = [name for name in names if name.strip()]
            if len(named) > 1 and _plain(target) in map(_plain, named):
                return number, separator, names
            widest = max(widest, named, key=len)
        if len(widest) > 1 and all(re.fullmatch(r"[-+\d.,eE\s]+", name) for name in widest):
            raise UsageError(f"{path} has numbers before any header. Add a line of column names.")
        if len(widest) > 1 and re.match(r"\s*[-+]?[\d.]", line):
            break
    if len(widest) > 1:
        position(target, widest, path)
    raise UsageError(f"{path} has no header with {target!r} and another column. Is it a CSV table?")


def read_table(
    file: TextIO, path: Path, target: str, ignore: Sequence[str], limit: Callable[[int], None]
) -> Array:
    """The numbers, with the target last. `limit` is told how many entries X has so far."""
    header_line, separator, names = _header(file, path, target)
    while not names[-1].strip():  # separators at the end of the line
        names.pop()
    ignored = {
        int(name) - 1 if name.isdecimal() and name not in names else position(name, names, path)
        for name in ignore
    }
    response = position(target, names, path)
    others = [at for at in range(len(names)) if at not in ignored | {response}]
    margin = [at for at in others if not names[at].strip()]  # harmless while it stays empty
    columns = [at for at in others if names[at].strip()] + [response]
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
    numbers, rows = _Numbers([names[at] for at in columns]), []
    for cells in reader:
        if not any(map(str.strip, cells)):
            continue
        where = f"{path}, line {header_line + reader.line_num}"
        if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
            raise UsageError(
                f"{where} has {len(cells)} cells, but the header has {len(names)}. Mend that line."
            )
        for at in margin:
            if cells[at].strip():
                raise UsageError(
                    f"Column {at + 1} of {path} has no name, as row labels often do. Name it, "
                    f"or leave it out with --ignore {at + 1}."
                )
        rows.append(numbers.row([cells[at] for at in columns], where))
        limit(len(rows) * (len(columns) - 1))
    numbers.require_one_reading()
    if not rows or len(columns) < 2:
        raise UsageError(f"{path} needs a row of numbers, and a column besides {target!r}.")
    return np.array(rows)


class _Numbers:
    """Cells as numbers. A comma is a decimal mark only if the whole table shows that it is."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._first_comma = ""
        self._has_points = self._has_decimal_commas = False

    def row(self, cells: list[str], where: str) -> Array:
        self._has_points = self._has_points or "." in "".join(cells)
        with suppress(ValueError):
            if np.isfinite(row := np.array(cells, dtype=float)).all():
                return row
        return np.array([self._cell(*pair, where) for pair in zip(cells, self._names, strict=True)])

    def _cell(self, cell: str, column: str, line: str) -> float:
        text, where = cell.strip().replace("\N{MINUS SIGN}", "-"), f"{line}, column {column!r}"
        if text.casefold() in MISSING:
            raise UsageError(f"{where} has a missing value ({cell!r}). Fill it, or remove the row.")
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            raise UsageError(
                f"{where} has the text {cell[:40]!r}, not a plain number without units or "
                f"grouping. Convert the column, or leave it out with --ignore {column!r}."
            ) from None
        if not isfinite(value):
            raise UsageError(
                f"{where} has {cell!r}, which is not finite. Replace it, or remove the row."
            )
        if "," in text and not self._has_decimal_commas:
            self._first_comma = self._first_comma or f"{where} has {cell!r}"
            self._has_decimal_commas = not re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text)
        return value

    def require_one_reading(self) -> None:
        if self._first_comma and (self._has_points or not self._has_decimal_commas):
            raise UsageError(
                f"{self._first_comma}, and the table does not show whether commas mark decimals "
                "or thousands. Save the numbers with a decimal point and no grouping."
            )
