"""Data frames as they come out of a notebook."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import nibblemi

Y = pd.Series(np.arange(120) // 60)
X = pd.DataFrame({"signal": np.arange(120) / 7, "noise": np.random.default_rng(0).random(120)})
MOMENTS = pd.Series(pd.date_range("2024-01-01", periods=120, freq="24h1min"))


def test_an_index_in_another_order_gets_a_notice():
    with pytest.warns(nibblemi.NibblemiWarning, match="paired by position"):
        nibblemi.rank(X.sample(frac=1, random_state=0), Y)


@pytest.mark.parametrize("kind", [object, str])
def test_a_stray_word_does_not_turn_numbers_into_categories(kind):
    frame = X.astype({"signal": kind})
    frame.loc[5, "signal"] = "?"
    with pytest.raises(nibblemi.DataError, match=r"'signal' holds numbers, and also '\?'"):
        nibblemi.rank(frame, Y)


def test_a_text_id_gets_a_notice():
    with pytest.warns(nibblemi.NibblemiWarning, match="'serial' has 120 categories"):
        nibblemi.rank(X.assign(serial=[f"unit {n}" for n in range(120)]), Y)


@pytest.mark.parametrize(
    "column", [MOMENTS.dt.date, MOMENTS.dt.time, MOMENTS.dt.to_period("D"), (MOMENTS - MOMENTS[0]).astype(object)]
)
def test_every_kind_of_time_is_binned(column):
    assert nibblemi.rank(column.to_frame(), Y).relevance == pytest.approx([1])


def test_nullable_columns_side_by_side_rank_as_floats_with_gaps():
    floats = X.assign(whole=np.arange(120) // 9, flag=X.noise > 0.5).astype(float).mask(np.eye(120, 4, dtype=bool))
    nullable = floats.astype({"signal": "Float64", "whole": "Int16", "flag": "boolean"})
    assert nibblemi.rank(nullable, Y) == nibblemi.rank(floats, Y)


def test_polars_times_and_lazy_frames():
    frame = pl.DataFrame({"at": pl.Series(np.arange(120) * 1_000_000_007).cast(pl.Time)})
    assert nibblemi.rank(frame, Y).relevance == pytest.approx([1])
    with pytest.raises(nibblemi.DataError, match="collect"):
        nibblemi.rank(frame.lazy(), Y)


def test_the_selector_transforms_a_frame_with_dates():
    frame = X.assign(day=MOMENTS.sample(frac=1, random_state=0).to_numpy())
    assert np.array_equal(nibblemi.MISelector(k=1).fit_transform(frame, Y), X[["signal"]])
