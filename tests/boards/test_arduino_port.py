"""The Arduino port's branches for the ESP32 and for any core, run on this computer against stand-in declarations."""

import os
import subprocess
from contextlib import contextmanager
from functools import partial

import pytest

import nibblemi
from chips import LIBRARY
from nibblemi.boards import BOARDS
from support import ROOT, need

pytestmark = pytest.mark.slow

STAND_INS = ROOT / "tests/stand_ins/arduino"


def build(folder, name, *core_flags):
    need("gcc", "g++")
    settings = BOARDS[name].settings
    flags = [*settings["build_flags"].split(), *settings["build_src_flags"].split(), "-O0", "-Werror"]
    flags += ["-fsanitize=address,undefined", *core_flags, f"-I{STAND_INS}", f"-I{LIBRARY}"]
    sources = [ROOT / "firmware/app/arduino/main.cpp", STAND_INS / "core.cpp", *LIBRARY.glob("*.c")]
    subprocess.run(["gcc", *flags, *sources, "-lstdc++", "-o", folder / name], check=True)
    return folder / name


@contextmanager
def running(new_pty, *command):
    far, near = new_pty()
    with subprocess.Popen(map(str, command), stdin=far, stdout=far) as chip:
        try:
            yield os.ttyname(near)
        finally:
            chip.kill()


@pytest.fixture(scope="module")
def esp32_program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("esp32"), "esp32c3_usb", "-DARDUINO_ARCH_ESP32")


@pytest.fixture
def esp32(esp32_program, new_pty):
    """Takes the largest free block of the heap, and the largest that is granted."""
    return partial(running, new_pty, esp32_program)


def test_any_other_core_ranks_with_only_arduinos_own_functions(tmp_path, new_pty, ranks_right):
    with running(new_pty, build(tmp_path, "pico"), 0, 0) as port:
        info = ranks_right(port)
    assert (info.board, info.ram) == ("pico", BOARDS["pico"].ram)


@pytest.mark.parametrize("granted", [110_580, 95_000])
def test_it_takes_most_of_the_largest_block_and_ranks(esp32, ranks_right, granted):
    with esp32(110_580, granted) as port:
        info = ranks_right(port)
    assert (info.board, info.frame) == ("esp32c3_usb", 1024)
    assert granted - 16_384 < info.ram <= granted


def test_with_no_memory_it_still_answers_and_jobs_are_refused(esp32):
    with esp32(110_580, 0) as port, nibblemi.connect(port) as device:
        assert device.info.ram == 0
        with pytest.raises(nibblemi.NibblemiError, match="needs"):
            device.rank([[0], [1], [0], [1]], [0, 1, 0, 1])
