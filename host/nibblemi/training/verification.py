"""Builds a model for an emulated board, replays recordings through it, and measures it. The C is in firmware/verify."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..boards import BOARDS, Board
from ..errors import DeviceError, OptionError
from ..support import progress
from ..support.project import PROJECT
from .costs import CPUS, Cost, cpu_of, estimate
from .model import Model
from .sampling import Samples

SOURCES = PROJECT / "firmware/verify"
NO_ANSWER = 255
OVERFLOWED = 2**32 - 1
TIMEOUT = 900
MOST_CHUNK = 512


class Machine(NamedTuple):
    compiler: str
    emulator: str
    """Empty for simavr, whose runner is built here."""
    ram: int
    memory_map: tuple[int, int] | None = None
    """Where code and RAM start."""
    instructions_per_tick: float = 1
    patience: int = 2_000_000_000
    """The instructions to replay, so that it takes some seconds."""


_STM32 = (0x08000000, 0x20000000)
_ARM = "arm-none-eabi-gcc -mthumb -mfloat-abi=soft -mcpu="
_RV32 = "riscv64-unknown-elf-gcc -march=rv32imc -misa-spec=2.2 -mabi=ilp32"
MACHINES = {
    "stm32f405": Machine(_ARM + "cortex-m4", "qemu-system-arm -M netduinoplus2", 131072, _STM32, 1000 / 168),
    "stm32f100": Machine(_ARM + "cortex-m3", "qemu-system-arm -M stm32vldiscovery", 8192, _STM32, 1000 / 24),
    "rv32": Machine(_RV32, "qemu-system-riscv32 -M virt -m 16M -bios none", 1 << 20, (0x80000000, 0x80400000)),
    "uno": Machine("avr-gcc -mmcu=atmega328p", "", 2048, patience=200_000_000),
    "mega": Machine("avr-gcc -mmcu=atmega2560", "", 8192, patience=200_000_000),
}
_BUILD = "-std=c99 -Os -ffreestanding -ffunction-sections -fdata-sections -fno-common -Wl,--gc-sections"
_QEMU = "-icount shift=0 -nodefaults -display none -semihosting-config enable=on,target=native -kernel replay.elf"


@dataclass(frozen=True)
class Verification:
    """What a model did in an emulator."""

    port: str
    cpu: str
    replayed: int
    """Windows or rows."""
    agreed: int
    """Those for which the board gave Python's class, after the same sample."""
    measured: Cost
    estimated: Cost

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"measured": self.measured._asdict(), "estimated": self.estimated._asdict()}


def emulated_board(port: str) -> Board:
    """The board behind an emulator's URL or name, once its tools are known to be installed."""
    from nibblemi_sim.toolchains import SIMAVR_HEADER, require

    wanted = str(port).lower().rstrip("/")
    board = next((one for one in BOARDS.values() if wanted in (one.emulator, one.name)), None)
    if board is None:
        ports = ", ".join(str(BOARDS[name].emulator) for name in MACHINES)
        raise OptionError(f"verify takes an emulated board, not {port!r}: {ports}.")
    if board.name not in MACHINES:
        nearest = CPUS[cpu_of(board)]
        raise OptionError(
            f"verify cannot measure a model on {board.title}. Check it on {nearest.title} instead: "
            f"--board {board.name} --verify {nearest.port}"
        )
    machine = MACHINES[board.name]
    require(machine.compiler.split()[0], *(machine.emulator.split()[:1] or ("cc", SIMAVR_HEADER)))
    return board


def verify(model: Model, samples: Samples, bounds: NDArray[np.intp], port: str, most: int | None) -> Verification:
    """Replays up to `most` windows or rows, spread over the runs that `bounds` divide."""
    board = emulated_board(port)
    machine, estimated, sampling = MACHINES[board.name], estimate(model, cpu_of(board)), model.sampling
    runs = _spread(model, bounds, most or max(machine.patience // estimated.instructions, 1))
    stream, expected = bytearray(), []
    for starts in runs:
        rows = np.zeros((starts[-1] + sampling.length - starts[0], len(model.channels)), "<i2")
        for c in model.used:
            rows[:, c] = samples[c][starts[0] : starts[-1] + sampling.length]
        stream += len(rows).to_bytes(4, "little") + rows.tobytes()
        expected.append(np.full(len(rows), NO_ANSWER, np.uint8))
        expected[-1][starts - starts[0] + sampling.length - 1] = model.classifier.predict(model.inputs(samples, starts))

    with TemporaryDirectory() as name, progress.task(f"Running on {board.emulator}"):
        folder = Path(name)
        (folder / "model.h").write_text(model.to_c("model", []))
        (folder / "input").write_bytes(stream + bytes(4))
        flash, static_ram = _build(board, folder, len(model.channels))
        output = _emulate(machine, folder)

    wanted, found = np.concatenate(expected), np.frombuffer(output[:-12], np.uint8)
    ticks, stack = int.from_bytes(output[-12:-4], "little"), int.from_bytes(output[-4:], "little")
    if stack == OVERFLOWED or len(found) != len(wanted):
        raise DeviceError(f"The model's stack overflowed on {board.title}. Train it with --board {board.name}.")
    answered = (wanted != NO_ANSWER) | (found != NO_ANSWER)
    replayed = sum(map(len, runs))
    instructions = round(ticks * machine.instructions_per_tick / replayed)
    agreed = max(replayed - int(np.count_nonzero(wanted[answered] != found[answered])), 0)
    measured = Cost(instructions, static_ram + stack, flash)
    return Verification(str(board.emulator), cpu_of(board), replayed, agreed, measured, estimated)


def _spread(model: Model, bounds: NDArray[np.intp], most: int) -> list[NDArray[np.intp]]:
    """The starts of the windows to replay, run by run: the first few of runs from all over the data."""
    starts = model.sampling.starts(bounds)
    runs = [run for run in np.split(starts, np.searchsorted(starts, bounds[1:-1])) if len(run)]
    if len(starts) <= most:
        return runs
    runs = [runs[at] for at in np.linspace(0, len(runs) - 1, min(most, len(runs))).astype(int)]
    return [run[: most // len(runs)] for run in runs]


def _build(board: Board, folder: Path, channels: int) -> tuple[int, int]:
    """Makes replay.elf. Returns the flash and static RAM of the model alone, with the compiler's helpers."""
    machine = MACHINES[board.name]
    compiler = [*machine.compiler.split(), *_BUILD.split()]
    layout: list[str | Path] = []
    if machine.memory_map:
        code, ram = machine.memory_map
        symbols = f"-Wl,--defsym=code_start={code},--defsym=ram_start={ram},--defsym=end_of_ram={ram + machine.ram}"
        layout = ["-nostdlib", symbols, "-T", SOURCES / "replay.ld"]
    _run([*compiler, "-I.", "-c", SOURCES / "model.c"], folder)
    _run([*compiler, "-nostdlib", *layout, "-Wl,-e,classify", "model.o", "-lgcc", "-o", "model.elf"], folder)
    sizes = _run([compiler[0].removesuffix("gcc") + "size", "model.elf"], folder).splitlines()[1]
    text, data, bss = map(int, sizes.split()[:3])

    chunk = int(np.clip(machine.ram // 16 // (2 * channels + 1), 1, MOST_CHUNK))
    if data + bss + chunk * (2 * channels + 1) > machine.ram:
        raise DeviceError(f"The model does not fit the RAM of {board.title}. Train it with --board {board.name}.")
    shape = [f"-DCHANNELS={channels}U", f"-DCHUNK={chunk}U"]
    entry = ["-Wl,-e,start"] if layout else []
    _run([*compiler, *layout, *entry, *shape, SOURCES / "replay.c", "model.o", "-lgcc", "-o", "replay.elf"], folder)
    return text + data, data + bss


def _emulate(machine: Machine, folder: Path) -> bytes:
    if machine.emulator:
        _run([*machine.emulator.split(), *_QEMU.split()], folder)
    else:
        from nibblemi_sim.cache import cached

        source = SOURCES / "simavr_runner.c"
        runner = cached("simavr_runner", [["cc", "-O2", source, "-lsimavr", "-o", "simavr_runner"]], [source])
        _run([runner, machine.compiler.partition("-mmcu=")[2], "replay.elf"], folder)
    return (folder / "output").read_bytes()


def _run(command: Sequence[str | Path], folder: Path) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise DeviceError(f"Cannot verify the model: {error}") from error
    if done.returncode:
        raise DeviceError(f"Cannot verify the model: {Path(command[0]).name} failed.\n{done.stderr.strip()[-2000:]}")
    return done.stdout
