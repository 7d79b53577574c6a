"""Groups, sensors and windows."""

import json

import numpy as np
import pandas as pd
import pytest

import nibblemi
from support import data_folder, run

QUICK = {"bits": 8, "rule": "rescale", "seeds": 1, "criterion": "mrmr"}
CHANNELS = ["humidity", "gas", "light", "sound"]


def test_held_out_groups_expose_drift_and_group_picks_show_the_signal(rooms):
    study = nibblemi.sweep(rooms[CHANNELS], rooms.label, groups=rooms.room, **QUICK)
    features = {feature.name: feature for feature in study.groups.features}
    humidity, gas = features["humidity"], features["gas"]
    assert humidity.shuffled > 0.9 and humidity.held_out < 0.45 and humidity.drifts
    assert gas.held_out > 0.65 and not gas.drifts
    assert study.groups.sets == [[f"room{room}"] for room in range(6)]
    assert [picks[0] for picks in study.groups.without_drift.picks] == ["gas"] * 6
    assert study.groups.without_drift.held_out > study.groups.held_out
    assert study.groups.shuffled > study.groups.held_out + 0.2
    assert study.groups.without_drift.held_out == study.baselines.exact["mrmr"]
    assert "no sign of drift: gas." in str(study)
    assert "only in the training groups: humidity." in str(study)


@pytest.mark.slow
def test_every_result_is_that_of_dropping_what_drifts(rooms):
    options = QUICK | {"groups": rooms.room, "sensors": {"air": ["humidity", "gas"], "damp": "humidity"}}
    found = nibblemi.sweep(rooms[CHANNELS], rooms.label, **options)
    told = nibblemi.sweep(rooms[CHANNELS], rooms.label, drop="humidity", **options | {"sensors": {"air": "gas"}})
    for key in ("results", "baselines", "curve", "references"):
        assert found.to_dict()[key] == told.to_dict()[key]
    assert found.parts[0] == told.parts[0] and found.parts[0].alone > 0.65
    assert (found.parts[1].columns, found.parts[1].alone_k) == ([], 0)
    assert nibblemi.plan(rooms[CHANNELS], rooms.label, groups=rooms.room, ram="2K").options["drop"] == ("humidity",)


def test_each_sensor_gets_its_best_number_of_features():
    random = np.random.default_rng(0)
    y = random.integers(2, size=400)
    X = pd.DataFrame(random.normal(size=(400, 24))).add_prefix("a").assign(b=random.normal(size=400))
    X["a7"] += 3 * y
    part = nibblemi.sweep(X, y, sensors={"a": "a*"}, **QUICK).parts[0]
    assert part.alone > 0.9 and part.alone_k <= 3 and part.alone_picks[0] == "a7"


def test_a_sensors_columns_are_counted_in_x_whatever_is_dropped():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcd"))
    sensors = {"by position": [1, 2], "by name": ["a", "d"]}
    parts = nibblemi.sweep(X, X.b > 0, drop="a", sensors=sensors, **QUICK).parts
    assert [part.columns for part in parts] == [["b", "c"], ["d"]]
    assert parts[0].alone > 0.9 > 0.65 > parts[0].without
    with pytest.raises(nibblemi.OptionError, match="sensor gone names no column"):
        nibblemi.sweep(X, X.b > 0, drop="a", sensors={"gone": "a"}, **QUICK)


@pytest.mark.slow
def test_one_accelerometer_is_enough_for_the_bearings():
    data = nibblemi.read(data_folder() / "signals/bearings", window=512, groups="@folder")
    study = nibblemi.sweep(data.X, data.y, groups=data.groups, sensors={"DE": "DE*"}, **QUICK)
    assert study.parts[0].alone >= 0.81
    assert "DE alone is" in str(study)


def test_groups_with_one_class_each_are_ranked_in_sets_of_all_classes(rooms):
    study = nibblemi.sweep(rooms[CHANNELS], rooms.label, groups=rooms.room + rooms.label, **QUICK)
    assert study.groups.count == 18
    assert study.groups.sets[0] == list(dict.fromkeys((rooms.room + rooms.label)[rooms.room == "room0"]))
    assert [feature.name for feature in study.groups.features if feature.drifts] == ["humidity"]


@pytest.mark.slow
def test_one_recording_a_class_is_warned_of_or_refused(rooms, tmp_path):
    one = rooms[rooms.room == "room0"]
    with pytest.warns(nibblemi.NibblemiWarning, match="drift cannot be told from class"):
        nibblemi.sweep(one[CHANNELS], one.label, **QUICK).save_report(tmp_path / "report.html")
    assert "drift cannot be told from class" in (tmp_path / "report.html").read_text()
    with pytest.raises(nibblemi.DataError, match="drift cannot be told from class"):
        nibblemi.plan(one[CHANNELS], one.label, ram="4K", groups=one.label)


@pytest.mark.parametrize("command", [("sweep", "--bits", "8", "--rule", "rescale"), ("plan", "--ram", "2K")])
@pytest.mark.slow
def test_commands_hold_out_groups(rooms, tmp_path, command):
    rooms.to_csv(tmp_path / "nose.csv", index=False)
    lines = run(*command, tmp_path / "nose.csv", "--groups", "room", "--seeds", "1").stdout.splitlines()
    assert next(line for line in lines if line.startswith("humidity ")).split()[-1] == "drifts"
    assert "drifts" not in next(line for line in lines if line.startswith("gas "))


def test_a_sensor_is_lost_only_if_no_other_stands_in():
    random = np.random.default_rng(0)
    y = random.integers(4, size=600)
    columns = {"aX": y % 2, "aY": 0, "gX": y // 2, "mX": y // 2, "t": 0}
    X = pd.DataFrame({name: values + random.normal(0, 0.1, 600) for name, values in columns.items()})
    study = nibblemi.sweep(X, y, k=2, sensors={"accel": "a*", "gyro": ["gX"], "all": "*"}, **QUICK)
    accel, gyro, everything = study.parts
    assert (accel.columns, accel.picks) == (["aX", "aY"], ["aX"])
    assert accel.without == pytest.approx(0.5, abs=0.07) and accel.alone == pytest.approx(0.5, abs=0.07)
    assert gyro.without > 0.99
    assert everything.without == study.baselines.commonest_class
    assert "gyro can go" in str(study) and "Without accel" in str(study)
    assert study.enough_features == 2


@pytest.mark.slow
def test_windows_and_sensors_in_the_command(tmp_path):
    random = np.random.default_rng(0)
    for name, spread in (("idle", 1), ("shake", 3)):
        for take in range(3):
            samples = pd.DataFrame(random.normal(size=(640, 3)) * [1, spread, 1], columns=["aX", "aY", "gX"])
            samples.to_csv(tmp_path / f"{name}.{take}.csv", index=False)
    flags = ("--window", 32, "--groups", "@file", "--sensor", "accel=a*", "--sensor", "gyro=g*", "-k", 2, "--json")
    study = json.loads(run("sweep", tmp_path, "--bits", 8, "--seeds", 1, *flags).stdout)
    assert study["rows"] == 120
    assert study["references"]["mrmr"][0]["name"].startswith("aY.")
    assert [part["without"] > 0.9 for part in study["sensors"]] == [False, True]
    assert "NAME=GLOB" in run("sweep", "example:iris", "--sensor", "gyro", status=2).stderr
