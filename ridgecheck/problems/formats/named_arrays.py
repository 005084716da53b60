"""Files of arrays: NumPy's, MATLAB's and HDF5. Nothing is unpickled."""

from collections.abc import Callable, Mapping
from functools import partial
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.errors import UsageError
from ridgecheck.problems.formats.frames import read_frame
from ridgecheck.problems.formats.request import NUMBERS, Request, named

MATLAB_IN_HDF5 = 2  # the major version of a file saved with -v7.3
NOT_MATRICES = ("char", "cell", "struct", "object", "function", "opaque")


class Stored(NamedTuple):
    """An array that is loaded only once it is chosen, and known to be small enough."""

    shape: tuple[int, ...]
    load: Callable[[], Any]


def read_npy(path: Path, request: Request) -> tuple[Array, Array]:
    """The targets are some of its columns, or another .npy file."""
    values = np.load(path, mmap_mode="r", allow_pickle=False)
    if values.dtype.names:
        import pandas

        return read_frame(pandas.DataFrame(values), request)
    if values.ndim != 2 or not request.targets:
        raise UsageError(
            f"{path} has shape {values.shape}. Give a matrix, and --target with a column's "
            "number or with the .npy file of the response."
        )
    if is_npy(request.targets[0]):
        responses = [np.load(each, mmap_mode="r", allow_pickle=False) for each in request.targets]
        return without_ignored(values, request), np.column_stack(responses)
    columns = request.columns(_numbered(values))
    request.require_few_enough(len(values) * max(map(len, columns)))
    return values[:, columns.features], values[:, columns.targets]


def is_npy(target: str) -> bool:
    return target.lower().endswith(".npy")


def read_npz(path: Path, request: Request) -> tuple[Array, Array]:
    with np.load(path, allow_pickle=False) as archive:
        ignored = {
            archive.files[at] for each in request.ignore for at in named(each, archive.files)
        }
        arrays = {name: np.asarray(() if name in ignored else archive[name]) for name in archive}
    return _chosen({name: Stored(each.shape, each.view) for name, each in arrays.items()}, request)


def read_mat(path: Path, request: Request) -> tuple[Array, Array]:
    from scipy.io import loadmat, matlab, whosmat

    if matlab.matfile_version(str(path))[0] == MATLAB_IN_HDF5:
        return read_hdf5(path, request)

    def load(name: str) -> Any:
        return loadmat(path, variable_names=[name])[name]

    listed = whosmat(path)
    if all(kind in NOT_MATRICES for *_, kind in listed):
        raise UsageError(
            f"{path} has no matrix outside a struct or a cell. Save it with "
            "save(file, 'X', 'y'), or save(file, '-struct', 'name')."
        )
    return _chosen(
        {
            name: Stored(() if kind in NOT_MATRICES else shape, partial(load, name))
            for name, shape, kind in listed
        },
        request,
    )


def read_hdf5(path: Path, request: Request) -> tuple[Array, Array]:
    import h5py

    arrays = {}

    def add(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape and item.dtype.kind not in "OSU":
            is_matlab = "MATLAB_class" in item.attrs  # which stores the transpose
            shape = item.shape[::-1] if is_matlab else item.shape
            arrays[name] = Stored(shape, lambda: item[()].T if is_matlab else item[()])

    with h5py.File(path, "r") as file:
        file.visititems(add)
        # An array in a group goes by its own name, if no other has that.
        short = [name.rpartition("/")[2] for name in arrays]
        asked = {each.strip("/"): each for each in (*request.targets, *request.ignore)}
        if len(set(short)) == len(short) and not any("/" in each for each in asked.values()):
            return _chosen(dict(zip(short, arrays.values(), strict=True)), request)
        return _chosen({asked.get(name, name): each for name, each in arrays.items()}, request)


def without_ignored(X: Any, request: Request) -> Any:
    if np.ndim(X) != 2 or not request.ignore:
        return X
    names = list(map(str, X.columns)) if hasattr(X, "iloc") else _numbered(X)
    kept = np.delete(np.arange(len(names)), list(request.ignored(names)))
    return X.iloc[:, kept] if hasattr(X, "iloc") else np.asarray(X)[:, kept]


def _numbered(X: Array) -> list[str]:
    return [str(at + 1) for at in range(np.shape(X)[1])]


def _chosen(arrays: Mapping[str, Stored], request: Request) -> tuple[Array, Array]:
    """The matrix is the array named X, or else the only other one with a row for each response."""
    names = list(arrays)

    def find(words: tuple[str, ...]) -> list[str]:
        return [names[at] for each in words for at in request.find(each, names, "array")]

    def load(name: str) -> Array:
        request.require_few_enough(prod(arrays[name].shape))
        values = arrays[name].load()
        return np.asarray(values.toarray() if hasattr(values, "toarray") else values)

    numbers = tuple(each for each in request.ignore if NUMBERS.match(each) and each not in arrays)
    targets = find(request.targets or ("y",))
    taken = {*targets, *find(tuple(each for each in request.ignore if each not in numbers))}
    others = [name for name in names if name not in taken and len(arrays[name].shape) == 2]
    lengths = arrays[targets[0]].shape
    lengths = (max(lengths),) if len(lengths) == 2 and lengths[0] == 1 else lengths[:1]
    matrices = [others[at] for at in named("X", others)]
    matrices = matrices or [name for name in others if arrays[name].shape[:1] == lengths]
    if len(matrices := matrices or others) != 1:
        listed = ", ".join(f"{name} {each.shape}" for name, each in arrays.items())[:300]
        raise UsageError(
            f"{request.origin} must hold one matrix beside {targets[0]}; it has {listed}. Name "
            "the matrix X, or leave the others out with --ignore NAME."
        )
    X = without_ignored(load(matrices[0]), request._replace(ignore=numbers))
    # MATLAB has no vectors, so SciPy saves one as a row.
    responses = [y.T if y.shape == (1, len(X)) else y for y in map(load, targets)]
    return X, np.column_stack(responses) if len(responses) > 1 else responses[0]
