"""Builds a board's image with the compiler on PATH, from the sources and flags that platformio.ini gives it."""

import re
from collections.abc import Sequence
from pathlib import Path

from nibblemi.boards import Board, find_board
from nibblemi.support.project import LIBRARY, PROJECT

from .cache import cached
from .toolchains import ARDUINO, SIMAVR_HEADER, python_tool, require

APP = PROJECT / "firmware/app"

# What PlatformIO's and Arduino's own builders pass; Debian's avr-gcc lacks DECIMAL_DIG.
_ARDUINO_FLAGS = (
    "-std=gnu++11 -fno-exceptions -fno-threadsafe-statics -fpermissive"
    " -DF_CPU=16000000L -DARDUINO=10808 -DARDUINO_ARCH_AVR -DDECIMAL_DIG=__DECIMAL_DIG__"
)


def build_needs(board: Board) -> list[str | Path]:
    """The board's compiler, and anything else that its build needs."""
    compiler = board.settings["custom_compiler"]
    return [compiler, ARDUINO] if _is_avr(board) else [compiler]


def image(name: str, program: Sequence[Path] = (), flags: Sequence[str] = ()) -> Path:
    """The ELF file for a board, built unless it is cached.

    `program` is sources to replace its main file. `flags` apply to those and to the port, and not to the library."""
    board = find_board(name)
    settings = board.settings
    require(*build_needs(board))
    own = [Path(path).resolve() for path in program]
    port = [path for pattern in re.findall(r"\+<(.+?)>", settings["build_src_filter"]) for path in APP.glob(pattern)]
    sources = own + sorted(path for path in port if not (own and path.stem == "main"))
    compiler, folders = _compiler(board), [LIBRARY, APP / "bare"]

    command: list[str | Path] = [*compiler, *settings["build_src_flags"].split(), *flags]
    command += [f"-I{folder}" for folder in folders]
    for source in sources:
        command += ["-xc++", source, "-xnone"] if source.suffix == ".ino" else [source]
    command += ["-Wl,--gc-sections", *filter(_is_for_linker, settings["build_flags"].split())]
    command += [_archive("library.a", compiler, LIBRARY)]
    if _is_avr(board):
        command += [_archive("core.a", compiler, ARDUINO / "cores/arduino"), "-lm"]
    else:
        command += ["-nostdlib", "-T", PROJECT / settings["board_build.ldscript"], "-lgcc"]

    searched = {APP, *folders, *(source.parent for source in sources)}
    inputs = [*sources, *(path for folder in searched for kind in ("*.h", "*.ld") for path in folder.glob(kind))]
    return cached(f"{board.name}.elf", [[*command, "-o", f"{board.name}.elf"]], inputs)


def flash_image(board: Board, elf: Path) -> Path:
    """What esptool writes to an ESP32's flash. Every module can be read in `dio` mode at 40 MHz."""
    assert board.esptool
    product = f"{board.name}.bin"
    convert = ["--chip", board.esptool.chip, "elf2image", "--flash-mode", "dio", "--flash-freq", "40m"]
    return cached(product, [[*python_tool("esptool"), *convert, "--output", product, elf]], [elf])


def simavr_bridge() -> Path:
    """The program that runs an AVR image with its serial line on stdin and stdout."""
    require("cc", SIMAVR_HEADER)
    source = Path(__file__).with_name("simavr_bridge.c")
    return cached("simavr_bridge", [["cc", "-O2", source, "-lsimavr", "-o", "simavr_bridge"]], [source])


def _is_avr(board: Board) -> bool:
    return "board_build.mcu" in board.settings


def _is_for_linker(flag: str) -> bool:
    return flag.startswith("-Wl,")


def _compiler(board: Board) -> list[str]:
    """The compiler and its flags, which are the same for all boards with one CPU."""
    settings = board.settings
    command = [settings["custom_compiler"], "-ffunction-sections", "-fdata-sections"]
    command += [flag for flag in settings["build_flags"].split() if not _is_for_linker(flag)]
    if _is_avr(board):
        command += [f"-mmcu={settings['board_build.mcu']}", *_ARDUINO_FLAGS.split(), f"-I{ARDUINO}/cores/arduino"]
        command += [f"-I{ARDUINO}/variants/{settings['board_build.variant']}"]
    elif "board_build.cpu" in settings:
        command += [f"-mcpu={settings['board_build.cpu']}", "-mthumb"]
    return command


def _archive(product: str, compiler: list[str], folder: Path) -> Path:
    """The sources in `folder`, compiled once for all images. An image takes only the files that it calls, so Arduino's
    unused interrupt handlers and their buffers stay out of it."""
    sources = sorted(folder.glob("*.c*"))
    pack = [f"{compiler[0]}-ar", "rcsD", product, *(f"{source.stem}.o" for source in sources)]
    return cached(product, [[*compiler, "-c", *sources], pack], [*sources, *folder.glob("*.h")])
