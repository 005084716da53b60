"""The user's own matrix, from a table, an .npz file or arrays. Nothing is dropped unasked."""

import csv
import zipfile
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.errors import UsageError
from ridgecheck.problems.tables import position, read_table

MOST_BYTES = 512 * 2**20
MOST_ENTRIES = 20_000_000
SMALLER = "Check a subset of the rows or columns."


class Source(NamedTuple):
    """The arguments of `read_data`."""

    path: Path
    target: str | None
    ignore: tuple[str, ...]


class Table(NamedTuple):
    X: Array
    y: Array
    source: Source | None = None

    def digest(self) -> str:
        return blake2b(self.X.tobytes() + self.y.tobytes(), digest_size=16).hexdigest()


def from_arrays(X: ArrayLike, y: ArrayLike) -> Table:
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
    return Table(np.array(X, dtype=float, order="C"), np.array(y, dtype=float))


def read_data(path: Path, target: str | None, ignore: Sequence[str] = ()) -> Table:
    return _read(path, target, ignore)._replace(
        source=Source(path.absolute(), target, tuple(ignore))
    )


def _read(path: Path, target: str | None, ignore: Sequence[str]) -> Table:
    try:
        _require_small_enough(path, path.stat().st_size)
        if path.suffix.lower() == ".npz":
            return _read_archive(path, target or "y")
        if target is None:
            raise UsageError("Name the response column with --target COLUMN.")
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            table = read_table(file, path, target, ignore, _require_few_enough)
        return from_arrays(table[:, :-1], table[:, -1])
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


def _read_archive(path: Path, target: str) -> Table:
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
    y = arrays.pop(names[position(target, names, path, "array")])
    if len(arrays) != 1:
        raise UsageError(
            f"{path} must hold just the matrix and {target}; it has {', '.join(names)}."
        )
    return from_arrays(arrays.popitem()[1], y)
