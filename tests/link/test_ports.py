"""Opening a port, and what may be found behind it."""

import errno
import fcntl
import os
import termios
from itertools import count

import pytest
import serial

import nibblemi
from bad_lines import sensor_rows
from benches import Sim, Tampered, pseudo_terminal, through
from nibblemi import DeviceError, OptionError
from support import run


class Stranger(Sim):
    """Some other program, on the virtual clock."""

    def __init__(self, answer):
        self.answer = answer
        super().__init__("sim://")

    def write(self, data):
        self._replies += self.answer(data)
        return len(data)


@pytest.mark.parametrize("seconds", [0.2, 2, 6])
def test_opening_the_port_resets_the_board_and_boot_text_follows(seconds):
    frames = []
    with nibblemi.connect(f"faulty://sim://?boot={seconds}", trace=frames.append) as device:
        assert device.info.board == "sim"
        assert device.port.clock() < 1.6 * seconds + 0.2
    assert any("POWERON_RESET" in frame for frame in frames)


def test_wrong_port_name(tmp_path):
    assert (
        "no such port. Check the cable" in run("compare", "example:digits", "--port", tmp_path / "x", status=1).stderr
    )
    (tmp_path / "file").touch()
    for path in (tmp_path / "file", tmp_path):
        with pytest.raises(DeviceError, match="not a serial port"):
            nibblemi.connect(path)


@pytest.mark.parametrize("url", ["loop://?colour=red", "hwgrep://(", "sim://["])
def test_a_malformed_pyserial_url(url):
    with pytest.raises(DeviceError, match="Cannot open"):
        nibblemi.connect(url)


def test_no_permission_for_the_port(monkeypatch, tmp_path):
    def refuse(path, flags):  # root may open anything
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(DeviceError, match=r"permission denied.*dialout"):
        nibblemi.connect(tmp_path / "port")


def test_port_in_use():
    with pseudo_terminal(through(Sim("sim://"))) as name:
        with nibblemi.connect(name), pytest.raises(DeviceError, match="in use"):
            nibblemi.connect(name)
        nibblemi.connect(name).close()


def test_a_failed_greeting_frees_the_port():
    with pseudo_terminal(lambda received: b"") as name:
        with pytest.raises(DeviceError, match="Nothing answered") as failure:
            nibblemi.connect(name, timeout=0.1)
        serial.Serial(name, exclusive=True).close()
    assert name in str(failure.value)


@pytest.mark.parametrize(
    ("answer", "quoted"),
    [
        (lambda data: b"\r\nMicroPython v1.29\r\n>>> ", "MicroPython v1.29"),
        (lambda data: b"\x14\x10", r"\x14\x10"),
        (lambda data: b"temperature=21.5\x1b[2J\n" * 500, r"temperature=21.5\x1b[2J"),
        (lambda data: data, r"\x01"),
    ],
    ids=["repl", "boot loader", "sketch", "echo"],
)
def test_a_repl_boot_loader_or_other_sketch_answers(answer, quoted):
    with pytest.raises(DeviceError, match=r"Something other than nibblemi answered.*nibblemi flash") as failure:
        nibblemi.connect(Stranger(answer))
    message = str(failure.value)
    assert quoted in message
    assert message.isprintable()
    assert len(message) < 700


def test_another_protocol_version():
    with pytest.raises(DeviceError, match=r"version 1 of the protocol.*nibblemi flash"):
        nibblemi.connect(Tampered(lambda request, reply: reply[:8] + b"\1"))


def test_the_port_vanishes():
    answer, turns = through(Sim("sim://")), count()
    with (
        pseudo_terminal(lambda received: None if received and next(turns) > 3 else answer(received)) as name,
        nibblemi.connect(name) as device,
        pytest.raises(DeviceError, match="was lost: check the cable"),
    ):
        device.rank(*sensor_rows())


@pytest.mark.parametrize("method", ["read", "write", "in_waiting"])
@pytest.mark.parametrize("kind", [OSError, termios.error, serial.SerialException, serial.SerialTimeoutException])
def test_the_port_vanishes_with_any_of_pyserials_errors(monkeypatch, method, kind):
    def vanish(*arguments):
        raise kind(errno.EIO, "Input/output error")

    with pytest.raises(DeviceError, match="was lost"), nibblemi.connect("sim://") as device:
        monkeypatch.setattr(Sim, method, property(vanish) if method == "in_waiting" else vanish)
        monkeypatch.setattr(device.port, "close", vanish)
        device.rank(*sensor_rows())
    monkeypatch.undo()


def test_a_closed_device():
    with nibblemi.connect("sim://") as device:
        pass
    with pytest.raises(DeviceError, match="has been closed"):
        device.rank(*sensor_rows())


def test_the_baud_rate_is_set_and_dtr_stays_up_after_closing():
    with (
        pseudo_terminal(through(Sim("sim://"))) as name,
        open(os.open(name, os.O_RDWR | os.O_NOCTTY), "rb") as terminal,
    ):
        attributes = termios.tcgetattr(terminal)
        attributes[2] |= termios.HUPCL
        termios.tcsetattr(terminal, termios.TCSANOW, attributes)
        nibblemi.connect(name, baud=57600).close()
        _, _, control, _, speed, *_ = termios.tcgetattr(terminal)
        assert (speed, control & termios.HUPCL) == (termios.B57600, 0)
        fcntl.flock(terminal, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_auto_takes_the_port_that_is_found(monkeypatch):
    monkeypatch.setattr("nibblemi.boards.find_port", lambda: "sim://?ram=3K")
    with nibblemi.connect("auto") as device:
        assert device.info.ram == 3072


@pytest.mark.parametrize(
    "url",
    [
        "simm://",
        "sim://uno",
        "sim://?memory=8K",
        "sim://?ram=lots",
        "sim://?ram=9999M",
        "sim://?frame=63",
        "sim://?frame=",
        "faulty://",
        "faulty://sim://?flip=2",
        "faulty://sim://?flip=often",
        "faulty://sim://?flop=0.1",
        "faulty://loop://?reboot=5",
        3,
    ],
)
def test_wrong_urls(url):
    with pytest.raises(OptionError):
        nibblemi.connect(url)


@pytest.mark.parametrize(
    "options", [{"baud": 0}, {"baud": "fast"}, {"timeout": 0}, {"timeout": float("nan")}, {"dtr": "off"}]
)
def test_wrong_settings(options):
    with pytest.raises(OptionError, match=f"{next(iter(options))} must be"):
        nibblemi.connect("sim://", **options)
