"""renode://esp32, renode://bluepill and others, each with an optional ?image=PATH."""

import os
import shutil
import struct
from collections.abc import Mapping
from pathlib import Path
from select import select
from tempfile import TemporaryDirectory

from nibblemi.boards import Board
from nibblemi.errors import DeviceError
from nibblemi.support.templates import render_source

from .cache import Command
from .emulator import ARM, RISC_V, XTENSA, EmulatedSerial, elf_file
from .images import flash_image, image

START_SECONDS = 240

_ESP_CPUS = {"esp32": XTENSA, "esp32c3": RISC_V}
_ESP_HEADER = struct.Struct("<xB2xI16x")  # the number of segments, and the entry point
_ESP_SEGMENT = struct.Struct("<II")  # its address and length

# Without --console, Renode offers its monitor on a network port. The console's input is a pipe that never ends, its
# output goes to the log, and the serial line moves to descriptor 3.
_LAUNCH = 'cd "$0" && exec "$1" --disable-gui --console --plain --config rc machine.resc 3<&0 <>console >&2'
# .NET would spend more time on optimising Renode's start-up code than on running it.
_SETTINGS = ("DOTNET_TieredPGO=0", "DOTNET_TC_CallCountThreshold=5000", "DOTNET_EnableDiagnostics=0")


class Serial(EmulatedSerial):
    def command(self, board: Board, options: Mapping[str, str]) -> Command:
        if not (renode := shutil.which("renode")):
            raise DeviceError("This emulated board needs Renode on PATH:\n    conda install -c conda-forge renode-cli")
        cpu = _ESP_CPUS[board.esptool.chip] if board.esptool else ARM
        elf = Path(elf_file(options["image"], cpu)) if "image" in options else image(board.name)
        folder = Path(self._resources.enter_context(TemporaryDirectory()))
        shutil.copy(Path(__file__).with_name("renode_models.cs"), folder)
        if board.esptool:
            entry, segments = _read_flash_image(flash_image(board, elf).read_bytes())
            for address, data in segments.items():
                (folder / f"{address}.bin").write_bytes(data)
            script = render_source(__file__, "esp32.resc.jinja", board=board, entry=entry, addresses=segments)
        else:
            shutil.copy(elf, folder / "firmware.elf")
            script = render_source(__file__, "stm32.resc.jinja", settings=board.settings)
        (folder / "machine.resc").write_text(script)
        os.mkfifo(folder / "console")
        return ["env", f"TMPDIR={folder}", *_SETTINGS, "sh", "-c", _LAUNCH, folder, Path(renode).absolute()]

    def wait_until_started(self) -> None:
        if not (select([self], [], [], START_SECONDS)[0] and self.read(1)):
            raise DeviceError(f"Renode did not start. {self.last_words()}")


def _read_flash_image(flashed: bytes) -> tuple[int, dict[int, bytes]]:
    """The entry point, and what the ESP32's ROM would copy to each address."""
    count, entry = _ESP_HEADER.unpack_from(flashed)
    segments, at = {}, _ESP_HEADER.size
    for _ in range(count):
        address, length = _ESP_SEGMENT.unpack_from(flashed, at)
        at += _ESP_SEGMENT.size
        segments[address] = flashed[at : at + length]
        at += length
    return entry, segments
