"""A device gives the counters, scores and picks of `nibblemi.rank`, to the bit.

Every job fits the smallest device, the Uno. For a real board: pytest tests/conformance --port PORT
"""

from itertools import product

import numpy as np
import pytest

import nibblemi
from nibblemi.fewbit.logtable import mantissa_table
from nibblemi.traits import DEVICE_CRITERIA, LAYOUTS, OVERFLOW_RULES

RAM = 1100


def conforms(device, X, y, samples="codes", batch=None, **options):
    options = {"bits": 16, "layout": "pairs", "k": 3, "ram": RAM, "counters": True} | options
    expected = nibblemi.rank(X, y, **options)
    got = device.rank(X, y, samples=samples, batch=batch, **options)
    assert expected.counters
    assert vars(got) == vars(expected) | {"passes": got.passes}
    return got


def overflowed(ranking):
    return any(table.exponent or sum(table.cells) < ranking.rows for table in ranking.counters.values())


@pytest.mark.parametrize("bits", range(4, 17))
@pytest.mark.parametrize("overflow", OVERFLOW_RULES)
def test_every_width_and_rule(device, recording, bits, overflow):
    """Filling the widest counters takes too long for an emulator: tools/full_size_runs.py does that."""
    X, y = recording
    rows = np.arange(min(5 * 2**bits + 45, 1325) if bits <= 8 else 173) % len(y)
    ranking = conforms(device, X[rows, 9:12], y[rows], bits=bits, overflow=overflow, bins=2, seed=bits)
    assert overflowed(ranking) == (bits <= 8)


@pytest.mark.parametrize(
    ("criterion", "layout"),
    [
        (criterion, layout)
        for criterion, layout in product(DEVICE_CRITERIA, LAYOUTS)
        if not (LAYOUTS[layout].reduced and DEVICE_CRITERIA[criterion].by_class)
    ],
)
def test_every_criterion_and_layout(device, recording, criterion, layout):
    X, y = recording
    conforms(device, X[::2, 9:14], y[::2], bits=5, bins=3, k=4, criterion=criterion, layout=layout, seed=2**32 - 1)


@pytest.mark.parametrize("layout", [*LAYOUTS, "one-pass"])
@pytest.mark.parametrize("preset", [None, "textbook"])
def test_features_no_better_than_chance(device, recording, preset, layout):
    X, y = recording
    X, y = X[::3, 9:14].copy(), y[::3]
    X[:, 1], X[:, 2], X[:, 3] = *np.random.default_rng(0).integers(2, size=(2, len(y))), X[:, 0]
    ranking = conforms(device, X, y, bits=8, bins=3, k=5, layout=layout, preset=preset)
    if preset is None:
        assert sorted(ranking.indices[-2:]) == [1, 2] and ranking.by_chance[-2:] == [True, True]
    else:
        assert sorted(ranking.indices[-2:]) != [1, 2]


@pytest.mark.parametrize("bits", [4, 7, 8, 12, 16])
def test_compact_at_other_widths(device, recording, bits):
    X, y = recording
    conforms(device, X[:, 9:14], y, bits=bits, layout="compact")


@pytest.mark.parametrize("criterion", ["mrmr", "jmi"])
def test_replay_in_tiles(device, recording, criterion):
    X, y = recording
    ranking = conforms(device, X[::5, :16], y[::5], bits=7, bins=3, layout="replay", criterion=criterion)
    assert ranking.capacity["tile"] < 16
    assert ranking.passes > 3


def test_replay_with_guesses(device, recording):
    X, y = recording
    ranking = conforms(device, X[::4, 8:14], y[::4], bits=6, bins=3, k=6, layout="replay")
    assert ranking.capacity["partners"] > 1
    assert ranking.passes < 6


@pytest.mark.parametrize("preset", [None, "textbook"])
def test_reservoir_smaller_than_the_stream(device, recording, preset):
    X, y = recording
    ranking = conforms(device, X[:, 9:15], y, bits=8, layout="sample", seed=5, preset=preset)
    assert ranking.capacity["reservoir"] < ranking.rows / 2


@pytest.mark.parametrize("bits", [4, 7, 8, 11, 16])
def test_paper_preset(device, recording, bits):
    X, y = recording
    conforms(device, X[::2, 10:14], y[::2], bits=bits, preset="paper", criterion="miq" if bits % 2 else "mrmr")


@pytest.mark.parametrize(
    "options",
    [
        {"bits": 4, "relevance_bits": 13},
        {"log_bits": 19},
        {"log_table": mantissa_table(3)},
        {"keep": [3, 1], "drop": [0]},
    ],
    ids=lambda options: list(options)[-1],
)
def test_other_settings(device, recording, options):
    X, y = recording
    conforms(device, X[::3, 9:14], y[::3], bins=3, **options)


@pytest.mark.parametrize("batch", [1, 2, 7, 49])
@pytest.mark.parametrize("layout", ["pairs", "replay"])
def test_any_batch_size(device, recording, batch, layout):
    X, y = recording
    conforms(device, X[::17, 10:14], y[::17], batch=batch, bits=4, layout=layout)


def test_constant_missing_and_uneven_columns(device, recording):
    X, y = recording
    X, y = X[::3, 9:14].copy(), y[::3]
    X[:, 0], X[::5, 1], X[:, 4] = 1, np.nan, X[:, 4] > np.median(X[:, 4])
    for layout in LAYOUTS:
        assert conforms(device, X, y, bits=6, k=5, layout=layout).stuck == ["x0"]


def test_float32_samples(device, recording):
    X, y = recording
    X, y = X[::6, 10:14].astype(np.float32), y[::6]
    X -= np.median(X, axis=0)
    X[::9, 0], X[1::9, 1], X[2::9, 1], X[3::9, 2], X[4::9, 2] = np.nan, -0.0, 0.0, np.inf, -np.inf
    X[:, 3] *= np.float32(1e-41)
    conforms(device, X, y, samples="float32", bits=5)
    conforms(device, X[:40], y[:40], samples="float32", layout="replay", batch=7)


def test_int16_samples(device, recording):
    X, y = recording
    X, y = np.round(1000 * (X[::6, 10:14] - np.median(X[:, 10:14], axis=0))), y[::6]
    X[::9, 0], X[1::9, 1], X[2::9, 1], X[3::9, 0] = np.nan, -32768, 32767, 32767
    conforms(device, X, y, samples="int16", bits=5)
    conforms(device, X[:40], y[:40], samples="int16", layout="replay", batch=7)


def test_a_job_that_is_too_large_is_refused_and_the_next_one_runs(device, recording):
    X, y = recording
    with pytest.raises(nibblemi.DeviceError, match="does not fit"):
        device.rank(np.tile(X[::9], 80), y[::9], layout="pairs")
    conforms(device, X[::9, :3], y[::9])
