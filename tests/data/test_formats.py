"""Workbooks, Parquet, ARFF and LIBSVM."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import nibblemi
from nibblemi import DataError, NibblemiWarning, OptionError

pytestmark = pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    for row in (["x", "y"], [1.5, "a"], [2.5, "b"]):
        book.active.append(row)
    sheet = book.create_sheet("Runs")
    for row in ([], [None, "Bench 2"], [], [None, "day", "aX", "as text", "door", "Class "]):
        sheet.append(row)
    for i in range(12):
        sheet.append([None, datetime.date(2024, 1, 1 + i), "ERR" if i == 3 else i % 5 / 2, f"{i % 4},5", i < 3, i % 2])
    sheet.append([None, "Total", 99, None, None, 6])
    book.save(tmp_path / "runs.XLSX")
    return tmp_path / "runs.XLSX"


def test_a_workbook_as_people_lay_it_out(workbook):
    with pytest.warns(NibblemiWarning, match=r"'ERR' \(row 8\)"):
        data = nibblemi.read(workbook)
    assert (data.target, list(data.y), data.left_out) == ("Class", [0, 1] * 6, {"day": "a timestamp"})
    assert data.X.iloc[2].to_dict() == {"aX": 1.0, "as text": 2.5, "door": "true"}


def test_choosing_a_sheet(workbook):
    assert list(nibblemi.read(workbook, sheet="notes").X["x"]) == [1.5, 2.5]
    with pytest.raises(OptionError, match="The sheets are Notes, Runs"):
        nibblemi.read(workbook, sheet="Sheet1")


def test_parquet(tmp_path):
    frame = pd.DataFrame(
        {
            "x": np.float32([0.5, 2, np.nan, 1]),
            "count": pd.array([3, None, 1, 7], "Int64"),
            "mode": pd.Categorical(["5", "7", "5", None]),
            "site": ["a", None, "b", "a"],
            "label": [True, False, True, False],
        },
        index=pd.date_range("2024-01-01", periods=4, freq="1500ms", tz="UTC", name="when"),
    )
    frame.to_parquet(tmp_path / "a.parquet")
    data = nibblemi.read(tmp_path / "a.parquet")
    np.testing.assert_array_equal(data.X[["x", "count"]].T, [[0.5, 2, np.nan, 1], [3, np.nan, 1, 7]])
    assert [list(data.X[name].cat.codes) for name in ("mode", "site")] == [[0, 1, 0, -1], [0, -1, 1, 0]]
    assert (list(data.y), data.left_out) == (["true", "false"] * 2, {"when": "a timestamp"})


def test_parquet_with_lists_is_refused(tmp_path):
    pd.DataFrame({"x": [[1], [2]], "label": [0, 1]}).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(DataError, match="'x' holds lists"):
        nibblemi.read(tmp_path / "a.parquet")


ARFF = """% A comment
@RELATION r
@ATTRIBUTE 'air temp' NUMERIC
@attribute gear {1, 2, 3}
@attribute "who" string
@attribute class{'é, a', b}
@DATA
"""


def test_arff(write):
    data = nibblemi.read(write(ARFF + "1.5, 1, 'O\\'Neil', 'é, a'\n% more\n\n?,3,\"it's\",b\n", "a.arff"))
    assert (data.names, list(data.y)) == (["air temp", "gear", "who"], ["é, a", "b"])
    np.testing.assert_array_equal(data.X["air temp"], [1.5, np.nan])
    assert (list(data.X["gear"]), list(data.X["who"])) == (["1", "3"], ["O'Neil", "it's"])


def test_sparse_arff_fills_in_zeros_and_first_values(write):
    data = nibblemi.read(write(ARFF + "{0 2.5, 2 x, 3 b}\n{1 3, 2 'y z'}\n", "a.arff"))
    assert (data.X.to_numpy().tolist(), list(data.y)) == ([[2.5, "1", "x"], [0, "3", "y z"]], ["b", "é, a"])


def test_libsvm_files_agree_on_their_columns(write):
    data = nibblemi.read([write("+1 1:0.5 3:2\n-1 2:1\n", "a1a"), write("-1 4:7\n", "a1a.t")], groups="@file")
    assert data.X.to_numpy().tolist() == [[0.5, 0, 2, 0], [0, 1, 0, 0], [0, 0, 0, 7]]
    assert (list(data.y), list(data.groups)) == ([1, -1, -1], ["a1a", "a1a", "a1a.t"])


def test_a_sparse_matrix_is_never_made_dense(tmp_path):
    y = np.arange(2000) % 2
    X = sparse.hstack([sparse.random(2000, 12_000, 0.0005, random_state=np.random.default_rng(0)), y[:, None]])
    dump_svmlight_file(X, y, str(tmp_path / "wide.svm"))
    data = nibblemi.read(tmp_path / "wide.svm")
    assert sparse.issparse(data.X)
    assert nibblemi.rank(data.X, data.y, k=1).names == data.names[-1:] == ["x12000"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", "a,b\n", "not a readable workbook"),
        ("a.parquet", "a,b\n", "not a readable Parquet"),
        ("a.arff", "a,b\n", "not ARFF"),
        ("a.arff", ARFF, "no rows"),
        ("a.arff", ARFF + "1,2,x,b,5\n", "more values"),
        ("a.arff", ARFF + "{9 1}\n", "names attribute '9'"),
        ("a.svm", "1 3:x\n", "not valid LIBSVM"),
        ("a.svm", "1 2000000000:1\n", "limit is 10,000,000"),
        ("a.h5", "{}", ".h5 files are not read"),
    ],
)
def test_damaged_files(write, name, content, message):
    with pytest.raises(DataError, match=f"Cannot read .*{name}: .*{message}"):
        nibblemi.read(write(content, name))
