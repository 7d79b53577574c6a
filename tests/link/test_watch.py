"""Devices that count their own samples."""

import json
import time
from itertools import count

import numpy as np
import pytest

import nibblemi
from bad_lines import outcome_of, sensor_rows
from benches import Sim, Tampered, firmware_job, pseudo_terminal, through
from nibblemi import DeviceError, _core
from nibblemi.link import doubts
from nibblemi.link.port import open_port
from nibblemi.link.wire import Command, Request
from support import run

NAMES = "\0".join([*(f"Température {j}" for j in range(8)), "still", "walk", "run", ""]).encode()


def live(port=None, rows=slice(None), names=NAMES, **options):
    block, coded = firmware_job(*sensor_rows(), **options)
    block.push(coded.codes[rows], coded.labels[rows])
    port = port or Sim("sim://?frame=64")
    port.show(block, names)
    return port, block, coded


def on_the_laptop(**options):
    return nibblemi.rank(*sensor_rows(), **{"bits": 8, "layout": "pairs", "k": 4} | options)


@pytest.mark.parametrize(
    "options", [{"bits": 4}, {"layout": "sample", "ram": 1300, "criterion": "cmim", "log_bits": 20}]
)
def test_watching_leaves_the_counts_as_they_are(options):
    port, block, coded = live(rows=slice(45), **options)
    with nibblemi.connect(port) as device:
        for start in range(45, 500, 91):
            assert device.ranking().rows == start
            block.push(coded.codes[start : start + 91], coded.labels[start : start + 91])
        ranking, expected = device.ranking(), on_the_laptop(**options)
    assert outcome_of(ranking) == outcome_of(expected)
    assert (ranking.ram_bytes, ranking.capacity) == (expected.ram_bytes, expected.capacity)
    assert ranking.names == [f"Température {j}" for j in expected.indices]
    assert ranking.class_rows == dict(zip(["still", "walk", "run"], np.bincount(sensor_rows()[1]), strict=True))
    assert doubts(ranking) == []


def test_a_live_device_takes_no_job_and_another_has_no_ranking():
    with nibblemi.connect(live()[0]) as device:
        with pytest.raises(DeviceError, match="nibblemi watch"):
            device.rank(*sensor_rows())
        for command in (Command.BEGIN, Command.DATA):
            device.port.write(Request(command, 0, 1, 0, bytes(40)).framed())
        assert device.ranking().scores == on_the_laptop().scores
    assert "counts no samples of its own" in run("watch", "--port", "sim://", status=1).stderr


def test_replay_cannot_be_watched():
    with nibblemi.connect(live(layout="replay")[0]) as device, pytest.raises(DeviceError, match="replay layout"):
        device.ranking()


@pytest.mark.filterwarnings("ignore:.*is noisy")
@pytest.mark.parametrize("seed", range(10))
def test_watching_over_a_faulty_line(seed):
    line = open_port(f"faulty://sim://?frame=64&flip=0.003&stale=0.1&lose=0.05&seed={seed}", 115200, 1)
    live(line.inner)
    with nibblemi.connect(line) as device:
        assert device.ranking().scores == on_the_laptop().scores


def test_picks_of_different_rankings_are_never_mixed():
    def firmware(request, reply):
        if request[0] == Command.PICKS and next(pages) < restarts:
            block.push(coded.codes[250:], coded.labels[250:])
            _core.rank_begin(block.memory)
            _core.rank_steps(block.memory, 1000)
        return reply

    pages, restarts = count(), 1
    port, block, coded = live(Tampered(firmware, "sim://?frame=64"), slice(250))
    with nibblemi.connect(port) as device:
        assert device.ranking().scores == on_the_laptop().scores
        restarts = 1000
        with pytest.raises(DeviceError, match="rank less often"):
            device.ranking()


def test_a_ranking_claims_no_rows_that_it_has_not_seen():
    def sample(request, reply):
        if request[0] == Command.PICKS:
            block.push(coded.codes, coded.labels)
        return reply

    port, block, coded = live(Tampered(sample), slice(0))
    with nibblemi.connect(port) as device:
        assert device.ranking().rows == 0


def test_a_reboot_while_the_ranking_is_read():
    def reboot(request, reply):
        if request[0] == Command.CLASSES and not next(turns):
            live(port, slice(10))
        return reply

    turns, port = count(), live(Tampered(reboot))[0]
    with nibblemi.connect(port) as device:
        assert device.ranking().rows == 10


@pytest.mark.parametrize(
    ("chosen", "warnings"),
    [
        (lambda X, y: y < 0, ["No rows"]),
        (lambda X, y: y == 1, ["Only one class", "never seen: still, run"]),
        (lambda X, y: np.arange(500) < 40, ["Fewer than 100 rows", "fewer than 30 rows: still, walk, run"]),
        (
            lambda X, y: X[:, 2] > np.quantile(X[:, 2], 0.76),
            ["Stuck in one bin for all or nearly all rows: Température 2."],
        ),
    ],
)
def test_a_ranking_says_when_it_is_not_to_be_trusted(chosen, warnings):
    with nibblemi.connect(live(rows=chosen(*sensor_rows()))[0]) as device:
        said = " ".join(doubts(device.ranking()))
    assert all(warning in said for warning in warnings)


def test_missing_and_repeated_names():
    with nibblemi.connect(live(names=b"", k=8)[0]) as device:
        ranking = device.ranking()
    assert (sorted(ranking.names), list(ranking.class_rows)) == ([f"x{j}" for j in range(8)], ["0", "1", "2"])
    with nibblemi.connect(live(names=b"\xff\0" * 11)[0]) as device:
        assert len(device.ranking().class_rows) == 3


def test_watch_once_prints_picks_classes_and_warnings_as_text():
    port, *_ = live(rows=slice(50), names=NAMES.replace(b"walk", b"\x1b[2Jwalk"))
    with pseudo_terminal(through(port)) as name:
        shown = run("watch", "--port", name, "--once").stdout
    assert "50 rows, 8 features, mrmr, 8 bits, pairs layout" in shown
    assert shown.count("Température") == 4
    assert f"Rows per class: still {np.sum(sensor_rows()[1][:50] == 0)}, \\x1b[2Jwalk" in shown
    assert "Warning: Fewer than 100 rows" in shown
    assert "\x1b" not in shown


def test_watch_prints_json_lines_until_interrupted_and_tells_of_a_restart(monkeypatch):
    port, block, coded = live(rows=slice(200))

    def interrupt():
        raise KeyboardInterrupt

    events = iter(
        [lambda: block.push(coded.codes[200:], coded.labels[200:]), lambda: live(port, slice(150)), interrupt]
    )
    monkeypatch.setattr("nibblemi.cli.commands.watch.sleep", lambda seconds: next(events)())
    with pseudo_terminal(through(port)) as name:
        first, second, third = map(json.loads, run("watch", "--port", name, "--json").stdout.splitlines())
    assert (first["rows"], second["rows"], third["rows"]) == (200, 500, 150)
    assert [pick["score"] for pick in second["ranking"]] == on_the_laptop().scores
    assert second["warnings"] == []
    assert "restarted" in third["warnings"][-1]


def test_a_board_that_the_port_has_reset_is_reported():
    answer, turns = through(live()[0]), count()

    def booting(received):
        if received and not next(turns):
            time.sleep(0.5)
        return answer(received)

    with pseudo_terminal(booting) as name:
        assert "opening the port may have reset it" in run("watch", "--port", name, "--once").stderr
