import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse, stats
from sklearn.datasets import load_iris

from nibblemi import DataError
from nibblemi.options import BINNINGS
from nibblemi.quantiser import Quantiser

pytestmark = pytest.mark.filterwarnings("error")


def codes_of(column, **options):
    X = np.asarray(column)[:, None]
    return Quantiser.fit(X, **options).transform(X)[:, 0].tolist()


@pytest.mark.parametrize(("rows", "bins"), [(10, 4), (101, 3), (1000, 7), (1000, 254), (60_001, 7)])
def test_equal_frequency_is_pandas_qcut(rows, bins):
    column = np.random.default_rng(rows).lognormal(size=rows)
    assert codes_of(column, bins=bins) == pd.qcut(column, bins, labels=False).tolist()


@pytest.mark.parametrize("spoil", [lambda X: X, np.round, lambda X: np.where(X > 3, np.nan, X), np.float32])
def test_tall_columns_get_the_edges_that_sorting_gives(spoil):
    X = spoil(np.random.default_rng(0).normal(size=(30_000, 3)) * [0.1, 1, 1e6])
    assert np.array_equal(Quantiser.fit(X).all_edges, Quantiser.fit(X, weights=np.ones(len(X), np.uint32)).all_edges)


def test_equal_width_is_pandas_cut():
    column = np.random.default_rng(0).normal(size=500)
    assert codes_of(column, bins=6, binning="width") == pd.cut(column, 6, labels=False).tolist()


def test_mdl_finds_the_known_cuts_of_iris():
    X, y = load_iris(return_X_y=True)
    edges = Quantiser.fit(X, y, bins=8, binning="mdl").edges
    assert np.concatenate(edges) == pytest.approx([5.55, 6.15, 2.95, 3.35, 2.45, 4.75, 0.8, 1.75])


def mdl_cuts(values, labels):
    """Fayyad and Irani's paper, to the letter, but that the first cut is always made."""

    def entropy(part):
        return stats.entropy(np.bincount(part), base=2)

    def cuts_of(values, labels, forced=False):
        distinct, rows = np.unique(values), len(values)
        splits = [(edge, labels[values < edge], labels[values > edge]) for edge in (distinct[1:] + distinct[:-1]) / 2]
        if not splits:
            return []
        left_over = [(len(low) * entropy(low) + len(high) * entropy(high)) / rows for _, low, high in splits]
        edge, low, high = splits[np.argmin(np.round(left_over, 11))]
        whole, lower, upper = (len(set(part)) * entropy(part) for part in (labels, low, high))
        cost = np.log2(rows - 1) + np.log2(3 ** len(set(labels)) - 2) - whole + lower + upper
        if not forced and entropy(labels) - min(left_over) <= cost / rows:
            return []
        return [*cuts_of(values[values < edge], low), edge, *cuts_of(values[values > edge], high)]

    return cuts_of(values, labels, forced=True)


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_mdl_with_ties_gaps_and_weights_is_the_papers_on_repeated_rows(form):
    rng = np.random.default_rng(0)
    y, weights = rng.integers(4, size=300), rng.integers(1, 4, size=300)
    X = (rng.normal(size=(300, 3)) + np.outer(y, [0, 1, 3])).round(1)
    X[rng.random(X.shape) < 0.1] = np.nan
    found = Quantiser.fit(form(X), y, bins=16, binning="mdl", weights=weights).edges
    for column, edges in zip(X.repeat(weights, axis=0).T, found, strict=True):
        known = ~np.isnan(column)
        assert edges == pytest.approx(mdl_cuts(column[known], y.repeat(weights)[known]))


def test_a_value_equal_to_an_edge_falls_below_it():
    assert codes_of([0, 1, 2, 3, 4], bins=2, binning="width") == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_few_distinct_values_keep_a_level_each(dtype):
    assert codes_of(np.array([0] * 97 + [1, 2, 200], dtype))[-4:] == [0, 1, 2, 3]


@pytest.mark.parametrize("binning", BINNINGS)
@pytest.mark.parametrize("column", [[0] * 990 + [*range(1, 11)], [*range(10)] + [255] * 990])
def test_a_tied_column_never_collapses(column, binning):
    assert len(set(codes_of(column, labels=np.arange(1000) % 2, binning=binning))) > 1


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", ">f8", "g", "O"])
@pytest.mark.parametrize("order", "CF")
def test_every_type_and_order_gives_the_same_codes(instruction_set, dtype, order):
    values = np.random.default_rng(0).integers(1, [3, 5, 100, 2, 120] * 15, size=(601, 75))
    expected = Quantiser.fit(values * 1.0)
    X = values.astype(dtype, order=order)[::-1]
    codes = Quantiser.fit(X).transform(X)
    assert np.array_equal(codes.T, [np.searchsorted(e, x) for e, x in zip(expected.edges, values[::-1].T, strict=True)])


def test_pandas_and_polars_frames_give_the_same_codes():
    columns = {
        "number": [1.5, None, 0.5, 1.5],
        "whole": [3, 1, None, 3],
        "text": ["b", None, "a", "b"],
        "flag": [True, False, None, True],
        "nothing": [None] * 4,
    }
    expected = [[1, 1, 1, 1, 0], [2, 0, 2, 0, 0], [0, 2, 0, 2, 0], [1, 1, 1, 1, 0]]
    plain = pd.DataFrame(columns)
    frames = plain, plain.convert_dtypes(), plain.convert_dtypes(dtype_backend="pyarrow"), plain.astype("category")
    polars = pl.DataFrame(columns)
    for frame in (*frames, plain.to_numpy(), polars, polars.cast({"text": pl.Categorical})):
        assert Quantiser.fit(frame).transform(frame).tolist() == expected


def test_times_are_binned_in_order():
    times = pd.Series(pd.to_datetime(["2024-03-01", None, "2021-01-01"]))
    frame = pd.DataFrame({"naive": times, "zoned": times.dt.tz_localize("UTC"), "span": times - times[0]})
    assert Quantiser.fit(frame).transform(frame).T.tolist() == [[1, 2, 0]] * 3


def test_new_rows_may_hold_what_fitting_never_saw():
    quantiser = Quantiser.fit([["a", "a", 1], ["b", None, 2]])
    assert quantiser.transform([["c", "c", np.nan], [None, None, 9]]).tolist() == [[0, 1, 0], [0, 1, 1]]
    with pytest.raises(DataError, match="now holds text"):
        quantiser.transform([["a", "a", "a"]])
    with pytest.raises(DataError, match="2 columns"):
        quantiser.transform([["a", "a"]])


awkward = st.sampled_from([0.0, -0.0, 0.1, 1.0, -1.0, np.nan, np.inf, -np.inf, 1e300, 1e-300]) | st.floats()
matrices = arrays(np.float64, st.tuples(st.integers(1, 30), st.integers(1, 4)), elements=awkward)
settings = {"bins": st.integers(2, 6), "binning": st.sampled_from(BINNINGS)}


def fit(X, bins, binning):
    return Quantiser.fit(X, np.arange(X.shape[0]) % 3, bins, binning)


@given(X=matrices, **settings)
def test_codes_keep_order_and_fit_their_levels(X, bins, binning):
    quantiser = fit(X, bins, binning)
    for column, codes, levels in zip(X.T, quantiser.transform(X).T, quantiser.levels, strict=True):
        known = ~np.isnan(column)
        assert codes.max() < levels <= bins + (not known.all())
        assert np.all(np.diff(codes[known][np.argsort(column[known])].astype(int)) >= 0)
        assert (levels == 1) == (len(set(codes)) == 1) == (len(np.unique(column)) == 1)
        assert not set(codes[known]) & set(codes[~known])


@given(X=matrices, **settings)
def test_a_sparse_matrix_gets_the_dense_codes(X, bins, binning):
    matrix = sparse.coo_array(X)
    assert np.array_equal(fit(matrix, bins, binning).transform(matrix)[:], fit(X, bins, binning).transform(X))


def device_codes(quantiser, samples, is_missing):
    """The rule of nibblemi.h, from the flat edges."""
    flat = np.split(quantiser.device_edges(samples.dtype), np.cumsum(quantiser.levels - 1)[:-1].astype(int))
    marked = [len(edges) and (np.isnan(edges[-1]) or edges[-1] == 32767) for edges in flat]
    below = np.column_stack([(x[:, None] > edges).sum(axis=1) for x, edges in zip(samples.T, flat, strict=True)])
    return np.where(is_missing, (quantiser.levels - 1) * np.array(marked, bool), below)


@given(X=matrices, **settings)
def test_float32_edges_give_the_hosts_codes(X, bins, binning):
    quantiser = fit(X, bins, binning)
    with np.errstate(over="ignore"):
        near = np.concatenate([*quantiser.edges, X.ravel()]).astype(np.float32)
        values = np.concatenate([near, np.nextafter(near, np.inf), np.nextafter(near, -np.inf)])
    samples = np.tile(values[:, None], X.shape[1])
    assert np.array_equal(device_codes(quantiser, samples, np.isnan(samples)), quantiser.transform(samples))


def test_int16_edges_give_the_hosts_codes():
    X = np.random.default_rng(0).normal(size=(99, 3)) * [1, 100, 9000]
    X[0, 1] = np.nan
    quantiser = Quantiser.fit(X, bins=9)
    samples = np.tile(np.arange(-32768, 32768, dtype=np.int16)[:, None], 3)
    missing = samples == -32768
    assert np.array_equal(
        device_codes(quantiser, samples, missing), quantiser.transform(np.where(missing, np.nan, samples))
    )


@pytest.mark.parametrize("binning", BINNINGS)
def test_float32_copies_stay_in_their_bins(binning):
    X = np.random.default_rng(0).integers(41, size=(300, 50)) / 10
    quantiser = fit(X, 8, binning)
    assert np.array_equal(quantiser.transform(X.astype(np.float32)), quantiser.transform(X))


def test_raw_samples_refuse_what_they_cannot_hold():
    with pytest.raises(DataError, match="text column"):
        Quantiser.fit([["a"], ["b"]]).device_edges(np.float32)
    with pytest.raises(DataError, match="range of int16"):
        Quantiser.fit([[0], [1e6]]).device_edges(np.int16)
