"""What a model costs on a CPU, estimated without building it; and what it may cost.

An estimate is a sum of counts, such as samples added to each kind of accumulator, times the prices in costs.json.
tools/fit_costs.py finds those prices by building and running many models."""

import json
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .. import _windows
from ..boards import Board
from ..data.windows.catalogue import ACCUMULATORS, STATISTICS
from ..data.windows.extractor import Extractor
from ..data.windows.library import functions_behind
from ..errors import OptionError
from .linear import LinearModel
from .model import Model
from .sampling import Rows, Windows

PRICES = Path(__file__).with_name("costs.json")
CPUS = {"cortex-m": "a Cortex-M4 without its FPU", "avr": "an AVR", "rv32": "a 32-bit RISC-V"}
FEW_INPUTS = 3
# Different kinds of feature call these. With a second caller they are no longer inlined, and take more stack.
SHARED_FUNCTIONS = ("log2", "multiply", "average", "std", "quarter", "central_moments")

Counts = dict[str, float]


class Cost(NamedTuple):
    instructions: int
    """From one answer to the next."""
    ram: int
    """Bytes of state and stack."""
    flash: int

    @property
    def size(self) -> int:
        """One figure, in which halving any of the three counts the same."""
        return self.instructions * self.ram * self.flash


@dataclass(frozen=True)
class Budget:
    cpu: str = "cortex-m"
    instructions: int | None = None
    ram: int | None = None
    flash: int | None = None

    @classmethod
    def of(cls, board: Board | None, instructions: int | None, ram: int | None, flash: int | None) -> "Budget":
        """The tighter of each limit and the board's own."""
        if board is None:
            return cls(cls.cpu, instructions, ram, flash)
        board_flash = int(board.settings.get("board_upload.maximum_size", 0)) or None
        flashes = [limit for limit in (flash, board_flash) if limit]
        return cls(cpu_of(board), instructions, min(ram or board.ram, board.ram), min(flashes, default=None))

    @property
    def limits(self) -> dict[str, int]:
        return {name: limit for name in Cost._fields if (limit := getattr(self, name))}

    def load(self, cost: Cost) -> float:
        """The largest share of a limit that the cost takes. It fits if that is at most 1."""
        return max((getattr(cost, name) / limit for name, limit in self.limits.items()), default=0.0)

    def exceeded(self, cost: Cost) -> str:
        """The limits that the cost is over, in words; empty if it fits."""
        units = {"instructions": "instructions", "ram": "bytes of RAM", "flash": "bytes of flash"}
        return " and ".join(
            f"{most:,} {units[name]}" for name, most in self.limits.items() if getattr(cost, name) > most
        )


def cpu_of(board: Board) -> str:
    """The nearest CPU that has prices: Xtensa counts as RISC-V, and every Cortex-M as an M4."""
    if board.runs_python:
        raise OptionError("A trained model is C, so it needs a board that runs C, not MicroPython.")
    if "board_build.mcu" in board.settings:
        return "avr"
    return "rv32" if board.name.startswith(("esp32", "rv32")) else "cortex-m"


class Bill(NamedTuple):
    """What is counted for each cost, and the bytes that are known exactly."""

    instructions: Counts
    ram: Counts
    flash: Counts
    known_ram: int
    known_flash: int


def estimate(model: Model, cpu: str) -> Cost:
    prices, counted = _prices()[cpu], bill(model)

    def total(name: str) -> int:
        return math.ceil(sum(count * prices[name].get(item, 0) for item, count in getattr(counted, name).items()))

    return Cost(total("instructions"), counted.known_ram + total("ram"), counted.known_flash + total("flash"))


@cache
def _prices() -> dict[str, dict[str, Counts]]:
    return json.loads(PRICES.read_text())


def bill(model: Model) -> Bill:
    inputs, classifier = len(model.features), model.classifier
    shape = f"{classifier.kind} of {'windows' if isinstance(model.sampling, Windows) else 'rows'}"
    # The compiler unrolls loops over very few inputs, and keeps those in registers.
    size = f"{shape}, {'1' if inputs == 1 else 'few' if inputs <= FEW_INPUTS else 'more'} inputs"
    instructions: Counts = defaultdict(float, {"answer": 1, f"input to {shape}": inputs})
    ram: Counts = defaultdict(float, {size: 1})
    flash: Counts = defaultdict(float, {size: 1, f"input to {shape}": inputs})
    if isinstance(classifier, LinearModel):
        instructions.update({"weight": classifier.weights.size, "class": len(classifier.biases)})
        tables = classifier.weights.nbytes + classifier.biases.nbytes
    else:
        instructions["test"] = classifier.depth
        tables = classifier.tests.nbytes
    counted = Bill(instructions, ram, flash, 2 * inputs, tables)
    if isinstance(model.sampling, Windows):
        return _with_windows(counted, model, model.sampling)
    # A category is known to be 0 or 1, so the compiler drops its range check.
    numbers = sum(Rows.category(feature) is None for feature in model.features.values())
    instructions["number"] = flash["number"] = numbers
    instructions["shared check"] = flash["shared check"] = numbers * (numbers > FEW_INPUTS)
    return counted


def _with_windows(counted: Bill, model: Model, windows: Windows) -> Bill:
    instructions, ram, flash = counted.instructions, counted.ram, counted.flash
    extractor = Extractor(list(model.features.values()))
    channels, buffers = len(extractor.channels), len(extractor.buffered)
    frames, frame_length, size = _windows.framing(windows.kept)
    accumulators = Counter(part.kind for part in extractor.parts)
    statistics = Counter(STATISTICS[feature[1]].kind for feature in extractor.features)
    updates = {"levels": frames * size / 32, "tone": frames * size / 2}

    sums = sum(ACCUMULATORS[kind].size * count for kind, count in accumulators.items()) + 2
    instructions.update({"sample": windows.kept, "channel": windows.kept * channels, "cleared byte": sums})
    instructions["skipped sample"] = max(windows.step - windows.kept, 0)
    # Each call saves the registers that the window's last call needs.
    instructions["call with a spectrum"] = windows.step * (buffers > 0)
    instructions["call with several inputs"] = windows.step * (len(model.features) > 1)
    instructions["frame sample"] = buffers * frames * frame_length
    instructions["frame"] = buffers * frames
    instructions["bin"] = buffers * frames * size
    instructions["butterfly"] = buffers * frames * size / 4 * math.log2(size / 2)
    instructions["band of a frame"] = accumulators["levels"] * frames
    flash.update({"window": 1, "channel": channels, "buffer": buffers, "several buffers": buffers > 1})
    flash["stride"] = windows.stride > 1
    ram.update({"many channels": max(channels - 3, 0), "several channels": channels > 1, "several frames": frames > 1})
    ram["several accumulators"] = len(extractor.parts) > 1
    ram["padding"] = -sums % (8 if accumulators.keys() & {"squares", "powers"} else 4)

    for kind, count in accumulators.items():
        instructions[f"update {kind}"] = count * updates.get(kind, windows.kept)
        # The compiler inlines a function that is called once.
        instructions[f"call {kind}"] = instructions[f"update {kind}"] * (count > 1)
    instructions.update({f"read {kind}": count for kind, count in statistics.items()})
    for kind, count in (accumulators + statistics).items():
        flash.update({f"each {kind}": count, f"several {kind}": count > 1})
        ram[f"several {kind}"] = count > 1
    code = [ACCUMULATORS[kind].update for kind in accumulators] + ["nmi_window_transform"] * buffers
    code += {STATISTICS[feature[1]].value for feature in extractor.features}
    callers = Counter(name for feature in extractor.features for name in functions_behind(STATISTICS[feature[1]].value))
    for function in SHARED_FUNCTIONS:
        flash[f"shared {function}"] = ram[f"shared {function}"] = callers[f"nmi_window_{function}"] > 1
    for function in frozenset().union(*map(functions_behind, code)):
        flash[function] = 1
        # Stack frames of different features overlap, and the spectrum's is the deepest.
        ram[function + " beside a spectrum" * (buffers > 0)] = 1

    state = sums + 2 * size * buffers + 2 * channels * model.holds_last
    if windows.overlap:
        instructions.update({"ring sample": windows.kept + windows.kept_step, "ring": windows.kept_step * channels})
        flash["ring"] = ram["ring"] = 1
        state += 2 * windows.kept * channels + 4
    return counted._replace(known_ram=counted.known_ram + state)
