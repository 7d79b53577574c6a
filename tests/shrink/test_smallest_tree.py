"""Binary splits, pruning to a number of leaves, and the search among the methods."""

import json
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import recall_score
from sklearn.tree import DecisionTreeClassifier

import nibblemi
from nibblemi import C45Classifier, OptionError, ValueSelector
from support import public_set, run

BINARY = {"binary": True, "bins": 254, "confidence": None}


def noisy_sum(seed, rows):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 8))
    return X, X[:, :4].sum(axis=1) + rng.normal(size=rows) > 0


@pytest.mark.parametrize("seed", range(5))
def test_the_first_threshold_is_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(40, size=(2000, 5))
    y = np.digitize(X[:, seed] + rng.normal(0, 6, 2000), [12, 25])
    peer = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(X, y)
    assert C45Classifier(max_leaves=2, **BINARY).fit(X, y).predict_proba(X) == pytest.approx(
        peer.predict_proba(X), abs=1e-4
    )


def test_one_category_is_split_from_the_rest_and_a_gap_takes_both_branches():
    X = pd.DataFrame({"mode": list("abcd") * 10})
    model = C45Classifier(**BINARY).fit(X, X["mode"] == "b")
    assert model.n_leaves_ == 2
    assert model.predict_proba(pd.DataFrame({"mode": ["a", "b", "d", None]}))[:, 1].tolist() == [0, 1, 0, 0.25]


def test_binary_splits_find_an_xor_and_ignore_empty_and_constant_columns():
    X = np.array([[a, b, 7, np.nan] for a, b in product((0, 1), repeat=2)] * 10)
    y = X[:, 0] != X[:, 1]
    assert C45Classifier(**BINARY).fit(X, y).score(X, y) == 1
    assert C45Classifier(**BINARY).fit(sparse.csr_array(X), y).n_leaves_ == 4
    # Its tests pay only together.
    assert C45Classifier(max_leaves=3, **BINARY).fit(X, y).n_leaves_ == 1


@pytest.mark.parametrize("shape", [BINARY, {"bins": 3}])
def test_a_higher_limit_on_the_leaves_never_fits_worse(shape):
    X, y = noisy_sum(0, 2000)
    limits = [1, 2, 3, 5, 8, 13, 21, 10**6]
    models = [C45Classifier(max_leaves=limit, **shape).fit(X, y) for limit in limits]
    scores = [model.score(X, y) for model in models]
    assert all(model.n_leaves_ <= limit for model, limit in zip(models, limits, strict=True))
    assert scores == sorted(scores) and len(set(scores)) >= 6
    assert scores[-1] == C45Classifier(**shape).fit(X, y).score(X, y)


@pytest.mark.slow
def test_the_default_on_six_public_sets():
    sets = ("landsat", "wall_robot", "spambase", "splice", "waveform", "kr_vs_kp")
    mr, ar = np.mean([(result.mr, result.ar) for name in sets for result in [nibblemi.shrink(*public_set(name))]], 0)
    assert mr >= 0.78 and ar >= 0.97


@pytest.mark.slow
def test_the_winner_is_named_and_its_model_can_be_fitted_again():
    X, y = noisy_sum(1, 1500)
    result = nibblemi.shrink(X, y)
    assert result.method == "binary" and "comes from binary splits" in str(result)
    assert {one.method for one in result.tried} == {"binary", "prune", "p+vs"}
    assert np.array_equal(clone(result.model).fit(X, y).predict(X), result.model.predict(X))
    assert result.to_dict() == nibblemi.shrink(X, y, n_jobs=2).to_dict()


@pytest.mark.parametrize("min_ar", [0.9, 0.99])
@pytest.mark.slow
def test_a_tree_that_is_grown_only_as_far_as_needed_is_that_of_growing_it_all(min_ar):
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    y = np.digitize(X.sum(axis=1), [-0.7, 0.7])
    model = nibblemi.shrink(X, y, method="binary", min_ar=min_ar, cv=2).model
    assert np.array_equal(clone(model).fit(X, y).predict_proba(X), model.predict_proba(X))


@pytest.mark.filterwarnings("ignore:The small tree finds")
def test_an_ar_below_the_target_is_said():
    X = np.random.default_rng(0).integers(2, size=(1000, 2))
    # The second column matters in few of the training rows, and in all of the held-out ones.
    X[:800, 1] *= np.arange(800) % 20 == 0
    y, cv = X[:, 0] ^ X[:, 1], [(np.arange(800), np.arange(800, 1000))]
    missed, kept = (nibblemi.shrink(X, y, cv=cv, min_ar=min_ar) for min_ar in (0.9, 1))
    assert missed.ar < 0.6 and missed.to_dict()["misses_min_ar"] and "AR is below the target of 0.9" in str(missed)
    assert kept.ar == 1 and "target" not in str(kept)


@pytest.mark.slow
def test_the_commands_do_not_wait_for_scikit_learn_or_scipy(tmp_path):
    script = """
import sys
from nibblemi.cli.main import main
for line in ("shrink -o tree.h", "rsfs --draws 5", "sweep --bits 8", "plan --ram 2K"):
    main([*line.split(), "rows.csv"], standalone_mode=False)
assert not {"sklearn", "scipy"} & sys.modules.keys()
"""
    X, y = noisy_sum(0, 100)
    pd.DataFrame(X).add_prefix("c").assign(label=y).to_csv(tmp_path / "rows.csv", index=False)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)


def test_a_branch_for_each_category_wins_where_it_is_smaller():
    rng = np.random.default_rng(0)
    y = rng.integers(6, size=900)
    result = nibblemi.shrink(pd.DataFrame({"mode": np.array(list("abcdef"))[y]}), y)
    assert (result.method, result.model.n_leaves_, result.mr, result.ar) == (None, 6, 0, 1)
    assert "the whole tree" in str(result).splitlines()[-1]


@pytest.mark.parametrize("method", ["auto", "p+vs"])
@pytest.mark.slow
def test_a_rare_class_is_kept_though_one_leaf_would_keep_the_accuracy(method):
    rng = np.random.default_rng(0)
    X, y = rng.integers(8, size=(6000, 5)), np.zeros(6000, bool)
    y[(X[:, 1] == 7) & (X[:, 3] == 0)] = True
    assert y.mean() < 0.02
    assert recall_score(y, nibblemi.shrink(X, y, method=method).model.predict(X)) > 0.9


@pytest.mark.slow
def test_on_few_rows_the_reported_ar_holds_on_fresh_ones():
    fresh = noisy_sum(99, 5000)
    said, got = [], []
    for seed in range(12):
        X, y = noisy_sum(seed, 300)
        result = nibblemi.shrink(X, y)
        said.append(result.ar)
        got.append(result.model.score(*fresh) / C45Classifier().fit(X, y).score(*fresh))
    assert np.mean(got) >= max(0.97, np.mean(said) - 0.02)


@pytest.mark.parametrize(
    "options", [{"method": "binary", "eps": 2}, {"method": "prune", "metric": "gain"}, {"eps": 2, "min_ar": 0.9}]
)
def test_options_that_would_be_ignored(options):
    with pytest.raises(OptionError, match=list(options)[1]):
        nibblemi.shrink(*noisy_sum(0, 50), **options)


def test_folds_are_refused_where_they_would_be_ignored():
    with pytest.raises(OptionError, match="need eps='auto'"):
        ValueSelector(eps=2, cv=3).fit(*noisy_sum(0, 50))
    with pytest.raises(OptionError, match="shuffle has no effect"):
        nibblemi.shrink(*noisy_sum(0, 50), cv=[(np.arange(30), np.arange(30, 50))], shuffle=True)


@pytest.mark.slow
def test_command(tmp_path):
    result = json.loads(run("shrink", "example:wine", "--json", "--plot", tmp_path / "leaves.svg").stdout)
    assert result["method"] == "binary" and result["leaves"] < 10
    assert "binary splits" in (tmp_path / "leaves.svg").read_text()
    assert "comes from pruning" in run("shrink", "example:digits", "--method", "prune", "--folds", 3).stdout
    assert "also give -o" in run("shrink", "example:wine", "--samples", "int16", status=2).stderr


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_one_hot_labels_are_named_by_their_column(container):
    X = np.arange(100.0)[:, None]
    model = nibblemi.shrink(X, container(np.hstack([X < 50, X >= 50]).astype(int))).model
    assert model.predict([[10], [90]]).tolist() == ["0", "1"]
