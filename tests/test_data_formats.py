"""The same data, in each form that they are kept in."""

import gzip
import subprocess
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from ridgecheck import UsageError, check
from ridgecheck.problems import own_data
from ridgecheck.problems.own_data import table_of
from tests.zoo.faulty_fits import ridge

X = np.random.default_rng(0).integers(-99, 99, (6, 3)) / 8
Y = np.random.default_rng(1).integers(-99, 99, (6, 2)) / 8


def frame(X=X, Y=Y):
    return pd.DataFrame(np.c_[X, Y], columns=["a", "b", "c", "y1", "y2"])


def save_hdf5(path, X, Y):
    with h5py.File(path, "w") as file:
        file["run/stimuli"], file["run/Y"], file["rate"] = X, Y, 2.0


def save_as_new_matlab(path, X, Y):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in {"X": X, "Y": Y}.items():
            file.create_dataset(name, data=values.T).attrs["MATLAB_class"] = "double"
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def save_workbook(path, X, Y):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="Notes")
        frame(X, Y).to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "y1, y2 and their causes"


def save_csv(path, X, Y):
    frame(X, Y).to_csv(path, index=False)


TYPED = {
    "table.npy": (lambda path, X, Y: np.save(path, np.c_[X, Y]), "4-5"),
    "records.npy": (lambda path, X, Y: np.save(path, frame(X, Y).to_records(index=False)), "y*"),
    "table.npz": (lambda path, X, Y: np.savez(path, X=X, Y=Y, lam=1.0, X_test=X), None),
    "table.mat": (lambda path, X, Y: savemat(path, {"S": X, "Y": Y, "tr": 2, "who": "me"}), None),
    "rows.mat": (lambda path, X, Y: savemat(path, {"S": X, "u": Y[:, 0], "v": Y[:, 1]}), "u,v"),
    "new.mat": (save_as_new_matlab, "Y"),
    "table.h5": (save_hdf5, "Y"),
    "paths.HDF5": (save_hdf5, "/run/Y"),
    "table.parquet": (lambda path, X, Y: frame(X, Y).set_axis([*"uvwxyz"]).to_parquet(path), "y*"),
}
UNTYPED = {
    "sparse.mat": (lambda path, X, Y: savemat(path, {"X": sparse.csc_matrix(X), "Y": Y}), None),
    "table.xlsx": (save_workbook, "y1,y2"),
    **{f"table.csv.{packing}": (save_csv, "y*") for packing in ("gz", "bz2", "xz", "zip")},
}


@pytest.mark.parametrize(
    ("name", "dtype"),
    [*((name, np.float64) for name in TYPED | UNTYPED), *((name, np.float32) for name in TYPED)],
)
def test_each_format_gives_the_same_numbers_in_their_own_type(tmp_path, name, dtype):
    save, target = (TYPED | UNTYPED)[name]
    save(tmp_path / name, X.astype(dtype), Y.astype(dtype))
    table = table_of(tmp_path / name, target, None)
    np.testing.assert_array_equal(table.X, X.astype(dtype), strict=True)
    np.testing.assert_array_equal(table.y, Y.astype(dtype), strict=True)
    assert table_of(tmp_path / name, target, "2" if "xlsx" not in name else "b").X.shape == (6, 2)


@pytest.mark.parametrize("name", TYPED | UNTYPED)
def test_a_damaged_or_oversized_file_is_refused_by_name(tmp_path, name, monkeypatch):
    save, target = (TYPED | UNTYPED)[name]
    save(path := tmp_path / name, X, Y)
    monkeypatch.setattr(own_data, "MOST_ENTRIES", X.size - 1)
    with pytest.raises(UsageError, match="limit of 17 entries"):
        table_of(path, target, None)
    path.write_bytes(path.read_bytes()[:70])
    with pytest.raises(UsageError, match=f"{name} is not a readable"):
        table_of(path, target, None)


def test_the_size_limit_is_on_the_unpacked_text(tmp_path, monkeypatch):
    (tmp_path / "small.csv.gz").write_bytes(gzip.compress(b"a,y\n" + b"1,2\n" * 1000))
    monkeypatch.setattr(own_data, "MOST_BYTES", 1000)
    with pytest.raises(UsageError, match="MiB or more"):
        table_of(tmp_path / "small.csv.gz", "y", None)


def test_the_response_may_have_a_file_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("X.npy", X)
    np.save("Y.npy", Y)
    table = table_of("X.npy", "Y.npy", None)
    assert (table.y.tolist(), table.source.target) == (Y.tolist(), (str(tmp_path / "Y.npy"),))


def test_two_matrices_that_could_be_the_features_are_not_guessed_between(tmp_path):
    savemat(path := tmp_path / "two.mat", {"sound": X, "light": -X, "y": Y})
    with pytest.raises(UsageError, match=r"sound \(6, 3\), light .*--ignore"):
        table_of(path, None, None)
    assert table_of(path, None, "sound").X.tolist() == (-X).tolist()


@pytest.mark.parametrize(
    ("name", "package"),
    [("table.h5", "h5py"), ("table.xlsx", "openpyxl"), ("table.parquet", "pyarrow.parquet")],
)
def test_a_missing_reader_names_the_extra(tmp_path, monkeypatch, name, package):
    save, target = (TYPED | UNTYPED)[name]
    save(tmp_path / name, X, Y)
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(UsageError, match=r"pip install 'ridgecheck\[data\]'"):
        table_of(tmp_path / name, target, None)


def test_no_reader_is_loaded_without_data():
    program = """
import sys
from ridgecheck import check
check("reference.svd", profile="quick", only="fit.right_shape", explain=False)
assert not {"pandas", "charset_normalizer", "h5py", "pyarrow", "openpyxl"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_data_frame_is_checked():
    mixed = frame().assign(name=[*"uvwxyz"], flag=X[:, 0] > 0, count=pd.array(range(6), "Int64"))
    assert check(ridge, data=mixed, target="y1", ignore=["name", "y2"]).passed
    expected = np.c_[X, X[:, 0] > 0, range(6)].tolist()
    for each in (mixed, mixed.astype(object)):
        assert table_of(each, "y?", "name").X.tolist() == expected
    pair = table_of((mixed[["a", "name", "b"]], mixed["y1"]), None, "name")
    assert (pair.X.tolist(), pair.y.tolist()) == (X[:, :2].tolist(), Y[:, 0].tolist())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (frame().assign(name="u"), "row 1, column 'name' has the text 'u'.*--ignore 'name'"),
        (frame().assign(month="2020_01"), "has the text '2020_01'"),
        (frame().assign(day=pd.Timestamp(2020, 1, 1)), "--ignore 'day'"),
        (frame().assign(b=[1, 2, None, 4, 5, 6]), "row 3, column 'b' has a missing value"),
        (frame().rename(columns={"a": "Unnamed: 0"}), "--ignore 1"),
        (X, "a file, a pandas DataFrame or a pair"),
    ],
)
def test_a_data_frame_that_cannot_be_read_whole_names_the_cause(data, cause):
    with pytest.raises(UsageError, match=cause):
        table_of(data, "y1", None)
