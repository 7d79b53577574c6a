"""Inputs on which other selectors crash or mislead."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nibblemi
from nibblemi import DataError, NibblemiWarning, OptionError
from nibblemi.traits import CRITERIA

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def X(y):
    """Column 2 tells most about the class, column 4 some, and the rest nothing."""
    return np.random.default_rng(1).normal(size=(len(y), 6)) + np.outer(y, [0, 0, 3, 0, 1.2, 0])


@pytest.fixture
def y():
    return np.random.default_rng(0).integers(2, size=600)


def test_unbinned_floats_do_not_depend_on_scale(X, y):
    ranking = nibblemi.rank(X, y)
    assert ranking.indices[:2] == [2, 4]
    assert nibblemi.rank(X * [1e-9, 1e9, 1e-200, 1, 1e200, 7], y) == ranking


def test_huge_codes_take_no_memory(X, y):
    codes = np.digitize(X, [0, 1])
    assert nibblemi.rank(codes * 10**15, y) == nibblemi.rank(codes, y)


def test_integers_that_float64_would_merge_are_refused(y):
    with pytest.raises(DataError, match="subtract their offset"):
        nibblemi.rank(2**60 + y[:, None], y)
    assert nibblemi.rank(2**60 + 2**20 * y[:, None], y).relevance == pytest.approx([1], abs=0.02)


def test_integer_column_names_are_accepted(X, y):
    assert nibblemi.rank(pd.DataFrame(X, columns=range(10, 16)), y, k=2, keep="15").names == ["15", "12"]


def test_text_cells_are_accepted(X, y):
    words = np.where(X > 0.8, "high", "low")
    assert nibblemi.rank(words, y) == nibblemi.rank(words.tolist(), y) == nibblemi.rank(X <= 0.8, y)


@pytest.mark.parametrize("classes", [[-1, 1], [1, 5], ["off", "on"], [False, True], [0.5, 2.5], [0, 10**12]])
@pytest.mark.parametrize("container", [np.array, list, pd.Series, pd.Categorical, pd.DataFrame])
def test_any_labels_are_accepted(X, y, classes, container):
    ranking = nibblemi.rank(X, container(np.array(classes)[y]))
    assert ranking.scores == nibblemi.rank(X, y).scores
    assert list(ranking.class_rows.values()) == np.bincount(y).tolist()


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_constant_column_is_exactly_zero_and_last(X, y, criterion):
    X[:, 0], X[:, 1], X[:, 5] = 7, np.nan, X[:, 2]
    ranking = nibblemi.rank(X, y, criterion=criterion)
    assert ranking.indices[-2:] == [0, 1]
    assert ranking.scores[-2:] == ranking.relevance[-2:] == ranking.redundancy[-2:] == [0, 0]
    assert ranking.stuck == ["x0", "x1"]


def test_only_constant_columns_are_ranked_in_order(y):
    with pytest.warns(nibblemi.NibblemiWarning, match="Every feature is constant"):
        assert nibblemi.rank(np.zeros((len(y), 3)), y, keep=1).indices == [1, 0, 2]


def test_one_class_is_an_error(X):
    with pytest.raises(DataError, match="only one class"):
        nibblemi.rank(X, ["on"] * len(X))


@pytest.mark.parametrize("kind", [int, str])
def test_a_class_for_every_row_is_an_error(X, kind):
    with pytest.raises(DataError, match="different class in every row"):
        nibblemi.rank(X, np.arange(len(X)).astype(kind))


def test_k_above_the_column_count_gives_all_with_a_warning(X, y):
    with pytest.warns(NibblemiWarning, match="only 6 features"):
        assert sorted(nibblemi.rank(X, y, k=99).indices) == list(range(6))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_pure_noise_has_finite_scores(criterion):
    every_combination = np.indices([2] * 5).reshape(5, -1).T
    ranking = nibblemi.rank(every_combination[:, :4], every_combination[:, 4], criterion=criterion)
    assert ranking.indices == [0, 1, 2, 3]
    assert ranking.scores == pytest.approx([0] * 4, abs=1e-10)


def test_an_exact_copy_shows_its_redundancy(X, y):
    ranking = nibblemi.rank(np.column_stack([X, X[:, 2]]), y, keep=[2, 6], k=2)
    assert ranking.redundancy[1] == pytest.approx(2)
    assert nibblemi.rank(np.column_stack([X, X[:, 2]]), y, k=2).indices == [2, 4]


def test_nan_is_a_level(X, y):
    X[y == 1, 0] = np.nan
    ranking = nibblemi.rank(X, y, k=1)
    assert (ranking.indices, ranking.relevance) == ([0], pytest.approx([1], abs=0.02))


@pytest.mark.parametrize("binning", ["frequency", "width"])
def test_infinity_falls_in_the_end_bin(X, y, binning):
    bounded = np.clip(X, -1.5, 3.5)
    unbounded = np.select([X < -2, X > 4], [-np.inf, np.inf], bounded)
    assert nibblemi.rank(unbounded, y, binning=binning) == nibblemi.rank(bounded, y, binning=binning)


@pytest.mark.parametrize("criterion", ["mrmr", "jmi"])
@pytest.mark.slow
def test_a_sparse_matrix_is_never_made_dense(criterion):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=50_000)
    noise = sparse.coo_array((rng.random(200_000), rng.integers(50_000, size=(2, 200_000))), shape=(50_000, 50_000))
    X = sparse.hstack([noise, sparse.coo_array(y[:, None] * rng.random((50_000, 1)))], format="csr")
    tracemalloc.start()
    ranking = nibblemi.rank(X, y, k=3, criterion=criterion)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ranking.indices[0] == 50_000
    assert peak < 50_000**2 / 50


@pytest.mark.parametrize("rounded", [False, True])
def test_a_continuous_target_is_binned_with_a_notice(X, rounded):
    target = np.round(X[:, 3] * 100) if rounded else X[:, 3] * 100
    with pytest.warns(NibblemiWarning, match="continuous"):
        ranking = nibblemi.rank(X, target, k=1)
    assert (ranking.indices, len(ranking.class_rows)) == ([3], 4)


def test_ten_thousand_categories_are_pooled():
    y = np.arange(20_000) % 2
    frame = pd.DataFrame(
        {"rare": [f"id{row // 2}" for row in range(20_000)], "mixed": [f"id{n}" for n in range(20_000)]}
    )
    frame.loc[y == 1, "mixed"] = "common"
    with pytest.warns(nibblemi.NibblemiWarning, match="10,000 categories"):
        ranking = nibblemi.rank(frame, y, criterion="jmi")
    assert (ranking.names, ranking.relevance) == (["mixed", "rare"], pytest.approx([1, 0]))


@pytest.mark.parametrize("bits", [64, 16])
def test_where_to_cut_is_shown_and_can_be_set(X, y, bits):
    ranking = nibblemi.rank(X, y, bits=bits)
    assert ranking.scores == pytest.approx(np.subtract(ranking.relevance, ranking.redundancy))
    assert nibblemi.rank(X, y, bits=bits, threshold=ranking.scores[1]).indices == [2, 4]


def test_features_that_must_stay_count_in_the_redundancy(X, y):
    X[:, 0] = X[:, 2]
    assert nibblemi.rank(X, y, k=3, keep=[2, 1]).indices == [2, 1, 4]


@pytest.mark.slow
def test_more_features_than_a_narrow_index_holds(y):
    X = np.random.default_rng(2).integers(2, size=(len(y), 66_000), dtype=np.uint8)
    X[:, 65_999] = y
    assert nibblemi.rank(X, y, k=2).indices[0] == 65_999


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"only": "a*"}, {"a*"}),
        ({"only": "a?"}, {"ax", "ay", "a*"}),
        ({"only": "g[xy], ax"}, {"gx", "gy", "ax"}),
        ({"only": "t,c", "keep": 0}, {"t,c", "ax"}),
        ({"drop": ["?x", 5]}, {"ay", "gy", "a*"}),
    ],
)
def test_columns_are_chosen_by_name_then_list_glob_or_position(X, y, options, names):
    frame = pd.DataFrame(X, columns=["ax", "ay", "gx", "gy", "a*", "t,c"])
    ranking = nibblemi.rank(frame, y, **options)
    assert set(ranking.names) == names
    assert frame.columns[ranking.indices].tolist() == ranking.names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "nothing*"}, "no feature column matches"),
        ({"keep": 6}, "from 0 to 5"),
        ({"keep": [True, False]}, "names, globs or positions"),
        ({"keep": "x1", "drop": "x[01]"}, "both keep and drop"),
        ({"drop": "*"}, "leaves no feature"),
        ({"keep": [0, 1], "k": 1}, "count in k"),
    ],
)
def test_impossible_choices_of_columns_are_errors(X, y, options, message):
    with pytest.raises(OptionError, match=message):
        nibblemi.rank(X, y, **options)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, 2], [0, 1], "shape"),
        ("data.csv", "label", "not str. For a file"),
        ({"a": [1, 2]}, [0, 1], "not dict"),
        ([[1], [2, 3]], [0, 1], "differ in length"),
        (np.empty((0, 3)), [], "nothing to rank"),
        ([[1j], [2]], [0, 1], "Complex"),
        ([[1], [2]], [0, 1, 0], "each of the 2 rows"),
        ([[1], [2], [3]], [0, 1, np.nan], "missing"),
        ([[1], [2], [3]], ["a", "b", None], "missing"),
        ([[1], [2], [3]], ["a", "b", np.nan], "missing"),
        (np.zeros((600, 1)), [f"c{n}" for n in range(300)] * 2, "limit is 255"),
    ],
)
def test_bad_data_is_named(X, y, message):
    with pytest.raises(DataError, match=message):
        nibblemi.rank(X, y)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("options", [{}, {"binning": "mdl"}, {"sample_weight": np.arange(600) % 3}])
def test_dropping_columns_is_like_never_having_them(X, y, order, options):
    dropped = nibblemi.rank(np.asarray(X, order=order), y, drop=[0, 3], **options)
    assert dropped.scores == nibblemi.rank(X[:, [1, 2, 4, 5]], y, **options).scores


@pytest.mark.parametrize("options", [{}, {"drop": 7}])
def test_floats_are_never_copied_whole_nor_kept(options):
    nibblemi.rank([[0.5], [1.5]], [0, 1])  # imports what it needs
    rng = np.random.default_rng(0)
    X, y = rng.random((20_000, 200)), rng.integers(2, size=20_000)
    tracemalloc.start()
    nibblemi.rank(X, y, **options)
    left, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.5 * X.size
    assert left < 0.1 * X.size
