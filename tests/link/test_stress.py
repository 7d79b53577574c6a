"""Threads, hopeless lines, a suspended computer, and noise in the handshake."""

import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
import serial

import nibblemi
from bad_lines import hopeless_faults, sensor_rows, trial
from nibblemi import DeviceError
from nibblemi.link.wire import Command
from nibblemi_sim.protocol_sim import Serial as Sim


def test_threads_on_one_device_take_turns():
    jobs = [sensor_rows(200 + 10 * job, 4 + job % 3) for job in range(8)] * 5
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with nibblemi.connect("sim://?frame=64") as device, ThreadPoolExecutor(4) as threads:
            rankings = list(threads.map(lambda job: device.rank(*job), jobs))
    finally:
        sys.setswitchinterval(usual)
    assert [ranking.scores for ranking in rankings] == [nibblemi.rank(*job, bits=16).scores for job in jobs]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_late_copies_do_not_make_the_waits_grow(seed):
    run = trial(seed, {"flip": 0.03, "stale": 1})
    assert not run.wrong
    assert run.seconds <= run.limit < 3600


@pytest.mark.slow
def test_jobs_on_hopeless_lines_end_within_their_limit():
    trials = [trial(seed, hopeless_faults(seed)) for seed in range(60)]
    assert not any(run.wrong or run.seconds > run.limit for run in trials)
    assert not any("other than nibblemi" in run.error for run in trials)


def test_the_limit_stops_a_device_that_answers_each_request_just_in_time():
    class Dawdler(Sim):
        due = None

        def write(self, data):
            if not self._replies:
                self.due = 0 if self.due is None else self.clock() + 9
            return super().write(data)

        def read(self, size=1):
            self._now += 0.5
            return super().read(size) if self.clock() > self.due else b""

    port = Dawdler("sim://?frame=64", baudrate=115200)
    with nibblemi.connect(port) as device, pytest.raises(DeviceError, match="time limit"):
        device.rank(*sensor_rows(5000, 4))
    assert 300 < port.clock() < 700


@pytest.mark.parametrize("during", ["read", "write"])
def test_suspending_the_computer_does_not_end_a_job(during):
    class Suspended(Sim):
        """At that call, 40 s pass, and pyserial finds that its own time-out has passed too."""

        def read(self, size=1):
            if during == "read" and next(calls) == moment:
                self._now += 40
                return b""
            return super().read(size)

        def write(self, data):
            super().write(data)
            if during == "write" and next(calls) == moment:
                self._now += 40
                raise serial.SerialTimeoutException("Write timeout")

    for moment in range(6):  # noqa: B007
        calls = count()
        with nibblemi.connect(Suspended("sim://")) as device:
            assert device.rank(*sensor_rows()).scores == nibblemi.rank(*sensor_rows(), bits=16).scores
            assert device.port.clock() > 40


@pytest.mark.parametrize("flip", [0.05, 0.1, 0.15])
def test_noise_in_the_handshake_is_not_taken_for_other_firmware(flip):
    errors = [trial(seed, {"flip": flip, "unplug": 3000}).error for seed in range(20)]
    assert not any("other than nibblemi" in error for error in errors)


def test_replies_that_are_all_damaged_are_called_noise():
    port = Sim("sim://")
    port.read = lambda size: Sim.read(port, size).replace(b"sim", b"sin")
    with pytest.raises(DeviceError, match="too noisy: the device answers, but its replies arrive damaged"):
        nibblemi.connect(port)


@pytest.mark.parametrize("faults", ["", "latency=0.1", "lose=0.3"])
def test_every_reply_to_one_request_is_kept(monkeypatch, faults):
    monkeypatch.setattr(Sim, "write", lambda port, data, write=Sim.write: write(port, 3 * data))
    with nibblemi.connect(f"faulty://sim://?{faults}") as device:
        replies = device._channel.ask_all(Command.SUMMARY, 0, 1.0)
    assert [reply.command for reply in replies] == [Command.SUMMARY] * 3
