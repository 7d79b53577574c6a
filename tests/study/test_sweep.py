import csv
import json
import shlex

import joblib
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import balanced_accuracy_score, mutual_info_score
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import nibblemi
from support import public_set, run

QUICK = {"bits": 8, "rule": "rescale", "seeds": 1, "criterion": "mrmr"}


def by_hand(X, y, model, folds, **options):
    """Out-of-fold predictions, with `rank` on each fold's training rows."""
    predicted = np.empty_like(y)
    for train, test in folds.split(X, y):
        picks = nibblemi.rank(X.iloc[train], y[train], **options).support
        predicted[test] = model.fit(X.iloc[train, picks], y[train]).predict(X.iloc[test, picks])
    return predicted


@pytest.mark.slow
def test_each_setting_is_what_rank_gives(graded):
    rules = ["rescale", "rescale+16", "compact", "sample", "halve", "halve-cell", "paper"]
    study = nibblemi.sweep(*graded, bits=[4, 7], rule=rules, criterion=["mrmr", "jmi"], ram="2K", seeds=3, k=4, seed=5)
    assert len(study.results) == 2 * (5 * 2 + 1) + 2  # compact does not run jmi
    for result in study.results:
        options = result.setting.options
        exact = nibblemi.rank(*graded, k=4, criterion=result.setting.job.criterion).indices
        rankings = [nibblemi.rank(*graded, **options | {"seed": seed}) for seed in (5, 6, 7)]
        overlaps = [len(set(ranking.indices) & set(exact)) / 4 for ranking in rankings]
        assert result.agreement.overlap == pytest.approx(np.mean(overlaps))
        assert result.agreement.least_overlap == min(overlaps)
        assert result.agreement.order_agreement == pytest.approx(
            np.mean([np.equal(r.indices, exact) for r in rankings])
        )
        assert result.setting.job.ram_bytes == rankings[0].ram_bytes


def test_error_and_ranks_against_scikit_learn():
    random = np.random.default_rng(2)
    y = random.integers(2, size=2000)
    X = np.where(random.random((2000, 8)) < np.linspace(0.5, 0.2, 8), y[:, None], random.integers(4, size=(2000, 8)))
    agreement = nibblemi.sweep(X, y, bits=4, rule="rescale", seeds=1, k=3).results[0].agreement
    small = nibblemi.rank(X, y, bits=4, k=3)
    picks = small.indices
    relevance = [mutual_info_score(X[:, j], y) / np.log(2) for j in picks]
    redundancy = [
        sum(mutual_info_score(X[:, j], X[:, w]) for w in picks[:at]) / max(at, 1) / np.log(2)
        for at, j in enumerate(picks)
    ]
    assert agreement.relevance_error == pytest.approx(np.abs(np.subtract(small.relevance, relevance)).mean())
    assert agreement.redundancy_error == pytest.approx(np.abs(np.subtract(small.redundancy, redundancy)).mean())
    exact = nibblemi.rank(X, y, k=3).indices
    assert agreement.ranks == [small.indices.index(j) + 1 if j in small.indices else None for j in exact]


def test_accuracy_is_that_of_scikit_learn_on_raw_values(graded):
    X, y = graded[0], (graded[1] > 0).astype(int)
    study = nibblemi.sweep(X, y, k=3, bits=4, rule="halve", balanced=False)
    model, folds = make_pipeline(StandardScaler(), KNeighborsClassifier(3)), StratifiedKFold(5)
    for measured, options in [
        (study.baselines.exact["mrmr"], {"k": 3}),
        (study.baselines.all_features, {"k": 12}),
        (study.results[0].accuracy, {"k": 3, "bits": 4, "overflow": "halve"}),
        (study.curve.picked["mrmr"][study.curve.k.index(5)], {"k": 5}),
    ]:
        assert measured == pytest.approx(np.mean(by_hand(X, y, model, folds, **options) == y), abs=0.002)
    assert study.baselines.commonest_class == pytest.approx(np.mean(y))


def test_own_estimator_splitter_and_balanced_accuracy(graded):
    X, y = graded[0], (graded[1] > 0).astype(int)
    study = nibblemi.sweep(X, y, k=3, estimator=GaussianNB(), cv=KFold(3), balanced=True, **QUICK)
    expected = balanced_accuracy_score(y, by_hand(X, y, GaussianNB(), KFold(3), k=3))
    assert study.baselines.exact["mrmr"] == pytest.approx(expected)
    assert study.baselines.commonest_class == 0.5


@pytest.mark.parametrize("estimator", ["tree", "forest", "logistic"])
@pytest.mark.slow
def test_named_estimators_learn(graded, estimator):
    X, y = graded
    study = nibblemi.sweep(X.iloc[:300, [0, 1, 11]], y[:300], estimator=estimator, cv=2, **QUICK)
    assert study.baselines.exact["mrmr"] > 0.6


@pytest.mark.slow
def test_selection_inside_folds_finds_nothing_in_noise():
    random = np.random.default_rng(3)
    X, y = random.normal(size=(80, 600)), np.arange(80) % 2
    study = nibblemi.sweep(X, y, estimator=GaussianNB(), **QUICK)
    leaked = X[:, nibblemi.rank(X, y).indices]
    assert np.mean(by_hand(pd.DataFrame(leaked), y, GaussianNB(), StratifiedKFold(5)) == y) > 0.7
    assert study.baselines.exact["mrmr"] < 0.6
    assert "commonest class" in str(study)


def test_default_folds_do_not_leak_between_neighbouring_rows():
    random = np.random.default_rng(4)
    y = np.repeat(np.arange(40) % 2, 30)
    X = np.repeat(random.normal(size=(40, 8)), 30, axis=0) + random.normal(0, 0.01, (1200, 8))
    assert nibblemi.sweep(X, y, **QUICK).baselines.exact["mrmr"] < 0.75
    assert nibblemi.sweep(X, y, shuffle=True, **QUICK).baselines.exact["mrmr"] > 0.99


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        assert np.isfinite(X).all()
        assert X.max() > 1000 or set(np.unique(X)) <= {0, 1}
        return self

    def predict(self, X):
        return np.zeros(len(X), int)


def test_text_missing_and_infinite_cells_carry_their_information():
    random = np.random.default_rng(5)
    y = random.integers(4, size=400)
    X = pd.DataFrame(
        {
            "word": np.where(y % 2, random.choice(["a", "c"], 400), random.choice(["b", None], 400)),
            "gaps": np.where(y // 2, np.nan, random.choice([2e3, 3e3, np.inf, -np.inf], 400)),
            "empty": np.nan,
            "noise": random.normal(1e300, 1e299, 400),
        }
    )
    assert nibblemi.sweep(X, y, **QUICK).baselines.exact["mrmr"] == 1
    assert nibblemi.sweep(X, y, estimator=Spy(), **QUICK).baselines.exact["mrmr"] == pytest.approx(np.mean(y == 0))


@pytest.mark.parametrize("most_dense", [0, 10**6])
@pytest.mark.slow
def test_sparse_equals_dense(graded, monkeypatch, most_dense):
    monkeypatch.setattr("nibblemi.study.problem.MOST_DENSE_CODES", most_dense)
    X = graded[0].to_numpy() * (graded[0].to_numpy() > 1.5)
    dense, sparse = (nibblemi.sweep(form, graded[1], **QUICK).to_dict() for form in (X, scipy.sparse.csr_array(X)))
    assert sparse["results"][0].pop("ranks") == dense["results"][0].pop("ranks")
    for key in ("overlap", "relevance_error", "accuracy", "ram_bytes"):
        assert sparse["results"][0][key] == pytest.approx(dense["results"][0][key])
    assert (sparse["curve"], sparse["baselines"]) == (dense["curve"], dense["baselines"])


def test_floor_is_high_for_clear_signal_and_low_for_noise(graded):
    X, y = graded
    assert nibblemi.sweep(X[["f0", "f1", "f10", "f11"]], y, **QUICK | {"criterion": "mim"}).baselines.floor["mim"] == 1
    noise = np.random.default_rng(6).normal(size=(300, 100))
    assert nibblemi.sweep(noise, y[:300], **QUICK).baselines.floor["mrmr"] < 0.6


def test_recommendation_is_the_least_ram_that_is_as_good(graded):
    study = nibblemi.sweep(*graded, criterion="mrmr", k=3)
    base = study.baselines
    good = [
        result.setting.job.ram_bytes
        for result in study.results
        if result.accuracy >= base.exact["mrmr"] - 0.01 and result.agreement.overlap >= base.floor["mrmr"] - 0.05
    ]
    assert 0 < len(good) < len(study.results)
    assert nibblemi.rank(*graded, **study.options).ram_bytes == min(good)
    assert study.recommendation.startswith("Use ")


@pytest.mark.slow
def test_nothing_is_recommended_when_nothing_is_good():
    with pytest.warns(nibblemi.NibblemiWarning, match="single unbroken run"):
        study = nibblemi.sweep(*public_set("spambase"), bits=4, rule="halve", seeds=1, cv=2)
    assert study.recommendation.startswith("No setting tried")


@pytest.mark.slow
def test_thinning_says_so_and_leaves_the_rankings_on_all_rows(graded):
    with pytest.warns(nibblemi.NibblemiWarning, match=r"measured on 30\d of the 1,200 rows"):
        thin = nibblemi.sweep(*graded, max_rows=300, bits=6, rule="halve")
    full = nibblemi.sweep(*graded, bits=6, rule="halve")
    assert (thin.rows, thin.validated_rows // 10) == (1200, 30)
    assert (thin.results[0].agreement, thin.baselines.floor) == (full.results[0].agreement, full.baselines.floor)
    assert thin.results[0].accuracy == pytest.approx(full.results[0].accuracy, abs=0.1)


def test_keep_and_drop_reach_the_results(graded):
    study = nibblemi.sweep(*graded, keep="f11", drop="f0", k=3, **QUICK).to_dict()
    expected = nibblemi.rank(*graded, keep="f11", drop="f0", k=3)
    assert [pick["index"] for pick in study["references"]["mrmr"]] == expected.indices
    assert nibblemi.rank(*graded, **study["recommended"]["options"]).names[0] == "f11"


@pytest.mark.slow
def test_same_result_with_threads_and_on_a_dask_cluster():
    from distributed import Client, LocalCluster

    data = public_set("optdigits")
    expected = nibblemi.sweep(*data, bits=[4, 8], seeds=2, n_jobs=2).to_dict()
    # Even with no dashboard, the scheduler would serve its health checks on the fixed port 8787.
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet)
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        assert nibblemi.sweep(*data, bits=[4, 8], seeds=2).to_dict() == expected
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bits": [3]}, "bits must be"),
        ({"bits": 64}, "4 to 16"),
        ({"bits": []}, "at least one"),
        ({"rule": "round"}, "no rule 'round'"),
        ({"criterion": "disr"}, "needs bits=64"),
        ({"seeds": 0}, "seeds must be"),
        ({"k": "auto"}, "k as a number"),
        ({"estimator": "svm"}, "estimator must be"),
        ({"estimator": KNeighborsRegressor()}, "estimator must be"),
        ({"layout": "pairs"}, "no option 'layout'"),
        ({"ram": "4K", "rule": "halve"}, "sample rule"),
        ({"sensors": {"gyro": "g*"}}, "sensor gyro: no feature column"),
        ({"bits": 8, "rule": "sample"}, "bits has no effect"),
        ({"rule": ["compact", "rescale"], "criterion": "cmim"}, "compact does not work with cmim"),
        ({"preset": "paper"}, "rule 'paper'"),
        ({"max_rows": -1}, "max_rows must be"),
    ],
)
def test_bad_options(graded, options, message):
    with pytest.raises(nibblemi.OptionError, match=message):
        nibblemi.sweep(*graded, **options)


@pytest.mark.slow
def test_command_writes_the_same_numbers_everywhere(tmp_path):
    arguments = ("sweep", "example:wine", "--bits", "4,8", "--bits", "12", "--rule", "rescale", "--seeds", "2")
    arguments += ("--criterion", "mrmr", "-k", "3")
    result = json.loads(run(*arguments, "--json", "--csv", tmp_path / "out.csv").stdout)
    with open(tmp_path / "out.csv", newline="") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    lines = run(*arguments).stdout.splitlines()
    assert [setting["bits"] for setting in result["results"]] == [4, 8, 12]
    for setting in result["results"]:
        assert float(rows[setting["name"]]["overlap"]) == pytest.approx(setting["overlap"], abs=1e-6)
        assert f"{setting['accuracy']:.3f}" in next(line for line in lines if line.startswith(setting["name"]))
    assert lines[-2:] == [result["recommendation"], f"  {result['command']}"]
    ranking = json.loads(run(*shlex.split(result["command"])[1:], "--json").stdout)
    assert ranking["ram_bytes"] == result["recommended"]["ram_bytes"]
