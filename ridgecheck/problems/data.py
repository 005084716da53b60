"""The user's own matrix, from a table, an .npz file or arrays. Nothing is dropped unasked."""

import csv
import re
import zipfile
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.errors import UsageError
from ridgecheck.problems.problem import Problem

MOST_BYTES = 512 * 2**20
MOST_ENTRIES = 20_000_000
SEPARATORS = ",\t;| "
HEADER_WITHIN_LINES = 50
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "?", "-", ".", "#n/a"})
SMALLER = "Check a subset of the rows or columns."


def from_arrays(X: ArrayLike, y: ArrayLike) -> Problem:
    X, y = np.asarray(X), np.asarray(y)
    y = y[:, 0] if y.shape[1:] == (1,) else y
    if X.ndim != 2 or not X.size or y.shape != X.shape[:1]:
        raise UsageError(f"X must have shape (n, p) and y (n,); they have {X.shape} and {y.shape}.")
    _require_few_enough(X.size)
    for name, values in (("X", X), ("y", y)):
        if values.dtype.kind not in "fiub":
            raise UsageError(f"{name} holds {values.dtype}, not real numbers. Convert it first.")
        if not np.isfinite(values).all():
            place = np.argwhere(~np.isfinite(values))[0].tolist()
            raise UsageError(f"{name}{place} is missing or infinite. Fill it, or remove its row.")
    return Problem("fit", np.array(X, dtype=float, order="C"), np.array(y, dtype=float))


def read_data(path: Path, target: str | None, ignore: Sequence[str] = ()) -> Problem:
    try:
        _require_small_enough(path, path.stat().st_size)
        if path.suffix.lower() == ".npz":
            return _read_archive(path, target or "y")
        if target is None:
            raise UsageError("Name the response column with --target COLUMN.")
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return _read_table(file, path, target, ignore)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except csv.Error as error:
        raise UsageError(f"{path} is not a CSV or TSV table: {error}.") from None


def _require_small_enough(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise UsageError(
            f"{path} holds {size >> 20:,} MiB; the limit is {MOST_BYTES >> 20}. {SMALLER}"
        )


def _require_few_enough(entries: int) -> None:
    if entries > MOST_ENTRIES:
        raise UsageError(
            f"The data have more than the limit of {MOST_ENTRIES:,} entries. {SMALLER}"
        )


def _read_archive(path: Path, target: str) -> Problem:
    try:
        with zipfile.ZipFile(path) as archive:
            _require_small_enough(path, sum(member.file_size for member in archive.infolist()))
        with np.load(path, allow_pickle=False) as archive:
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
    except UsageError:
        raise
    except (zipfile.BadZipFile, ValueError, EOFError, MemoryError) as error:
        raise UsageError(
            f"{path} is not an .npz file of numeric arrays ({error}). Save it with "
            "numpy.savez(file, X=X, y=y); objects are never unpickled."
        ) from None
    names = list(arrays)
    y = arrays.pop(names[_position(target, names, path, "array")])
    if len(arrays) != 1:
        raise UsageError(
            f"{path} must hold just the matrix and {target}; it has {', '.join(names)}."
        )
    return from_arrays(arrays.popitem()[1], y)


def _plain(name: str) -> str:
    return " ".join(name.split()).casefold()


def _position(wanted: str, names: list[str], path: Path, kind: str = "column") -> int:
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
        _position(target, widest, path)
    raise UsageError(f"{path} has no header with {target!r} and another column. Is it a CSV table?")


def _read_table(file: TextIO, path: Path, target: str, ignore: Sequence[str]) -> Problem:
    header_line, separator, names = _header(file, path, target)
    while not names[-1].strip():  # separators at the end of the line
        names.pop()
    ignored = {
        int(name) - 1 if name.isdecimal() and name not in names else _position(name, names, path)
        for name in ignore
    }
    response = _position(target, names, path)
    columns = [at for at in range(len(names)) if at not in ignored | {response}] + [response]
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
    rows: list[Array] = []
    for cells in reader:
        if not any(map(str.strip, cells)):
            continue
        where = f"{path}, line {header_line + reader.line_num}"
        if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
            raise UsageError(
                f"{where} has {len(cells)} cells, but the header has {len(names)}. Mend that line."
            )
        if not rows:  # unnamed columns are a margin if empty, and otherwise row labels
            unnamed = [at for at in columns if not names[at].strip()]
            margin = [at for at in unnamed if not cells[at].strip()]
            columns = [at for at in columns if at not in margin] if margin else columns
            if labels := [at + 1 for at in unnamed if at not in margin]:
                raise UsageError(
                    f"Column {labels[0]} of {path} has no name, as row labels often do. Name it, "
                    f"or leave it out with --ignore {labels[0]}."
                )
        if any(cells[at].strip() for at in margin):
            raise UsageError(f"{where} has a value in a column without a name. Name that column.")
        try:
            row = np.array([cells[at] for at in columns], dtype=float)
        except ValueError:
            row = np.full(1, np.nan)
        if not np.isfinite(row).all():
            row = np.array(
                [_number(cells[at], f"{where}, column {names[at]!r}", names[at]) for at in columns]
            )
        rows.append(row)
        _require_few_enough(len(rows) * (len(columns) - 1))
    if not rows or len(columns) < 2:
        raise UsageError(f"{path} needs a row of numbers, and a column besides {target!r}.")
    table = np.array(rows)
    return from_arrays(table[:, :-1], table[:, -1])


def _number(cell: str, where: str, column: str) -> float:
    text = cell.strip().replace("\N{MINUS SIGN}", "-")
    if text.casefold() in MISSING:
        raise UsageError(f"{where} has a missing value ({cell!r}). Fill it, or remove the row.")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise UsageError(
            f"{where} has {cell!r}, where the comma may mark decimals or thousands. "
            "Save the numbers with a decimal point and no grouping."
        )
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        raise UsageError(
            f"{where} has the text {cell[:40]!r}, not a plain number. Convert the column, or "
            f"leave it out with --ignore {column!r}."
        ) from None
    if not np.isfinite(value):
        raise UsageError(
            f"{where} has {cell!r}, which is not finite. Replace it, or remove the row."
        )
    return value
