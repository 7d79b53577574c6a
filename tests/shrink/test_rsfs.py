import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from nibblemi import RSFS, DataError, NibblemiWarning, OptionError
from planted import drifting, noise, planted
from support import run


def small(rows=120):
    X = np.random.default_rng(0).normal(size=(rows, 8))
    y = np.arange(rows) % 2
    X[:, 5] += 2 * y
    return X, y


def quick(**parameters):
    return RSFS(**({} if parameters.get("method") == "paper" else {"draws": 30}) | parameters)


@pytest.mark.slow
def test_shifted_features_and_an_xor_pair_are_found():
    assert sum(RSFS(random_state=seed).fit(*planted(seed)).get_support()[:5].all() for seed in range(10)) >= 9


@pytest.mark.parametrize(("features", "seeds"), [(10, 20), (100, 8), (1000, 2)])
@pytest.mark.slow
def test_little_is_kept_of_pure_noise(features, seeds):
    kept = [RSFS(draws=100, random_state=seed).fit(*noise(seed, features)).get_support() for seed in range(seeds)]
    assert np.mean(kept) <= 0.02


@pytest.mark.slow
def test_the_papers_rule_stops_at_a_thousand_and_keeps_noise():
    fits = [RSFS(method="paper").fit(*noise(seed, 10)) for seed in range(5)]
    assert all(fit.n_iter_ % 1000 == 0 and fit.threshold_ == pytest.approx(2.3263, abs=1e-4) for fit in fits)
    assert np.mean([fit.get_support() for fit in fits]) > 0.2
    assert RSFS(method="paper").fit(*small()).relevance_.argmax() == 5


def test_reaching_the_cap_is_a_notice():
    with pytest.warns(NibblemiWarning, match="not settled after 120"):
        assert RSFS(method="paper", max_iter=120).fit(*small()).n_iter_ == 120


@pytest.mark.parametrize("names", [(-1, 1), (1, 5), ("idle", "running"), (False, True), (0.5, 1e9)])
def test_any_label_values(names):
    X, y = small()
    assert np.array_equal(quick().fit(X, np.array(names)[y]).relevance_, quick().fit(X, y).relevance_)


class WeightedNeighbours(ClassifierMixin, BaseEstimator):
    def __init__(self, k):
        self.k = k

    def fit(self, X, y):
        self.search_, self.y_ = NearestNeighbors(n_neighbors=self.k).fit(X.astype(float)), y
        return self

    def predict(self, X):
        near = self.y_[self.search_.kneighbors(X.astype(float))[1]]
        votes = (near[:, :, None] == near[:, None, :]).sum(axis=2) / np.bincount(self.y_)[near]
        return near[np.arange(len(X)), votes.argmax(axis=1)]


@pytest.mark.parametrize(("k", "rows", "features"), [(1, 40, 3), (3, 700, 30), (6, 90, 90)])
@pytest.mark.slow
def test_the_built_in_knn_agrees_with_scikit_learns_neighbours(k, rows, features):
    rng = np.random.default_rng(k)
    X, y = rng.normal(size=(rows, features)), rng.choice(3, rows, p=[0.6, 0.3, 0.1])
    how = {"draws": 2, "n_dummies": 5, "cv": 2}
    assert RSFS(n_neighbors=k, **how).fit(X, y).relevance_ == pytest.approx(
        RSFS(WeightedNeighbours(k), **how).fit(X, y).relevance_
    )


def test_any_classifier_is_seeded():
    first, again = (RSFS(ExtraTreesClassifier(2), draws=10, n_dummies=8).fit(*small()) for _ in range(2))
    assert first.relevance_.argmax() == 5
    assert np.array_equal(first.relevance_, again.relevance_)


@pytest.mark.parametrize("method", ["calibrated", "paper"])
@pytest.mark.slow
def test_the_result_depends_on_the_seed_and_not_on_threads(method):
    one, two, other = (quick(method=method, **how).fit(*small()) for how in ({}, {"n_jobs": 2}, {"random_state": 1}))
    assert np.array_equal(one.relevance_, two.relevance_)
    assert not np.array_equal(one.relevance_, other.relevance_)


@pytest.mark.slow
def test_groups_expose_channels_that_only_drift():
    sets = [drifting(seed, 6) for seed in range(10)]
    leaky = np.array([quick(shuffle=True).fit(X, y).get_support() for X, y, _ in sets])
    honest = np.array([RSFS(draws=100).fit(*data).get_support() for data in sets])
    assert leaky[:, 1:6].mean() > 0.8
    assert honest[:, 0].sum() >= 9 and honest[:, 1:6].mean() <= 0.1
    assert quick(cv=GroupKFold(3)).fit(*sets[0]).n_folds_ == 3


def test_a_class_in_one_group_is_given_by_its_name():
    X, y = small()
    with pytest.warns(NibblemiWarning, match="held out: idle"):
        quick().fit(X, np.array(["idle", "busy"])[y], groups=y * np.arange(120) % 4)


def test_a_rare_class_survives_the_row_limit():
    X, y = np.random.default_rng(0).normal(size=(20_000, 6)), np.arange(20_000) % 500 == 0
    X[:, 2] += 3 * y
    fit = quick(max_rows=200).fit(X, y)
    assert fit.relevance_.argmax() == 2 and fit.get_support()[2]


def test_text_gaps_infinity_and_constant_columns():
    X, y = small()
    frame = pd.DataFrame(
        {"flat": 1.0, "empty": np.nan, "tiny": X[:, 5] * 1e-200, "text": np.where(y, "a", "b"), "noise": X[:, 0]}
    )
    frame.loc[[3, 4, 5], "tiny"] = [np.nan, -np.inf, np.inf]
    frame.loc[7, "text"] = None
    fit = quick().fit(frame, y)
    assert fit.get_feature_names_out().tolist() == ["tiny", "text"]
    assert np.isfinite(fit.relevance_).all()


def test_sparse_matrix():
    X, y = small()
    X[X < 1] = 0
    X[:, 0] += 1e5
    assert quick().fit(sparse.csr_array(X), y).relevance_ == pytest.approx(quick().fit(X, y).relevance_, abs=0.02)


@pytest.mark.parametrize(
    "parameters",
    [{"method": "fast"}, {"draws": 0}, {"n_dummies": 1}, {"cutoff": 1}, {"estimator": "knn"}, {"random_state": -1}],
)
def test_bad_parameters_are_named(parameters):
    with pytest.raises(OptionError, match=next(iter(parameters))):
        RSFS(**parameters).fit(*small())


@pytest.mark.parametrize(
    "parameters",
    [{"draws": 5, "method": "paper"}, {"tol": 0.1}, {"n_neighbors": 5, "estimator": ExtraTreesClassifier()}],
)
def test_parameters_that_would_be_ignored(parameters):
    with pytest.raises(OptionError, match=f"{next(iter(parameters))} .* no effect"):
        RSFS(**parameters).fit(*small())


def test_the_shortlist_is_the_shortest_run_near_the_best_score():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 2
    X = rng.normal(size=(600, 30)) + y[:, None] * np.r_[np.full(27, 0.7), 3, 3, 3]
    fit = RSFS(draws=100).fit(X, y)
    kept = np.argsort(-fit.relevance_)[: fit.get_support().sum()]
    assert len(kept) > 2 * len(fit.shortlist_) > 0
    assert fit.shortlist_.tolist() == kept[: len(fit.shortlist_)].tolist()

    scaled, folds = StandardScaler().fit_transform(X), StratifiedKFold(5)
    expected = {
        count: cross_val_score(KNeighborsClassifier(3), scaled[:, kept[:count]], y, cv=folds).mean()
        for count in fit.scores_
    }
    assert fit.scores_ == pytest.approx(expected)
    assert len(fit.shortlist_) == min(n for n in expected if expected[n] >= max(expected.values()) - 0.005 - 1e-9)


@pytest.mark.slow
def test_a_long_shortlist_ends_just_where_the_score_is_reached():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 2
    fit = RSFS(draws=100).fit(rng.normal(size=(600, 40)) + 0.9 * y[:, None], y)
    count, needed = len(fit.shortlist_), max(fit.scores_.values()) - 0.005
    assert count > 10 and fit.scores_[count - 1] < needed <= fit.scores_[count]


@pytest.mark.filterwarnings("ignore:The labels come in")
@pytest.mark.slow
def test_recordings_without_group_names_expose_drift_too():
    kept = np.array([RSFS(draws=100).fit(*drifting(seed, 6)[:2]).get_support() for seed in range(6)])
    assert kept[:, 0].sum() >= 5 and kept[:, 1:6].mean() <= 0.15


def test_hopeless_data():
    with pytest.raises(DataError, match="constant"):
        RSFS().fit(np.ones((20, 3)), np.arange(20) % 2)
    with pytest.raises(DataError, match="up to 100,000"):
        RSFS().fit(sparse.csr_array((20, 100_001)), np.arange(20) % 2)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([RSFS(draws=5, n_dummies=5, cv=2), RSFS(method="paper", max_iter=100, cv=2)])
@pytest.mark.slow
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
def test_command(tmp_path):
    X, y, groups = drifting(0, 6)
    path, plot = tmp_path / "takes.csv", tmp_path / "plot.svg"
    frame = pd.DataFrame(X).add_prefix("c").rename(columns={"c0": "$\\bad{$\x1b[2J"})
    frame.assign(take=groups, label=y).to_csv(path, index=False)
    result = json.loads(run("rsfs", path, "--groups", "take", "--draws", 50, "--json", "--plot", plot).stdout)
    assert result["features"] == 16
    assert result["ranking"][0] | {"relevance": 0, "name": ""} == {
        "index": 0,
        "name": "",
        "relevance": 0,
        "kept": True,
        "agreement": 1,
    }
    assert "<svg" in plot.read_text()
    text = run("rsfs", path, "--groups", "take", "--draws", 50).stdout
    assert text.startswith("Shortlist of") and result["shortlist"][0]["index"] == 0
    assert "5 of 5" in text and "\x1b" not in text
    assert "c15" in run("rsfs", path, "--method", "paper", "--all").stdout
    assert ".png" in run("rsfs", path, "--plot", tmp_path / "plot.bmp", status=2).stderr


@pytest.mark.slow
def test_only_and_drop_keep_the_indices_of_the_file(tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 5)), columns=list("abcde"))
    y, path = X["d"] > 0, tmp_path / "rows.csv"
    X.assign(a=X["d"], label=y).to_csv(path, index=False)
    ranking = json.loads(run("rsfs", path, "--drop", "a,c", "--draws", 50, "--json").stdout)["ranking"]
    assert {one["name"]: one["index"] for one in ranking} == {"b": 1, "d": 3, "e": 4}
    assert (ranking[0]["name"], ranking[0]["kept"]) == ("d", True)
    assert "kept 1 of 1 feature\n" in run("rsfs", path, "--only", "d", "--draws", 50).stdout
    assert "no feature column matches" in run("rsfs", path, "--drop", "z", status=2).stderr
    for method in ("calibrated", "paper"):
        assert not quick(method=method, drop="d").fit(X, y).get_support()[3]
