"""The real PlatformIO on the users' own environments, with stand-ins for its platforms and uploaders."""

import configparser
import json
import subprocess
import sys
from importlib.metadata import version
from zipfile import ZipFile

import pytest

from nibblemi.boards import BOARDS
from nibblemi.link.port import open_port
from support import ROOT, need, run

pytestmark = pytest.mark.slow

STM32 = [name for name, board in BOARDS.items() if "ststm32" in board.settings.get("platform", "")]

CONSUMER = """
#include <Arduino.h>
#include <nibblemi.h>

void setup() {
    static NMI_BLOCK(block, 800);
    static const uint8_t levels[] = {2, 2};
    nmi_state *state = (nmi_state *)block;
    nmi_config config = {};
    config.levels = levels, config.features = config.classes = 2, config.k = 1;
    config.bits = config.relevance_bits = 8, config.log_bits = 32;
    nmi_init(state, sizeof block, &config);
    for (uint8_t row = 0; row < 40; row++) {
        uint8_t codes[] = {uint8_t(row % 2), uint8_t(row / 20)};
        nmi_push(state, codes, row / 20);
    }
    nmi_pick pick;
    nmi_rank(state);
    nmi_get_pick(state, 0, &pick);
    Serial.begin(115200);
    Serial.print(NMI_VERSION " picks ");
    Serial.println(pick.index);
}

void loop() {}
"""


@pytest.mark.timeout(900)
def test_every_stm32_environment_builds_cleanly_and_runs(offline, ranks_right, tmp_path):
    need("arm-none-eabi-gcc", "qemu-system-arm", "renode")
    environments = [f"--environment={name}" for name in STM32]
    done = offline("platformio", "run", "-d", ROOT, *environments, PLATFORMIO_WORKSPACE_DIR=tmp_path / "pio")
    assert len(STM32) == 7 and "warning" not in done.stderr.lower()
    for name in STM32:
        # QEMU starts in a tenth of Renode's time, but its only F1 has too little RAM for the Blue Pill.
        emulator = "qemu://stm32f405" if BOARDS[name].settings["custom_series"] == "4" else BOARDS[name].emulator
        info = ranks_right(f"{emulator}?image={tmp_path}/pio/build/{name}/firmware.elf")
        assert (info.board, info.ram) == (name, BOARDS[name].ram)


@pytest.mark.parametrize(
    ("name", "compiler", "emulator", "uploads_by_serial"),
    [("stm32f100", "arm-none-eabi-gcc", "qemu-system-arm", False), ("uno", "avr-gcc", "simavr", True)],
)
def test_flash_builds_uploads_and_greets(offline, tmp_path, name, compiler, emulator, uploads_by_serial):
    need(compiler, emulator)
    port = f"{BOARDS[name].emulator}?image={tmp_path}/chip.elf"
    done = offline("nibblemi", "flash", "--board", name, "--port", port, "--baud", "500000")
    assert done.stdout.startswith(f"{name} answers on {port}")
    assert "--baud 500000" in done.stderr
    assert (tmp_path / "chip.port").read_text() == (port if uploads_by_serial else "")


def test_flash_notices_that_the_port_leads_to_another_board(offline):
    need("arm-none-eabi-gcc")
    done = offline("nibblemi", "flash", "--board", "stm32f405", "--port", "sim://", status=1)
    assert "another board" in done.stderr and not done.stdout


def test_a_baud_rate_that_the_chip_cannot_make_is_refused_before_upload(offline, tmp_path):
    need("arm-none-eabi-gcc")
    done = offline("nibblemi", "flash", "--board", "stm32f100", "--baud", "921600", status=1)
    assert "cannot make that baud rate" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "chip.elf").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["rv32"], "only in an emulator"), (["micropython", "--build-only"], "no build"), (["due"], "no board called")],
)
def test_flash_refuses_what_it_cannot_do(arguments, message):
    assert message in run("flash", "--board", *arguments, status=2).stderr


@pytest.fixture
def library_zip(tmp_path):
    packed = subprocess.run([sys.executable, ROOT / "tools/pack_library.py", tmp_path / "a b"], capture_output=True)
    return packed.stdout.decode().strip()


def test_every_manifest_has_the_packages_version(library_zip):
    with ZipFile(library_zip) as archive:
        files = {name.removeprefix("nibblemi/"): archive.read(name).decode() for name in archive.namelist()}
    arduino = configparser.ConfigParser()
    arduino.read_string("[library]\n" + files["library.properties"])
    assert arduino["library"]["version"] == json.loads(files["library.json"])["version"] == version("nibblemi")
    assert f'version: "{version("nibblemi")}"' in files["idf_component.yml"]
    assert {"src/nibblemi.h", "CMakeLists.txt", "LICENSE"} <= set(files)


def test_a_consumer_builds_from_the_packed_library_in_a_path_with_spaces(offline, library_zip, tmp_path):
    need("avr-gcc", "simavr")
    project = tmp_path / "my sketch"
    (project / "src").mkdir(parents=True)
    (project / "src/main.cpp").write_text(CONSUMER)
    options = ["platform", "framework", "board", "board_build.mcu", "board_build.variant"]
    options += ["board_upload.maximum_size", "board_upload.maximum_ram_size"]
    settings = [f"{option} = {BOARDS['uno'].settings[option]}" for option in options]
    (project / "platformio.ini").write_text("\n".join(["[env:uno]", *settings, f"lib_deps = file://{library_zip}"]))
    offline("platformio", "run", "-d", project)
    with open_port(f"simavr://uno?image={project}/.pio/build/uno/firmware.elf", 115200, 30) as port:
        port.timeout = 30
        assert port.readline().decode().strip() == f"{version('nibblemi')} picks 1"
