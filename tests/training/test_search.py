"""What `train` chooses, and whether its accuracy is true, on made-up recordings whose answer is known."""

import json
import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest

import nibblemi
from nibblemi import DataError, DeviceError, NibblemiWarning, OptionError
from nibblemi.training.candidates import Candidates
from support import data_folder, run

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::nibblemi.NibblemiWarning")]


def recordings(signal, classes="ab", sessions=3, rows=600):
    """`signal(random, label, rows)` gives the channels of one recording. Returns X, y and groups."""
    random = np.random.default_rng(0)
    parts = [pd.DataFrame(signal(random, label, rows)) for _ in range(sessions) for label in classes]
    labels = np.tile(np.repeat(list(classes), rows), sessions)
    return pd.concat(parts, ignore_index=True), labels, np.repeat(range(sessions), len(classes) * rows)


def tones(random, label, rows):
    """Two tones of the same size in loud noise, which only a spectrum tells apart."""
    tone = np.sin(np.arange(rows) * {"a": 1.3, "b": 1.85}[label])
    return {"idle": random.normal(size=rows), "mic": 101_325 + 0.1 * (tone + random.normal(0, 0.8, rows))}


def test_it_finds_the_one_channel_and_c_agrees_on_floats_with_gaps(in_c):
    X, y, groups = recordings(tones, rows=1500)
    X.loc[::7, "mic"] = np.nan
    result = nibblemi.train(X, y, window=75, groups=groups, features="spectrum,shape")
    assert (result.sensors, result.cautions, result.folds) == (["mic"], [], "3 folds of whole groups")
    assert result.accuracy > 0.95
    assert result.confusion.sum(axis=1).tolist() == [60, 60]

    new = recordings(tones, sessions=1, rows=750)[0]
    new.loc[::5, "mic"], new.loc[1400, "mic"] = np.nan, 1e30
    predicted = pickle.loads(pickle.dumps(result)).predict(new[["mic"]])
    assert in_c(result, new) == dict(zip(range(74, 1500, 75), predicted, strict=True))
    assert np.mean(predicted == list("a" * 10 + "b" * 10)) > 0.8
    assert len(result.predict(new[:74])) == 0
    with pytest.raises(DataError, match="'mic', which the data lacks"):
        result.predict(new[["idle"]])


@pytest.mark.parametrize(("spread", "depends"), [(40, False), (10, True)])
def test_offsets_are_used_only_when_needed_and_then_it_says_so(spread, depends):
    def signal(random, label, rows):
        return {"x": (random.normal(0, 10, rows) if label == "a" else random.normal(200, spread, rows)).round()}

    X, y, groups = recordings(signal)
    result = nibblemi.train(X, y, window=30, groups=groups, features="basic")
    assert result.accuracy == 1
    assert ("depends on the sensor's offset" in str(result)) == ("offset:" in result.to_c()) == depends
    assert (result.predict(X + 1000) == result.predict(X)).all() != depends


def test_several_windows_are_searched_with_lower_rates(in_c):
    def signal(random, label, rows):
        return {"x": random.normal(0, 100 if label == "a" else 900, rows).round().astype(int)}

    X, y, groups = recordings(signal, rows=640, sessions=2)
    result = nibblemi.train(X, y, window="64:32,5000", groups=groups, features="steps")
    assert result.to_dict()["window"] == {"length": 64, "step": 32, "stride": 4}
    assert in_c(result, X) == dict(zip(range(63, len(X), 32), result.predict(X), strict=True))


def test_labels_shuffled_among_recordings_are_chance_even_without_groups(tmp_path):
    random = np.random.default_rng(1)
    for number in range(16):
        # Each recording is easy to know again, so a fold that split one would score well.
        samples = random.normal(random.uniform(-500, 500), random.uniform(1, 50), 300).round()
        pd.DataFrame({"x": samples}).to_csv(tmp_path / f"{'ab'[number % 2]}.{number}.csv", index=False)
    with pytest.warns(NibblemiWarning, match="no better than chance"):
        result = nibblemi.train(nibblemi.read(tmp_path), window=20, features="basic")
    assert (result.at_chance, result.folds) == (True, "5 folds of whole files")
    assert result.balanced_accuracy < 0.75
    assert "no better than chance" in result.to_c()


def test_choosing_among_many_noise_columns_does_not_raise_the_accuracy():
    random = np.random.default_rng(2)
    result = nibblemi.train(random.normal(size=(120, 150)), np.arange(120) % 2)
    assert result.at_chance
    assert max(one.balanced_accuracy for one in result.alternatives) < 0.65


def test_overlapping_windows_do_not_leak():
    noise = np.random.default_rng(3).normal(size=(1200, 1))
    result = nibblemi.train(noise, np.repeat(list("abab"), 300), window="100:2", features="segments", cv=3)
    assert result.at_chance


def test_a_class_of_two_percent_is_kept_at_any_tolerance():
    random = np.random.default_rng(4)
    y = random.permutation(np.repeat([1, 5, 9], [490, 490, 20]))
    X = random.normal(size=(1000, 4)) + np.c_[6 * (y == 5), 4 * (y == 9), np.zeros((1000, 2))]
    for tolerance in (0.01, 0.3):
        result = nibblemi.train(X, y, tolerance=tolerance)
        assert result.recalls["9"] >= (0.85 if tolerance < 0.1 else 0.5)
    assert set(result.predict(X).tolist()) == {1, 5, 9}


def test_a_class_of_one_row_is_named_and_does_not_make_a_good_model_look_like_chance():
    y = np.r_[np.arange(199) % 2, 7]
    result = nibblemi.train(np.random.default_rng(0).normal(size=(200, 2)) + 5 * y[:, None], y)
    assert result.cautions == ["These classes were never recognised in held-out data: 7."]


def test_one_glitch_in_a_short_table_does_not_flatten_its_column():
    y = np.arange(100) % 2
    X = np.random.default_rng(0).normal(size=(100, 1)) + 8 * y[:, None]
    X[1] = 1e20
    assert nibblemi.train(X, y, cv=2).accuracy == 1


@pytest.mark.parametrize("glitches", [3, 60])
@pytest.mark.parametrize("glitch", [2.0**32 - 1, -1e20])
def test_many_glitches_do_not_flatten_a_column(glitches, glitch):
    random, y = np.random.default_rng(0), np.arange(1500) % 3
    lux = random.normal(200 + 100 * y, 10).round()
    lux[random.choice(1500, glitches, replace=False)] = glitch
    assert nibblemi.train(lux[:, None], y, cv=2).accuracy >= 1 - glitches / 1500


@pytest.mark.parametrize("shares", [[1, 1, 1], [1, 1, 30]])
def test_classes_far_below_another_stay_apart(shares):
    y = np.tile(np.repeat(range(3), shares), 60)
    amperes = np.array([5e-6, 2e-5, 0.5])[y] * np.random.default_rng(0).normal(1, 0.05, len(y))
    with pytest.warns(nibblemi.NibblemiWarning, match="too wide a range"):
        assert nibblemi.train(amperes[:, None], y, cv=2).balanced_accuracy == 1


def test_fine_noise_in_one_class_does_not_saturate_the_others():
    y = np.arange(600) % 3
    with pytest.warns(nibblemi.NibblemiWarning, match="too wide a range"):
        assert nibblemi.train(np.random.default_rng(0).normal(100 * y, 1e-6)[:, None], y, cv=2).accuracy == 1


def test_a_table_that_gives_no_feature_is_refused():
    with pytest.raises(nibblemi.DataError, match="nothing to learn"):
        nibblemi.train(pd.DataFrame({"t": [None] * 8}, dtype="string"), [0, 1] * 4)


def test_a_search_never_changes_the_callers_warning_filters(monkeypatch):
    """A filter that a thread sets may outlast an interrupted call."""
    seen, fit = [], Candidates.fit
    monkeypatch.setattr(Candidates, "fit", lambda self: seen.append(list(warnings.filters)) or fit(self))
    y = np.arange(100) % 2
    nibblemi.train(np.random.default_rng(0).normal(size=(100, 2)) + 8 * y[:, None], y, cv=2, n_jobs=2)
    assert seen == [warnings.filters] * len(seen) != []


def test_the_standard_error_is_about_the_spread_of_the_accuracy():
    results = []
    for random in map(np.random.default_rng, range(12)):
        with pytest.warns(nibblemi.NibblemiWarning, match="chance"):
            results.append(nibblemi.train(random.normal(size=(600, 2)), random.integers(3, size=600)))
    spread = np.std([result.balanced_accuracy for result in results], ddof=1)
    assert spread / 2 < np.median([result.scores.error for result in results]) < 2 * spread


@pytest.mark.parametrize("seconds", [0, 1000], ids=["processes", "threads"])
def test_more_cores_give_the_same_model(monkeypatch, seconds):
    monkeypatch.setattr("nibblemi.training.search.WORTH_PROCESSES", seconds)
    X, y, groups = recordings(tones, sessions=2)
    alone, shared = (nibblemi.train(X, y, window=30, groups=groups, features="steps", n_jobs=n) for n in (1, 2))
    assert (shared.to_c(), shared.to_dict()) == (alone.to_c(), alone.to_dict())


def test_a_table_with_text_gaps_and_hostile_names(in_c, tmp_path):
    random = np.random.default_rng(5)
    colour, size = random.choice(["red", '*/ "green"', "blue"], 600), random.normal(5e6, 1e5, 600).round()
    y = np.where((colour == "red") ^ (size > 5e6), "=cmd()", "<b>nmi_window_log2 */\n")
    X = pd.DataFrame({"/* nibblemi library */\n": colour, "size": size, "dead": np.nan, "stuck": 3})
    X.loc[::40, "size"] = np.nan
    result = nibblemi.train(X, y, cv=3)
    assert (result.accuracy > 0.95, result.to_dict()["model"]) == (True, "tree")
    codes = X.assign(**{X.columns[0]: np.searchsorted(np.unique(colour), colour)})
    assert list(in_c(result, codes.to_numpy(float)).values()) == result.predict(X).tolist()
    result.save_report(tmp_path / "report.html")
    assert "<b>nmi" not in (tmp_path / "report.html").read_text()
    result.save_features(tmp_path / "features.csv")
    table = pd.read_csv(tmp_path / "features.csv")
    assert table.iloc[:, :-1].equals(result.transform(X).astype(int))
    assert "'=cmd()" in set(table["label"])


def test_takes_of_unequal_length_give_one_window_each():
    random, lengths = np.random.default_rng(6), [40, 44, 47, 5, *[45] * 16]
    takes = np.repeat(range(20), lengths)
    rising = np.concatenate([np.arange(length) * (-1) ** take for take, length in enumerate(lengths)])
    X = (rising + random.normal(size=len(takes)))[:, None]
    with pytest.warns(NibblemiWarning, match="first 40 samples of each take"):
        result = nibblemi.train(X, takes % 2, window="@take", takes=takes, features="segments", cv=2)
    assert result.predict(X, takes=takes).tolist() == [take % 2 for take in range(20) if take != 3]


def test_a_budget_that_nothing_fits_gives_the_smallest_model_which_then_fits():
    digits = nibblemi.read("example:digits")
    X, y = digits.X[:300], digits.y[:300]
    with pytest.raises(DeviceError, match=r"No model fits 50 bytes of flash\. The smallest") as error:
        nibblemi.train(X, y, flash=50, cv=2)
    flash = int(re.search(r"(\d+) bytes of flash on", str(error.value))[1])
    assert nibblemi.train(X, y, flash=flash, cv=2).cost.flash == flash


def test_sensors_go_whole_and_dropped_channels_take_their_correlations():
    def signal(random, label, rows):
        shared, other = random.normal(size=(2, rows))
        return {"aX": shared, "aY": shared if label == "a" else other, "g": shared * (label == "a") + other}

    X, y, groups = recordings(signal, sessions=2)
    common = {"window": 40, "groups": groups, "features": "correlation,shape"}
    assert nibblemi.train(X, y, sensors={"accel": "a*"}, **common).features == ["aX.corr.aY"]
    assert nibblemi.train(X, y, drop="aY.*", **common).features == ["aX.corr.g"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"tolerance": 5}, OptionError, "tolerance must be"),
        ({"flash": "lots"}, OptionError, "flash must be a size"),
        ({"features": "spectrum"}, OptionError, "needs a window"),
        ({"window": "8,@take"}, OptionError, "do not go in a list"),
        ({"window": 8, "shuffle": True}, OptionError, "would leak"),
        ({"board": "micropython"}, OptionError, "runs C"),
        ({"sensors": {"one": "x0", "two": "x*"}}, OptionError, "in two sensors"),
        ({"drop": "*"}, OptionError, "leave no feature"),
        ({"groups": [1, 2]}, DataError, "one value for each"),
        ({"window": 50}, DataError, "No window of 50 samples fits"),
        ({"window": 15}, DataError, "too few to train and test"),
        ({"only": "x1"}, DataError, "Every feature is constant"),
    ],
)
def test_bad_requests_name_their_cause(options, error, message):
    with pytest.raises(error, match=message):
        nibblemi.train(np.c_[np.arange(40), np.ones(40)], np.arange(40) // 20, **options)


def test_one_bearing_sensor_fits_a_small_cortex_m4():
    bearings = data_folder() / "signals/bearings"
    flags = ["--window", 512, "--groups", "@folder", "--only", "DE", "--tolerance", 0.04, "--n-jobs", 1, "--json"]
    found = json.loads(run("train", bearings, *flags, "--verify", "qemu://stm32f405").stdout)
    measured = found["verification"]["measured"]
    assert found["accuracy"] > 0.94
    assert found["verification"]["agreed"] == 3600
    assert (measured["instructions"] <= 70_000, measured["ram"] <= 2048, measured["flash"] <= 5120) == (True,) * 3
    assert found["cost"] == pytest.approx(measured, rel=0.25)
