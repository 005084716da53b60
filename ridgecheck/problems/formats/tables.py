"""Tables with a header, as people save them: as text, perhaps compressed, or from Excel."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ridgecheck.arrays import Array
from ridgecheck.errors import UsageError
from ridgecheck.problems.formats.cells import Grid, Row, number
from ridgecheck.problems.formats.headers import Header, Line, find_header
from ridgecheck.problems.formats.request import Request

SEPARATORS = ",\t;| "
# A few letters among numbers are too little to tell one code page from another.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def unpacked(path: Path, most_bytes: int) -> bytes:
    from pandas.io.common import get_handle

    with get_handle(path, "rb", compression="infer", is_text=False) as file:
        return bytes(file.handle.read(most_bytes))


def read_text(content: bytes, request: Request) -> tuple[Array, Array]:
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=float("inf")).best()
    if match is None or "\0" in (text := str(match)):
        raise UsageError(
            f"{request.origin} is not text, and its name does not end in .npy, .npz, .mat, .h5, "
            ".parquet or .xlsx. Rename it, or save it as CSV in UTF-8."
        )

    def lines() -> Iterator[str]:
        encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
        return io.TextIOWrapper(io.BytesIO(content), encoding)

    def rows(after: int) -> Iterator[Row]:
        body: Iterator[str] = islice(lines(), after, None)
        body = map(str.strip, body) if separator == " " else body
        reader = csv.reader(body, delimiter=separator, skipinitialspace=True)
        return ((after + reader.line_num, cells) for cells in reader)

    header = find_header(_split(lines()), request)
    separator = str(header.separator)
    if header.lacks_first_name and _has_row_labels(header, rows(header.line), lines()):
        request = request._replace(ignore=(*request.ignore, "1"))
    grid = Grid(request, header.names, separator)
    width = max(len(grid.columns.features), len(grid.columns.targets))
    request.require_few_enough((_filled_lines(text) - header.line) * width)
    return grid.read(rows(header.line))


def _split(lines: Iterator[str]) -> Iterator[Line]:
    for at, line in enumerate(lines, start=1):
        if line.strip(SEPARATORS + '"\n'):
            yield Line(at, {separator: _cells(line, separator) for separator in SEPARATORS})


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):  # a long line is one huge cell under the wrong separator
        line = line.strip() if separator == " " else line
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return []


def _has_row_labels(header: Header, rows: Iterator[Row], lines: Iterator[str]) -> bool:
    """R quotes them; otherwise they are text or a count. Other numbers may be data."""
    values = [number(cells[0]) for _, cells in islice(rows, 50) if cells]
    is_quoted = next(islice(lines, header.line, None)).startswith('"')
    return is_quoted or None in values or values == list(range(1, max(len(values), 2) + 1))


def _filled_lines(text: str) -> int:
    """Without parsing them, so that an oversized table is refused at once."""
    text = text.rstrip(SEPARATORS + "\r\n")
    ending = "\n" if "\n" in text else "\r"
    return text.count(ending) + 1 - text.count(ending * 2) - text.count("\n\r\n")


def read_workbook(path: Path, request: Request) -> tuple[Array, Array]:
    """The first sheet that names the target."""
    import pandas

    sheets = pandas.read_excel(path, None, header=None, dtype=str, na_filter=False)
    found, refusals = [], []
    for name, sheet in sheets.items():
        own = request._replace(origin=f"{request.origin} (sheet {name!r})")
        rows = list(enumerate(sheet.to_numpy().tolist(), start=1))
        try:
            header = find_header((Line(at, {None: cells}) for at, cells in rows if any(cells)), own)
            found.append((own, header, rows))
        except UsageError as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    own, header, rows = max(found, key=lambda each: each[1].names_target)
    return Grid(own, header.names, None).read(rows[header.line :])
