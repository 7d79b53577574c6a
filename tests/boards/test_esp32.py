"""The ESP32 images that need no framework, through the real esptool. tests/conformance runs them."""

import re
import subprocess
import sys

import pytest

import nibblemi
from benches import pseudo_terminal
from nibblemi.link.port import open_port
from nibblemi_sim.images import image
from stand_ins.esp_rom import EspRom
from support import need, run

pytestmark = pytest.mark.slow

CHIPS = [("esp32", 0x1000), ("esp32c3", 0)]

# Prints the UART's divider, and then what the compiler's helpers give.
ARITHMETIC = """
#include "port.h"
volatile int64_t big = -987654321012345LL, small = 98765432109LL;
volatile uint32_t word = 0xF1234567UL;
volatile int32_t seven = 7;
static void put(uint64_t value) { for (int i = 0; i < 8; i++, value >>= 8) port_write((uint8_t)value); }
int main(void) {
    port_init();
    port_read();
    put(*(volatile uint32_t *)0x3FF40014);
    put(big / small), put(big % small), put((uint64_t)big * small), put((uint64_t)word * word);
    put((uint64_t)big / (uint64_t)small), put((uint64_t)big % (uint64_t)small), put((uint64_t)big / word);
    put(word / seven), put(word % seven), put((int32_t)word / seven), put((int32_t)word % seven);
    for (;;) port_read();
}
"""


@pytest.fixture(autouse=True)
def compilers():
    need("xtensa-lx106-elf-gcc", "riscv64-unknown-elf-gcc")


@pytest.mark.parametrize("chip", ["esp32", "esp32c3"])
def test_esptool_finds_the_image_valid_and_all_in_ram(chip):
    path = run("flash", "--board", f"{chip}_bare", "--build-only").stdout.strip()
    about = subprocess.run([sys.executable, "-m", "esptool", "image-info", path], capture_output=True, text=True).stdout
    assert f"Detected image type: {chip.upper().replace('C3', '-C3')}\n" in about
    assert about.count("(valid)") == 2 and "Flash mode: DIO" in about
    assert len(re.findall(r"^ +\d +0x.* [DI]RAM", about, re.MULTILINE)) == 2 and "Segments: 2" in about


@pytest.mark.parametrize(("chip", "offset"), CHIPS)
def test_flash_writes_the_image_where_the_rom_looks_and_greets(chip, offset):
    rom = EspRom(chip, f"{chip}_bare")
    with pseudo_terminal(rom) as port:
        flashed = nibblemi.flash(f"{chip}_bare", port)
    assert rom.written == {offset: flashed.image.read_bytes()}
    assert flashed.info.board == f"{chip}_bare"


def test_another_chip_is_not_written_to():
    rom = EspRom("esp32c3", "esp32c3_bare")
    with pseudo_terminal(rom) as port, pytest.raises(nibblemi.DeviceError, match="another chip than --board"):
        nibblemi.flash("esp32_bare", port)
    assert not rom.written


def test_a_rate_that_the_chip_cannot_make_is_refused():
    with pytest.raises(nibblemi.DeviceError, match="cannot make that baud rate"):
        nibblemi.flash("esp32c3_bare", baud=9600, build_only=True)


def test_the_esp32s_divider_and_arithmetic(tmp_path):
    need("renode")
    (tmp_path / "main.c").write_text(ARITHMETIC)
    elf = image("esp32_bare", [tmp_path / "main.c"], flags=["-DNMI_BAUD=460800"])
    big, small, word = 987654321012345, 98765432109, 0xF1234567
    expected = [-(big // small), -(big % small), -big * small, word**2, *divmod(2**64 - big, small)]
    expected += [(2**64 - big) // word, *divmod(word, 7), *(-part for part in divmod(2**32 - word, 7))]
    with open_port(f"renode://esp32?image={elf}", 115200, 30) as port:
        port.timeout = 30
        port.write(b"?")
        divider, *results = (int.from_bytes(port.read(8), "little") for _ in range(1 + len(expected)))
    assert 40e6 / (divider % 2**20 + (divider >> 20) / 16) == pytest.approx(460800, rel=0.001)
    assert results == [value % 2**64 for value in expected]
