"""One table, saved in many ways, must always read the same."""

import bz2
import csv
import gzip
import io
import lzma
import re
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nibblemi
from nibblemi import DataError, NibblemiWarning, OptionError
from nibblemi.data.formats.text import BLOCK_BYTES

pytestmark = pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")

RANDOM = np.random.default_rng(0)
X = np.c_[RANDOM.normal(size=30).round(2), RANDOM.normal(2000, 900, 30).round(2), RANDOM.integers(0, 5000, 30)]
Y = ["rest"] * 15 + ["walk"] * 15
NAMES = ["aX", "pressure", "light"]


def table(separator=",", number="{:g}".format, header=(*NAMES, "label"), quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting)
    writer.writerows([header] * bool(header) + [[*map(number, row), label] for row, label in zip(X, Y, strict=True)])
    return text.getvalue()


def european(value):
    return f"{value:,g}".translate(str.maketrans(",.", ".,"))


def with_line(number, line, text=None):
    lines = (text or table()).splitlines(keepends=True)
    return "".join([*lines[: number - 1], line + "\n", *lines[number - 1 :]])


def logged(text):
    return "".join(f"14:02:07.{i:03} -> {line}\r\n" for i, line in enumerate(text.splitlines()))


PLOTTED = "".join(f"aX:{a},pressure:{b},light:{c},label:{y}\n" for (a, b, c), y in zip(X, Y, strict=True))
FORMS = {
    "semicolons": table(";"),
    "tabs": table("\t"),
    "bars": table("|"),
    "spaces": table(" "),
    "aligned": table(" ", "{:12g}".format).replace('"', ""),
    "spaces around commas": table().replace(",", " , "),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "windows line ends": table().replace("\n", "\r\n"),
    "doubled carriage returns": table().replace("\n", "\r\r\n"),
    "old mac line ends": table().replace("\n", "\r"),
    "no last line end": table().rstrip(),
    "byte-order mark": "\ufeff" + table(),
    "padded with NUL": table() + "\0" * 100,
    "decimal commas": table(";", lambda value: f"{value:g}".replace(".", ",")),
    "decimal commas between tabs": table("\t", european),
    "quoted decimal commas": table(",", european),
    "thousands points": table(";", european),
    "thousands commas": table(",", "{:,g}".format),
    "thousands spaces": table(";", lambda value: european(value).replace(".", "\u00a0")),
    "thousands apostrophes": table(";", lambda value: f"{value:,g}".replace(",", "'")),
    "exponents": table(number="{:.8E}".format),
    "typographic minus": table().replace("-", "\u2212"),
    "negatives in brackets": table(number=lambda value: f"({-value:g})" if value < 0 else f"{value:g}"),
    "units in cells": table(number="{:g} mV".format),
    "title": "Bench 2, run 7\n\n" + table(),
    "padded title": "Bench 2;;;\n;;;\n" + table(";"),
    "settings above": "Rate,100,,\nGain,2,,\nRange,16,,\nLabel,walk,,\n" + table(),
    "comments above": "# a, b, c, d\n# made by a logger\n" + table(),
    "header as a comment": "# " + table(),
    "header as a comment, spaces": "# " + table(" "),
    "separator line": "sep=;\n" + table(";"),
    "group names above": "IMU,Air,Air,Notes\n" + table(),
    "units below": with_line(2, "g,hPa,lx,-"),
    "blank rows": with_line(9, "   ", with_line(2, "")) + ",,,\n\n",
    "trailing separators": table().replace("\n", ",\n"),
    "trailing separators on the rows alone": table().replace("rest\n", "rest,\n").replace("walk\n", "walk,\n"),
    "an unused last column": table().replace("label\n", "label,\n"),
    "header again": with_line(12, "aX,pressure,light,label"),
    "totals": table() + "Total,3,4,all\n",
    "footer": table() + "\nExported by the logger\n",
    "spaces in labels": table().replace("rest", " rest ", 3),
    "case in labels": table().replace("rest", "Rest", 2).replace("walk", "WALK.", 1),
    "serial monitor": logged("ets Jun 8 2016\nrst:0x1 (POWERON),boot:0x13\n" + table()),
    "serial monitor, a reset": logged(with_line(9, "IMU ready", with_line(9, "aX,pressure,light,label"))),
    "serial monitor, joined lines": logged(with_line(9, "0.1,2.3,4,re0.5,6.7,8,rest")),
    "last line cut in a number": table() + "0.41,-1.",
    "last line cut in the label": table() + "0.41,-1.2,7,wa",
    "serial plotter": PLOTTED,
    "serial plotter, other lines": with_line(9, "a:1,b:2,c:3,d:4", "Ready\n" + PLOTTED),
    "a date and a time under one name": "when " + table(" ").replace("\n", "\n2024-01-02 10:00:00 ", 30),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same(write, form):
    data = nibblemi.read(write(FORMS[form]))
    assert (data.names, data.target, list(data.y)) == (NAMES, "label", Y)
    np.testing.assert_allclose(data.X, X, rtol=1e-15)


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("above", ["", "IMU ready\n", "2.5,rest\n"])
def test_no_header(write, separator, above):
    with pytest.warns(NibblemiWarning, match="no header"):
        data = nibblemi.read(write(above + table(separator, header=())))
    assert (data.target, list(data.y)) == ("column4", Y)
    np.testing.assert_array_equal(data.X, X)


@pytest.mark.parametrize("header", ["0,1,2,3", "0,1,2,y", "400,402,404,species", "7,3,5,Class", "1st,2nd,3rd,kind"])
def test_integer_column_names(write, header):
    data = nibblemi.read(write(table(header=header.split(","))))
    assert ([*data.names, data.target], len(data.y)) == (header.split(","), 30)


def test_a_first_row_that_looks_like_numbered_names_is_data(write):
    assert len(nibblemi.read(write("1,2,3,rest\n" + table(header=()))).y) == 31


def test_a_header_that_lacks_its_last_name(write):
    with pytest.warns(NibblemiWarning, match="one name short"):
        data = nibblemi.read(write(table(header=NAMES)))
    assert (data.names, list(data.y)) == (NAMES, Y)


def test_the_features_can_be_edited(write):
    data = nibblemi.read(write(table()))
    data.X.iloc[0, 0] = 7.5
    assert data.X["aX"][0] == 7.5


def test_header_can_be_forced_either_way(write):
    assert nibblemi.read(write("7,3,5,1\n" + table(header=())), header=True).names == ["7", "3", "5"]
    assert nibblemi.read(write("0,1,2,y\n" + table(header=())), header=False).X.shape == (31, 3)


@pytest.mark.parametrize("header", ["", "cap,smell,edible\n", "Mushrooms\ncap,smell,edible\n"])
def test_a_table_of_words(write, header):
    rows = [f"{cap},{smell},{'pe'[cap == 'x']}\n" for cap in "xbf" for smell in ("none", "foul", "anise")]
    data = nibblemi.read(write(header + "".join(rows)))
    assert data.X.shape == (9, 2)
    assert list(data.X.iloc[:3, 1]) == ["none", "foul", "anise"]


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("BZ2", bz2.compress), ("xz", lzma.compress)])
def test_compressed(write, suffix, pack):
    packed = pack(table().encode())
    np.testing.assert_array_equal(nibblemi.read(write(packed, f"data.csv.{suffix}")).X, X)
    with pytest.raises(DataError, match="does not unpack"):
        nibblemi.read(write(packed[:-20], f"cut.csv.{suffix}"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_the_usual_encodings_need_no_flag(write, encoding):
    assert nibblemi.read(write(table().replace("rest", "arrêt").encode(encoding))).y[0] == "arrêt"


@pytest.mark.parametrize("word", ["°C", "µ", "\u2013", "€€€", "±½", "Größe"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_symbols_that_are_no_prose_are_not_garbled(write, encoding, word):
    data = nibblemi.read(write((f"{word}1,label\n" + f"1,{word}a\n2,b\n" * 9).encode(encoding)))
    assert (data.names, data.y[0]) == ([f"{word}1"], f"{word}a")


@pytest.mark.parametrize("encoding", ["cp850", "utf-16-le"])
def test_other_encodings_must_be_named(write, encoding):
    path = write(table().replace("rest", "Prüfung").encode(encoding))
    with pytest.raises(DataError, match=r"not UTF-8.*--encoding"):
        nibblemi.read(path)
    assert nibblemi.read(path, encoding=encoding).y[0] == "Prüfung"


@pytest.mark.parametrize("cell", ["", "?", "NA", "n/a", "NaN", "null", "None", "-", "#DIV/0!", "ovf", " ? "])
def test_missing_values(write, cell):
    with warnings.catch_warnings(action="error"):
        data = nibblemi.read(write(with_line(5, f"1,{cell},3,rest")))
    np.testing.assert_array_equal(data.X, np.insert(X, 3, [1, np.nan, 3], axis=0))


def test_the_largest_float_gives_no_warning(write):
    with warnings.catch_warnings(action="error"):
        data = nibblemi.read(write(table() + "1.7e308,2,3,rest\n" * 3))
    assert data.X.iloc[-1, 0] == pytest.approx(1.7e308)


def test_nan_and_infinity_keep_their_column(write):
    data = nibblemi.read(write(with_line(5, "nan,inf,-Infinity,rest")))
    np.testing.assert_array_equal(data.X.iloc[3], [np.nan, np.inf, -np.inf])


@pytest.mark.parametrize("word", ["ERR", "about 3", "12 kg", "1_000", "1.2.3"])
def test_a_stray_word_among_numbers_is_missing_and_named(write, word):
    with pytest.warns(NibblemiWarning, match=rf"'pressure' holds numbers, so '{word}' \(row 5\)"):
        data = nibblemi.read(write(with_line(5, f"1,{word},3,rest")))
    np.testing.assert_array_equal(data.X["pressure"], np.insert(X[:, 1], 3, np.nan))


def test_a_stray_word_far_down_a_long_file(write, shrink_limits):
    shrink_limits()
    rows = [f"{i % 97 / 4},{i % 3}" for i in range(5000)]
    rows[-5] = "ERR,1"
    with pytest.warns(NibblemiWarning, match="row 4,997"):
        column = nibblemi.read(write("x,label\n" + "\n".join(rows))).X["x"]
    assert (column.isna().sum(), column.iloc[-1]) == (1, 4999 % 97 / 4)


def test_words_among_a_few_numbers_are_categories_and_named(write):
    with pytest.warns(NibblemiWarning, match="'doors' is read as categories.*5more"):
        data = nibblemi.read(write("doors,label\n" + "2,a\n4,b\n3,a\n5more,b\n" * 10))
    assert list(data.X["doors"][:4]) == ["2", "4", "3", "5more"]


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_a_mark_that_may_part_thousands_is_not_guessed(write, mark, other):
    path = write(f"x;label\n1{mark}250;a\n380;b\n2{mark}100;a\n")
    with pytest.raises(DataError, match=r"row 2.*--decimal"):
        nibblemi.read(path)
    assert list(nibblemi.read(path, decimal=mark).X["x"]) == [1.25, 380, 2.1]
    assert list(nibblemi.read(path, decimal=other).X["x"]) == [1250, 380, 2100]


def test_cells_may_hold_line_breaks_and_names_stay_text(write):
    data = nibblemi.read(write('"a ""b""","=c\nd",*/,*/,label\n1,"x\ny",3,4,p\n\n2,z,5,6,q\n7,z\n'))
    assert data.names == ['a "b"', "=c d", "*/", "*/_2"]
    assert data.X.to_numpy().tolist() == [[1, "x y", 3, 4], [2, "z", 5, 6]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "no rows of data"),
        ("a,b,label\n", "no rows of data"),
        ("label\na\nb\na\n", "no features"),
        ("x,label\n1,\n2,\n", "label column 'label' is empty"),
        (with_line(7, "1,2,3,rest,9"), "row 7 has more cells"),
        (with_line(7, '1,2,3,"rest'), "quotation mark"),
        (table() + "1,2\n" * 9, "from row 32, do not have 4 cells"),
        ("ax:1\nay:2\n" * 9, "name different values"),
    ],
)
def test_errors_name_the_cause(write, content, message):
    with pytest.raises(DataError, match=re.escape(message)):
        nibblemi.read(write(content))


@pytest.mark.parametrize("wrong", [{"encoding": "hex"}, {"separator": "::"}, {"decimal": ";"}, {"window": "1"}])
def test_wrong_options(write, wrong):
    with pytest.raises(OptionError, match=next(iter(wrong))):
        nibblemi.read(write(table()), **wrong)


def test_a_file_past_the_limit_is_refused_unread(write):
    path = write("")
    with path.open("wb") as file:
        file.truncate(5 << 30)
    with pytest.raises(DataError, match="over 4 GB"):
        nibblemi.read(path)


PIECES = [*',,,;\t \n\n\n"#:-?a01', "1.5", "2,5", "label", "id", "time", "2024-01-02", "Total", "1e999", "9" * 30]


@pytest.mark.slow
@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.integers(0, 200))
def test_any_text_gives_a_table_or_a_clear_error(tmp_path_factory, text, at):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    for content in (text, table()[:at] + text + table()[at:]):
        path.write_text(content)
        try:
            data = nibblemi.read(path)
        except DataError:
            continue
        assert len(data.X) == len(data.y) > 0


def test_a_file_of_missing_cells(write):
    with pytest.raises(DataError, match="no rows of data"):
        nibblemi.read(write("?\n?\n"), header=False)


@pytest.mark.parametrize(("encoding", "last"), [("utf-8", b"\xc3"), ("utf-16-be", b"\xe9")])
def test_a_large_file_whose_first_block_ends_in_an_accent(write, encoding, last):
    label = "é" * 99
    rows = f"1.5,{label}\n2.5,b\n" * 11_000
    contents = (f"\ufeff{name},label\n{rows}".encode(encoding) for name in ("x" * n for n in range(1, 20)))
    content = next(one for one in contents if one[:BLOCK_BYTES].endswith(last))
    assert set(nibblemi.read(write(content)).y) == {label, "b"}
