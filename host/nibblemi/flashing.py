"""Puts the firmware on a board, through PlatformIO, esptool or mpremote, and checks that it answers."""

import os
import re
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path

from nibblemi_sim import images
from nibblemi_sim.toolchains import python_tool

from .boards import Board, find_board, find_port
from .errors import DeviceError, NibblemiError, OptionError, notice
from .link import DeviceInfo, connect
from .support.checks import require_count
from .support.project import PROJECT

Log = Callable[[str], object]

QUOTED_LINES = 15
REAPPEAR_SECONDS = 5  # a native USB port is gone for a moment after an upload

# A HELLO holds the byte for Ctrl-C, which must not break off the slow import.
START = "import micropython; micropython.kbd_intr(-1); import nibblemi.device; nibblemi.device.serve()"
USERS_MAIN = "main.py is kept"
# Runs on the board. An older copy of the package may still be loaded. A new pyboard's main.py holds only a comment.
PREPARE = f"""
import os, sys
for name in [name for name in sys.modules if name.split(".")[0] == "nibblemi"]:
    del sys.modules[name]
code = []
if "main.py" in os.listdir():
    with open("main.py", "rb") as main:
        code = [line for line in main if line.strip() and not line.strip().startswith(b"#")]
if not code:
    with open("main.py", "a") as main:
        main.write("\\n{START}\\n")
elif not any(b"nibblemi" in line for line in code):
    print("{USERS_MAIN}")
"""

# What the tools print, and what it means. The first that matches is given.
CAUSES = {
    r"HTTPClientError|InternetConnectionError": (
        "it cannot reach its registry, from which it downloads a board's compiler the first time. Connect to the "
        "internet, or set HTTPS_PROXY."
    ),
    r"LIBUSB_ERROR_ACCESS": (
        "Linux does not let you use the ST-Link. Install the udev rules, then unplug it and plug it in again:\n"
        "    sudo cp {rules} /etc/udev/rules.d/ && sudo udevadm control --reload-rules"
    ),
    r"Error: open failed": "no ST-Link was found. Check its cable; on Windows, install ST's driver.",
    r"unable to connect to the target|UNEXPECTED idcode": (
        "the ST-Link does not find the expected chip. Check --board, and the wires to SWDIO, SWCLK and GND. If other "
        "firmware keeps the chip asleep, set BOOT0 high, press reset, and flash again."
    ),
    r"Permission denied: '?/dev/|can't open device .*Permission denied": (
        "you may not open the port. Join its group, as with `sudo usermod -aG dialout $USER`, and log in again."
    ),
    r"failed to access|[Cc]ould not open .*port": (
        "it cannot open the port. Check the name with `nibblemi ports`, and close any serial monitor."
    ),
    r"Failed to connect to ESP": (
        "the chip is not in its download mode. Hold its BOOT button, press and release reset, and flash again."
    ),
    r"This chip is .* not ESP": "the board has another chip than --board says.",
    r"could not enter raw repl": (
        "no MicroPython prompt answers on the port. Install MicroPython on the board first, or reset it."
    ),
    r"ENOSPC|No space left|OSError: 28": "there is no space left for the files.",
}


@dataclass(frozen=True)
class Flashed:
    """What `flash` did."""

    image: Path | None  # the ELF file, or what esptool writes to flash; MicroPython has none
    port: str | None
    info: DeviceInfo | None  # the board's answer, if there was a port to ask it on


def flash(
    board: str, port: str | None = None, *, baud: int | None = None, build_only: bool = False, log: Log | None = None
) -> Flashed:
    """Build the firmware for `board`, upload it, and check that it answers.

    `port` is by default the only likely USB port; an STM32 with no serial adapter of its own is checked only if a port
    is named. `baud` builds the firmware for another serial rate. `log` takes each line that the tools print.
    """
    target = find_board(board)
    if not target.flashable:
        raise OptionError(f"{target.name} exists only in an emulator: use --port {target.emulator}.")
    if target.runs_python and (build_only or baud not in (None, target.baud)):
        raise OptionError(f"MicroPython needs no build, and its console runs at {target.baud} baud.")
    baud = require_count("baud", target.baud if baud is None else baud)
    python_tool(_uploader(target))

    if build_only:
        port = None
    elif port == "auto" or (port is None and target.usb):
        port = find_port(target.name)
    image = None
    if target.runs_python:
        _install_module(str(port), log)
    elif target.esptool:
        image = images.flash_image(target, images.image(target.name, flags=[f"-DNMI_BAUD={baud}"]))
        if port:
            write = ["--chip", target.esptool.chip, "--port", port, "write-flash", hex(target.esptool.offset)]
            _run_tool("esptool", [*write, str(image)], image.parent, log)
    elif build_only:
        image = _run_platformio(target, baud, [], log)
    else:
        # An ST-Link finds its board without the serial port.
        upload_port = [] if target.settings.get("upload_protocol") == "stlink" else [f"--upload-port={port}"]
        image = _run_platformio(target, baud, ["--target=upload", *upload_port], log)
    return Flashed(image, port, _check_answer(target, port, baud) if port else None)


def _uploader(board: Board) -> str:
    if board.runs_python:
        return "mpremote"
    return "esptool" if board.esptool else "platformio"


def _run_platformio(board: Board, baud: int, arguments: Sequence[str], log: Log | None) -> Path:
    """The sources stay where they are installed, which may be read-only."""
    workspace = user_cache_path("nibblemi") / "platformio"
    flags = f"{os.environ.get('PLATFORMIO_BUILD_FLAGS', '')} -DNMI_BAUD={baud}"
    variables = {"PLATFORMIO_BUILD_DIR": str(workspace / "build"), "PLATFORMIO_WORKSPACE_DIR": str(workspace)}
    arguments = ["run", f"--environment={board.name}", *arguments]
    _run_tool("platformio", arguments, PROJECT, log, variables | {"PLATFORMIO_BUILD_FLAGS": flags})
    return workspace / "build" / board.name / "firmware.elf"


def _install_module(port: str, log: Log | None) -> None:
    """The board starts serving now, and at each reset unless it has a main.py of its own."""
    steps = ["mip", "install", "package.json", "+", "exec", PREPARE, "+", "exec", "--no-follow", START]
    output = _run_tool("mpremote", ["connect", f"port:{port}", "resume", *steps], PROJECT / "firmware/micropython", log)
    if USERS_MAIN in output:
        notice(f"The board has a main.py of its own, which was left alone. To serve after a reset, add: {START}")


def _run_tool(
    name: str, arguments: Sequence[str], folder: Path, log: Log | None, variables: Mapping[str, str] = {}
) -> list[str]:
    """Run a Python module as a program, and give the lines that it printed. Of a traceback, only the error is kept."""
    lines, in_traceback = [], False
    with subprocess.Popen(
        [*python_tool(name), *arguments],
        cwd=folder,
        env={**os.environ, **variables, "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as tool:
        for line in tool.stdout or ():
            in_traceback = line.startswith("Traceback (most") or (in_traceback and line.startswith(" "))
            if not in_traceback:
                lines.append(line.rstrip())
                if log:
                    log(lines[-1])
    if tool.returncode:
        raise DeviceError(f"{name} failed{_reason(lines, shown=bool(log))}")
    return lines


def _reason(lines: Sequence[str], shown: bool) -> str:
    for sign, cause in CAUSES.items():
        if re.search(sign, "\n".join(lines)):
            return ": " + (cause.format(rules=_udev_rules()) if "{rules}" in cause else cause)
    return "; its messages are above." if shown else ":\n" + "\n".join(lines[-QUOTED_LINES:])


def _udev_rules() -> str:
    return shlex.quote(str(files("platformio") / "assets/system/99-platformio-udev.rules"))


def _check_answer(board: Board, port: str, baud: int) -> DeviceInfo:
    deadline = time.monotonic() + REAPPEAR_SECONDS
    while True:
        try:
            with connect(port, baud) as device:
                info = device.info
            break
        except NibblemiError as error:
            if time.monotonic() > deadline:
                raise DeviceError(f"The upload succeeded, but the board did not answer. {error}") from error
            time.sleep(0.5)
    if info.board != board.name:
        raise DeviceError(f"The upload succeeded, but {port} leads to another board, which says it is {info.board}.")
    return info
