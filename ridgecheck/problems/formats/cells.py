"""Rows of text as numbers. What a comma or a point means is settled by the whole table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import isfinite
from operator import itemgetter
from typing import TypeAlias

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.errors import UsageError
from ridgecheck.problems.formats.request import Columns, Request

Row: TypeAlias = tuple[int, Sequence[str]]  # its number in the file, and its cells

MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "?", "-", ".", "#n/a"})
CELLS_AT_ONCE = 100_000
# Such as 1.200 or 1,200, which is a decimal in one country and a whole number in the next.
OPEN_TO_DOUBT = re.compile(r"\s*[-+\N{MINUS SIGN}]?[1-9]\d{0,2}[.,]\d{3}\s*")


def _for_float(text: str) -> str:
    """Python would read the label 2020_01 as a number, so an underscore is spoilt."""
    return text.replace("\N{MINUS SIGN}", "-").replace(",", ".").replace("_", "?")


def number(cell: str) -> float | None:
    with suppress(ValueError):
        return float(_for_float(cell))
    return None


def refusal(cell: str, place: str, column: str) -> UsageError:
    """For a cell that is no finite number."""
    where = f"{place}, column {column!r}"
    if cell.strip().casefold() in MISSING:
        return UsageError(f"{where} has a missing value ({cell!r}). Fill it, or remove the row.")
    if number(cell) is not None:
        return UsageError(
            f"{where} has {cell!r}, which is not finite. Replace it, or remove the row."
        )
    return UsageError(
        f"{where} has the text {cell[:40]!r}, not a plain number without units or grouping. "
        f"Convert the column, or leave it out with --ignore {column!r}."
    )


class Grid:
    """The cells under a header. `separator` is None where they come from a spreadsheet."""

    def __init__(self, request: Request, names: Sequence[str], separator: str | None) -> None:
        self._request, self._names, self._separator = request, names, separator
        self.columns: Columns = request.columns(names)
        self._used = self.columns.features + self.columns.targets
        self._first: dict[str, str] = {}  # by mark, the first cell that has it
        self._decimal_marks: set[str] = set()  # those that some cell shows to be so
        self._has_points, self._has_whole = np.zeros((2, len(self._used)), dtype=bool)

    def read(self, rows: Iterable[Row]) -> tuple[Array, Array]:
        filled, blocks = self._filled(rows), []
        while block := list(islice(filled, CELLS_AT_ONCE // len(self._used) + 1)):
            blocks.append(self._numbers(block))
        if not blocks:
            raise UsageError(f"{self._request.origin} needs a row of numbers under its header.")
        self._require_one_reading()
        if _ends_in_totals(values := np.vstack(blocks)):
            raise UsageError(
                f"The last row of {self._request.origin} is the total of the others. Remove it, "
                "or move it up if it is a sample."
            )
        X, y = np.hsplit(values, [len(self.columns.features)])
        return X, y

    def _place(self, line: int) -> str:
        return f"{self._request.origin}, {'line' if self._separator else 'row'} {line}"

    def _filled(self, rows: Iterable[Row]) -> Iterator[Row]:
        width, used = len(self._names), itemgetter(*self._used)
        for line, cells in rows:
            if not any(map(str.strip, cells)):
                continue
            if len(cells) != width and (len(cells) < width or any(map(str.strip, cells[width:]))):
                raise UsageError(
                    f"{self._place(line)} has {len(cells)} cells, but the header has {width}. "
                    "Mend or remove that line."
                )
            for at in self.columns.unnamed:
                if cells[at].strip():
                    raise self._request.unnamed_column(at)
            yield line, used(cells)

    def _numbers(self, block: list[Row]) -> Array:
        cells = [cell for _, row in block for cell in row]

        def located(index: int) -> tuple[str, str]:
            row, column = divmod(index, len(self._used))
            return self._place(block[row][0]), self._names[self._used[column]]

        text, values = "\0".join(cells), None
        with suppress(ValueError):
            values = np.array(_for_float(text).split("\0"), dtype=float)
        if values is None or len(values) != len(cells) or not np.isfinite(values).all():
            bad = next(at for at, cell in enumerate(cells) if not _is_finite(cell))
            raise refusal(cells[bad], *located(bad))
        for mark in {".", ","} - self._decimal_marks:
            if marked := [at for at, cell in enumerate(cells * (mark in text)) if mark in cell]:
                first = "{}, column {!r} has {!r}".format(*located(marked[0]), cells[marked[0]])
                self._first.setdefault(mark, first)
                if not all(OPEN_TO_DOUBT.fullmatch(cells[at]) for at in marked):
                    self._decimal_marks.add(mark)
        if "." not in self._decimal_marks:
            points = np.reshape(["." in cell for cell in cells], (len(block), -1))
            self._has_points |= points.any(axis=0)
            self._has_whole |= ~points.all(axis=0)
        return values.reshape(len(block), -1)

    def _require_one_reading(self) -> None:
        """Semicolons are used where points group thousands, and commas where they never do."""
        unsettled = self._first.keys() - self._decimal_marks
        is_mixed = self._separator not in (None, ",") and (self._has_points & self._has_whole).any()
        if "," in unsettled or len(self._first) > 1:
            mark, marks = ",", "commas"
        elif "." in unsettled and (self._separator == ";" or is_mixed):
            mark, marks = ".", "points"
        else:
            return
        raise UsageError(
            f"{self._first[mark]}, and the table does not show whether {marks} mark decimals or "
            "thousands. Save it with commas between the cells, a decimal point and no grouping."
        )


def _ends_in_totals(values: Array) -> bool:
    """Among fewer rows it could be chance."""
    with np.errstate(all="ignore"):
        is_sum = np.allclose(values[-1], values[:-1].sum(axis=0), rtol=1e-9, atol=0)
    return bool(is_sum and len(values) >= 4 and values[-1].any())


def _is_finite(cell: str) -> bool:
    return (value := number(cell)) is not None and isfinite(value)
