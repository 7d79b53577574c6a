"""Builds a board's image with the compiler on PATH, from the sources and flags that platformio.ini gives it."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from nibblemi.boards import PROJECT, Board, find_board
from nibblemi.errors import DeviceError
from nibblemi.support.progress import task

from .toolchains import ARDUINO, SIMAVR_HEADER, require

APP = PROJECT / "firmware/app"
LIBRARY = PROJECT / "firmware/lib/nibblemi/src"
Command = Sequence[str | Path]

_SECTIONS = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
# What PlatformIO's and Arduino's own builders pass; Debian's avr-gcc lacks DECIMAL_DIG.
_ARDUINO_FLAGS = (
    "-std=gnu++11 -fno-exceptions -fno-threadsafe-statics -fpermissive"
    " -DF_CPU=16000000L -DARDUINO=10808 -DARDUINO_ARCH_AVR -DDECIMAL_DIG=__DECIMAL_DIG__"
)


def build_needs(board: Board) -> list[str | Path]:
    """The compiler of an emulated board, and anything else that its build needs."""
    if "board_build.mcu" in board.settings:
        return ["avr-gcc", ARDUINO]
    return ["arm-none-eabi-gcc" if "board_build.cpu" in board.settings else "riscv64-unknown-elf-gcc"]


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
    return _cached(f"{board.name}.elf", [[*command, *linking, "-o", f"{board.name}.elf"]], inputs)


def simavr_bridge() -> Path:
    """The program that runs an AVR image with its serial line on stdin and stdout."""
    require("cc", SIMAVR_HEADER)
    source = Path(__file__).with_name("simavr_bridge.c")
    return _cached("simavr_bridge", [["cc", "-O2", source, "-lsimavr", "-o", "simavr_bridge"]], [source])


def _arduino_core(compiler: Command) -> Path:
    """An archive, so that unused interrupt handlers and their buffers stay out of the image."""
    sources = sorted((ARDUINO / "cores/arduino").glob("*.c*"))
    archive = ["avr-ar", "rcs", "core.a", *(f"{source.stem}.o" for source in sources)]
    return _cached("core.a", [[*compiler, "-c", *sources], archive], sources)


def _cached(product: str, commands: Sequence[Command], inputs: Iterable[Path]) -> Path:
    """The file that `commands` make. Each build has its own folder and ends in a rename, so builds may overlap."""
    compiler = os.stat(str(shutil.which(commands[0][0])))
    digest = hashlib.sha256(repr((commands, compiler.st_mtime, compiler.st_size)).encode())
    try:
        for path in sorted(inputs):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
        cache = user_cache_path("nibblemi", ensure_exists=True)
        target = cache / f"{digest.hexdigest()[:20]}-{product}"
        if not target.exists():
            with TemporaryDirectory(dir=cache) as folder, task(f"Building {product}"):
                for command in commands:
                    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
                    if done.returncode:
                        # One command takes both C and C++, so each C file draws a remark on the C++ flags.
                        messages = re.sub(r".* but not for C\n", "", done.stderr).strip()
                        raise DeviceError(f"{command[0]} could not build {product}:\n{messages}")
                Path(folder, product).replace(target)
    except OSError as error:
        raise DeviceError(f"Cannot build {product}: {error}.") from error
    return target
