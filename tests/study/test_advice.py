"""Which score a study uses, and when it recommends nothing."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB

import nibblemi
from support import run

QUICK = {"bits": 8, "rule": "rescale", "seeds": 1}
pytestmark = pytest.mark.filterwarnings("ignore:The target looks continuous")


def rare_faults(rows, faults):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(rows, 8)), random.permutation(rows) < faults
    X[:, 3] += 5 * y
    return X, y


def measurement():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 10))
    return X, 100 + 5 * X[:, 2] + 5 * X[:, 6] + 10 * random.normal(size=600)


@pytest.mark.slow
def test_unequal_classes_get_balanced_accuracy(graded):
    data = rare_faults(2000, 40)
    study, plan = nibblemi.sweep(*data, k=1, **QUICK), nibblemi.plan(*data, k=1, ram="2K", seeds=1)
    assert study.score_name == plan.score_name == "balanced accuracy"
    assert study.baselines.commonest_class == 0.5 and study.baselines.exact["mrmr"] > 0.95
    assert nibblemi.sweep(*data, balanced=False, **QUICK).baselines.commonest_class == 0.98
    assert nibblemi.sweep(*graded, **QUICK).score_name == "accuracy"


@pytest.mark.slow
def test_a_rare_class_survives_every_limit_on_rows():
    with pytest.warns(nibblemi.NibblemiWarning, match="measured on"):
        study = nibblemi.sweep(*rare_faults(60_000, 30), k=1, max_rows=10_000, criterion="mrmr", **QUICK)
    assert study.baselines.exact["mrmr"] > 0.9 and study.beats_baselines


def test_a_measured_target_gets_scikit_learns_r2():
    X, y = measurement()
    study = nibblemi.sweep(X, y, estimator=LinearRegression(), cv=KFold(4), **QUICK)
    assert study.score_name == "R²"
    expected = r2_score(y, cross_val_predict(LinearRegression(), X, y, cv=KFold(4)))
    assert study.baselines.all_features == pytest.approx(expected, abs=1e-5)
    assert nibblemi.sweep(X, y, estimator=GaussianNB(), **QUICK).score_name == "accuracy"
    with pytest.raises(nibblemi.OptionError, match="balanced applies to classes"):
        nibblemi.plan(X, y, ram="2K", balanced=True)


@pytest.mark.parametrize("estimator", ["knn", "tree", "logistic", "forest"])
@pytest.mark.slow
def test_named_estimators_find_a_weak_signal_in_a_measurement(estimator):
    X, y = measurement()
    study = nibblemi.sweep(X[:, [2, 3, 4, 6]], y, k=2, estimator=estimator, cv=3, criterion="mrmr", **QUICK)
    # A third of the variance can be explained.
    assert 0.15 < study.baselines.exact["mrmr"] < 0.4
    assert study.baselines.commonest_class == pytest.approx(0, abs=0.01)
    assert "R²" in study.recommendation and study.beats_baselines


def test_the_spread_is_that_of_scikit_learns_folds(graded):
    X, y = graded[0].iloc[:, :3], graded[1]
    study = nibblemi.sweep(X, y, k=3, estimator=GaussianNB(), cv=KFold(4), **QUICK)
    expected = cross_val_score(GaussianNB(), X, y, cv=KFold(4))
    assert study.results[0].fold_accuracies == pytest.approx(expected)
    assert study.results[0].spread == study.baselines.spread["all_features"] == pytest.approx(expected.std(ddof=1))
    assert f"{expected.mean():.3f}    {expected.std(ddof=1):.3f}" in str(study)


def test_cmim_is_tried_beside_mrmr_and_wins_where_useful_features_overlap():
    random = np.random.default_rng(0)
    X, (a, b, shared) = random.normal(size=(1500, 12)), random.integers(2, size=(3, 1500))
    X[:, 0], X[:, 9], y = 2 * a + shared, 2 * b + shared, 2 * a + b
    X[:, 1] += a + b
    study = nibblemi.sweep(X, y, k=2, bits=16, rule="rescale")
    assert list(study.references) == ["mrmr", "cmim"]
    assert study.criterion == "cmim" and sorted(nibblemi.rank(X, y, **study.options).indices) == [0, 9]


@pytest.mark.slow
def test_a_default_criterion_that_no_device_can_run_is_left_out():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(2000, 3)), [f"c{label}" for label in random.integers(100, size=2000)]
    with pytest.warns(nibblemi.NibblemiWarning, match="cmim was left out"):
        assert list(nibblemi.sweep(X, y, bins=40, binning="frequency", **QUICK).references) == ["mrmr"]


@pytest.mark.parametrize(("shift", "reason"), [(0, "the commonest class"), (4, "as many random features")])
@pytest.mark.slow
def test_nothing_is_recommended_if_the_picks_do_not_beat_the_baselines(shift, reason, tmp_path):
    random = np.random.default_rng(0)
    y = random.integers(2, size=500)
    X = random.normal(size=(500, 8)) + shift * y[:, None]
    study = nibblemi.sweep(X, y, **QUICK)
    last = str(study).splitlines()[-1]
    assert last.startswith("No recommendation") and reason in last and " best\n" not in str(study)
    with pytest.warns(nibblemi.NibblemiWarning, match="No recommendation"):
        assert study.options["bits"] == 8
    assert reason in nibblemi.plan(X, y, ram="2K", seeds=1).cautions[-1]

    pd.DataFrame(X).add_prefix("c").assign(label=y).to_csv(tmp_path / "rows.csv", index=False)
    command = ("sweep", tmp_path / "rows.csv", "--bits", 8, "--rule", "rescale", "--seeds", 1)
    assert run(*command, "--report", tmp_path / "r.html").stdout.splitlines()[-1] == last
    assert "nibblemi rank" not in (tmp_path / "r.html").read_text()
    assert json.loads(run(*command, "--json").stdout)["command"] is None


def test_the_preset_reaches_every_ranking_and_chance_picks_are_marked():
    X, y = rare_faults(2000, 100)
    X[:, 4] = X[:, 3] + 0.01 * X[:, 4]
    studies = [nibblemi.sweep(X, y, k=3, preset=preset, criterion="mrmr", **QUICK) for preset in (None, "textbook")]
    for study, preset in zip(studies, (None, "textbook"), strict=True):
        expected = nibblemi.rank(X, y, k=3, preset=preset)
        assert (study.references["mrmr"].indices, study.references["mrmr"].scores) == (
            expected.indices,
            expected.scores,
        )
        assert study.results[0].setting.options.get("preset") == preset
    assert studies[0].references["mrmr"].indices != studies[1].references["mrmr"].indices
    assert f"{studies[0].references['mrmr'].names[2]} (chance)" in str(studies[0])
