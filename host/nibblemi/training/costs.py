"""What a model costs on a CPU, estimated without building it; and what it may cost.

An estimate is the counts of bill.py times the prices in costs.json. tools/fit_costs.py finds those prices by building
and running many models."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..boards import Board
from ..errors import OptionError
from .bill import Counts, bill
from .model import Model

PRICES = Path(__file__).with_name("costs.json")


class Cpu(NamedTuple):
    title: str
    port: str
    """The emulator on which its prices were measured."""


CPUS = {
    "cortex-m": Cpu("a Cortex-M4 without its FPU", "qemu://stm32f405"),
    "avr": Cpu("an AVR", "simavr://mega"),
    "rv32": Cpu("a 32-bit RISC-V", "qemu://rv32"),
}


class Cost(NamedTuple):
    instructions: int
    """From one answer to the next."""
    ram: int
    """Bytes of state and stack."""
    flash: int

    @property
    def size(self) -> int:
        """One figure, in which halving any of the three counts the same."""
        return self.instructions * max(self.ram, 1) * self.flash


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


def estimate(model: Model, cpu: str) -> Cost:
    totals = (
        sum(counts[item] * prices[item] for item in counts if item in prices)
        for counts, prices in zip(bill(model), _prices()[cpu].values(), strict=True)
    )
    return Cost(*map(math.ceil, totals))


@cache
def _prices() -> dict[str, dict[str, Counts]]:
    return json.loads(PRICES.read_text())
