"""The table of boards, read from the firmware's platformio.ini."""

import re
from collections.abc import Mapping
from configparser import ConfigParser
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import OptionError
from ..support.project import PROJECT


class Esptool(NamedTuple):
    chip: str
    offset: int  # of the image in flash


@dataclass(frozen=True)
class Board:
    """A board that nibblemi's firmware runs on."""

    name: str
    title: str
    ram: int  # bytes of memory for a job
    frame: int  # bytes in the largest request or reply
    baud: int
    verified: str
    emulator: str | None  # its URL
    usb: tuple[str, ...]  # "vendor:product" of its usual serial adapters, in capital hexadecimal
    settings: Mapping[str, str] = field(repr=False, compare=False)  # all its options in platformio.ini

    @property
    def runs_python(self) -> bool:
        return self.name == "micropython"

    @property
    def flashable(self) -> bool:
        """The others exist only in an emulator."""
        return self.runs_python or "platform" in self.settings or self.esptool is not None

    @property
    def esptool(self) -> Esptool | None:
        """For a board that esptool uploads without PlatformIO."""
        words = self.settings.get("custom_esptool", "").split()
        return Esptool(words[0], int(words[1], 0)) if words else None

    @property
    def needs_dtr(self) -> bool:
        """Its USB port sends nothing while DTR is low."""
        return self.settings.get("custom_needs_dtr") == "yes"

    @property
    def boot_seconds(self) -> float:
        """How long the host must be silent after a reset, for the boot loader to leave."""
        return float(self.settings.get("custom_boot_seconds", 0))


def _inherited(ini: ConfigParser, section: str) -> dict[str, str]:
    options: dict[str, str] = {}
    for parent in ini[section].get("extends", "").replace(",", " ").split():
        options |= _inherited(ini, parent)
    return options | dict(ini[section])


def _read_board(ini: ConfigParser, section: str) -> Board:
    name = section.removeprefix("env:")
    own = dict(ini["env"]) | _inherited(ini, section)

    def expand(value: str) -> str:
        return re.sub(r"\$\{(\w+)\.(.+?)\}", lambda m: expand((own if m[1] == "this" else ini[m[1]])[m[2]]), value)

    settings = {option: expand(value).replace("$PIOENV", name) for option, value in own.items()}
    return Board(
        name=name,
        title=settings["custom_title"],
        ram=int(settings["custom_ram"]),
        frame=int(settings["custom_frame"]),
        baud=int(settings["monitor_speed"]),
        verified=settings["custom_verified"],
        emulator=settings.get("custom_emulator"),
        usb=tuple(settings.get("custom_usb", "").split()),
        settings=settings,
    )


_ini = ConfigParser(interpolation=None)
_ini.read_string((PROJECT / "platformio.ini").read_text(encoding="utf-8"))
_boards = [_read_board(_ini, section) for section in _ini if "custom_title" in _ini[section]]

BOARDS = {board.name: board for board in _boards}
DEFAULT_BAUD = _ini.getint("env", "monitor_speed")


def find_board(name: str) -> Board:
    """The board called `name`, in any letter case."""
    if name.lower() not in BOARDS:
        raise OptionError(f"There is no board called {name!r}. The boards are: {', '.join(BOARDS)}.")
    return BOARDS[name.lower()]
