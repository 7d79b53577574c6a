"""The sampler, scaler and nearest neighbours that the studies, RSFS and the trees share."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from nibblemi.evaluation.neighbours import classify, regress
from nibblemi.evaluation.sampling import RowSampler
from nibblemi.evaluation.scaling import Scaler


@pytest.mark.parametrize(
    ("options", "expected"), [({}, [90, 10, 1]), ({"least": 20}, [90, 20, 3]), ({"balanced": True}, [48, 48, 3])]
)
def test_a_sample_keeps_every_class_and_only_the_rows_given(options, expected):
    labels = np.tile(np.repeat([0, 1, 2], [900, 97, 3]), 2)
    drawn = RowSampler(np.arange(1000, 2000), labels, 100, **options).draw(np.random.default_rng(0))
    assert np.bincount(labels[drawn]).tolist() == expected
    assert drawn.min() >= 1000 and len(set(drawn)) == len(drawn)


@pytest.mark.parametrize("unit", [1e-300, 1, 1e300])
def test_scaling_is_scikit_learns_in_any_unit(unit):
    train, test = np.random.default_rng(0).normal(5, 2, (2, 50, 3))
    expected = StandardScaler().fit(train).transform(test)
    assert Scaler.fit(train * unit).transform(test * unit) == pytest.approx(expected, abs=1e-5)


def test_a_rare_flag_does_not_outweigh_other_columns():
    flag = (np.arange(100) == 0)[:, None].astype(float)
    assert np.ptp(Scaler.fit(flag).transform(flag)) == pytest.approx(2)


@pytest.mark.parametrize(("rows", "columns"), [(5, 1), (131, 7), (70, 40)])
def test_neighbours_are_scikit_learns(rows, columns):
    rng = np.random.default_rng(0)
    train, test = rng.normal(size=(2, rows, columns))
    values = rng.normal(size=rows)
    labels = (values > 0).astype(int)
    assert np.array_equal(classify(train, labels, test, 3)[0], KNeighborsClassifier(3).fit(train, labels).predict(test))
    assert regress(train, values, test, 4) == pytest.approx(KNeighborsRegressor(4).fit(train, values).predict(test))
