"""Captures as sensor tools write them: read rightly, or refused with the flag that settles the doubt."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import nibblemi
from nibblemi import DataError, NibblemiWarning, OptionError

pytestmark = pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")

X = np.random.default_rng(3).normal(size=(40, 3)).round(2)
Y = ["rest"] * 20 + ["walk"] * 20


def text(form="{},{},{},{y}", head="a,b,c,label\n", labels=Y):
    return head + "".join(form.format(*row, y=y, i=i) + "\n" for i, (row, y) in enumerate(zip(X, labels, strict=True)))


def folder(write, names, content=None):
    paths = [write(content or text("{},{},{}", "a,b,c\n"), f"set/{name}") for name in names.split()]
    return next(parent for parent in paths[0].parents if parent.name == "set")


@pytest.mark.parametrize("marker", ["-,-,-", "nan,nan,nan", "None, None, None", "-----", ",,", ""])
def test_a_row_with_no_value_ends_a_take(write, marker):
    path = write("a,b,c\n" + f"{marker}\n1,2,3\n2,3,5\n4,1,1\n" * 4)
    assert nibblemi.read(path, "@file", window="@take").X["a.max"].tolist() == [4] * 4


@pytest.mark.parametrize(
    "form", ["{y},{},{},{};", "${y},{},{},{}*", "<{y},{},{},{}>", "/*{y},{},{},{}*/", "{y};{};{};{},,"]
)
def test_punctuation_around_every_line(write, form):
    data = nibblemi.read(write(text(form, "")), 1)
    assert list(data.y) == Y
    np.testing.assert_array_equal(data.X, X)


def test_a_sign_that_ends_only_some_labels_is_part_of_them(write):
    assert list(nibblemi.read(write(text(labels=["C", "C#"] * 20))).y) == ["C", "C#"] * 20


@pytest.mark.parametrize("marker", ["-200", "-9999", "9999", "-127"])
def test_a_value_that_may_mark_a_gap(write, marker):
    path = write(text() + f"1,{marker},2,rest\n1,{marker}.0,3,walk\n")
    with pytest.raises(DataError, match=f"In 'b', 2 cells are {marker}.*--missing={marker}"):
        nibblemi.read(path)
    np.testing.assert_array_equal(nibblemi.read(path, missing=int(marker)).X["b"], [*X[:, 1], np.nan, np.nan])
    assert nibblemi.read(path, missing="none").X["b"].iloc[-1] == int(marker)


def test_missing_takes_words_and_drops_rows_without_a_label(write):
    with warnings.catch_warnings(record=True, action="always") as notices:
        data = nibblemi.read(write(text() + "1,ERR,2,rest\n1,2,3,-1\n"), missing="ERR,-1")
    assert (list(data.y), data.X["b"].isna().sum()) == ([*Y, "rest"], 1)
    assert [str(one.message) for one in notices] == ["Dropped 1 row that has no label: row 43."]


@pytest.mark.parametrize(("head", "tail"), [("a;b;c;state;;,,,\n", ";;,,"), ("a;b;c;state;Comment\n", ";")])
def test_a_column_of_nothing_is_no_feature_and_no_label(write, head, tail):
    data = nibblemi.read(write(text("{};{};{};{y}" + tail, head)))
    assert (data.names, data.target) == (["a", "b", "c"], "state")


def test_a_last_column_of_a_few_remarks_is_not_taken_for_the_label(write):
    path = write(text("{},{},{y},", "a,b,state,Remarks\n") + "1,2,rest,loose\n2,1,walk,wet\n")
    with pytest.raises(DataError, match="'Remarks', is mostly empty"):
        nibblemi.read(path)
    assert list(nibblemi.read(path, "state").y) == [*Y, "rest", "walk"]


def test_a_dead_sensor_keeps_its_column(write):
    assert nibblemi.read(write(text("{},nan,{y}", "a,dead,label\n"))).names == ["a", "dead"]


def test_settings_beside_the_data(write):
    settings = ["Points,40", "Step,0.01", "Source,CH1"] + [","] * 37
    rows = "".join(
        f"{setting},,{i / 100},{value},\n" for i, (setting, value) in enumerate(zip(settings, X[:, 0], strict=True))
    )
    data = nibblemi.read(write(rows), "@file")
    assert (data.X.to_dict("list"), data.left_out) == ({"column5": list(X[:, 0])}, {"column4": "a timestamp"})


@pytest.mark.parametrize(
    ("head", "form"),
    [("a [g] b [g] c [g]\n", "{}\t{}\t{}"), ("a [g] b [g] c [g]\n", "{} {} {}"), ("a [g],b [g],c [g]\n", "{};{};{}")],
)
def test_a_header_that_is_separated_otherwise(write, head, form):
    data = nibblemi.read(write(text(form, head)), "@file")
    assert data.names == ["a [g]", "b [g]", "c [g]"]
    np.testing.assert_array_equal(data.X, X)


@pytest.mark.parametrize("head", ["a,b\n", "a,b,c,d,e,label\n"])
def test_a_header_that_does_not_match_the_rows(write, head):
    with pytest.raises(DataError, match="does not match the rows"):
        nibblemi.read(write(text(head=head)))
    np.testing.assert_array_equal(nibblemi.read(write(text(head=head)), header=False).X, X)


@pytest.mark.parametrize("target", [None, "@file"])
def test_long_form_is_refused(write, target):
    rows = "".join(f"2024-01-01 10:{i:02},{name},{row[j]}\n" for i, row in enumerate(X) for j, name in enumerate("xyz"))
    with pytest.raises(DataError, match=r"long form.*pivot"):
        nibblemi.read(write("when,sensor,value\n" + rows), target)


def test_one_channel_with_a_clock_and_a_label_is_not_long_form(write):
    assert nibblemi.read(write(text("{i},{},{y}", "time,a,state\n"))).names == ["a"]


@pytest.mark.parametrize("end", ["rest,15", "rest,15\0\0\0\0" + "23\n", "rest,1523\0\0\0\0"])
def test_a_line_that_a_power_cut_spoilt_is_dropped(write, end):
    whole = "label,x\n" + "rest,1041\nwalk,987\nwalk,1507\n" * 5
    with pytest.warns(NibblemiWarning, match="dropped row 17"):
        assert len(nibblemi.read(write(whole + end, "log.txt")).y) == 15
    assert nibblemi.read(write(whole + "rest,1523", "log.txt")).X["x"].iloc[-1] == 1523


@pytest.mark.parametrize("padding", ["\0", "\0\0\0"])
def test_the_end_of_a_c_string_on_every_line(write, padding):
    np.testing.assert_array_equal(nibblemi.read(write(text("{},{},{},{y}" + padding), "log.txt")).X, X)


def test_labels_that_only_resemble_numbers(write):
    labels = ["1-", "2-", "(3)", "4"] * 10
    assert list(nibblemi.read(write(text(labels=labels))).y) == labels


def test_quoted_commas_may_be_decimals(write):
    path = write('x,label\n"1,717",a\n"2,250",b\n')
    with pytest.raises(DataError, match="--decimal"):
        nibblemi.read(path)
    assert list(nibblemi.read(path, decimal=",").X["x"]) == [1.717, 2.25]


def test_common_spellings_are_not_merged_unasked(write):
    assert len(set(nibblemi.read(write(text(labels=["hid", "hId"] * 20))).y)) == 2
    path = write(text(labels=["rest", "Rest", "walk", "walk"] * 10))
    with pytest.raises(DataError, match="--letter-case"):
        nibblemi.read(path)
    assert [len(set(nibblemi.read(path, letter_case=case).y)) for case in ("merge", "keep")] == [2, 3]


def test_arff_keeps_declared_classes_and_takes_a_last_comma(write):
    head = "@relation r\n@attribute x numeric\n@attribute class {rest,Rest}\n@data\n"
    assert list(nibblemi.read(write(head + "1,rest,\n2,rest,\n3,Rest,\n", "a.arff")).y) == ["rest", "rest", "Rest"]


@pytest.mark.parametrize(("name", "labels"), [("doing", Y), ("occupied", [0] * 20 + [1] * 20)])
def test_a_label_column_in_several_files(write, name, labels):
    days = folder(write, "monday.csv friday.csv", text(head=f"a,b,c,{name}\n", labels=labels))
    with pytest.raises(DataError, match=f"--target @file or --target {name}"):
        nibblemi.read(days)
    assert list(nibblemi.read(days, name).y) == labels * 2


def test_a_file_for_each_sensor(write):
    place = folder(write, "sit/Accelerometer.csv sit/Gyroscope.csv run/Accelerometer.csv run/Gyroscope.csv")
    with pytest.raises(DataError, match="a file for each sensor"):
        nibblemi.read(place, "@folder")
    assert len(nibblemi.read(place, "@folder", pattern="**/Gyroscope.csv").y) == 80


@pytest.mark.parametrize("names", ["open1.csv open2.csv shut1.csv shut2.csv", "open/1.csv open/2.csv shut/1.csv"])
def test_files_that_may_be_numbered_takes(write, names):
    with pytest.raises(DataError, match="--pattern"):
        nibblemi.read(folder(write, names))


@pytest.mark.parametrize(
    "names", ["B007.csv B014.csv IR007.csv", "class1.csv class2.csv", "readme_out.csv license_plate.txt"]
)
def test_plain_class_names_give_no_notice(write, names):
    with warnings.catch_warnings(action="error"):
        assert set(nibblemi.read(folder(write, names)).y) == {name[:-4] for name in names.split()}


def test_what_a_folder_skips_is_named(write):
    with pytest.warns(NibblemiWarning) as notices:
        nibblemi.read(folder(write, "a.csv b.csv README.txt .old.csv .git/x.csv meta.json photo.png"))
    said = " ".join(str(one.message) for one in notices)
    assert all(name in said for name in ("README.txt", ".old.csv", ".git", "meta.json", "photo.png"))


def test_a_pattern_gives_labels_and_groups(write):
    place = folder(write, "hall/open1.csv hall/shut12.CSV lab/open2.csv lab/notes.csv")
    with pytest.warns(NibblemiWarning, match="does not match.*notes.csv"):
        data = nibblemi.read(place, pattern="{group}/{label}{take:d}.csv")
    assert (list(data.y[::40]), list(data.groups[::40])) == (["open", "shut", "open"], ["hall", "hall", "lab"])
    assert list(nibblemi.read(place, pattern="*/{label}{take:d}.csv", groups="@take").groups[::40]) == ["1", "12", "2"]
    for pattern, message in (("{label}.csv", "No file matches"), ("{label", "a part is written")):
        with pytest.raises(OptionError, match=message):
            nibblemi.read(place, pattern=pattern)


@pytest.mark.parametrize("labels", [Y, [1, 2, 3, 4] * 10, ["rest"] + ["walk"] * 39])
@pytest.mark.parametrize("head", ["", "activity\n"])
def test_labels_for_each_row(write, labels, head):
    listed = write(head + "".join(f"{label}\n" for label in labels), "set/y.txt")
    data = nibblemi.read(write(text("{} {} {}", ""), "set/X.txt").parent, labels=listed)
    assert data.y.tolist() == labels
    np.testing.assert_array_equal(data.X, X)


def test_too_few_labels(write):
    with pytest.raises(DataError, match=r"30 labels.*40 rows"):
        nibblemi.read(write(text("{},{},{}", "")), labels=write("1\n2\n3\n" * 10, "y.txt"))


@pytest.mark.parametrize(
    ("clock", "spans"),
    [
        ("{i}", "label,start,end\nrest,0,10\nwalk,10,19\nrest,30,99\n"),
        ("{i}", "30\t99\trest\n10\t19\twalk\n0\t10\trest\n"),
        (
            "2024-01-01 10:00:{i:02}",
            "start,end,label\n"
            + "".join(
                f"2024-01-01T10:00:{a:02},2024-01-01T10:00:{b:02},{y}\n"
                for a, b, y in ((0, 10, "rest"), (10, 19, "walk"), (30, 59, "rest"))
            ),
        ),
    ],
)
def test_labels_for_spans_of_the_clock(write, clock, spans):
    data = nibblemi.read(write(text(clock + ",{},{},{}", "time,a,b,c\n")), labels=write(spans, "spans.csv"))
    assert list(data.y) == ["rest"] * 10 + ["walk"] * 10 + ["rest"] * 10
    np.testing.assert_array_equal(data.X, X[np.r_[:20, 30:40]])


def test_spans_that_contradict_each_other_or_have_no_clock(write):
    spans = write("label,start,end\nrest,0,20\nwalk,10,30\n", "spans.csv")
    with pytest.raises(DataError, match="row 3 gives another label"):
        nibblemi.read(write(text("{i},{},{}", "time,a,b\n")), labels=spans)
    with pytest.raises(DataError, match="no clock"):
        nibblemi.read(write(text("{},{}", "a,b\n")), labels=spans)


def test_labels_for_each_file(write):
    listed = write("filename,category\n2.csv,dog\n1,cat\n", "meta.csv")
    assert list(nibblemi.read(folder(write, "1.csv 2.csv"), labels=listed).y[::40]) == ["cat", "dog"]


def test_edge_impulse_labels_go_before_names(write):
    payload = {"payload": {"sensors": [{"name": "mic"}], "interval_ms": 10, "values": [3, 1, 4]}}
    place = folder(write, "a.1.json a.2.json", json.dumps(payload))
    entries = [
        {"path": f"a.{take}.json", "label": {"type": "label", "label": y}} for take, y in ((1, "on"), (2, "off"))
    ]
    write(json.dumps({"files": entries}), "set/info.labels")
    data = nibblemi.read(place, window="@file")
    assert (list(data.y), list(data.X["mic.max"])) == (["on", "off"], [4, 4])


def test_a_window_on_each_row(write):
    rows = X.reshape(5, 24)
    path = write("".join(" ".join(map(str, row)) + f" {y}\n" for row, y in zip(rows, "aabba", strict=True)))
    data = nibblemi.read(path, window="@row", channels=3)
    assert (list(data.y), data.window.length) == (list("aabba"), 8)
    np.testing.assert_allclose(data.X["channel3.std"], X[:, 2].reshape(5, 8).std(axis=1))
    with pytest.raises(DataError, match="not several samples of 5 channels"):
        nibblemi.read(path, window="@row", channels=5)


def test_a_named_column_in_even_steps_is_a_feature(write):
    frame = pd.DataFrame({"speed": np.arange(40) * 50 + 600, "a": X[:, 0], "label": Y})
    assert nibblemi.read(write(frame.to_csv(index=False))).names == ["speed", "a"]


def test_with_classes_the_label_is_a_column_that_holds_them_or_none(write):
    data = nibblemi.read(write(text("{},{},{}", "a,b,c\n")), classes=["rest", "walk"], window=10)
    assert (data.y, data.X.shape) == (None, (4, 21))
    data = nibblemi.read(write(text("{},{y},{},{}", "a,doing,b,c\n")), classes=["rest", "walk", "run"], window=10)
    assert (list(data.y), data.X.shape) == (Y[::10], (4, 21))
    assert nibblemi.read(write(text("{},{y},{},{}", "a,doing,b,c\n")), classes="rest, walk").target == "doing"


@pytest.mark.parametrize("labels", [[0, 1] * 20, [10] * 30 + [20] * 10, [0] * 40, ["gut", "defekt"] * 20])
@pytest.mark.parametrize(("form", "head"), [("{},{},{y}", "a,b,Zustand\n"), ("{},{y},{}", "a,Zustand,b\n")])
def test_with_classes_a_column_that_may_stand_for_them_is_no_feature_unasked(write, labels, form, head):
    path = write(text(form, head, labels))
    with pytest.raises(DataError, match=r"--target Zustand.*--include Zustand"):
        nibblemi.read(path, classes=["ok", "fault"], window=5)
    assert "Zustand" in nibblemi.read(path, classes=["ok", "fault"], include="Zustand").names


def with_a_column_for_each_class(write, name, values):
    contents = (text("{},{},{y}", f"a,b,{name}\n", [value] * 40) for value in values)
    return list(map(write, contents, ("empty.csv", "busy.csv")))


@pytest.mark.parametrize(("name", "values"), [("room", ["Empty", "Busy"]), ("Class", [0, 1]), ("activity_name", "pq")])
def test_a_copy_of_a_label_from_elsewhere_is_left_out(write, name, values):
    paths = with_a_column_for_each_class(write, name, values)
    assert nibblemi.read(paths, "@file").left_out == {name: "a copy of the label"}
    assert nibblemi.read(paths, "@file", include=name).names == ["a", "b", name]


@pytest.mark.parametrize(("name", "values"), [("pir", [0, 1]), ("door", ["shut", "open"]), ("target_temp", [18, 21.5])])
def test_a_perfect_sensor_is_never_taken_for_a_copy_of_the_label_unasked(write, name, values):
    paths = with_a_column_for_each_class(write, name, values)
    with pytest.raises(DataError, match=f"--target {name}.*--include {name}"):
        nibblemi.read(paths, "@file")
    assert nibblemi.read(paths, "@file", include=name).names == ["a", "b", name]
    assert nibblemi.read(paths, name).names == ["a", "b"]


def test_a_column_is_compared_with_a_file_of_labels_too(write):
    path, listed = write(text(head="a,b,c,activity\n")), write("1\n" * 20 + "2\n" * 20, "y.txt")
    assert nibblemi.read(path, labels=listed).names == ["a", "b", "c"]
    assert "activity" in nibblemi.read(path, labels=write("1\n2\n" * 20, "y.txt")).names


def test_small_files_that_are_parsed_together_keep_their_own_rows(write):
    write("a,b\n1,2\n3,4", "set/x.csv")
    write("a,b\n5,6\n\n7,ERR\n9\n1,2\n", "set/y.csv")
    with pytest.warns(NibblemiWarning) as notices:
        data = nibblemi.read(write("b,a\n2,1\n4,3\n", "set/z.csv").parent)
    assert (list(data.X["a"]), "".join(data.y)) == ([1, 3, 5, 7, 1, 1, 3], "xxyyyzz")
    assert [str(one.message).count("row 5") for one in notices] == [1, 0]
    assert "(row 4 of" in str(notices[1].message)


@pytest.mark.parametrize(
    "form",
    [
        "Accel X: {}, Y: {}, Z: {} m/s^2",
        "x = {} g | y = {} g | x = {} %",
        "{{'x': {}, 'y': {}, 'z': {}}}",
        '2024-01-01 10:00:{i:02},250 "lab/imu" {{"acc": [{}, {}], "t": {}}}',
    ],
)
def test_values_that_carry_their_names(write, form):
    np.testing.assert_array_equal(nibblemi.read(write(text(form, ""), "log.txt"), "@file").X, X)


def test_sensors_that_take_turns_are_long_form(write):
    with pytest.raises(DataError, match="long form"):
        nibblemi.read(write(text("{i},{y},{},{},{}", "time,from,x,y,z\n", ["ACC", "GYR"] * 20)), "@file")


def test_an_array_with_a_row_for_each_channel(tmp_path):
    np.save(tmp_path / "a.npy", np.tile(X, (3, 1)).T)
    np.testing.assert_array_equal(nibblemi.read(tmp_path / "a.npy", "@file").X[:40], X)
