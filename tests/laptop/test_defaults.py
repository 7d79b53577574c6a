"""Kinds of data on which the textbook algorithm gives a wrong answer, and the default options must not."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats
from sklearn.metrics import mutual_info_score

from nibblemi import DataError, NibblemiWarning, rank
from nibblemi.quantiser import Quantiser
from nibblemi.quantiser.evidence import best_cuts
from nibblemi.traits import CRITERIA

pytestmark = pytest.mark.filterwarnings("error")


def rare_faults(seed, faults, low, shift):
    """Column 0 overlaps. Column 1 separates, with `low` of its faults below the normal range and the rest above."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(10_000, 5)), np.zeros(10_000, int)
    rows = rng.choice(10_000, faults, replace=False)
    y[rows] = 1
    X[rows, 0] += shift
    X[rows, 1] += np.where(np.arange(faults) < low, -10, 10)
    return X, y


@pytest.mark.parametrize("options", [{}, {"bits": 16}, {"criterion": "cmim"}])
@pytest.mark.parametrize(("faults", "low"), [(20, 0), (20, 10), (20, 7), (20, 3), (8, 0), (200, 60)])
@pytest.mark.slow
def test_the_column_that_separates_rare_faults_comes_first(faults, low, options):
    assert all(rank(*rare_faults(seed, faults, low, 3), k=1, **options).indices == [1] for seed in range(5))


def test_balanced_edges_are_the_quantiles_of_classes_of_one_size():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [600, 200, 100])
    X = rng.normal(size=(900, 8)) + y[:, None]
    evened = np.repeat(X, 600 // np.bincount(y)[y], axis=0)
    expected = Quantiser.fit(evened, binning="frequency").transform(X)
    assert np.mean(Quantiser.fit(X, y).transform(X) != expected) < 0.002


def test_equal_classes_get_equal_frequency_edges():
    X, y = np.random.default_rng(0).normal(size=(900, 8)), np.arange(900) % 3
    assert np.array_equal(Quantiser.fit(X + y[:, None], y).all_edges, Quantiser.fit(X + y[:, None]).all_edges)


def test_a_class_of_one_row_hardly_moves_the_edges():
    X, y = np.arange(1001.0)[:, None], np.append(np.arange(1000) % 2, 2)
    assert Quantiser.fit(X, y).all_edges == pytest.approx([250, 500, 750], rel=0.06)


@pytest.mark.parametrize("faults", [20, 150])
@pytest.mark.parametrize("values", [None, 12])
@pytest.mark.slow
def test_bins_that_saw_the_labels_do_not_flatter_noise(faults, values):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 2000)) if values is None else rng.integers(values, size=(1500, 2000))
    ranking = rank(X, np.arange(1500) < faults, k=2000, criterion="mim")
    g = 2 * 1500 * np.log(2) * np.array(ranking.relevance)
    assert np.mean(g > stats.chi2.isf(0.01, 3)) < 0.02
    assert g.max() < stats.chi2.isf(0.001 / 2000, 3)


@pytest.mark.parametrize("bits", [64, 16])
def test_glitches_do_not_displace_good_columns_that_share_noise(bits):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2000)
    good = y[:, None] + rng.normal(size=(2000, 1)) + 0.3 * rng.normal(size=(2000, 5))
    X = np.column_stack([np.eye(2000, 8), good])
    ranking = rank(X, y, k=7, bits=bits)
    assert sorted(ranking.indices[:5]) == [8, 9, 10, 11, 12]
    assert ranking.by_chance == [False] * 5 + [True] * 2
    assert min(rank(X, y, k=5, bits=bits, preset="textbook").indices) < 8


def signal_and_text(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=150)
    words = np.array([f"site {n}" for n in range(30)])[rng.integers(30, size=150)]
    return pd.DataFrame({"text": words, "signal": rng.normal(size=150) + 0.8 * y}), y


@pytest.mark.slow
def test_random_text_of_many_levels_does_not_beat_a_signal():
    cases = [signal_and_text(seed) for seed in range(100)]
    assert sum(rank(X, y, k=1).names == ["signal"] for X, y in cases) >= 95
    assert all(rank(*cases[0], criterion=name).names[0] == "signal" for name in CRITERIA)


@pytest.mark.parametrize("rows", [150, 3000])
def test_text_that_tells_the_class_keeps_its_levels(rows):
    site = np.random.default_rng(0).integers(30, size=rows)
    ranking = rank(pd.DataFrame({"site": [f"site {n}" for n in site]}), site % 2)
    assert ranking.relevance == pytest.approx([mutual_info_score(site, site % 2) / np.log(2)])


@pytest.mark.parametrize("form", [np.asarray, np.float32, np.uint8, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize(("modes", "classes"), [(8, 2), (5, 2), (9, 3), (32, 2)])
def test_a_mode_number_keeps_a_level_for_each_value(form, modes, classes):
    X = np.random.default_rng(0).integers(modes, size=(800, 4))
    y = X[:, 2] % classes
    ranking = rank(form(X), y, k=1)
    assert (ranking.indices, ranking.relevance) == ([2], pytest.approx([stats.entropy(np.bincount(y), base=2)]))
    levels = Quantiser.fit(form(X), y).levels
    assert levels[2] == modes
    assert np.delete(levels, 2).max() <= 4


@pytest.mark.parametrize("rows", [900, 5000])
def test_modes_keep_their_levels_among_many_other_columns(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 9))
    X[:, 1::2] = rng.integers(12, size=(rows, 4))
    y = X[:, 5] % 2
    X[:20, 5] = np.nan
    assert Quantiser.fit(X, y).levels.tolist() == [4, 4, 4, 4, 4, 13, 4, 4, 4]
    assert rank(X, y, k=1).relevance == pytest.approx(
        [mutual_info_score(np.nan_to_num(X[:, 5], nan=-1), y) / np.log(2)]
    )


@pytest.mark.parametrize("weight", [1, 10])
def test_sparse_columns_gain_levels_at_the_same_point_as_dense_ones(weight):
    y, stored = np.arange(10_000) % 2, np.arange(6, 240, 3)
    X = np.where(np.arange(10_000)[:, None] < stored, 1 + np.arange(10_000)[:, None] % 6, 0)
    weights = np.where(np.arange(10_000) < 240, weight, 1)
    dense = Quantiser.fit(X, y, weights=weights).levels
    assert dense.min() < dense.max() == 7
    assert np.array_equal(Quantiser.fit(sparse.csc_array(X), y, weights=weights).levels, dense)


def test_an_ordered_column_of_few_values_is_still_binned():
    rng = np.random.default_rng(0)
    X = rng.integers(16, size=(50_000, 1))
    assert Quantiser.fit(X, X[:, 0] + 3 * rng.normal(size=50_000) > 8).levels.tolist() == [4]


def test_weights_count_as_repeated_rows_and_sparse_as_dense():
    rng = np.random.default_rng(0)
    X, y = rare_faults(0, 60, 15, 2)
    X[:, 2] = 2 * rng.integers(-3, 3, size=10_000) + y
    X[:, 3] = np.where(rng.random(10_000) < 0.1, np.nan, X[:, 1] * (rng.random(10_000) < 0.6))
    weights = rng.integers(1, 4, size=10_000)
    repeated = rank(np.repeat(X, weights, axis=0), np.repeat(y, weights))
    for form in (np.asarray, sparse.csc_array):
        weighted = rank(form(X), y, sample_weight=weights)
        assert (weighted.indices, weighted.scores) == (repeated.indices, pytest.approx(repeated.scores))


@pytest.mark.parametrize("rows", [600, 20_000])
@pytest.mark.slow
def test_a_rounded_measurement_is_binned(rows):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = np.column_stack([rng.integers(2, size=rows), rng.normal(size=(rows, 7))])
        y = np.round(100 + 10 * X[:, 0] + 5 * X[:, 1] + 15 * rng.normal(size=rows)).astype(int)
        with pytest.warns(NibblemiWarning, match="continuous"):
            assert sorted(rank(X, y, k=2).indices) == [0, 1]


@pytest.mark.parametrize(
    "sizes", [[30] * 26, [6] * 100, *np.random.default_rng(0).integers([[20], [1]], 200, (2, 100)), range(200, 20, -4)]
)
def test_numbered_classes_stay_classes(sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    assert len(rank(y[:, None] / 2, y).class_rows) == len(sizes)


RNG = np.random.default_rng(0)
LABELS = RNG.integers(3, size=300)
NUMBERS = pd.DataFrame(RNG.normal(size=(300, 3)) + np.outer(LABELS, [0, 1, 0]), columns=list("abc"))
NUMBERS["whole"], NUMBERS["tenths"] = np.round(30 * NUMBERS["b"]).astype(int), np.round(NUMBERS["c"]) / 10
NUMBERS.loc[::9, "a"] = np.nan


@pytest.mark.parametrize(
    "as_text",
    [
        lambda X: X.astype(str),
        lambda X: X.map(lambda value: f" {value}").astype(object),
        lambda X: X.map(lambda value: "" if value != value else str(value)).astype("string"),
        lambda X: X.to_numpy().astype(str),
        lambda X: pl.from_pandas(X).cast(pl.String),
    ],
)
def test_numbers_held_as_text_are_numbers(as_text):
    ranking, expected = rank(as_text(NUMBERS), LABELS), rank(NUMBERS, LABELS)
    assert (ranking.indices, ranking.scores) == (expected.indices, expected.scores)


@pytest.mark.parametrize("spell", [lambda value: f"{value:.2f}".replace(".", ","), "{:.2f} mV".format])
def test_numbers_with_commas_or_units_are_refused(spell):
    with pytest.raises(DataError, match="'b' holds numbers as text with a comma or a unit"):
        rank(NUMBERS.assign(b=NUMBERS["b"].map(spell)), LABELS)


@pytest.mark.parametrize("cell", [list, tuple, np.array])
@pytest.mark.parametrize("library", [pd, pl])
def test_cells_that_hold_lists_are_refused(cell, library):
    frame = library.DataFrame(
        {"a": NUMBERS["b"].tolist(), "axes": [cell(row) for row in RNG.random((300, 3)).tolist()]}
    )
    with pytest.raises(DataError, match="cells of 'axes' hold lists"):
        rank(frame, LABELS)


@pytest.mark.parametrize("form", [np.asarray, np.float32, pd.DataFrame, pl.DataFrame, sparse.csr_array])
def test_one_hot_labels_are_classes(form):
    assert rank(NUMBERS, form(LABELS[:, None] == np.arange(3))).scores == rank(NUMBERS, LABELS).scores


def test_several_targets_are_refused():
    with pytest.raises(DataError, match="do not have exactly one column set"):
        rank(NUMBERS, LABELS[:, None] >= np.arange(3))
    with pytest.raises(DataError, match="one target"):
        rank(NUMBERS, NUMBERS[["b", "c"]])


@pytest.mark.parametrize("bins", [2, 4])
def test_the_chosen_edges_are_the_best_of_all(bins):
    tables = np.random.default_rng(0).integers(1, 30, size=(5, 7, 3))

    def g(table, cuts):
        return stats.chi2_contingency(np.add.reduceat(table, [0, *cuts]), lambda_="log-likelihood").statistic

    for table, cuts, loss in zip(tables, *best_cuts(tables, bins), strict=True):
        assert tuple(cuts) == max(combinations(range(1, 7), bins - 1), key=partial(g, table))
        assert loss == pytest.approx(g(table, range(1, 7)) - g(table, cuts), abs=1e-4)
