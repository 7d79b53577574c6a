"""Bins and classes that are fitted once, for rows that come later."""

import numpy as np
import pandas as pd
import pytest

from nibblemi import DataError, NibblemiWarning, OptionError, Options, rank
from nibblemi.quantiser.encoding import Encoder

RNG = np.random.default_rng(0)
y = np.where(RNG.random(400) < 0.1, "fault", "ok")
X = pd.DataFrame(RNG.normal(size=(400, 4)) + np.outer(y == "ok", [0, 2, 0, 1]), columns=list("abcd"))
X["site"] = RNG.choice(list("uvw"), 400)


def in_batches(encoder, X, y):
    batches = [slice(0, 7), slice(7, 7), slice(7, None)]
    codes = np.concatenate([encoder.codes(X[rows]) for rows in batches])
    return encoder.coded(codes, np.concatenate([encoder.labels(y[rows]) for rows in batches]))


@pytest.mark.parametrize("options", [{}, {"bits": 6, "drop": "a", "keep": "c"}, {"k": "auto"}, {"preset": "textbook"}])
def test_batches_rank_as_the_whole_does(options):
    coded = in_batches(Encoder.fit(X, y, Options(**options)), X, y)
    assert rank(coded, None, **options) == rank(X, y, **options)


def test_a_measurement_keeps_its_bins():
    with pytest.warns(NibblemiWarning, match="continuous"):
        assert rank(in_batches(Encoder.fit(X, X["b"], Options()), X, X["b"]), None) == rank(X, X["b"])


@pytest.mark.parametrize("known", [None, ["ok"] * 400])
def test_declared_classes_need_no_rows_and_keep_their_order(known):
    encoder = Encoder.fit(X, known, Options(), classes=("ok", "fault"))
    assert encoder.labels(["fault", "ok", "ok"]).tolist() == [1, 0, 0]
    assert encoder.codes(X)[:, 1].tolist() == pd.qcut(X["b"], 4, labels=False).tolist()


def test_whole_numbers_name_the_same_class_in_any_type():
    encoder = Encoder.fit(X, None, Options(), classes=(5.0, 1))
    assert encoder.labels([1.0, 5.0]).tolist() == encoder.labels(np.array([1, 5], np.int8)).tolist() == [1, 0]


def test_what_does_not_match_is_named():
    encoder = Encoder.fit(X, y, Options())
    with pytest.raises(DataError, match="'worn' is not one of the classes: 'fault', 'ok'"):
        encoder.labels(["ok", "worn"])
    with pytest.raises(DataError, match="column 'b' where the bins were made for 'a'"):
        encoder.codes(X[["b", "a", "c", "d", "site"]])
    with pytest.raises(OptionError, match="coded with bins=4"):
        rank(in_batches(encoder, X, y), None, bins=8)
    with pytest.raises(OptionError, match="list the classes"):
        Encoder.fit(X, None, Options())
    with pytest.raises(OptionError, match="different labels"):
        Encoder.fit(X, None, Options(), classes=("ok", "ok"))
