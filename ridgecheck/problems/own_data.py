"""The user's own matrix, from a file, a DataFrame or arrays. No column is dropped unasked."""

import zipfile
from collections.abc import Sequence
from hashlib import blake2b
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ridgecheck.arrays import Array
from ridgecheck.errors import UsageError
from ridgecheck.problems.formats import frames, named_arrays, tables
from ridgecheck.problems.formats.request import Request

Names: TypeAlias = str | int | Sequence[str | int] | None

MOST_BYTES = 512 * 2**20
MOST_ENTRIES = 20_000_000
SMALLER = "Check a subset of the rows or columns."
READERS = {
    ".npy": named_arrays.read_npy,
    ".npz": named_arrays.read_npz,
    ".mat": named_arrays.read_mat,
    **dict.fromkeys([".h5", ".hdf5", ".hdf"], named_arrays.read_hdf5),
    **dict.fromkeys([".parquet", ".pq"], frames.read_parquet),
    **dict.fromkeys([".xlsx", ".xlsm"], tables.read_workbook),
}


class Source(NamedTuple):
    """The arguments of `read_data`."""

    path: Path
    target: tuple[str, ...]
    ignore: tuple[str, ...]


class Table(NamedTuple):
    """X and y are both float64 or both float32. y has a column for each target, if it has many."""

    X: Array
    y: Array
    source: Source | None = None

    def in_precision(self, demanded: str | None) -> "Table":
        if demanded != "float64":
            return self
        return self._replace(X=np.asarray(self.X, dtype=float), y=np.asarray(self.y, dtype=float))

    def digest(self) -> str:
        X, y, _ = self.in_precision("float64")
        return blake2b(X.tobytes() + y.tobytes(), digest_size=16).hexdigest()


def table_of(data: Any, target: Names, ignore: Names) -> Table:
    if isinstance(data, str | PathLike):
        return read_data(Path(data), target, ignore)
    if hasattr(data, "iloc") and data.ndim == 2:
        return from_arrays(*frames.read_frame(data, _request("The DataFrame", target, ignore)))
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise UsageError(
            f"data must be a file, a pandas DataFrame or a pair (X, y); got {type(data).__name__}."
        )
    if target is not None:
        raise UsageError("A pair (X, y) holds its response already. Leave out target.")
    X, y = data
    return from_arrays(named_arrays.without_ignored(X, _request("X", (), ignore)), y)


def from_arrays(X: ArrayLike, y: ArrayLike) -> Table:
    X, y = np.asarray(X), np.asarray(y)
    y = y[:, 0] if y.shape[1:] == (1,) else y
    if X.ndim != 2 or y.ndim not in (1, 2) or not (X.size and y.size) or len(y) != len(X):
        raise UsageError(
            f"X must have shape (n, p), and y (n,) or (n, targets); they have {X.shape} and "
            f"{y.shape}. Give each a row for each sample."
        )
    _require_few_enough(max(X.size, y.size))
    dtype = np.float32 if X.dtype.kind == "f" and X.dtype.itemsize <= 4 else np.float64
    return Table(_numbers("X", X, dtype), _numbers("y", y, dtype))


def _numbers(name: str, values: Array, dtype: type) -> Array:
    if values.dtype.kind not in "fiub":
        raise UsageError(f"{name} holds {values.dtype}, not real numbers. Convert it first.")
    with np.errstate(over="ignore"):
        values = np.array(values, dtype=dtype, order="C")
    if not (is_finite := np.isfinite(values)).all():
        place = list(map(int, np.unravel_index(is_finite.argmin(), values.shape)))
        raise UsageError(f"{name}{place} is missing or infinite. Fill it, or remove its row.")
    return values


def read_data(path: Path, target: Names, ignore: Names = ()) -> Table:
    request = _request(str(path), target, ignore)
    if named_arrays.is_npy(path.name):  # a saved case must find the response from any folder
        files = (
            str(Path(each).absolute()) if named_arrays.is_npy(each) else each
            for each in request.targets
        )
        request = request._replace(targets=tuple(files))
    source = Source(path.absolute(), request.targets, request.ignore)
    return from_arrays(*_read(path, request))._replace(source=source)


def _read(path: Path, request: Request) -> tuple[Array, Array]:
    suffix = path.suffix.lower()
    try:
        _require_small_enough(path, path.stat().st_size)
        if suffix not in READERS:
            content = tables.unpacked(path, MOST_BYTES + 1)
            _require_small_enough(path, len(content))
            return tables.read_text(content, request)
        if suffix in (".npz", ".xlsx", ".xlsm"):
            with zipfile.ZipFile(path) as archive:
                _require_small_enough(path, sum(member.file_size for member in archive.infolist()))
        return READERS[suffix](path, request)
    except UsageError:
        raise
    except ImportError as error:
        raise UsageError(
            f"Reading {path} needs a package that is missing. Run: pip install 'ridgecheck[data]' "
            f"({error})"
        ) from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise UsageError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    except Exception as error:  # each library has exceptions of its own for a damaged file
        objects = "; objects are never unpickled" * (suffix in (".npy", ".npz"))
        raise UsageError(
            f"{path} is not a readable {suffix or 'CSV'} file of numbers ({error}). Save it "
            f"again{objects}."
        ) from None


def _request(origin: str, target: Names, ignore: Names) -> Request:
    def words(names: Names) -> tuple[str, ...]:
        return () if names is None else tuple(map(str, np.ravel(names)))

    return Request(origin, words(target), words(ignore), _require_few_enough)


def _require_small_enough(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise UsageError(
            f"{path} holds {size >> 20:,} MiB or more; the limit is {MOST_BYTES >> 20}. {SMALLER}"
        )


def _require_few_enough(entries: int) -> None:
    if entries > MOST_ENTRIES:
        raise UsageError(
            f"The data have more than the limit of {MOST_ENTRIES:,} entries. {SMALLER}"
        )
