"""Builds a board's image with the compiler on PATH, from the sources and flags that platformio.ini gives it."""

import re
from collections.abc import Sequence
from pathlib import Path

from nibblemi.boards import Board, find_board
from nibblemi.support.project import LIBRARY, PROJECT

from .cache import Command, cached
from .toolchains import ARDUINO, SIMAVR_HEADER, python_tool, require

APP = PROJECT / "firmware/app"

_SECTIONS = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
# What PlatformIO's and Arduino's own builders pass; Debian's avr-gcc lacks DECIMAL_DIG.
_ARDUINO_FLAGS = (
    "-std=gnu++11 -fno-exceptions -fno-threadsafe-statics -fpermissive"
    " -DF_CPU=16000000L -DARDUINO=10808 -DARDUINO_ARCH_AVR -DDECIMAL_DIG=__DECIMAL_DIG__"
)


def build_needs(board: Board) -> list[str | Path]:
    """The board's compiler, and anything else that its build needs."""
    compiler = board.settings["custom_compiler"]
    return [compiler, ARDUINO] if "board_build.mcu" in board.settings else [compiler]


def image(name: str, program: Sequence[Path] = (), include: Sequence[Path] = (), flags: Sequence[str] = ()) -> Path:
    """The ELF file for a board, built unless it is cached. `program` is sources to replace its main file."""
    board = find_board(name)
    settings, needs = board.settings, build_needs(board)
    require(*needs)
    port = [path for pattern in re.findall(r"\+<(.+?)>", settings["build_src_filter"]) for path in APP.glob(pattern)]
    own = [Path(path).resolve() for path in program]
    sources = own + sorted(path for path in port if not (own and path.stem == "main")) + sorted(LIBRARY.glob("*.c"))
    folders = [*(Path(folder).resolve() for folder in include), LIBRARY, APP / "bare"]

    compiler: list[str | Path] = [needs[0], *_SECTIONS, *settings["build_flags"].split()]
    if "board_build.mcu" in settings:
        compiler += [f"-mmcu={settings['board_build.mcu']}", *_ARDUINO_FLAGS.split(), f"-I{ARDUINO}/cores/arduino"]
        compiler += [f"-I{ARDUINO}/variants/{settings['board_build.variant']}"]
        linking: Command = [_arduino_core(compiler), "-lm"]
    else:
        compiler += [f"-mcpu={settings['board_build.cpu']}", "-mthumb"] if "board_build.cpu" in settings else []
        linking = ["-nostdlib", "-T", PROJECT / settings["board_build.ldscript"], "-lgcc"]

    command = [*compiler, *settings["build_src_flags"].split(), *flags, *(f"-I{folder}" for folder in folders)]
    for source in sources:
        command += ["-xc++", source, "-xnone"] if source.suffix == ".ino" else [source]
    searched = {APP, *folders, *(source.parent for source in sources)}
    inputs = [*sources, *(path for folder in searched for kind in ("*.h", "*.ld") for path in folder.glob(kind))]
    return cached(f"{board.name}.elf", [[*command, *linking, "-o", f"{board.name}.elf"]], inputs)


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


def _arduino_core(compiler: Command) -> Path:
    """An archive, so that unused interrupt handlers and their buffers stay out of the image."""
    sources = sorted((ARDUINO / "cores/arduino").glob("*.c*"))
    archive = ["avr-ar", "rcs", "core.a", *(f"{source.stem}.o" for source in sources)]
    return cached("core.a", [[*compiler, "-c", *sources], archive], sources)
