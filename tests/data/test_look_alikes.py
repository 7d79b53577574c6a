"""Labels, logs, headers and features that resemble something else."""

import gzip
import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

import nibblemi
from nibblemi import DataError, NibblemiWarning

pytestmark = pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")

X = np.random.default_rng(2).normal(size=(60, 3)).round(2)
Y = ["rest"] * 30 + ["walk"] * 30


def lines(form, labels=Y):
    return [form.format(*row, y=y, i=i) + "\n" for i, (row, y) in enumerate(zip(X, labels, strict=True))]


def labelled(labels, header="a,b,c,label\n"):
    return header + "".join(lines("{},{},{},{y}", labels))


@pytest.mark.parametrize("labels", [["1.1", "1.10", "1.2"], ["01", "1", "001"], ["1.1", "1.10"]])
@pytest.mark.parametrize(("header", "target"), [("a,b,c,label\n", None), ("", None), ("a,b,c,Part\n", "part")])
def test_labels_that_are_equal_as_numbers_stay_apart(write, labels, header, target):
    labels = labels * (60 // len(labels))
    with pytest.warns(NibblemiWarning, match="kept apart"):
        assert list(nibblemi.read(write(labelled(labels, header)), target).y) == labels


@pytest.mark.parametrize("labels", [["1", "2", "1.0", "2"], ["01", "02", "1", "2"], ["0.5", "1.5", "0.50", "1.50"]])
def test_respelt_labels_are_merged_and_said(write, labels):
    with pytest.warns(NibblemiWarning, match=f"read '{labels[2]}' as '{labels[0]}'"):
        assert list(nibblemi.read(write(labelled(labels * 15))).y) == [float(label) for label in labels] * 15


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("0.5Hz 0.8Hz.1 0.8Hz.2 1.5Hz", "0.5Hz 0.8Hz 0.8Hz 1.5Hz"),
        ("0.5 0.8 1.5", "0.5 0.8 1.5"),
        ("0.5 0.8", "0.5 0.8"),
        ("1.101 1.102 2.103 idle.101", "1 1 2 idle"),
        ("1.3k9f2a7c 2.4b1x8d0e", "1 2"),
    ],
)
def test_a_decimal_point_in_a_file_name(write, names, labels):
    assert list(nibblemi.read([write("x,y\n1,2\n", f"{name}.csv") for name in names.split()]).y) == labels.split()


def test_numbered_takes_of_numbered_classes_are_said(write):
    with pytest.warns(NibblemiWarning, match=r"'1\.1'.*'1\.2'.*one class"):
        data = nibblemi.read([write("x,y\n1,2\n", f"{name}.csv") for name in ("1.1", "1.2", "2.1", "2.2")])
    assert list(data.y) == ["1", "1", "2", "2"]


@pytest.mark.parametrize(
    "form",
    [
        "({}, {}, {})",
        "[{}, {}, {}]",
        ">aX:{},aY:{},aZ:{}",
        "[2024-01-01 14:02:{i:02}.013] {},{},{}",
        "I ({i}) imu: {},{},{}",
        "\x1b[0;32mI ({i}) imu: {},{},{}\x1b[0m",
        "14:02:07.013 -> ({}, {}, {})",
    ],
)
def test_marks_around_the_lines_of_a_log(write, form):
    np.testing.assert_array_equal(nibblemi.read(write("".join(lines(form)), "a.log"), "@file").X, X)


@pytest.mark.parametrize("name", ["a.log", "a.txt"])
@pytest.mark.parametrize("junk", ["0.1,0.20.3,0.4,0.5\n", "rst:0x1,boot:0x13\nclk:0,q:0,d:0,cs:0,hd:0\nx,y,z\n"])
def test_an_overlong_line_in_a_plain_capture_is_dropped(write, name, junk):
    rows = lines("{},{},{}")
    with pytest.warns(NibblemiWarning, match="dropped .*row 22.*garbled"):
        data = nibblemi.read(write("".join(["x,y,z\n", *rows[:20], junk, *rows[20:]]), name), "@file")
    np.testing.assert_array_equal(data.X, X)


@pytest.mark.parametrize("labels", [["walk fast", "walk slow"], ["on/ok", "on/bad"], ["up (fast)", "up (slow)"]])
@pytest.mark.parametrize("form", ["a:{},b:{},label:{y}", "label: {y}\ta: {} V\tb: {} V", "<a={};b={};label={y}>"])
def test_a_printed_label_is_read_whole(write, form, labels):
    data = nibblemi.read(write("".join(lines(form, labels * 30))))
    assert (data.names, list(data.y)) == (["a", "b"], labels * 30)
    np.testing.assert_array_equal(data.X, X[:, :2])


@pytest.mark.parametrize("names", [["a", "acc.x", "gyr.x"], ["Δp", "Übertemp", "温度"], ["T (C)", "p[hPa]", "acc-x"]])
def test_printed_names_are_read_whole(write, names):
    data = nibblemi.read(write("".join(lines(",".join(f"{name}:{{}}" for name in names) + ",label:{y}"))))
    assert data.names == names
    np.testing.assert_array_equal(data.X, X)


def test_a_printed_dead_sensor_is_a_column_of_missing_numbers(write):
    data = nibblemi.read(write("".join(lines("Temp: nan C, a: {}, label: {y}"))))
    assert data.X["Temp"].dtype == np.float64
    assert data.X["Temp"].isna().all()


def test_an_array_saved_by_pandas(write):
    data = nibblemi.read(write(pd.DataFrame(X).to_csv()))
    assert (data.names, data.target, list(data.y)) == (["0", "1"], "2", list(X[:, 2]))


def test_a_rising_first_row_of_a_rare_class_is_data(write):
    assert list(nibblemi.read(write(labelled(Y, "0.1,0.2,0.3,fall\n"))).y) == ["fall", *Y]


@pytest.mark.parametrize("header", ["0,1,2,y", "400.5,401.5,402.5,y"])
def test_numbers_unlike_the_data_are_names(write, header):
    assert list(nibblemi.read(write(labelled(Y, header + "\n"))).y) == Y


@pytest.mark.parametrize("layout", ["merged labels", "side notes"])
def test_a_sheet_laid_out_for_the_eye(tmp_path, layout):
    book = openpyxl.Workbook()
    for row in ([], ["a", "b", "c", "kind"], *([*row, y] for row, y in zip(X, Y, strict=True))):
        book.active.append([None, *row])
    if layout == "merged labels":
        book.active.merge_cells("E3:E32")
        book.active.merge_cells("E33:E62")
    else:
        book.active["G3"], book.active["H3"], book.active["G4"], book.active["H4"] = "mean", 1.5, "sd", 0.4
    book.save(tmp_path / "a.xlsx")
    data = nibblemi.read(tmp_path / "a.xlsx")
    assert list(data.y) == Y
    np.testing.assert_array_equal(data.X, X)


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("has_id", [0, 1, 1], [0, 1, 1]),
        ("i", [1, None, 3], [1, np.nan, 3]),
        ("lap", ["2:41", "3:05.5", "-", "1:02:03"], [161, 185.5, np.nan, 3723]),
    ],
)
def test_a_feature_that_resembles_an_id_or_a_clock(write, name, cells, values):
    text = pd.DataFrame({"x": X[:, 0], name: cells * (60 // len(cells)), "label": Y}).to_csv(index=False)
    np.testing.assert_array_equal(nibblemi.read(write(text)).X[name], values * (60 // len(cells)))


def test_shuffled_times_of_day_are_no_durations(write):
    text = pd.DataFrame({"x": X[:, 0], "when": [f"14:02:{i * 37 % 60:02}" for i in range(60)], "label": Y})
    assert nibblemi.read(write(text.to_csv(index=False))).left_out == {"when": "a timestamp"}


SUMS = "{:.2f},{:.2f},{:.2f}\n".format(*X.sum(axis=0))


@pytest.mark.parametrize(
    "end", [f"Yhteensä,{SUMS}", f",{SUMS}", f"Toplam,{SUMS}Ortalama,0,0,0\n", "Min,-2,-2,-2\nMax,2,2,2\n"]
)
@pytest.mark.parametrize("target", [None, "@file"])
def test_rows_that_sum_up_under_any_name_or_none(write, end, target):
    content = "".join(["note,a,b,c\n" if target else "label,a,b,c\n", *lines("{y},{},{},{}"), end])
    data = nibblemi.read([write(content, "x.csv"), write(content, "y.csv")], target)
    np.testing.assert_array_equal(data.X[["a", "b", "c"]], np.r_[X, X])


@pytest.mark.parametrize("name", ["Max", "max", "MIN"])
def test_a_person_or_a_class_called_max_is_no_summary(write, name):
    rows = lines("p{i},{},{},{y}")
    people = write("".join(["who,a,b,label\n", *rows[:58], f"{name},1,2,rest\n", *rows[58:]]))
    assert len(nibblemi.read(people).y) == 61
    assert list(nibblemi.read(write(labelled(Y) + f"1,2,3,{name}\n")).y) == [*Y, name]


def test_a_company_called_total_has_a_class_and_is_data(write):
    rows = lines("firm{i},{},{},{y}")
    content = "".join(["who,a,b,label\n", *rows[:58], "Total,1,2,rest\n", *rows[58:]])
    assert len(nibblemi.read(write(content)).y) == 61


@pytest.mark.parametrize("classes", ["ab", "00"])
def test_a_series_that_doubles_is_no_total(write, classes):
    rows = (f"{2**i},{2**i / 770:.3f},{classes[i % 2]}\n" for i in range(4, 24))
    assert list(nibblemi.read(write("".join(["size,ms,label\n", *rows]))).X["size"]) == [2**i for i in range(4, 24)]


@pytest.mark.parametrize("form", [",{},{},{},mV", "p{i},{},{},{},mV", ",{},{},{},{y}"])
def test_a_summary_that_ends_in_a_unit_or_follows_nameless_rows_is_dropped(write, form):
    rows = lines(form)
    content = "".join(["who,a,b,c,last\n", *rows, "Average,0,0,0," + rows[-1].rpartition(",")[2]])
    np.testing.assert_array_equal(nibblemi.read(write(content), "@file").X[["a", "b", "c"]], X)


def test_a_note_below_the_sums_of_named_rows_is_dropped(write):
    content = "".join(["who,a,b,c\n", *lines("p{i},{},{},{}"), f"Total,{SUMS}", "Mittel (n=60),0,0,0\n"])
    np.testing.assert_array_equal(nibblemi.read(write(content), "@file").X, X)


def test_named_rows_below_a_subtotal_are_data(write):
    rows = lines("p{i},{},{},{}")
    content = "".join(["who,a,b,c\n", *rows[:57], "Subtotal,1,2,3\n", *rows[57:], f"Total,{SUMS}"])
    np.testing.assert_array_equal(nibblemi.read(write(content), "@file").X, X)


def test_a_column_that_holds_only_the_word_total_is_no_feature(write):
    content = "".join([",a,b,c\n", *lines(",{},{},{}"), f"Total,{SUMS}"])
    np.testing.assert_array_equal(nibblemi.read(write(content), "@file").X, X)


def test_a_last_row_that_equals_the_sums_by_chance_is_data(write):
    rows = [f"part{i},{(-1) ** i},{(-1) ** i},{i % 2}\n" for i in (*range(21), 22)]
    assert len(nibblemi.read(write("".join(["name,a,b,label\n", *rows]))).y) == 22


@pytest.mark.parametrize(
    ("content", "suffix"), [(gzip.compress(b"x,y\n1,2\n", mtime=0), ".gz"), (b"PK\3\4\xff", ".xlsx")]
)
def test_a_binary_file_on_standard_input(monkeypatch, content, suffix):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    with pytest.raises(DataError, match=f"file name that ends in {suffix}"):
        nibblemi.read("-")


def test_minus_zero_is_zero(write):
    assert list(nibblemi.read(write(labelled(["0", "-0", "1"] * 20))).y) == [0, 0, 1] * 20


def test_long_serial_numbers_stay_apart(write):
    labels = [str(10**18 + i) for i in range(60)]
    assert list(nibblemi.read(write(labelled(labels))).y) == labels


def test_file_names_that_differ_in_letter_case_are_said_and_can_be_kept_apart(write):
    paths = [write("x,y\n1,2\n", name) for name in ("tea.1.csv", "Tea.2.csv", "air.1.csv")]
    with pytest.warns(NibblemiWarning, match="read 'Tea' as 'tea'"):
        assert list(nibblemi.read(paths).y) == ["tea", "tea", "air"]
    assert list(nibblemi.read(paths, letter_case="keep").y) == ["tea", "Tea", "air"]


@pytest.mark.parametrize("rounds", [10, 1200])
def test_a_word_among_durations_is_missing_and_named(write, shrink_limits, rounds):
    shrink_limits()
    laps = ["2:41,a", "3:05,b", "1:10,a"] * rounds + ["DNF,b"]
    with pytest.warns(NibblemiWarning, match=rf"'DNF' \(row {3 * rounds + 2:,}\)"):
        data = nibblemi.read(write("lap,label\n" + "\n".join(laps) + "\n"))
    np.testing.assert_array_equal(data.X["lap"][-3:], [185, 70, np.nan])
