import os

import pytest

import nibblemi
from support import need, public_set

DEVICES = {
    "sim://": (),
    "qemu://stm32f405": ("arm-none-eabi-gcc", "qemu-system-arm"),
    "qemu://stm32f100": ("arm-none-eabi-gcc", "qemu-system-arm"),
    "qemu://rv32": ("riscv64-unknown-elf-gcc", "qemu-system-riscv32"),
    "renode://esp32": ("xtensa-lx106-elf-gcc", "renode"),
    "renode://esp32c3": ("riscv64-unknown-elf-gcc", "renode"),
    "simavr://uno": ("avr-gcc", "cc"),
    "micropython://": ("micropython",),
}


def pytest_generate_tests(metafunc):
    port = metafunc.config.getoption("--port")
    urls = [pytest.param(url, marks=[pytest.mark.slow] if tools else []) for url, tools in DEVICES.items()]
    metafunc.parametrize("url", [port] if port else urls, scope="module")


@pytest.fixture(scope="module")
def device(url, pytestconfig):
    need(*DEVICES.get(url, ()))
    with nibblemi.connect(url, pytestconfig.getoption("--baud")) as connected:
        yield connected


@pytest.fixture(scope="session")
def recording():
    """(X, y): 24 columns of real measurements in four classes, in the order in which they were taken."""
    if os.environ.get("NIBBLEMI_DATA"):
        X, y = public_set("wall_robot")
        return X.to_numpy()[::7], y[::7]
    digits = nibblemi.read("example:digits")
    rows = digits.y.astype(int) < 4
    middle = digits.X.to_numpy(float).reshape(-1, 8, 8)[rows, 1:7, 2:6]
    return middle.reshape(-1, 24), digits.y[rows]
