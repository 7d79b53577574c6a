"""Puts the firmware on a board, through PlatformIO or mpremote, and greets it."""

import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from .boards import PROJECT, Board, find_board, find_port
from .errors import DeviceError, NibblemiError, OptionError, notice
from .link import DeviceInfo, connect
from .support.checks import require_count

Log = Callable[[str], object]

QUOTED_LINES = 15
REAPPEAR_SECONDS = 5  # a native USB port is gone for a moment after an upload

# A greeting holds the byte for Ctrl-C, which must not break off the slow import.
START = "import micropython; micropython.kbd_intr(-1); import nibblemi.device; nibblemi.device.serve()"
USERS_MAIN = "main.py is kept"
# Runs on the board. An older copy of the package may still be loaded.
PREPARE = f"""
import os, sys
for name in [name for name in sys.modules if name.split(".")[0] == "nibblemi"]:
    del sys.modules[name]
if "main.py" not in os.listdir():
    with open("main.py", "w") as main:
        main.write("{START}\\n")
with open("main.py") as main:
    if "nibblemi" not in main.read():
        print("{USERS_MAIN}")
"""


@dataclass(frozen=True)
class Flashed:
    """What `flash` did."""

    image: Path | None  # the ELF file; MicroPython has none
    port: str | None
    info: DeviceInfo | None  # the board's answer, if there was a port to greet it on


def flash(
    board: str, port: str | None = None, *, baud: int | None = None, build_only: bool = False, log: Log | None = None
) -> Flashed:
    """Build the firmware for `board`, upload it, and check that it answers.

    `port` is by default the only likely USB port; an STM32 with no serial adapter of its own is greeted only if a port
    is named. `baud` builds the firmware for another serial rate. `log` takes each line that the tools print.
    """
    target = find_board(board)
    if not target.flashable:
        raise OptionError(f"{target.name} exists only in an emulator: use --port {target.emulator}.")
    if target.runs_python and (build_only or baud not in (None, target.baud)):
        raise OptionError(f"MicroPython needs no build, and its console runs at {target.baud} baud.")
    baud = require_count("baud", target.baud if baud is None else baud)
    tool = "mpremote" if target.runs_python else "platformio"
    if not find_spec(tool):
        raise DeviceError(f'Flashing this board needs {tool}. In nibblemi\'s source folder: pip install ".[flash]"')

    if build_only:
        return Flashed(_run_platformio(target, baud, [], log), None, None)
    if port == "auto" or (port is None and target.usb):
        port = find_port(target.name)
    image = None
    if target.runs_python:
        _install_module(str(port), log)
    else:
        # An ST-Link finds its board without the serial port.
        upload_port = [] if target.settings.get("upload_protocol") == "stlink" else [f"--upload-port={port}"]
        image = _run_platformio(target, baud, ["--target=upload", *upload_port], log)
    return Flashed(image, port, _greet(target, port, baud) if port else None)


def _run_platformio(board: Board, baud: int, arguments: Sequence[str], log: Log | None) -> Path:
    """The sources stay where they are installed, which may be read-only."""
    workspace = user_cache_path("nibblemi") / "platformio"
    flags = f"{os.environ.get('PLATFORMIO_BUILD_FLAGS', '')} -DNMI_BAUD={baud}"
    variables = {"PLATFORMIO_BUILD_DIR": str(workspace / "build"), "PLATFORMIO_WORKSPACE_DIR": str(workspace)}
    command = ["platformio", "run", f"--environment={board.name}", *arguments]
    _run_tool(command, PROJECT, log, variables | {"PLATFORMIO_BUILD_FLAGS": flags})
    return workspace / "build" / board.name / "firmware.elf"


def _install_module(port: str, log: Log | None) -> None:
    """The board starts serving now, and at each reset unless it has a main.py of its own."""
    steps = ["mip", "install", "package.json", "+", "exec", PREPARE, "+", "exec", "--no-follow", START]
    output = _run_tool(["mpremote", "connect", f"port:{port}", "resume", *steps], PROJECT / "firmware/micropython", log)
    if USERS_MAIN in output:
        notice(f"The board has a main.py of its own, which was left alone. To serve after a reset, add: {START}")


def _run_tool(command: Sequence[str], folder: Path, log: Log | None, variables: Mapping[str, str] = {}) -> list[str]:
    """Run a Python module as a program, and give the last lines that it printed."""
    last_lines: deque[str] = deque(maxlen=QUOTED_LINES)
    with subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", *command],
        cwd=folder,
        env={**os.environ, **variables, "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as tool:
        for line in tool.stdout or ():
            last_lines.append(line.rstrip())
            if log:
                log(line.rstrip())
    if tool.returncode:
        reason = "; its messages are above." if log else ":\n" + "\n".join(last_lines)
        raise DeviceError(f"{command[0]} failed{reason}")
    return list(last_lines)


def _greet(board: Board, port: str, baud: int) -> DeviceInfo:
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
    if not info.board.startswith(board.name):
        raise DeviceError(f"The upload succeeded, but {port} leads to another board, which says it is {info.board}.")
    return info
