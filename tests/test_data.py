"""Judging on the user's own matrix."""

import sys

import numpy as np
import pytest

from ridgecheck import UsageError, check
from ridgecheck.problems import own_data as data
from tests.zoo.correct_fits import FITS, primal_lu, svd
from tests.zoo.faulty_fits import ridge

CLEAN = "a,b,y\n1,2.5,3\n4,-5,6e-1\n"


def read(tmp_path, text, name="table.csv", target="y", **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    problem = data.read_data(tmp_path / name, target, **options)
    return problem.X.tolist(), problem.y.tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", "\r\n").upper(),
        CLEAN.replace("\n", ",\n\n,,,\n"),
        "\ufeffResults for y, second batch\n\n" + CLEAN,
        'Y , "a, first",b\n3,1,2.5\n0.6, 4, -5',
        ",a,b,y\n,1,2.5,3\n,4,-5,.6\n",
        CLEAN.replace("a", "\xb5").encode("latin-1"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        "# " + CLEAN,
        "# " + CLEAN.replace(",", " "),
        "# made in May\n# a,b,y\n1 2.5 3\n4 -5 6e-1\n",
        '"a" "b" "y"\n"1" 1 2.5 3\n"2" 4 -5 0.6\n',
        "a\tb\ty\nMazda\t1\t2.5\t3\nFiat\t4\t-5\t0.6\n",
        "  a    b    y\n  1  2.5    3 \n  4   -5  0.6 \n",
        "Sales, by region, year and month\n2020\n" + CLEAN,
        "y, against a and b\n" + CLEAN,
        "Response,y,\n,,\n" + CLEAN,
        "Fit of y in 2020\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    assert read(tmp_path, text) == ([[1, 2.5], [4, -5]], [3, 0.6])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("2.5", ""), "line 2, column 'b' has a missing value"),
        (CLEAN.replace("-5", "NaN"), "line 3, column 'b' has a missing value"),
        (CLEAN.replace("-5", "inf"), "not finite"),
        (CLEAN.replace("4", "four"), "--ignore 'a'"),
        (CLEAN.replace("2.5", '"1,250"'), "decimals or thousands"),
        (CLEAN.replace("y", "yield"), "no column 'y'"),
        (CLEAN.replace("a", "y"), "2 columns named"),
        (CLEAN.replace("a", ""), "--ignore 1"),
        (CLEAN + "7,8\n", "line 4 has 2 cells"),
        (CLEAN + "7,8,9,10\n", "line 4 has 4 cells"),
        (CLEAN + "1,1,1\n6,-1.5,4.6\n", "total of the others"),
        (CLEAN[6:], "before any header"),
        (CLEAN[:6], "needs a row"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not text"),
        (CLEAN.replace("4", "2020_01"), "line 3, column 'a' has the text '2020_01'"),
        (CLEAN.replace("a", "Unnamed: 0"), "--ignore 1"),
        ("a;y\n980;1\n1.200;2\n", "line 3, column 'a' has '1.200'.* decimals or thousands"),
        ("a\ty\n980\t1\n1.200\t2\n", "decimals or thousands"),
        ("a,y\n7,2,3\n4,5,6\n", "--ignore 1"),
        ("", "no header"),
    ],
)
def test_a_table_that_cannot_be_read_whole_names_the_cause(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, text)


def test_other_cells_settle_what_a_comma_means(tmp_path):
    assert read(tmp_path, "a;y\n1,250;0,5\n") == ([[1.25]], [0.5])
    for unclear in ("a;y\n1,250;3\n", "a;y\n1.250;0,5\n"):
        with pytest.raises(UsageError, match="decimals or thousands"):
            read(tmp_path, unclear)


def test_columns_are_left_out_only_when_asked(tmp_path):
    text = ",name,a,y\n0,x,1,2\n"
    assert read(tmp_path, text, ignore=["1", "Name"]) == ([[1]], [2])


def test_other_cells_settle_what_a_point_means(tmp_path):
    assert read(tmp_path, "a;y\n1.200;0.5\n980;1\n")[0] == [[1.2], [980]]
    assert read(tmp_path, "a,y\n1.200,2\n980,1\n")[0] == [[1.2], [980]]
    with pytest.raises(UsageError, match="decimals or thousands"):
        read(tmp_path, "day;a;y\n01.02.2020;1.200;3\n", ignore="day")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_names_keep_their_accents(tmp_path, encoding):
    text = "Größe;année;Coût (€)\n1;2;3\n".encode(encoding)
    assert read(tmp_path, text, target="coût (€)", ignore=["GRÖSSE"]) == ([[2]], [3])


@pytest.mark.parametrize("target", [["y1", "Y2"], "y1,y2", "y*", "2-3", [2, 3]])
def test_many_targets_are_named_in_several_ways(tmp_path, target):
    assert read(tmp_path, "Title\na,y1,y2\n1,2,3\n", target=target) == ([[1]], [[2, 3]])


@pytest.mark.parametrize(
    ("ignore", "cause"),
    [("99", "from 1 to 3"), ("0", "from 1 to 3"), ("z*", "no column"), ("y", "leaves out the")],
)
def test_ignoring_what_cannot_be_ignored_is_refused(tmp_path, ignore, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, CLEAN, ignore=[ignore])


def test_an_unnamed_column_answers_to_its_number(tmp_path):
    assert read(tmp_path, ",0,1,y\n7,1,2,3\n", ignore=["1"]) == ([[1, 2]], [3])


def test_an_oversized_table_is_refused_before_its_rows_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(data, "MOST_ENTRIES", 4)
    assert read(tmp_path, CLEAN.replace("\n", "\n\n") + ",,\n" * 9)[1] == [3, 0.6]
    with pytest.raises(UsageError, match="limit of 4 entries"):
        read(tmp_path, CLEAN.replace("-5", "text") + "7,8,9\n")


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(data, "MOST_ENTRIES", 3)
    with pytest.raises(UsageError, match="limit of 3 entries"):
        read(tmp_path, CLEAN)
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(data.MOST_BYTES + 1)
    with pytest.raises(UsageError, match="the limit is 512"):
        data.read_data(tmp_path / "big.csv", "y")


def test_an_archive_is_read_and_never_unpickled(tmp_path):
    np.savez(tmp_path / "good.npz", genes=np.eye(2), Y=[1, 2])
    assert data.read_data(tmp_path / "good.npz", None).y.tolist() == [1, 2]
    np.savez(tmp_path / "objects.npz", X=np.array([{}]), y=[1])
    with pytest.raises(UsageError, match="never unpickled"):
        data.read_data(tmp_path / "objects.npz", "y")


def diabetes():
    return pytest.importorskip("sklearn.datasets").load_diabetes(return_X_y=True, scaled=False)


def longley():
    table = pytest.importorskip("statsmodels.datasets").longley.load_pandas()
    return table.exog.to_numpy(), table.endog.to_numpy()


def genomics():
    rng = np.random.default_rng(0)
    return rng.lognormal(size=(60, 20_000)), rng.standard_normal(60)


@pytest.mark.parametrize("source", [diabetes, longley, genomics])
def test_real_data_tell_right_from_wrong(source):
    report = check(ridge, data=source())
    assert report.passed
    assert "digits the data allow" in str(report)
    assert all(row["digits_right"] > 3 for row in report.to_dict()["data"])
    wrong = check(lambda X, y, lam: ridge(X, y, 1.0001 * lam), data=source(), explain=False)
    assert wrong.verdict == "failed"


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
@pytest.mark.slow
def test_a_solver_that_cannot_fit_a_wide_table_in_memory_is_not_called_wrong(folder):
    X, y = genomics()
    np.savez(folder.path / "wide.npz", X=X, y=y)
    target = folder.solver("np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)")
    status, report = folder.check(target, "--data", "wide.npz")
    assert (status, report["findings"]) == (2, [])
    assert "cannot fit 60 x 20,000 in memory" in report["text"]


def test_every_operation_copes_with_a_single_row():
    report = check("reference.all", data=([[1.0, 2.0]], [3.0]))
    assert report.passed
    assert {row.status for row in report.checks if row.name.startswith("loo.")} == {"skipped"}


def with_an_id(ids):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 4))
    return np.column_stack([ids, X]), X @ [1, -2, 3, 1] + rng.standard_normal(200)


@pytest.mark.parametrize(
    "ids", [10**8 + np.arange(200), np.random.default_rng(1).integers(10**8, 10**9, 200)]
)
def test_an_id_column_hides_no_error(ids):
    data = with_an_id(ids)
    assert check(ridge, data=data).passed
    assert not check(lambda X, y, lam: ridge(X, y, 1.01 * lam), data=data, explain=False).passed

    def one_column_off(X, y, lam):
        coef, intercept = ridge(X, y, lam)
        return coef * np.append(np.ones(len(coef) - 1), 1.01), intercept

    assert not check(one_column_off, data=data, explain=False).passed


def test_no_right_digit_fails_whatever_the_bound():
    rng = np.random.default_rng(0)
    data = 1e8 + rng.standard_normal((50, 3)), rng.standard_normal(50)
    report = check(FITS["sufficient_statistics"][0], data=data)
    assert "no right digit, where the data allow" in report.findings[0].violation.message
    assert check(ridge, data=data).passed


def test_the_headline_gives_the_penalties_that_can_be_trusted():
    rng = np.random.default_rng(0)
    data = rng.standard_normal((10, 40)), rng.standard_normal(10)
    report = check(primal_lu, data=data)
    document, rows = report.to_dict(), report.to_dict()["data"]
    low = min(row["lam"] for row in rows if row["digits_right"] >= 6)
    assert (report.passed, report.grade, document["trusted"]["from"]) == (True, None, low)
    assert f"on the given arrays only, it keeps 6 digits or more for lam from {low:g} to" in repr(
        report
    )
    assert (rows[-1]["grade"], rows[-1]["no_verdict"]) == (None, "the bound is too loose to tell")

    assert check(primal_lu, data=data, lam=[1, 10], digits=12).passed
    assert check(primal_lu, data=data, lam=1e-8, digits=12).verdict == "failed"
    assert [row["lam"] for row in check(svd, data=data, lam=0.37).to_dict()["data"]] == [0.37]
    assert check(ridge, data=longley(), lam=1, digits=15).verdict == "incomplete"
