"""When PlatformIO, esptool or mpremote fails, `flash` names the cause. Stand-ins print what the real ones do."""

import re
from pathlib import Path

import pytest

import nibblemi
from support import run


@pytest.fixture
def failing(tmp_path, monkeypatch):
    def replace(tool, program):
        (tmp_path / f"{tool}.py").write_text(program)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return replace


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("Platform Manager: Installing platformio/ststm32 @ 19.6.0\nHTTPClientError: ", "Connect to the internet"),
        ("Error: open failed\nin procedure 'program'", "no ST-Link was found"),
        ("Error: init mode failed (unable to connect to the target)", "set BOOT0 high"),
        ("something new", ":\nsomething new"),
    ],
)
def test_platformio(failing, printed, cause):
    failing("platformio", f"raise SystemExit({printed!r})")
    with pytest.raises(nibblemi.DeviceError, match=f"platformio failed.*{cause}"):
        nibblemi.flash("bluepill")


def test_missing_udev_rules_give_the_command_that_installs_them(failing):
    failing(
        "platformio", "raise SystemExit('Error: libusb_open() failed with LIBUSB_ERROR_ACCESS\\nError: open failed')"
    )
    said = run("flash", "--board", "blackpill", status=1).stderr
    (rules,) = re.findall(r"sudo cp '?(.+?)'? /etc/udev/rules.d/", said)
    assert 'ATTRS{idVendor}=="0483"' in Path(rules).read_text()


def test_mpremote_without_a_prompt(failing):
    failing("mpremote", "raise RuntimeError('could not enter raw repl')")
    said = run("flash", "--board", "micropython", "--port", "sim://", status=1).stderr
    assert "Install MicroPython on the board first" in said and "Traceback" not in said


def test_the_real_mpremote_without_a_port(tmp_path):
    with pytest.raises(nibblemi.DeviceError, match="cannot open the port"):
        nibblemi.flash("micropython", str(tmp_path / "absent"))
