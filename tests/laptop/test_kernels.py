"""The fast paths of binning and counting, on data large enough to take them, against plain NumPy."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse

import nibblemi
from nibblemi.exact.counts import Counts
from nibblemi.options import Options
from nibblemi.quantiser.binning import FEW_VALUES, class_tables, cut_block, cut_sparse
from nibblemi.quantiser.encoding import encode


@cache
def skewed_codes(rows, levels, repeats, classes):
    rng = np.random.default_rng(rows)
    most = np.tile(levels, repeats)
    X = (rng.random((rows, len(most))) ** rng.choice([0.5, 1, 3], len(most)) * most).astype(np.uint8)
    return X, most.astype(np.uint8), (rng.random(rows) ** 2 * classes).astype(np.uint8)


def entropy_of(*columns):
    cells = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        cells = cells * (int(column.max()) + 1) + column
    shares = np.bincount(cells) / len(cells)
    return -(shares[shares > 0] * np.log2(shares[shares > 0])).sum()


def information(x, w, *given):
    alone = entropy_of(*given) if given else 0
    return entropy_of(x, *given) + entropy_of(w, *given) - entropy_of(x, w, *given) - alone


@pytest.mark.slow
@pytest.mark.parametrize("by_class", [False, True])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("rows", "levels", "repeats", "classes"),
    [(61, (2, 3), 300, 2), (1000, (1, 2, 5, 9, 17, 32), 14, 3), (4096, (8,), 74, 2), (9001, (7, 12, 12, 12), 17, 4)],
)
def test_every_scan_of_a_store_gives_the_information(instruction_set, rows, levels, repeats, classes, order, by_class):
    """The first scans count a table at a time, and the later ones a panel at a time."""
    X, most, y = skewed_codes(rows, levels, repeats, classes)
    counts = Counts(np.asarray(X, order=order), most, y, classes, by_class=by_class, spare_levels=int(most[-1]))
    rng, given = np.random.default_rng(0), [y] * by_class
    found = [counts.information(partner) for partner in range(40)]
    for partner in (1, 39):
        assert found[partner] == pytest.approx([information(x, X[:, partner], *given) for x in X.T], abs=1e-11)
    for _ in range(2 * by_class):
        spare = rng.permutation(X[:, -1])
        counts.set_spare(spare)
        assert counts.information(counts.spare_column) == pytest.approx(
            [information(x, spare, y) for x in X.T], abs=1e-11
        )


@pytest.mark.slow
@pytest.mark.parametrize("criterion", ["mrmr", "miq", "jmi", "icap", "cife"])
@pytest.mark.parametrize(
    ("rows", "levels", "repeats", "k"),
    [
        (300, (4, 3), 200, 40),
        (5000, (8,) * 30 + (40,), 4, 70),
        (140_000, (9,), 24, 24),
    ],
)
def test_panels_give_the_ranking_of_counting_row_by_row(instruction_set, rows, levels, repeats, k, criterion):
    """Weighted rows are always counted one at a time."""
    X, _, y = skewed_codes(rows, levels, repeats, 2)
    options = {"k": k, "bins": 40, "criterion": criterion, "preset": "textbook"}
    quick, plain = nibblemi.rank(X, y, **options), nibblemi.rank(X, y, sample_weight=np.full(rows, 2), **options)
    assert quick.indices == plain.indices
    assert quick.scores == pytest.approx(plain.scores, rel=1e-8, abs=1e-12)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("code", [3, 4, 128])
def test_a_code_beyond_its_levels_is_refused(instruction_set, order, code):
    X = np.zeros((700, 70), np.uint8, order)
    X[699, 69] = code
    with pytest.raises(ValueError, match="not below its level count"):
        Counts(X, np.full(70, 3, np.uint8), np.zeros(700, np.uint8), 1)


def awkward_columns(rows):
    rng = np.random.default_rng(rows)
    normal = rng.normal(size=rows)
    return np.column_stack(
        [
            normal,
            np.sort(normal),
            np.round(normal * 9),
            rng.lognormal(0, 6, rows),
            rng.integers(33, size=rows),
            rng.integers(-2, 3, size=rows) * 0.1,
            rng.integers(2, size=rows) * 1000 + normal * 1e-6,
            np.where(rng.random(rows) < 0.9, 0 * normal, normal),
            np.where(rng.random(rows) < 0.3, np.nan, normal),
            np.where(rng.random(rows) < 0.3, np.inf * normal, normal),
            rng.standard_cauchy(rows) * 1e200,
            rng.choice([-np.inf, -1e60, 0, 100, 300, 1e4, np.nan], rows) + normal / 100,
            rng.integers(5, size=rows) * 100 + normal.round(1) / 100,
        ]
    )


def rows_below_quantiles(column, weights, bins):
    """A quantile within a run of equal values moves to the nearer end of it that has values beyond."""
    present = column == column
    runs = np.unique(column[present], return_inverse=True)[1]
    sizes = np.bincount(runs)
    if len(sizes) <= bins:
        return np.cumsum(sizes)[:-1].tolist()
    ends = [0, *np.cumsum(np.bincount(runs, weights[present]).astype(np.int64)).tolist()]
    cuts = set()
    for nth in range(1, bins):
        row = (ends[-1] - 1) * nth // bins + 1
        run = int(np.searchsorted(ends, row)) - 1
        at_start = run == len(sizes) - 1 or (run > 0 and row - ends[run] < ends[run + 1] - row)
        cuts.add(int(sizes[: run + (not at_start)].sum()))
    return sorted(cuts)


def rows_below_edges(X, found):
    return [[int((x <= edge).sum()) for edge in found.edges[j, : found.counts[j] - 1]] for j, x in enumerate(X.T)]


@pytest.mark.parametrize("form", [np.ascontiguousarray, np.asfortranarray, sparse.csc_array])
@pytest.mark.parametrize("rare_weight", [1, 2**20])
@pytest.mark.parametrize(("rows", "bins"), [(50, 4), (256, 10), (257, 2), (3000, 4), (3000, 100), (20_000, 10)])
def test_edges_are_the_weighted_quantiles(instruction_set, rows, bins, rare_weight, form):
    X = awkward_columns(rows)
    weights = np.where(X[:, 0] > 2, rare_weight, 1)
    cut = cut_sparse if form is sparse.csc_array else cut_block
    found = cut(form(X), None if rare_weight == 1 else weights, bins, False)
    assert rows_below_edges(X, found) == [rows_below_quantiles(x, weights, bins) for x in X.T]
    assert found.has_missing.tolist() == np.isnan(X).any(axis=0).tolist()
    assert found.distinct.tolist() == [min(len(np.unique(x[x == x])), FEW_VALUES + 1) for x in X.T]


@pytest.mark.parametrize("rows", [200, 5000])
def test_equal_widths_span_the_finite_values(instruction_set, rows):
    X = np.delete(awkward_columns(rows), [2, 4, 5], axis=1)
    expected = []
    for x in X.T:
        finite = x[np.isfinite(x)]
        expected.append([int((x <= edge).sum()) for edge in np.linspace(finite.min(), finite.max(), 8)[1:-1]])
    assert rows_below_edges(X, cut_block(X, None, 7, True)) == expected


@pytest.mark.parametrize("order", "CF")
def test_bytes_are_cut_like_other_numbers(instruction_set, order):
    X, _, y = skewed_codes(3000, (1, 2, 4, 5, 33, 255), 4, 3)
    X = np.asarray(np.column_stack([X, 2 * X[:, 1], X[:, 1] + 1]), order=order)
    for weights in (None, 1 + 9 * y):
        found, as_floats = cut_block(X, weights, 4, False), cut_block(X * 1.0, weights, 4, False)
        assert rows_below_edges(X, found) == rows_below_edges(X, as_floats)
        assert found.distinct.tolist() == as_floats.distinct.tolist()
        assert found.are_codes.tolist() == [set(x) == set(range(min(x.max(), 3) + 1)) for x in X.T.astype(int)]


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_class_tables_count_each_bin_and_the_missing(form):
    X = awkward_columns(600)
    y, weights = (np.arange(600) % 3).astype(np.uint8), 1 + np.arange(600) % 7
    found = cut_block(X, None, 6, False)
    expected = np.zeros((X.shape[1], 7, 3), np.int64)
    for j, x in enumerate(X.T):
        codes = np.where(x == x, np.searchsorted(found.edges[j, : found.counts[j] - 1], x), 6)
        np.add.at(expected[j], (codes, y), weights)
    assert np.array_equal(class_tables(form(X), found, y, 3, weights), expected)


@pytest.mark.parametrize("binning", ["balanced", "frequency", "width", "mdl"])
@pytest.mark.parametrize(("rows", "bins"), [(100, 4), (3000, 4), (3000, 254), (20_000, 10)])
def test_codes_made_while_cutting_are_those_of_the_edges(instruction_set, rows, bins, binning):
    X = np.column_stack([awkward_columns(rows), np.full(rows, np.nan), np.ones(rows)])
    y = (X[:, 0] > 1.5) | (X[:, 4] == 7)
    coded = encode(X, y, Options(bins=bins, binning=binning))
    assert np.array_equal(coded.quantiser.transform(X), coded.codes)
    for x, codes, edges in zip(X.T, coded.codes.T, coded.quantiser.edges, strict=True):
        missing = (len(edges) + 1) * (x == x).any()
        assert np.array_equal(codes, np.where(x == x, np.searchsorted(edges, x), missing))
