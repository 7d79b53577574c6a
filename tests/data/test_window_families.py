"""The features that the C library computes in integers, against NumPy and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import nibblemi
from nibblemi import DataError, OptionError
from nibblemi.data import window_c
from nibblemi.data.windows.catalogue import FAMILIES, named_features
from nibblemi.data.windows.integer import integer_features
from window_programs import features_in_c

LENGTHS = [2, 3, 16, 50, 200, 512, 513, 3000, 65535]


def signals(length):
    random, time = np.random.default_rng(length), np.arange(length)
    return {
        "noise": random.normal(4000, 300, length),
        "quiet": random.normal(-30000, 1.5, length),
        "tone": 9000 * np.sin(0.83 * time) + random.normal(0, 200, length),
        "skewed": random.exponential(900, length),
        "ramp": np.linspace(-32768, 32767, length),
        "spike first": np.where(time == 0, 32767, random.normal(-32000, 100, length)),
        "spike last": np.where(time == length - 1, -32768, 32767),
        "fast square": np.where(time % 2, 32767, -32768),
        "slow square": np.where(time % 14 < 7, 32767, -32768),
        "lowest": np.full(length, -32768),
        "highest": np.full(length, 32767),
    }


def features_of(*channels):
    named = named_features(("x", "y")[: len(channels)], FAMILIES)
    samples = dict(enumerate(channel.astype(np.int16) for channel in channels))
    values = integer_features(samples, np.array([len(channels[0])]), list(named.values()))
    return {name.removeprefix("x."): value / 256 for name, value in zip(named, values[0], strict=True)}


@pytest.mark.parametrize("length", LENGTHS)
def test_streamed_features_are_the_textbook_ones(length):
    for name, raw in signals(length).items():
        x = raw.round()
        found, steps = features_of(x), abs(np.diff(x))
        above = x * np.arange(1, length + 1) > np.cumsum(x)
        expected = {
            "mean": x.mean(),
            "std": np.log2(x.var() + np.ceil(length**2 / 16) / length**2) / 2,
            "rms": np.log2(np.mean(x**2) + 1 / 16) / 2,
            "min": x.min(),
            "max": x.max(),
            "range": np.log2(np.ptp(x) + 1),
            "crossings": np.count_nonzero(np.diff(above)),
            "step": np.log2(steps.mean() + 1 / 16),
            "max_step": np.log2(steps.max() + 1),
        }
        for number in range(4):
            part = x[length * number // 4 : length * (number + 1) // 4]
            expected[f"quarter{number + 1}"] = part.mean() if len(part) else x.mean()
            expected[f"centred{number + 1}"] = expected[f"quarter{number + 1}"] - x.mean()
        assert {key: found[key] for key in expected} == pytest.approx(expected, abs=0.008), name
        shape = [stats.skew(x), np.log2(stats.kurtosis(x, fisher=False))] if x.std() else [0, 0]
        # Beside one spike in 65,535 samples, the rest are measured in coarse units.
        slack = 0.2 if (name, length) == ("spike first", 65535) else 0.02
        assert [found["skew"], found["kurtosis"]] == pytest.approx(shape, abs=0.02, rel=slack), name


@pytest.mark.parametrize("length", LENGTHS[2:])
def test_bands_are_those_of_scipys_periodogram(length):
    frames = -(-length // 512)
    frame_length = length // frames
    size = max(32, 2 ** int(np.ceil(np.log2(frame_length))))
    for name, raw in signals(length).items():
        x = raw.round()
        cut = x[: frames * frame_length].reshape(frames, -1)
        density = signal.periodogram(cut, window="hann", nfft=size, return_onesided=False)[1]
        amplitudes = np.sqrt(2 / size * density[:, 1 : size // 2 + 1].reshape(frames, 16, -1).sum(axis=2))
        expected = np.log2(np.maximum(amplitudes, 2**-5)).mean(axis=0)
        found = np.array([value for key, value in features_of(x).items() if key.startswith("band")])
        # A 16-bit FFT has a noise floor, 60 dB or more under the largest deviation.
        floor = np.log2(max(np.ptp(x), 1) / 1000)
        clear = expected > floor + 2
        np.testing.assert_allclose(found[clear], expected[clear], atol=0.1, err_msg=name)
        assert (found[~clear] < floor + 2.2).all(), name


@pytest.mark.parametrize("length", [50, 200, 512, 3000])
@pytest.mark.parametrize("frequency", [61.3, 250, 437])
def test_the_peak_lies_between_bins(length, frequency):
    tone = 20000 + 500 * np.sin(2 * np.pi * frequency / 1000 * np.arange(length))
    assert features_of(tone)["peak"] == pytest.approx(frequency, abs=0.15 * 1000 / min(length, 500))


@pytest.mark.parametrize("length", LENGTHS)
def test_correlation_is_pearsons(length):
    channels = [raw.round() for raw in signals(length).values()]
    for x, y in zip(channels, channels[1:] + channels[:1], strict=True):
        for other in (y, (x - y) // 2, -1 - x):
            expected = np.corrcoef(x, other)[0, 1] if x.std() and other.std() else 0
            assert features_of(x, other)["corr.y"] == pytest.approx(expected, abs=0.007)


def test_float_data_gives_features_in_its_own_units():
    random = np.random.default_rng(0)
    whole = pd.DataFrame(random.integers(-999, 999, (400, 2)), columns=["a", "b"])
    plain, scaled = (
        nibblemi.window_features(samples, np.zeros(400), 100, features="all").X for samples in (whole, whole / 1e6 + 1)
    )
    np.testing.assert_allclose(scaled["a.band3"], plain["a.band3"] - np.log2(1e6), atol=0.03)
    np.testing.assert_allclose(scaled["b.quarter2"], plain["b.quarter2"] / 1e6 + 1, atol=1e-6)
    np.testing.assert_allclose(scaled["b.centred4"], plain["b.centred4"] / 1e6, atol=2e-7)
    np.testing.assert_allclose(plain["a.quarter1"], whole["a"].to_numpy().reshape(4, 4, 25)[:, 0].mean(1), atol=0.01)
    np.testing.assert_allclose(scaled["a.corr.b"], plain["a.corr.b"], atol=0.005)


@pytest.mark.slow
@pytest.mark.parametrize(("length", "compiler"), [(3, "cc"), (100, "clang"), (1100, "cc")])
def test_exported_c_gives_pythons_values_exactly(tmp_path, length, compiler):
    random, rows = np.random.default_rng(length), 12 * length
    channels = {
        "plain": random.normal(size=rows),
        "pressure": random.normal(101_325, 0.5, rows),
        "tiny": random.normal(size=rows) * 1e-35,
        "vast": random.uniform(-1, 1, size=rows) * 3e38,
        "stuck": np.full(rows, 9.81),
        "gaps": np.where(random.random(rows) < 0.5, random.normal(size=rows), np.nan),
        "absent": np.full(rows, np.nan),
    }
    samples = pd.DataFrame(channels).astype(np.float32)
    data = nibblemi.window_features(samples, np.zeros(rows), length, features=FAMILIES[1:])
    found = features_in_c(tmp_path, data, data.names, samples.to_numpy().reshape(12, length, -1), compiler)
    for name, column in zip(data.names, found.T, strict=True):
        np.testing.assert_array_equal(column, data.X[name], err_msg=name)
    assert data.X["gaps.band2"].notna().any()


@pytest.mark.slow
def test_takes_of_any_length_and_mixed_families_in_c(tmp_path):
    lengths = [5, 40, 700]
    samples = np.random.default_rng(1).normal(size=(sum(lengths), 2)).astype(np.float32)
    takes = np.repeat(range(3), lengths)
    data = nibblemi.window_features(samples, np.zeros(len(takes)), "@take", takes=takes, features="all")
    names = ["x1.band9", "x0.std", "x0.corr.x1", "x1.quarter3"]
    for take in range(3):
        (tmp_path / str(take)).mkdir()
        found = features_in_c(tmp_path / str(take), data, names, [samples[takes == take]], "clang")
        np.testing.assert_allclose(found[0], data.X[names].iloc[take], rtol=1e-6)
    assert "_fft" not in window_c(data.window, ["x0.skew"], "imu")


def test_families_are_chosen_by_name_and_bad_choices_are_refused():
    X, y = np.arange(8.0).reshape(4, 2), np.zeros(4)
    assert nibblemi.window_features(X, y, 4, features=" Correlation, shape").names == [
        *("x0.skew", "x0.kurtosis", "x1.skew", "x1.kurtosis", "x0.corr.x1")
    ]
    for bad in ("fft", "", [], 3):
        with pytest.raises(OptionError, match="features must be"):
            nibblemi.window_features(X, y, 4, features=bad)
    with pytest.raises(OptionError, match="two channels"):
        nibblemi.window_features(X[:, :1], y, 4, features="correlation")
    with pytest.raises(DataError, match="at most 65,535"):
        nibblemi.window_features(np.zeros((65536, 1)), np.zeros(65536), 65536, features="steps")
