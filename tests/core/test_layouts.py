import re

import numpy as np
import pytest

import nibblemi
from nibblemi.fewbit.layout import DoesNotFit

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.integers(4, size=(2000, 60)), RANDOM.integers(3, size=2000)


@pytest.mark.parametrize(
    ("rows", "ram", "layout"),
    [
        (2000, None, "replay"),
        (2000, "64K", "pairs"),
        (2000, "40K", "sample"),
        (2000, "20K", "replay"),
        (64, "8K", "sample"),
    ],
)
def test_auto_takes_the_fewest_passes_that_give_the_answer_of_pairs(rows, ram, layout):
    ranking = nibblemi.rank(X[:rows], Y[:rows], bits=16, ram=ram, counters=True)
    assert ranking.layout == layout
    assert ranking.scores == nibblemi.rank(X[:rows], Y[:rows], bits=16, layout="pairs", counters=True).scores


def test_auto_does_not_take_a_sample_where_pairs_would_have_overflowed():
    assert nibblemi.rank(X[:300], Y[:300], bits=8, ram="16K").layout == "replay"


@pytest.mark.parametrize("layout", ["replay", "sample"])
@pytest.mark.parametrize("ram", [6000, 9000, 20000])
def test_the_budget_is_kept_and_used(layout, ram):
    assert 0.75 * ram < nibblemi.rank(X, Y, bits=16, layout=layout, ram=ram).ram_bytes <= ram


def test_counters_take_the_bits_that_they_are_said_to():
    sizes = [nibblemi.rank(X, Y, bits=bits, relevance_bits=8, layout="pairs").ram_bytes for bits in range(4, 17)]
    assert set(np.diff(sizes)) == {60 * 59 // 2 * 16 // 8}


def test_a_refusal_gives_the_bytes_needed_and_remedies_that_work():
    needed = nibblemi.rank(X, Y, bits=16, layout="pairs").ram_bytes
    with pytest.raises(DoesNotFit, match=f"needs {needed:,} bytes, and ram is 32,768") as refusal:
        nibblemi.rank(X, Y, bits=16, layout="pairs", ram="32K")
    bits, features = map(int, re.search(r"replay.*sample.* (\d+) bits; or about (\d+) of", str(refusal.value)).groups())
    assert nibblemi.rank(X, Y, bits=bits, layout="pairs", ram="32K").ram_bytes <= 32768
    assert nibblemi.rank(X[:, :features], Y, bits=16, layout="pairs", ram="32K").ram_bytes <= 32768


def test_sizes_past_the_limits_are_refused_without_being_allocated():
    wide = np.tile(np.array([[0], [1], [2], [3]], np.uint8), 65_535)
    with pytest.raises(nibblemi.DataError, match="at most 65,534 features"):
        nibblemi.rank(wide, [0, 0, 1, 1], bits=8)
    with pytest.raises(DoesNotFit, match=r"more than 256\.0 MB"):
        nibblemi.rank(wide[:, 1:], [0, 0, 1, 1], bits=8, layout="pairs")
    with pytest.raises(nibblemi.DataError, match="table of 120,000 cells"):
        nibblemi.rank(RANDOM.random((2000, 2)), Y, bits=8, bins=200, criterion="jmi")


def test_indices_above_255_and_32767_do_not_wrap():
    y = np.arange(40) % 2
    wide = np.zeros((40, 65_534), np.uint8)
    wide[:, 300], wide[:, 65_533] = np.arange(40) % 3 == 0, y
    for layout in ("replay", "sample"):
        assert nibblemi.rank(wide, y, k=2, bits=8, layout=layout, counters=False).indices == [65_533, 300]
