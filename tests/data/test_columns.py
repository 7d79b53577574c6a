"""Labels, groups, and the columns that are no features."""

import numpy as np
import pandas as pd
import pytest

import nibblemi
from nibblemi import DataError, NibblemiWarning, OptionError
from support import run

pytestmark = pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")

RANDOM = np.random.default_rng(1)
COUNT = np.arange(60)
DAYS = pd.date_range("2024-01-01", periods=60)
SIGNAL = (RANDOM.normal(size=60) + COUNT // 30).round(3)


def ordered(name, values):
    return pd.DataFrame({name: values, "signal": SIGNAL, "label": COUNT // 30}).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Nr.", COUNT + 1),
        ("anything", COUNT + 500),
        ("anything", COUNT[::-1]),
        ("", RANDOM.permutation(200)[:60]),
        ("Unnamed: 0", RANDOM.permutation(60)),
        ("index", RANDOM.permutation(60)),
        ("sample", COUNT % 30),
        ("ID", RANDOM.permutation(9000)[:60]),
        ("subjectId", COUNT // 10),
        ("name", [f"part-{i}" for i in COUNT]),
        ("time", COUNT // 4),
        ("t", COUNT / 100),
        ("Time (s)", COUNT % 30 / 100),
        ("millis", np.cumsum(RANDOM.integers(5, 30, 60))),
        ("when", 1_700_000_000_000 + np.cumsum(RANDOM.integers(0, 900, 60))),
        ("czas", COUNT * 16),
        ("X_Value", COUNT % 5 / 100),
        ("date", 45292 + RANDOM.permutation(60)),
        *(("when", DAYS.repeat(6)[:60].strftime(form)) for form in ("%F %T", "%d/%m/%Y", "%d.%m.%y", "%d %b %Y")),
        ("when", [f"14:02:{i // 5:02}" for i in COUNT]),
    ],
)
def test_row_number_id_or_timestamp_is_left_out_and_said(write, name, values):
    with pytest.warns(NibblemiWarning, match="Left out .*--include"):
        data = nibblemi.read(write(ordered(name, values)))
    assert (data.names, list(data.left_out)) == (["signal"], [name or "column1"])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("area", np.sort(RANDOM.permutation(9000)[:60])),
        ("temperature", 20 + COUNT / 100),
        ("T", 20 + COUNT // 3),
        ("setting", COUNT % 20),
        ("index", RANDOM.permutation(1024)[:60]),
        ("NO", RANDOM.integers(0, 90, 60)),
        ("Id", RANDOM.normal(size=60)),
        ("humid", RANDOM.integers(30, 90, 60)),
        ("reaction_time", RANDOM.random(60)),
        ("cooking time", 5 * (COUNT // 20)),
        ("date", ["april", "may"] * 30),
        ("constant", [7] * 60),
        ("X_Value", np.sin(COUNT).round(3)),
    ],
)
def test_a_real_feature_is_not_taken_for_an_id(write, name, values):
    assert nibblemi.read(write(ordered(name, values))).names == [name, "signal"]


@pytest.mark.parametrize("form", ["%F", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
def test_a_date_that_is_put_back_is_seconds(write, form):
    data = nibblemi.read(write(ordered("when", DAYS.strftime(form))), include="wh*")
    assert (list(data.X["when"]), data.left_out) == (list(1_704_067_200 + COUNT * 86_400), {})


def test_an_ambiguous_date_is_not_guessed(write):
    with pytest.raises(DataError, match="day and month"):
        nibblemi.read(write(ordered("when", ["01/02/2024", "01/03/2024"] * 30)), include="when")


@pytest.mark.parametrize(
    ("header", "target", "expected"),
    [
        ("a,CLASS,b", None, "CLASS"),
        ("a,b,c", None, "c"),
        ("a,b,label", "A", "a"),
        ("a,b,c", 2, "b"),
        ("b,1,c", "1", "1"),
    ],
)
def test_choice_of_label(write, header, target, expected):
    data = nibblemi.read(write(f"{header}\n5,2,3\n4,9,6\n"), target)
    assert data.target == expected
    assert data.y[0] == [5, 2, 3][header.split(",").index(expected)]


def test_a_misspelt_label_gets_a_suggestion(write):
    with pytest.raises(OptionError, match="Did you mean 'signal'"):
        nibblemi.read(write(ordered("a", SIGNAL)), "signl")


@pytest.mark.parametrize(
    "labels",
    [[-1, 1], [1, 5], ["none", "tap"], ["+", "-"], ["a", "A"], ["1", "1a"], ["0", "1", "none"], ["average", "good"]],
)
def test_text_labels_and_odd_numbers_stay_as_they_are(write, labels):
    rows = "".join(f"{label},{value}\n" for label, value in zip(labels * 6, SIGNAL, strict=False))
    assert nibblemi.read(write("label,x\n" + rows)).y.tolist() == labels * 6


def test_rows_with_no_label_are_dropped_and_counted(write):
    with pytest.warns(NibblemiWarning, match="Dropped 2 rows that have no label, from row 3"):
        data = nibblemi.read(write("x,label\n1.5,0\n2.5,?\n3.5,\n4.5,1\n"))
    assert (list(data.X["x"]), data.y.tolist(), data.y.dtype.kind) == ([1.5, 4.5], [0, 1], "i")


@pytest.fixture
def rooms(write, tmp_path):
    write("x,y\n1,2\n", "hall/tea.2.csv")
    write("Y;X\n4;3\n", "hall/Tea.10.CSV")
    write("x,y\n5,6\n", "lab/air.csv")
    write("x,y\n", "lab/failed.csv")
    write("x,y\n7,8\n", "lab/tea.2.csv")
    for other in ("README.txt", ".hidden.csv", "lab/photo.png"):
        write("not data", other)
    return tmp_path


def test_a_folder_is_labelled_by_file_name_and_matched_by_column_name(rooms):
    data = nibblemi.read([rooms, rooms / "lab/air.csv"])
    rows = sorted(zip(data.X.iloc[:, 0] + data.X.iloc[:, 1], (label.lower() for label in data.y), strict=True))
    assert (data.target, len(set(data.y))) == ("@file", 2)
    assert rows == [(3, "tea"), (7, "tea"), (11, "air"), (15, "tea")]
    assert list(data.X["x"]) == [1, 3, 5, 7]


def test_groups_and_labels_from_paths(rooms):
    assert list(nibblemi.read(rooms, groups="@folder").groups) == ["hall", "hall", "lab", "lab"]
    assert len(set(nibblemi.read(rooms, groups="@file").groups)) == 4
    assert list(nibblemi.read(rooms, "@folder").y) == ["hall", "hall", "lab", "lab"]


def test_a_group_column_is_neither_feature_nor_label(write):
    data = nibblemi.read(write("x,kind,room\n1.5,a,hall\n2.5,b, hall\n0.5,a,lab\n"), groups="Room")
    assert (data.names, data.target, list(data.groups)) == (["x"], "kind", ["hall", "hall", "lab"])


def test_every_row_needs_a_group(write):
    with pytest.raises(DataError, match="'room' is empty in row 3"):
        nibblemi.read(write("x,room,label\n1.5,1,a\n2.5,,b\n"), groups="room")


def test_files_with_other_columns_are_refused(write):
    with pytest.raises(DataError, match=r"b\.csv lacks 'y' and adds 'z'"):
        nibblemi.read([write("x,y\n1,2\n", "a.csv"), write("x,z\n1,2\n", "b.csv")])


def test_a_command_reads_standard_input_and_names_the_label():
    result = run("rank", "-", "-k", 1, stdin=ordered("row", COUNT))
    assert "The label is column 'label'" in result.stderr
    assert "Left out 'row'" in result.stderr
    assert "signal" in result.stdout
    assert "signal" not in run("rank", "-", "-k", 1, "--include", "row", stdin=ordered("row", COUNT)).stdout


def test_a_command_names_a_missing_file(tmp_path):
    assert "absent.csv: No such file" in run("rank", tmp_path / "absent.csv", status=1).stderr
