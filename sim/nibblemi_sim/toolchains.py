"""The programs that build and emulate boards, and how to install those that are missing."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from nibblemi.errors import DeviceError

ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
SIMAVR_HEADER = Path("/usr/include/simavr/sim_avr.h")

# The Debian and Ubuntu packages for each program or file.
PACKAGES = {
    "arm-none-eabi-gcc": "gcc-arm-none-eabi",
    "qemu-system-arm": "qemu-system-arm",
    "riscv64-unknown-elf-gcc": "gcc-riscv64-unknown-elf",
    "qemu-system-riscv32": "qemu-system-misc",
    "xtensa-lx106-elf-gcc": "gcc-xtensa-lx106",
    "avr-gcc": "gcc-avr avr-libc",
    str(ARDUINO): "arduino-core-avr",
    "cc": "gcc libc6-dev",
    str(SIMAVR_HEADER): "libsimavr-dev libelf-dev",
}


def require(*needs: str | Path) -> None:
    """Fail with one command that installs all that is missing of these programs (strings) and files (paths)."""
    absent = [str(need) for need in needs if not (need.exists() if isinstance(need, Path) else shutil.which(need))]
    if absent:
        packages = " ".join(PACKAGES[need] for need in absent)
        raise DeviceError(
            f"This board needs {' and '.join(absent)}. On Debian or Ubuntu:\n"
            f"    sudo apt-get install --no-install-recommends {packages}"
        )


def python_tool(name: str) -> list[str]:
    """The command that runs a tool of the `flash` extra. -P keeps the working folder off its import path."""
    if not find_spec(name):
        raise DeviceError(f'This board needs {name}. In nibblemi\'s source folder: pip install ".[flash]"')
    return [sys.executable, "-P", "-u", "-m", name]
