"""Window features, in Python and in the generated C, and the warning about drift."""

import statistics
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import nibblemi
from nibblemi import DataError, NibblemiWarning, OptionError
from nibblemi.data import window_c
from nibblemi.recordings import drift_warning
from window_programs import features_in_c

pytestmark = pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")


def test_statistics_agree_with_the_standard_library():
    samples = np.random.default_rng(0).integers(-50, 50, 3000)
    data = nibblemi.window_features(pd.DataFrame({"aY": samples}), ["a"] * 3000, "40:1")
    assert len(data.X) == 2961
    for start in range(0, 2961, 37):
        window = samples[start : start + 40].tolist()
        mean, spread = statistics.mean(window), max(window) - min(window)
        above = [value > mean + 0.000707 * spread for value in window]
        assert data.X.iloc[start].to_dict() == pytest.approx(
            {
                "aY.mean": mean,
                "aY.std": statistics.pstdev(window),
                "aY.min": min(window),
                "aY.max": max(window),
                "aY.range": spread,
                "aY.rms": statistics.mean(value**2 for value in window) ** 0.5,
                "aY.crossings": sum(a != b for a, b in pairwise(above)),
            }
        )


def spans(data, channel="x"):
    return list(zip(data.X[f"{channel}.min"], data.X[f"{channel}.max"], strict=True))


def test_no_window_spans_two_labels_groups_or_takes():
    x = pd.DataFrame({"x": range(12)})
    data = nibblemi.window_features(x, list("aaabbbbbbbbb"), 2, groups=[0] * 6 + [1] * 6, takes=[0] * 9 + [1] * 3)
    assert (spans(data), list(data.y), list(data.groups)) == (
        [(0, 1), (3, 4), (6, 7), (9, 10)],
        [*"abbb"],
        [0, 0, 1, 1],
    )


@pytest.mark.parametrize(
    ("window", "expected"),
    [
        (2, [(1, 2), (4, 5), (7, 8), (11, 12)]),
        ("2:1", [(1, 2), (2, 3), (4, 5), (5, 6), (7, 8), (8, 9), (11, 12)]),
        ("@take", [(1, 3), (4, 6), (7, 12)]),
        ("@file", [(1, 6), (7, 12)]),
    ],
)
def test_windows_end_at_files_blank_lines_and_gaps(write, window, expected):
    first = write("x,label\n1,a\n2,a\n3,a\n\n4,a\n5,a\n6,a\n", "one.csv")
    second = write("x,label\n7,a\n8,a\n9,a\n10,\n11,a\n12,a\n", "two.csv")
    assert spans(nibblemi.read([first, second], window=window)) == expected


def test_statistics_use_the_samples_that_are_present():
    x = [np.nan, 1, np.inf, 5, np.nan, np.nan, np.nan, np.nan]
    found = nibblemi.window_features(pd.DataFrame({"x": x}), np.zeros(8), 4).X
    assert found.iloc[0].tolist() == pytest.approx([3, 2, 1, 5, 4, 13**0.5, 1])
    assert found.iloc[1].isna().all()


def test_gestures_that_differ_in_one_axis_variance(write, tmp_path):
    random = np.random.default_rng(2)
    for name, spread in (("shake", 2), ("tilt", 1)):
        takes = (random.normal(0, [1, spread, 1], (50, 3)).round(3) for _ in range(40))
        lines = ("".join(f"{x},{y},{z}\n" for x, y, z in take) for take in takes)
        write("aX,aY,aZ\n" + "\n".join(lines), f"{name}.csv")
    data = nibblemi.read(tmp_path, window="@take")
    assert (data.X.shape, data.window.channels, data.window.length) == ((80, 21), ("aX", "aY", "aZ"), None)
    assert nibblemi.rank(data.X, data.y, k=1).names == ["aY.std"]
    assert data.window.features["aY.std"] == (1, "std")


def test_windows_that_do_not_fit_are_said():
    x, y = np.arange(7.0)[:, None], list("aaaaabb")
    with pytest.warns(NibblemiWarning, match="'b', so that class is gone"):
        nibblemi.window_features(x, y, 3)
    with pytest.raises(DataError, match="longest unbroken run has 5 rows"):
        nibblemi.window_features(x, y, 6)
    with pytest.raises(DataError, match="y must have one value"):
        nibblemi.window_features(x, y[1:], 2)


@pytest.mark.slow
@pytest.mark.parametrize(("length", "count"), [(2, 200), (50, 400), (20_000, 3)])
def test_c_agrees_with_python(tmp_path, length, count):
    random, rows = np.random.default_rng(length), length * count
    channels = {
        "plain": random.normal(size=rows),
        "pressure": random.normal(101_325, 0.5, rows),
        "adc24": random.integers(8_000_000, 8_000_020, rows),
        "coarse": random.integers(0, 5, rows) / 10,
        "tiny": random.normal(size=rows) * 1e-12,
        "huge": random.normal(size=rows) * 1e14,
        "spike": np.where(np.arange(rows) % length, random.normal(size=rows), 1e4),
        "stuck": np.full(rows, 9.81),
        "flawed": np.r_[1, np.nan, random.normal(size=rows - 3), np.inf],
        "slow": np.where(np.arange(rows) % 3 == 2, random.normal(size=rows), np.nan),
        "absent": np.full(rows, np.nan),
    }
    samples = pd.DataFrame(channels).astype(np.float32)
    data = nibblemi.window_features(samples, np.zeros(rows), length)
    names = data.names[::-1]
    found = features_in_c(tmp_path, data, names, samples.to_numpy().reshape(count, length, -1))
    for name, column in zip(names, found.T, strict=True):
        channel, statistic = name.split(".")
        expected = data.X[name].to_numpy()
        allowed = 0 if statistic == "crossings" else 1e-6 * (abs(expected) + data.X[f"{channel}.range"].to_numpy())
        np.testing.assert_array_equal(np.isnan(column), np.isnan(expected))
        assert not (abs(column - expected) > allowed).any(), name


def test_crossings_of_short_decimals_survive_float32(tmp_path):
    samples = np.random.default_rng(3).integers(95, 100, (5000, 1)) / 10
    data = nibblemi.window_features(samples, np.zeros(5000), 10)
    found = features_in_c(tmp_path, data, ["x0.crossings"], samples.reshape(500, 10, 1))
    np.testing.assert_array_equal(found[:, 0], data.X["x0.crossings"])


@pytest.mark.parametrize("statistic", ["mean", "std", "min", "max", "range", "rms", "crossings"])
def test_one_feature_alone_compiles_cleanly_whatever_its_name(tmp_path, statistic):
    samples = pd.DataFrame({"unused": [0, 0, 0], '*/ "a"\n??/': [1, 5, 2]})
    data = nibblemi.window_features(samples, [0, 0, 0], 3)
    name = f"{samples.columns[1]}.{statistic}"
    assert features_in_c(tmp_path, data, [name], [samples], "clang")[0, 0] == pytest.approx(data.X[name][0])
    assert ("_root" in window_c(data.window, [name], "imu")) == (statistic in ("std", "rms"))


def test_c_refuses_unknown_features_and_bad_prefixes():
    window = nibblemi.window_features([[1], [2]], [0, 0], 2).window
    for names, prefix, cause in (
        (["x0.median"], "imu", "not 'x0.median'"),
        ([], "imu", "not none"),
        (["x0.std"], "my model", "C name"),
    ):
        with pytest.raises(OptionError, match=cause):
            window_c(window, names, prefix)


@pytest.mark.parametrize(
    ("y", "groups", "warns"),
    [
        ("aaabbbccc", None, True),
        ("aabbaabb", None, False),
        ("aaaabbbb", "11221122", False),
        ("aaaabbbb", "11223344", False),
        ("aaaabbbb", "11111111", True),
        ("abababab", "12121212", True),
        ("abababab", "11111111", False),
        ("abcdefgh", None, False),
        ("aaaa", None, False),
    ],
)
def test_drift_warning(y, groups, warns):
    warning = drift_warning(list(y), groups and list(groups))
    assert (warning is not None) == warns
    assert not warns or ("drift cannot be told from class" in warning and "Record every class" in warning)
