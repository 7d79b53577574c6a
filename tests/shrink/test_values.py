import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.pipeline import make_pipeline
from scipy.stats import entropy
from sklearn.utils.estimator_checks import parametrize_with_checks

import nibblemi
from nibblemi import C45Classifier, DataError, NibblemiWarning, OptionError, ValueSelector
from nibblemi.evaluation.folds import splits
from planted import drifting
from support import public_set, run

# The paper's feature f3: the value 2 in one row of class 1, the value 1 in classes 0, 1 and 1, and -1 in one class.
F3, CLASS = np.array([[2], [1], [1], [1], [-1]]), np.array([1, 0, 1, 1, 0])


def test_the_papers_worked_entropies():
    assert ValueSelector(eps=1).fit(F3, CLASS).weakness_[0] == pytest.approx([0, 0.918, 0], abs=5e-4)


def test_gain_is_floored_and_normalised():
    X, y = np.repeat([[0], [1], [2]], [4, 2, 6], axis=0), [0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1]
    before = entropy([10, 2], base=2)
    expected = [0, 1, 1 - max(before - entropy([5, 1], base=2), 0) / before]
    assert ValueSelector(eps=1, metric="gain").fit(X, y).weakness_[0] == pytest.approx(expected)
    weakness = ValueSelector(eps=1, metric="gain").fit(F3, CLASS).weakness_[0]
    assert weakness[1] == pytest.approx(
        1 - (entropy([2, 3], base=2) - entropy([1, 2], base=2)) / entropy([2, 3], base=2)
    )


@given(st.integers(0, 2**32 - 1), st.integers(2, 5), st.sampled_from(["pvs", "p+vs"]))
def test_the_papers_inequality(seed, classes, method):
    """Selection lowers the weighted entropy of the values."""
    rng = np.random.default_rng(seed)
    y = np.arange(60) % classes
    X = (y[:, None] + rng.integers(rng.integers(1, 5, size=3), size=(60, 3))).astype(float)
    selector = ValueSelector(method=method, eps=1, random_state=seed).fit(X, y)
    left = selector.fit_resample(X, y)[0] if len(selector.sample_indices_) else X[:0]
    before = after = 0
    for j in range(3):
        for level, value in enumerate(np.unique(X[:, j])):
            h, weight = selector.weakness_[j, level], np.sum(X[:, j] == value)
            assert h == pytest.approx(entropy(np.bincount(y[X[:, j] == value]), base=classes))
            before, after = before + weight * h, after + np.sum(left[:, j] == value) * h
    assert after <= before


@pytest.mark.slow
def test_the_fall_in_entropy_averages_what_the_paper_proves():
    """At eps = 1 it is the weighted sum of the squared entropies."""
    X = np.column_stack([F3, CLASS])  # The second column is never removed, so no row is dropped.
    fits = (ValueSelector(method="pvs", eps=1, random_state=seed).fit_resample(X, CLASS)[0] for seed in range(400))
    h = entropy([1, 2], base=2)
    assert np.mean([np.isnan(left[:, 0]).sum() * h for left in fits]) == pytest.approx(3 * h * h, rel=0.05)


def test_pvs_removes_a_value_everywhere_and_drops_empty_rows():
    left, labels = ValueSelector(method="pvs", eps=0.5).fit_resample(F3, CLASS)
    assert (left.tolist(), labels.tolist()) == ([[2], [-1]], [1, 0])


def test_p_plus_vs_draws_for_each_cell_and_then_each_row():
    y = np.arange(20_000) % 2
    X = np.column_stack([y, np.arange(20_000) // 2 % 2])
    left, _ = ValueSelector(eps=4).fit_resample(X, y)
    # A quarter of the useless cells go, and then half of the rows that lost one.
    assert len(left) / 20_000 == pytest.approx(1 - 1 / 8, abs=0.01)
    assert np.isnan(left).sum(axis=0) / 20_000 == pytest.approx([0, 1 / 8], abs=0.01)


def test_frames_keep_their_values_and_are_not_changed():
    X, y = public_set("splice")
    X = X.assign(number=np.arange(len(X)) % 7, flag=np.arange(len(X)) % 3 == 0, kind=X.iloc[:, 0].astype("category"))
    original, selector = X.copy(), ValueSelector(eps=3)
    left, labels = selector.fit_resample(X, pd.Series(y))
    assert X.equals(original) and left.index.equals(labels.index)
    assert ((left == X.iloc[selector.sample_indices_]) | left.isna()).all(axis=None)
    assert C45Classifier().fit(left, labels).score(X, y) > 0.85


def test_an_array_of_text():
    left, _ = ValueSelector(method="pvs", eps=1).fit_resample(np.array([["a", "c"], ["b", "c"]] * 2), [0, 1, 0, 1])
    assert left[0, 0] == "a" and np.isnan(left[0, 1])


@pytest.mark.parametrize(("binning", "metric"), [("frequency", "entropy"), ("width", "entropy"), ("mdl", "gain")])
@pytest.mark.slow
def test_in_a_pipeline(binning, metric):
    X, y = public_set("waveform")
    whole = C45Classifier(binning=binning).fit(X[:2500], y[:2500])
    steps = ValueSelector(binning=binning, metric=metric), C45Classifier(binning=binning)
    small = make_pipeline(*steps).fit(X[:2500], y[:2500])
    assert small[-1].n_leaves_ < 0.7 * whole.n_leaves_
    assert small.score(X[2500:], y[2500:]) > 0.93 * whole.score(X[2500:], y[2500:])


def test_nothing_is_removed_if_no_eps_keeps_the_accuracy():
    X, y = public_set("hypothyroid")
    selector = ValueSelector(min_ar=1.5)
    assert selector.fit_resample(X[:500], y[:500])[0].equals(X[:500])
    assert selector.eps_ == np.inf


@pytest.mark.slow
def test_p_plus_vs_halves_the_tree_and_keeps_the_accuracy():
    result = nibblemi.shrink(*public_set("wall_robot"), method="p+vs")
    assert result.mr >= 0.55 and result.ar >= 0.96
    assert result.mr == pytest.approx(
        1 - sum(f.leaves for f in result.folds) / sum(f.original_leaves for f in result.folds)
    )
    assert result.harmonic_mean == pytest.approx(2 / (1 / result.mr + 1 / result.ar))


@pytest.mark.filterwarnings("ignore:The small tree")
@pytest.mark.parametrize("method", ["auto", "p+vs"])
@pytest.mark.slow
def test_held_out_labels_do_not_choose_the_tree(method):
    X, y = public_set("waveform")
    X, y, cv = X[:900], y[:900], [(np.arange(600), np.arange(600, 900))]
    honest, spoilt = (
        nibblemi.shrink(X, labels, method=method, cv=cv).folds[0] for labels in (y, np.r_[y[:600], y[600:][::-1]])
    )
    assert (honest.eps, honest.leaves) == (spoilt.eps, spoilt.leaves)
    assert honest.accuracy > spoilt.accuracy + 0.2
    assert honest.original_accuracy == C45Classifier().fit(X[:600], y[:600]).score(X[600:], y[600:])


@pytest.mark.filterwarnings("ignore:The small tree")
@pytest.mark.slow
def test_groups_expose_a_channel_that_only_drifts():
    X, y, groups = drifting(0, 10)
    assert nibblemi.shrink(X[:, 1:6], y, shuffle=True).accuracy > 0.9
    # Ten recordings are ten guesses, so one draw says little.
    draws = (drifting(seed, 10) for seed in range(4))
    assert np.mean([nibblemi.shrink(X[:, 1:6], y, groups=groups).accuracy for X, y, groups in draws]) < 0.6
    with pytest.warns(NibblemiWarning, match="too few groups"):
        assert len(nibblemi.shrink(X[:240], y[:240], groups=groups[:240] // 2).folds) == 2


@pytest.mark.slow
def test_the_short_search_finds_the_eps_of_the_whole_curve_on_any_threads():
    X, y = public_set("wall_robot")
    result = nibblemi.shrink(X, y, method="p+vs", n_jobs=2)
    best = max((point for point in result.curve if point[2] >= 0.97), key=lambda point: point[1])
    assert ValueSelector().fit(X, y).eps_ == result.eps == best[0]
    assert result.to_dict() == nibblemi.shrink(X, y, method="p+vs").to_dict()


@pytest.mark.slow
def test_many_rows_choose_eps_on_a_sample_but_are_all_measured():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90_000, 3))
    y = X.sum(axis=1) + rng.normal(size=len(X)) > 0
    result = nibblemi.shrink(X, y, method="p+vs", bins=6)
    assert result.mr > 0.2 and result.ar > 0.96
    train, test = splits(y)[0]
    whole, first = C45Classifier(bins=6).fit(X[train], y[train]), result.folds[0]
    assert (first.original_leaves, first.original_accuracy) == (whole.n_leaves_, whole.score(X[test], y[test]))
    assert first.training_rows == len(ValueSelector(eps=first.eps, bins=6).fit(X[train], y[train]).sample_indices_)


@pytest.mark.slow
def test_only_and_drop_act_as_if_the_other_columns_were_not_there():
    X, y = public_set("wall_robot")
    rest = X.iloc[:, 11:20]
    result, expected = nibblemi.shrink(X, y, only=range(10, 20), drop=X.columns[10]), nibblemi.shrink(rest, y)
    assert result.to_dict() == expected.to_dict()
    assert np.array_equal(result.model.used_features_, expected.model.used_features_ + 11)
    assert np.array_equal(result.model.predict(X), expected.model.predict(rest))


@pytest.mark.slow
def test_losing_a_class_is_said():
    with pytest.warns(NibblemiWarning, match="under half as many"), pytest.warns(match="single leaf"):
        nibblemi.shrink(*public_set("kr_vs_kp"), eps=0.1)


def test_a_continuous_target_is_binned():
    X = np.random.default_rng(0).normal(size=(400, 2))
    with pytest.warns(NibblemiWarning, match="looks continuous"):
        result = nibblemi.shrink(X, 3 * X[:, 1], bins=4)
    assert len(result.model.classes_) == 4 and result.accuracy > 0.9


def test_bad_input():
    with pytest.raises(DataError, match="removes every row"):
        ValueSelector(eps=0.5).fit_resample(np.zeros((4, 1)), [0, 1, 0, 1])
    with pytest.raises(DataError, match="at most one training row"):
        nibblemi.shrink(F3[:3], [0, 0, 1], cv=2)
    for parameters in ({"eps": 0}, {"eps": "best"}, {"method": "vs"}, {"min_ar": 97}):
        with pytest.raises(OptionError, match=next(iter(parameters))):
            nibblemi.shrink(F3, CLASS, **parameters)


@parametrize_with_checks([ValueSelector(cv=2)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
def test_command(tmp_path):
    X, y, groups = drifting(0, 10)
    path = tmp_path / "takes.csv"
    pd.DataFrame(X).add_prefix("c").assign(take=groups, label=y).to_csv(path, index=False)
    result = json.loads(run("shrink", path, "--groups", "take", "--json", "--plot", tmp_path / "eps.png").stdout)
    expected = nibblemi.shrink(X, y, groups=groups)
    assert (result["mr"], result["ar"]) == (expected.mr, expected.ar)
    assert (tmp_path / "eps.png").read_bytes().startswith(b"\x89PNG")
    assert "group folds whose tree tests it" in run("shrink", path, "--groups", "take", "--eps", 7).stdout
    assert "of 1 feature." in run("shrink", path, "--only", "c0").stdout
    assert "eps" in run("shrink", path, "--eps", "nan", status=2).stderr
    assert "folder that exists" in run("shrink", path, "-o", tmp_path / "no/model.h", status=2).stderr
