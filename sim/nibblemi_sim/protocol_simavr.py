"""simavr://uno and simavr://mega, on the real Arduino core. They take ?image=PATH, and ?start=bootloader."""

import os
import sys
from collections.abc import Mapping
from tempfile import NamedTemporaryFile

from nibblemi.boards import Board
from nibblemi.errors import OptionError

from .cache import Command
from .emulator import AVR, EmulatedSerial, elf_file
from .images import build_needs, image, simavr_bridge
from .toolchains import ARDUINO, SIMAVR_HEADER, require

CYCLES_PER_SECOND = 16_000_000

_BOOT_LOADERS = {"uno": "optiboot/optiboot_atmega328.hex", "mega": "stk500v2/stk500boot_v2_mega2560.hex"}


class Serial(EmulatedSerial):
    url_options = ("image", "start")

    def command(self, board: Board, options: Mapping[str, str]) -> Command:
        require("cc", SIMAVR_HEADER, *([] if "image" in options else build_needs(board)))
        firmware = elf_file(options["image"], AVR) if "image" in options else image(board.name)
        command: Command = [simavr_bridge(), board.settings["board_build.mcu"], firmware]
        if "start" not in options:
            return command
        if options["start"] != "bootloader":
            raise OptionError(f"In {board.emulator}, start can only be bootloader, not {options['start']!r}.")
        require(ARDUINO)
        # A boot loader counts cycles, so the host must wait in the chip's time, however fast this computer is.
        cycles = self._resources.enter_context(NamedTemporaryFile())  # noqa: SIM115
        self.clock = lambda: int.from_bytes(os.pread(cycles.fileno(), 8, 0), sys.byteorder) / CYCLES_PER_SECOND
        return [*command, ARDUINO / "bootloaders" / _BOOT_LOADERS[board.name], cycles.name]
