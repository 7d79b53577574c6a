import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nibblemi
from nibblemi.traits import DEVICE_CRITERIA, OVERFLOW_RULES
from support import public_set

SETS = (
    "wall_robot landsat sonar spambase splice musk2 kr_vs_kp connect4 optdigits waveform madelon hypothyroid "
    "eeg_eye_state shuttle peng_colon"
)


def random_codes(seed, rows, features, most_levels=6):
    random = np.random.default_rng(seed)
    y = np.arange(rows) * random.integers(2, 5) // rows
    X = random.integers(0, random.integers(1, most_levels + 1, features), (rows, features))
    return np.where(random.random(X.shape) < random.random(features) - 0.5, y[:, None], X), y


def assert_in_the_order_of_64_bits(X, y, ranking, tolerance):
    """Each pick must be the reference's best after the same earlier picks, or all but tied with it."""
    options = {"criterion": ranking.options.criterion, "k": len(ranking)}
    followed = nibblemi.rank(X, y, keep=ranking.indices, **options)
    position = 0
    while position < len(ranking):
        best = nibblemi.rank(X, y, keep=ranking.indices[:position], **options)
        position = nibblemi.compare(ranking, best).parts_at
        if position is None:
            break
        assert best.scores[position] - followed.scores[position] <= tolerance
        position += 1
    return followed


@pytest.mark.parametrize("name", SETS.split())
def test_16_bits_give_the_top_50_of_64_bits(name):
    X, y = public_set(name)
    ranking = nibblemi.rank(X, y, k=min(50, X.shape[1]), bits=16)
    followed = assert_in_the_order_of_64_bits(X, y, ranking, 2**-20)
    if len(X) < 2**16:
        assert ranking.scores == pytest.approx(followed.scores, abs=2**-21)


@pytest.mark.parametrize("criterion", DEVICE_CRITERIA)
@pytest.mark.parametrize("name", ["wall_robot", "hypothyroid", "peng_colon"])
def test_each_criterion_at_16_bits_agrees_with_the_reference(name, criterion):
    X, y = public_set(name)
    ranking = nibblemi.rank(X, y, bits=16, criterion=criterion)
    followed = assert_in_the_order_of_64_bits(X, y, ranking, 2**-20)
    assert ranking.scores == pytest.approx(followed.scores, rel=1e-3 if criterion == "miq" else 0, abs=1e-6)
    assert ranking.relevance == pytest.approx(followed.relevance, abs=1e-6)
    assert ranking.redundancy == pytest.approx(followed.redundancy, abs=1e-6)


def test_miq_at_16_bits_gives_pengs_published_order():
    published = [765, 1123, 1772, 286, 467, 377, 513, 1325, 1972, 1412]
    assert nibblemi.rank(*public_set("peng_colon"), bits=16, criterion="miq", preset="textbook").names == [
        f"v{n}" for n in published
    ]


@pytest.mark.parametrize("criterion", ["jmi", "cmim"])
@pytest.mark.parametrize("layout", ["pairs", "replay", "sample"])
@pytest.mark.parametrize("keep", [[], [8]])
def test_the_partner_of_an_xor_feature_is_found(criterion, layout, keep):
    random = np.random.default_rng(0)
    X = random.random((4000, 12)) < 0.3
    X[:, 3] = random.random(4000) < 0.15
    X[:, 5] = X[:, 8] ^ (random.random(4000) < 0.05)
    y = X[:, 3] ^ X[:, 8]
    assert nibblemi.rank(X, y, k=2, bits=16, criterion="mim").indices == [8, 5]
    assert nibblemi.rank(X, y, k=2, keep=keep, bits=16, criterion=criterion, layout=layout).indices == [8, 3]


@pytest.mark.parametrize("bits", [16, 64])
def test_a_partner_with_no_relevance_of_its_own_is_found_by_jmi_and_capped_by_cmim(bits):
    X = np.random.default_rng(0).integers(2, size=(1000, 12))
    y = X[:, 3] ^ X[:, 8]
    jmi = nibblemi.rank(X, y, k=2, keep=[8], bits=bits, criterion="jmi")
    assert (jmi.indices, jmi.scores[1]) == ([8, 3], pytest.approx(1, abs=0.01))
    cmim = nibblemi.rank(X, y, k=2, keep=[8, 3], bits=bits, criterion="cmim")
    assert cmim.scores[1] == cmim.relevance[1] < 0.01


@pytest.mark.parametrize("bits", range(4, 17))
@pytest.mark.parametrize("criterion", DEVICE_CRITERIA)
def test_replay_is_bit_identical_to_pairs(criterion, bits):
    X, y = random_codes(bits, 1500 + bits, 9)
    options = {
        "criterion": criterion,
        "bits": bits,
        "overflow": list(OVERFLOW_RULES)[bits % 3],
        "bins": 8,
        "seed": bits,
    }
    pairs = nibblemi.rank(X, y, layout="pairs", counters=True, **options)
    whole_tile = nibblemi.rank(X, y, **options)
    for ram in (whole_tile.ram_bytes - 1, whole_tile.ram_bytes, 3 * whole_tile.ram_bytes):
        replay = nibblemi.rank(X, y, layout="replay", ram=ram, counters=True, **options)
        assert (replay.indices, replay.scores, replay.redundancy) == (pairs.indices, pairs.scores, pairs.redundancy)
        assert replay.counters
        assert replay.counters.items() <= pairs.counters.items()
    assert (whole_tile.indices, whole_tile.scores) == (pairs.indices, pairs.scores)


@given(st.integers(0, 1000), st.integers(8, 300), st.sampled_from(list(DEVICE_CRITERIA)), st.integers(2, 40))
def test_a_sample_that_holds_every_row_is_bit_identical_to_pairs(seed, rows, criterion, levels):
    X, y = random_codes(seed, rows, 5, levels)
    options = {"criterion": criterion, "bits": 16, "bins": 40, "counters": True}
    pairs, sample = (nibblemi.rank(X, y, layout=layout, **options) for layout in ("pairs", "sample"))
    assert (sample.indices, sample.scores, sample.counters) == (pairs.indices, pairs.scores, pairs.counters)


def test_counters_that_do_not_overflow_are_the_true_counts():
    random = np.random.default_rng(1)
    X, y = random.integers(3, size=(100, 2)), random.integers(2, size=100)
    counters = nibblemi.rank(X, y, bits=7, layout="pairs", counters=True).counters
    assert counters[0, 1].cells == np.bincount(3 * X[:, 0] + X[:, 1]).tolist()
    assert counters[1, None].cells == np.bincount(2 * X[:, 1] + y).tolist()


@pytest.mark.parametrize(("rule", "cells"), [("halve-cell", [8, 0, 0, 5]), ("halve", [8, 0, 0, 2])])
def test_the_halving_rules_on_a_case_worked_by_hand(rule, cells):
    y = np.array([1] * 5 + [0] * 16)
    assert nibblemi.rank(y[:, None], y, bits=4, overflow=rule, counters=True).counters[0, None].cells == cells


def test_rescale_weighs_early_and_late_rows_alike():
    y = np.repeat([0, 1, 2], [10_000, 30_000, 20_000])
    tables = [nibblemi.rank(y[:, None], y, bits=4, seed=seed, counters=True).counters[0, None] for seed in range(100)]
    estimates = np.mean([np.array(table.cells[::4]) << table.exponent for table in tables], axis=0)
    assert estimates == pytest.approx([10_000, 30_000, 20_000], rel=0.08)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_4_bits_find_a_planted_feature_in_a_million_sorted_rows(seed):
    random, rows = np.random.default_rng(seed), np.arange(1_000_000)
    y = rows >= len(rows) // 2
    periods = [32 * fibonacci for fibonacci in (2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610, 987)]
    periodic = [(rows % period * levels // period).astype(np.uint8) for period in periods for levels in (2, 4)]
    planted = y ^ (random.random(len(rows)) < 0.2145)
    X = np.column_stack([*periodic, *random.integers(4, size=(4, len(rows)), dtype=np.uint8), planted])
    assert nibblemi.rank(X, y, k=1).relevance[0] == pytest.approx(0.25, abs=0.003)
    assert nibblemi.rank(X, y, k=1, bits=4, seed=seed).indices == [X.shape[1] - 1]


@pytest.mark.parametrize("criterion", DEVICE_CRITERIA)
@pytest.mark.parametrize("layout", ["pairs", "replay", "sample"])
def test_a_constant_column_scores_0_and_comes_last(criterion, layout):
    X, y = random_codes(3, 200, 4)
    X = np.column_stack([np.full(200, 7), y, y, np.arange(200) % 3])
    ranking = nibblemi.rank(X, y, bits=6, criterion=criterion, layout=layout, counters=True)
    assert (ranking.indices[-1], ranking.scores[-1], ranking.relevance[-1], ranking.stuck) == (0, 0, 0, ["x0"])


def test_a_coarser_log_table_is_used_when_given():
    X, y = random_codes(2, 500, 6)
    default, coarse = (nibblemi.rank(X, y, bits=16, log_table=table) for table in ((), nibblemi.mantissa_table(2)))
    assert coarse.scores != default.scores
    assert coarse.relevance[0] == pytest.approx(default.relevance[0], abs=0.005)
    assert coarse.ram_bytes == default.ram_bytes + 4 * 6


@pytest.mark.parametrize("table", [5, None, "abcd", [0.5] * 4, [-1] * 4, [0] * 5])
def test_what_is_no_log_table_is_refused(table):
    with pytest.raises(nibblemi.OptionError, match="log_table must be"):
        nibblemi.rank(*random_codes(2, 50, 3), bits=8, log_table=table)


def test_the_paper_preset_scores_in_units_of_its_narrow_logs():
    ranking = nibblemi.rank(*random_codes(2, 500, 6), bits=8, preset="paper")
    assert any(ranking.scores)
    assert all(score * 16 == math.floor(score * 16) for score in ranking.scores)
