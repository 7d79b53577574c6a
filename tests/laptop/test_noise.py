import json

import numpy as np
import pandas as pd
import pytest
from scipy import signal, sparse, stats

from nibblemi import NibblemiWarning, OptionError, Options, rank
from nibblemi.exact import reference
from nibblemi.quantiser.encoding import encode
from nibblemi.ranking import Cut, ranking_of
from support import run


def planted(seed, kind):
    """Columns 0 to 4 carry the class, 5 to 9 are near copies of them, and 90 are noise."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(2000, 100))
    if kind == "causes":
        y = X[:, :5].sum(axis=1) + rng.normal(size=2000) > 0
    else:
        y = rng.integers(2, size=2000)
        X[:, :5] += np.outer(y, [1.5, 1.0, 0.8, 0.6, 0.4])
    X[:, 5:10] = X[:, :5] + 0.1 * X[:, 5:10]
    return X, y


@pytest.mark.parametrize("kind", ["causes", "effects"])
@pytest.mark.parametrize("options", [{}, {"bits": 8}, *({"criterion": name} for name in ("mim", "jmi", "cmim"))])
@pytest.mark.slow
def test_auto_keeps_the_planted_features_and_little_noise(kind, options):
    good = 0
    for seed in range(10):
        picks = np.array(rank(*planted(seed, kind), k="auto", **options).indices)
        good += len(picks) <= 10 and sum(picks >= 10) <= 1 and len(set(picks[picks < 10] % 5)) == 5
    assert good >= 9


@pytest.mark.parametrize("seed", range(10))
def test_auto_says_that_pure_noise_is_not_informative(seed):
    X, y = planted(seed, "effects")
    with pytest.warns(NibblemiWarning, match="Nothing is informative"):
        assert rank(X[:, 10:], y, k="auto").indices == []


def test_auto_keeps_a_feature_that_only_helps_beside_another():
    X = np.random.default_rng(0).integers(2, size=(500, 30))
    assert rank(sparse.csr_array(X), X[:, 3] ^ X[:, 17], k="auto", keep=3, criterion="jmi").indices == [3, 17]


def test_the_floor_is_where_theory_puts_the_best_of_all_shuffles():
    ranking = rank(*planted(0, "effects"), k=8, noise_floor=True)
    beaten_by_luck = 99 * 100 * stats.chi2.sf(2 * 2000 * np.log(2) * ranking.noise_floor, df=3)
    assert 0.02 < beaten_by_luck < 5
    assert [pick["below_noise_floor"] for pick in ranking.to_dict()["ranking"]] == [i >= 10 for i in ranking.indices]


def test_bins_fitted_to_the_labels_cannot_be_judged_by_shuffling():
    with pytest.raises(OptionError, match="mdl"):
        rank(*planted(0, "effects"), k="auto", binning="mdl")


def test_the_command_takes_both(tmp_path):
    X, y = planted(0, "causes")
    pd.DataFrame(X[:, :20]).add_prefix("f").assign(label=y).to_csv(tmp_path / "data.csv", index=False)
    result = json.loads(run("rank", tmp_path / "data.csv", "-k", "auto", "--noise-floor", "--json").stdout)
    assert sorted(pick["index"] % 5 for pick in result["ranking"]) == [0, 1, 2, 3, 4]
    assert 0 < result["noise_floor"] < 0.02


def weak_signal(seed, text_tells):
    """150 rows, with text of 30 levels."""
    rng = np.random.default_rng(seed)
    site = rng.integers(30, size=150)
    y = (site % 2) ^ (rng.random(150) < 0.1) if text_tells else rng.integers(2, size=150)
    return pd.DataFrame({"text": [f"site {n}" for n in site], "signal": rng.normal(size=150) + 0.8 * y}), y


@pytest.mark.filterwarnings("ignore:Nothing is informative")
@pytest.mark.parametrize("options", [{}, {"preset": "textbook"}])
@pytest.mark.slow
def test_random_text_does_not_hide_a_weak_signal_from_auto(options):
    picks = [rank(*weak_signal(seed, False), k="auto", **options).names for seed in range(40)]
    assert picks.count(["signal"]) >= 32
    assert sum("text" in names for names in picks) <= 1


def test_random_text_does_not_raise_the_floor_of_a_signal():
    for seed in range(10):
        both, alone = (rank(*weak_signal(seed, False), noise_floor=True, only=only) for only in ("*", "signal"))
        assert both.noise_floors[both.names.index("signal")] == alone.noise_floor


def test_text_of_many_levels_has_a_floor_of_its_own():
    X, y = weak_signal(0, True)
    both, alone = (rank(X, y, noise_floor=True, only=only) for only in ("*", "signal"))
    assert both.names == ["text", "signal"]
    assert both.noise_floors == [both.noise_floor, alone.noise_floor]
    assert both.noise_floor > 3 * alone.noise_floor


RUNS = {
    "regular": lambda rng: np.arange(2000) // 200 % 2,
    "irregular": lambda rng: np.searchsorted(np.sort(rng.integers(2000, size=29)), np.arange(2000)) % 3,
    "rare": lambda rng: np.isin(np.arange(2000) // 25, 10 * np.arange(8) + rng.integers(8, size=8)).astype(int),
}


def drifting(rng, memory, columns=20):
    """Random walks if `memory` is 1, else autoregressive noise."""
    return signal.lfilter([1], [1, -memory], rng.normal(size=(2000, columns)), axis=0)


@pytest.mark.parametrize("memory", [1, 0.9])
@pytest.mark.parametrize("runs", RUNS)
@pytest.mark.slow
def test_drift_does_not_pass_against_labels_in_runs_and_signals_do(runs, memory):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        y = RUNS[runs](rng)
        signals = [rng.normal(size=2000) + y, drifting(rng, 0.9, 1)[:, 0] + 5 * y]
        X = np.column_stack([*signals, drifting(rng, memory)])
        ranking = rank(X, y, k="all", noise_floor=True)
        above = {index for index, below in zip(ranking.indices, ranking.below_noise_floor, strict=True) if not below}
        for passed in (above, set(rank(X, y, k="auto").indices)):
            assert passed >= {0, 1}
            assert len(passed) <= 4


@pytest.mark.filterwarnings("error")
def test_independent_rows_that_are_sorted_by_class_lose_no_power():
    X, y = planted(0, "effects")
    order = np.argsort(y)
    assert rank(X[order], y[order], k="auto").indices == rank(X, y, k="auto").indices


@pytest.mark.parametrize("y", [np.arange(2000) // 1000, np.arange(2000) // 500 % 2, np.arange(2000) // 100 == 7])
def test_too_few_runs_get_a_notice(y):
    with pytest.warns(NibblemiWarning, match="too few runs"):
        rank(drifting(np.random.default_rng(0), 1), y, noise_floor=True)


def test_auto_names_drift_where_that_is_why_it_picks_nothing():
    with pytest.warns(NibblemiWarning, match="Nothing is informative.* by drift"):
        assert rank(drifting(np.random.default_rng(0), 1), np.arange(2000) // 200 % 2, k="auto").indices == []


@pytest.mark.parametrize("settings", [{"k": "auto"}, {"threshold": 0.03}, {"k": 30}])
def test_a_selection_may_stop_once_the_cut_is_known(settings):
    options = Options(**settings)
    coded = encode(*planted(0, "effects"), options)
    picks, cut = reference.select(coded, Options()), Cut(coded, options)
    prefixes = (picks.at(list(range(count))) for count in range(1, 30))
    known = next(filter(cut.is_known, prefixes), None)
    assert (known is None) == (settings == {"k": 30})
    assert ranking_of(coded, options, known or picks, cut=cut) == ranking_of(coded, options, picks)
