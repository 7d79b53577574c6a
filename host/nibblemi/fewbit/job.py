"""A few-bit job with every setting resolved: the Python side of the C library's nmi_config."""

import math
import struct
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .. import _core
from ..traits import CRITERIA, LAYOUTS, OVERFLOW_RULES, SAMPLE_TYPES
from .logtable import table_bits_of


class Shape(NamedTuple):
    """All that the size of a job depends on, besides its options."""

    rows: int
    levels: bytes
    classes: int
    k: int
    keep: tuple[int, ...] = ()


def code_bits(levels: int) -> int:
    return max(levels - 1, 0).bit_length()


def padded(levels: int) -> int:
    """A side of a pair table in the sample layout."""
    return 1 << code_bits(levels)


@dataclass(frozen=True)
class Job:
    """Made by `layout.fit`."""

    shape: Shape
    bits: int
    relevance_bits: int
    log_bits: int
    overflow: str
    criterion: str
    seed: int
    layout: str
    tile: int = 0
    partners: int = 0
    reservoir: int = 0
    log_table: tuple[int, ...] = ()
    samples: str = "codes"
    edges: bytes = b""
    """For raw samples: `Quantiser.device_edges`, little-endian."""

    @property
    def config(self) -> dict[str, int]:
        """The numbers of nmi_config, by name and in order."""
        return {
            "seed": self.seed,
            "features": len(self.shape.levels),
            "k": self.shape.k,
            "keep_count": len(self.shape.keep),
            "tile": self.tile,
            "partners": self.partners,
            "reservoir": self.reservoir,
            "classes": self.shape.classes,
            "bits": self.bits,
            "relevance_bits": self.relevance_bits,
            "log_bits": self.log_bits,
            "log_table_bits": table_bits_of(self.log_table) if self.log_table else 0,
            "overflow": OVERFLOW_RULES[self.overflow],
            "criterion": CRITERIA[self.criterion].number,
            "layout": LAYOUTS[self.layout].number,
        }

    @cached_property
    def description(self) -> bytes:
        """As docs/protocol.md lays it out."""
        shape = self.shape
        return b"".join(
            (
                struct.pack("<2I6H9B3x", shape.rows, *self.config.values(), SAMPLE_TYPES[self.samples]),
                struct.pack(f"<{len(self.log_table)}I", *self.log_table),
                self.edges,
                struct.pack(f"<{len(shape.keep)}H", *shape.keep),
                shape.levels,
            )
        )

    @cached_property
    def ram_bytes(self) -> int:
        """The library's block; more than `_core.MAX_RAM` stands for any size beyond it."""
        return _core.ram_bytes(self.description)

    @property
    def device_bytes(self) -> int:
        """What a device needs to run it over the serial line: the description and the block."""
        return math.ceil(len(self.description) / 8) * 8 + self.ram_bytes

    @property
    def capacity(self) -> dict[str, int]:
        return {name: size for name in ("tile", "partners", "reservoir") if (size := getattr(self, name))}

    @property
    def depth(self) -> int:
        """The third dimension of a pair table."""
        return self.shape.classes if CRITERIA[self.criterion].by_class else 1

    @property
    def most_passes(self) -> int:
        """Right guesses about the next picks make it fewer."""
        if self.layout != "replay":
            return 1
        features = len(self.shape.levels)
        rounds = 1 if self.criterion == "mim" else self.shape.k
        return math.ceil(features / self.tile) * rounds

    @cached_property
    def value_bits(self) -> list[int]:
        """On the wire, for each feature and then the label."""
        if self.samples == "codes":
            return [code_bits(levels) for levels in (*self.shape.levels, self.shape.classes)]
        width = 16 * SAMPLE_TYPES[self.samples]
        return [*(width if levels else 0 for levels in self.shape.levels), 8]

    @property
    def pass_bytes(self) -> int:
        """The rows of one pass, packed."""
        return math.ceil(self.shape.rows * sum(self.value_bits) / 8)
