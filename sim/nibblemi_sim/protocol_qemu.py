"""qemu://stm32f405, qemu://stm32f100 and qemu://rv32, each with an optional ?image=PATH."""

import json
from collections.abc import Mapping
from contextlib import suppress

from nibblemi.boards import Board
from nibblemi.errors import DeviceError

from .cache import Command
from .emulator import ARM, RISC_V, EmulatedSerial, elf_file
from .images import build_needs, image
from .toolchains import require

# The n-th -serial is the n-th USART, and the STM32 firmware uses the second.
_MACHINES = {
    "stm32f405": (ARM, "qemu-system-arm -M netduinoplus2 -serial null"),
    "stm32f100": (ARM, "qemu-system-arm -M stm32vldiscovery -serial null"),
    "rv32": (RISC_V, "qemu-system-riscv32 -M virt -m 16M -bios none"),
}

# A multiplexer reads ahead of the UART, which saves waking QEMU's main thread for each byte. Its escape character is
# set to one that no byte can equal.
_LINE = "-chardev stdio,id=line,signal=off,mux=on -echr 256 -serial chardev:line"


class Serial(EmulatedSerial):
    def command(self, board: Board, options: Mapping[str, str]) -> Command:
        cpu, machine = _MACHINES[board.name]
        require(machine.split()[0], *([] if "image" in options else build_needs(board)))
        kernel = elf_file(options["image"], cpu) if "image" in options else image(board.name)
        self._monitor, theirs = self.socket_to_child()
        monitor = f"-chardev socket,id=monitor,fd={theirs.fileno()} -mon monitor,mode=control"
        return [*f"{machine} -nodefaults -display none {_LINE} {monitor}".split(), "-kernel", kernel]

    def wait_until_started(self) -> None:
        self._order("qmp_capabilities", "return")

    def reset(self) -> None:
        """Press the board's reset button. The line stays open."""
        self._order("system_reset", "return", "event")

    def _order(self, command: str, *answers: str) -> None:
        """Send `command` to QEMU's monitor, and wait for a message with each of these keys."""
        awaited = set(answers)
        self._monitor.settimeout(60)
        with suppress(OSError), self._monitor.makefile("rb", buffering=0) as messages:
            self._monitor.sendall(json.dumps({"execute": command}).encode())
            for message in messages:
                awaited -= json.loads(message).keys()
                if not awaited:
                    return
        raise DeviceError(f"QEMU has stopped. {self.last_words()}")
