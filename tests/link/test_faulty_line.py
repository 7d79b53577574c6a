"""A run gives exactly the clean result or one clear error, in a bounded time."""

from collections import deque
from itertools import count

import pytest

import nibblemi
from bad_lines import JOBS, clean_result, every_fault, outcome_of, sensor_rows, trial
from benches import Sim, Tampered, message_in, pseudo_terminal, through
from nibblemi import DeviceError, NibblemiWarning, _core
from nibblemi.link.port import open_port
from nibblemi.link.wire import Command, Status, frame
from nibblemi_sim.faults import Faults, Wire
from support import need


def ranks_cleanly(port, job=0, **options):
    with nibblemi.connect(port, **options) as device:
        ranking = device.rank(*sensor_rows(), k=4, counters=True, **JOBS[job])
    return outcome_of(ranking) == outcome_of(clean_result(job))


def requests_in(job):
    commands = []
    assert ranks_cleanly(Tampered(lambda request, reply: commands.append(request[0]) or reply), job)
    return commands


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_1000_faulty_runs_give_no_wrong_ranking_and_no_hang():
    trials = [trial(seed, every_fault(seed)) for seed in range(1000)]
    assert not any(run.wrong for run in trials)
    assert all(run.seconds <= run.limit < 2 * 3600 for run in trials)
    assert 700 < sum(run.finished for run in trials) < 1000
    assert sum(run.finished for run in trials if run.reboots) > 100


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_corruption_of_one_byte_in_1000_lets_99_percent_finish():
    trials = [trial(seed, {"flip": 0.001}) for seed in range(1000)]
    assert not any(run.wrong for run in trials)
    assert sum(run.finished for run in trials) >= 990


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_corruption_over_a_pty(seed):
    with pseudo_terminal(through(Sim("sim://?frame=256"))) as name:
        run = trial(2 * seed, {"flip": 0.001, "stale": 0.05, "split": 0.5, "boot": 0.1}, name)
    assert (run.finished, run.wrong) == (True, False)


def test_a_reboot_in_mid_stream_over_a_pty():
    line = open_port("faulty://sim://?reboot=700", 115200, 1)
    with pseudo_terminal(through(line)) as name, pytest.warns(NibblemiWarning, match="restarted"):
        assert ranks_cleanly(name)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 3, 4])
def test_corruption_and_a_real_reset_in_mid_stream_on_qemu(seed):
    need("arm-none-eabi-gcc", "qemu-system-arm")
    run = trial(seed, {"flip": 0.001, "reboot": 900}, "qemu://stm32f405")
    assert (run.finished, run.wrong, run.reboots) == (True, False, 1)


@pytest.mark.filterwarnings("ignore:.*is noisy")
def test_corruption_at_a_high_baud_rate_ends_in_an_error_after_bounded_retries():
    class Noisy(Sim):
        def write(self, data):
            return super().write(data if len(data) < 30 else data[:20] + data[21:])

    port = Noisy("sim://", baudrate=921600)
    with pytest.raises(DeviceError, match=r"too noisy.*lower baud rate"):
        ranks_cleanly(port)
    assert port.clock() < 10


def test_a_very_noisy_line_is_reported_once():
    with pytest.warns(NibblemiWarning, match="is noisy") as notices:
        assert ranks_cleanly("faulty://sim://?flip=0.01")
    assert len(notices) == 1


@pytest.mark.filterwarnings("ignore:.*is noisy")
def test_a_noisy_line_gets_smaller_batches_and_stays_quick():
    X, y = sensor_rows(5000, 24)
    seconds = []
    for url in ("sim://?frame=4096", "faulty://sim://?frame=4096&flip=0.001"):
        with nibblemi.connect(url) as device:
            assert device.rank(X, y).scores == nibblemi.rank(X, y, bits=16).scores
            seconds.append(device.port.clock())
    assert seconds[1] < 4 * seconds[0]


@pytest.mark.parametrize("job", [0, 3, 4])
def test_a_lost_reply_never_counts_twice(job):
    for lost in range(len(requests_in(job))):
        turns = count()
        assert ranks_cleanly(Tampered(lambda request, reply: None if next(turns) == lost else reply), job)  # noqa: B023


@pytest.mark.parametrize("job", range(len(JOBS)))
def test_repeated_frames_change_nothing(job):
    class Stutter(Sim):
        def write(self, data):
            return super().write(3 * data)

    assert ranks_cleanly(Stutter("sim://?frame=100"), job)


@pytest.mark.slow
@pytest.mark.parametrize("job", [0, 3, 4])
def test_a_reboot_in_mid_stream_never_ranks_half_the_data(job):
    for moment in range(1, len(requests_in(job)) - 1):
        turns = count()
        port = Tampered(lambda request, reply: (next(turns) == moment and port.reset()) or reply)  # noqa: B023
        with pytest.warns(NibblemiWarning, match="restarted"):
            assert ranks_cleanly(port, job)


def test_a_device_that_keeps_rebooting():
    with pytest.warns(NibblemiWarning), pytest.raises(DeviceError, match="keeps restarting"):
        ranks_cleanly("faulty://sim://?reboot=500&reboots=1000")


def test_a_device_that_falls_silent():
    turns = count()
    port = Tampered(lambda request, reply: reply if next(turns) < 3 else None)
    with pytest.raises(DeviceError, match="stopped answering"):
        ranks_cleanly(port)
    assert 10 < port.clock() < 20


def test_the_last_words_of_a_device_that_crashes_are_quoted():
    with nibblemi.connect("sim://") as device, pytest.raises(DeviceError, match=r"It said 'MemoryError\\r\\n>>> '"):
        device.port._replies += b"MemoryError\r\n>>> "
        device.port.write = len
        device.rank(*sensor_rows())


def test_stale_bytes_survive_a_flush():
    """All the replies of an earlier run, with the same sequence numbers, come again before each new one."""
    earlier = []
    with nibblemi.connect(Tampered(lambda request, reply: earlier.append(reply) or reply)) as device:
        device.rank(*sensor_rows(200, 5), k=4, counters=True)

    class Stale(Sim):
        def write(self, data):
            self._replies += b"".join(map(frame, earlier)) + frame(earlier[0])[:9]
            return super().write(data)

    assert ranks_cleanly(Stale("sim://"))


def test_a_job_cut_short_does_not_leak_into_the_next():
    def interrupt(request, reply):
        if request[0] == Command.DATA and next(batches) == 1:
            raise KeyboardInterrupt
        return reply

    batches = count()
    with nibblemi.connect(Tampered(interrupt)) as device:
        with pytest.raises(KeyboardInterrupt):
            device.rank(*sensor_rows(500, 5))
        assert device.rank(*sensor_rows()).scores == nibblemi.rank(*sensor_rows(), bits=16).scores


@pytest.mark.parametrize("size", [64, 80, 269, 1024])
def test_receive_overrun(size):
    """No request is larger than the device advertised, and none is sent before the last was answered."""

    class Watched(Sim):
        def write(self, data):
            assert not self.in_waiting
            lengths.append(len(message_in(data)) + 4)
            return super().write(data)

    lengths = []
    assert ranks_cleanly(Watched(f"sim://?frame={size}"))
    assert max(lengths) == size


def test_a_usb_adapter_adds_16_ms_to_each_round_trip():
    X, y = sensor_rows(5000, 24)
    with nibblemi.connect("faulty://sim://?latency=0.016") as device:
        device.rank(X, y)
        packed_seconds = 5000 * 25 * 2 / 8 * 10 / 115200
        assert device.port.clock() < 1.5 * packed_seconds


class Slow(Sim):
    """Busy for seconds with each batch and each step, and meanwhile it keeps 63 bytes, as an Uno does."""

    def open(self):
        super().open()
        self.busy_until, self.held, self.waiting, self.commands = 0, b"", deque(), []

    def write(self, data):
        self.waiting.extend(data[: 63 - len(self.waiting)] if self.held else data)
        self.commands.append(message_in(data)[0])
        return len(data)

    def read(self, size=1):
        if self.held and self.clock() >= self.busy_until:
            self._replies += self.held
            self.held = b""
        while self.waiting and not self.held:
            if reply := _core.device_feed(self._device, bytes([self.waiting.popleft()])):
                message = message_in(reply)
                counted = message[0] & 0x7F == Command.DATA and int.from_bytes(message[8:], "little") > 100
                seconds = 6 if counted else 0.7 if message[7] == Status.BUSY else 0.01
                self.held, self.busy_until = reply, self.clock() + seconds
        return super().read(size)


def test_a_slow_device_is_waited_for_and_never_sent_anything_twice():
    port = Slow("sim://")
    assert ranks_cleanly(port)
    assert port.commands.count(Command.DATA) == requests_in(0).count(Command.DATA)


def test_time_outs_grow_with_the_work():
    with nibblemi.connect(Slow("sim://"), timeout=0.5) as device:
        assert device.rank(*sensor_rows(300, 50), k=1).rows == 300
    with nibblemi.connect(Slow("sim://"), timeout=0.5) as device, pytest.raises(DeviceError, match="stopped answering"):
        device.rank(*sensor_rows(300, 2), k=1)


@pytest.mark.parametrize(("fault", "length"), [("drop", 99_000), ("flip", 100_000), ("repeat", 101_000)])
def test_the_faulty_line_is_seeded_and_keeps_its_rates(fault, length):
    def carried(seed):
        wire = Wire(Faults(seed=seed, **{fault: 0.01}), "up", clock=lambda: 0)
        return b"".join(wire.put(bytes(100)) or wire.take() for _ in range(1000))

    assert carried(1) == carried(1) != carried(2)
    assert len(carried(1)) == pytest.approx(length, abs=100)
    assert len(carried(1).replace(b"\0", b"")) == pytest.approx(1000 * (fault == "flip"), abs=100)
