"""Boards as they behave when their port is opened: boot loaders, and USB ports that wait for DTR."""

from types import SimpleNamespace

import pytest
import serial

import nibblemi
from bad_lines import sensor_rows
from benches import Sim
from nibblemi.boards import Port, ports
from support import need, run


@pytest.fixture
def plug(monkeypatch):
    """Makes a URL the USB port `tty`, of an adapter that `boards` carry."""

    def plug_in(url, *boards):
        monkeypatch.setattr(ports, "list_ports", lambda: [Port("tty", "", "1234:5678", boards)])

        def opened(name, baud, open_url=serial.serial_for_url, **settings):
            port = open_url(url if name == "tty" else name, baud, **settings)
            port.open = lambda open_port=port.open: (open_port(), setattr(port, "portstr", name))
            return port

        monkeypatch.setattr("serial.serial_for_url", opened)
        return "tty"

    return plug_in


@pytest.mark.slow
@pytest.mark.parametrize(("name", "boards"), [("uno", ["uno"]), ("mega", ["mega"]), ("mega", [])])
def test_on_usb_a_board_answers_soon_after_its_real_boot_loader(plug, name, boards):
    need("avr-gcc", "simavr")
    with nibblemi.connect(plug(f"simavr://{name}?start=bootloader", *boards)) as device:
        assert device.info.board == name
        assert 0.3 < device.port.clock() < 3


@pytest.mark.slow
def test_a_mega_that_was_spoken_to_too_early_is_given_silence():
    need("avr-gcc", "simavr")
    with nibblemi.connect("simavr://mega?start=bootloader") as device:
        assert device.port.clock() > 9
        assert device.rank(*sensor_rows(100, 3)).scores == nibblemi.rank(*sensor_rows(100, 3), bits=16).scores


class Mega(Sim):
    """It resets in its fifth request, and then stays in its boot loader until 8.2 s of silence."""

    requests = left_at = 0

    def reset(self):
        self._device = nibblemi._core.device_new("mega", 7200, 256)

    def write(self, data):
        self.requests += 1
        if self.requests == 5 or self.clock() < self.left_at:
            self.reset()
            self.left_at = self.clock() + 8.2
            return len(data)
        return super().write(data)


def test_a_mega_that_resets_in_a_job_starts_it_again():
    with nibblemi.connect(Mega("sim://")) as device, pytest.warns(nibblemi.NibblemiWarning, match="restarted"):
        assert device.rank(*sensor_rows()).scores == nibblemi.rank(*sensor_rows(), bits=16).scores


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr("nibblemi.link.port.sys", SimpleNamespace(platform="win32"))


@pytest.fixture
def silent_without_dtr(monkeypatch):
    monkeypatch.setattr(Sim, "write", lambda port, data, write=Sim.write: write(port, data * port.dtr))


@pytest.mark.parametrize(
    ("boards", "seconds"), [(["micropython"], 0.1), (["pico"], 0.1), (["nano33ble"], 0.1), ([], 4)]
)
def test_windows_raises_dtr_at_once_for_boards_that_need_it_and_soon_for_others(
    windows, silent_without_dtr, plug, boards, seconds
):
    with nibblemi.connect(plug("sim://", *boards)) as device:
        assert device.port.clock() < seconds


def test_windows_opens_a_url_with_dtr_low(windows):
    with nibblemi.connect("sim://") as device:
        assert (device.port.dtr, device.port.rts) == (False, False)


def test_windows_raises_dtr_for_a_url_that_stays_silent(windows, silent_without_dtr):
    with nibblemi.connect("sim://") as device:
        assert device.port.dtr


def test_windows_never_resets_a_known_board(windows, plug):
    with nibblemi.connect(plug("faulty://sim://?boot=5", "uno", "mega")) as device:
        assert (device.port.dtr, device.port.rts) == (False, False)


@pytest.mark.parametrize(("dtr", "rts"), [(True, False), (False, True)])
def test_dtr_and_rts_can_be_set(dtr, rts):
    with nibblemi.connect("sim://", dtr=dtr, rts=rts) as device:
        assert (device.port.dtr, device.port.rts) == (dtr, rts)


@pytest.mark.slow
def test_a_dtr_that_was_set_is_never_changed(silent_without_dtr):
    assert "Nothing answered" in run("rank", "example:wine", "--port", "sim://", "--no-dtr", status=1).stderr
    assert "also give --port" in run("rank", "example:wine", "--dtr", status=2).stderr
