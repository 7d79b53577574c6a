"""A few-bit job with every setting resolved: the Python side of the C library's nmi_config."""

import math
import struct
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from ..quantiser.encoding import Coded
from ..traits import CRITERIA, DEVICE_CRITERIA, LAYOUTS, OVERFLOW_RULES, SAMPLE_TYPES, name_of
from .logtable import table_bits_of

# The numbers of nmi_config, in order, with their struct codes. A description starts with its rows, and then these.
CONFIG_FIELDS = {
    "seed": "I",
    **dict.fromkeys(("features", "k", "keep_count", "tile", "partners", "reservoir"), "H"),
    **dict.fromkeys(("classes", "bits", "relevance_bits", "log_bits", "log_table_bits", "overflow"), "B"),
    **dict.fromkeys(("criterion", "layout", "samples", "chance_last", "fit_margins", "calibration_rows"), "B"),
}
NAMED_FIELDS: dict[str, Any] = {
    "overflow": OVERFLOW_RULES,
    "criterion": DEVICE_CRITERIA,
    "layout": LAYOUTS,
    "samples": SAMPLE_TYPES,
}
HEADER = struct.Struct("<I" + "".join(CONFIG_FIELDS.values()))
ROWS_FOR_COMMONEST = 4096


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
    """A side of a table that is counted from bit planes."""
    return 1 << code_bits(levels)


def edge_bytes(levels: bytes, samples: str) -> int:
    return (sum(levels) - len(levels) + levels.count(0)) * 2 * SAMPLE_TYPES[samples]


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
    """For raw samples: `Quantiser.device_edges`, little-endian; or none, if they are yet to be learned."""
    chance_last: bool = False
    fit_margins: bool = False
    calibration_rows: int = 0
    commonest: bytes = b""
    """For reduced tables: see `with_commonest`."""
    live: bool = False
    """It runs in firmware of its own, where the block holds the edges."""

    @property
    def config(self) -> dict[str, int]:
        """The numbers of nmi_config, by name and in order."""
        shape = self.shape
        values = vars(self) | shape._asdict()
        values |= {
            "features": len(shape.levels),
            "keep_count": len(shape.keep),
            "log_table_bits": table_bits_of(self.log_table) if self.log_table else 0,
            "overflow": OVERFLOW_RULES[self.overflow],
            "criterion": DEVICE_CRITERIA[self.criterion].number,
            "layout": LAYOUTS[self.layout].number,
            "samples": SAMPLE_TYPES[self.samples],
        }
        return {name: int(values[name]) for name in CONFIG_FIELDS}

    @cached_property
    def description(self) -> bytes:
        """As docs/reference/protocol.md lays it out."""
        shape = self.shape
        return b"".join(
            (
                HEADER.pack(shape.rows, *self.config.values()),
                struct.pack(f"<{len(self.log_table)}I", *self.log_table),
                self.edges or bytes(edge_bytes(shape.levels, self.samples) if self.samples != "codes" else 0),
                struct.pack(f"<{len(shape.keep)}H", *shape.keep),
                (self.commonest or bytes(len(shape.levels) + 1)) if LAYOUTS[self.layout].reduced else b"",
                shape.levels,
            )
        )

    @classmethod
    def described(cls, header: bytes, arrays: bytes) -> "Job":
        """From the two parts of a description. Raises KeyError or struct.error if they are none."""
        rows, *numbers = HEADER.unpack(header)
        values = dict(zip(CONFIG_FIELDS, numbers, strict=True))
        values |= {name: name_of(table, values[name]) for name, table in NAMED_FIELDS.items()}
        features, kept, table_bits = (values.pop(name) for name in ("features", "keep_count", "log_table_bits"))
        logs = 2**table_bits + 2 if table_bits else 0
        commonest = features + 1 if LAYOUTS[values["layout"]].reduced else 0
        edges = edge_bytes(arrays[-features:], values["samples"])
        parts = struct.unpack(f"<{4 * logs}s{edges}s{2 * kept}s{commonest}s{features}s", arrays)
        shape = Shape(rows, parts[4], values.pop("classes"), values.pop("k"), struct.unpack(f"<{kept}H", parts[2]))
        return cls(shape, log_table=struct.unpack(f"<{logs}I", parts[0]), edges=parts[1], commonest=parts[3], **values)

    def with_commonest(self, coded: Coded) -> "Job":
        """If its tables are reduced: with each feature's commonest level in these rows, and the commonest class."""
        if self.commonest or not LAYOUTS[self.layout].reduced:
            return self
        some = slice(None, None, math.ceil(len(coded.labels) / ROWS_FOR_COMMONEST))
        codes = np.column_stack([coded.codes[some], coded.labels[some]])
        rows = [np.count_nonzero(codes == level, axis=0) for level in range(int(codes.max()) + 1)]
        return replace(self, commonest=np.argmax(rows, axis=0).astype(np.uint8).tobytes())

    def with_picks(self, count: int) -> "Job":
        """Once a threshold, or k="auto", has settled how many picks a chip should make."""
        return replace(self, shape=self.shape._replace(k=max(count, 1)))

    @cached_property
    def ram_bytes(self) -> int:
        """The library's block; more than `_core.MAX_RAM` stands for any size beyond it."""
        return _core.ram_bytes(self.description, self.live)

    @property
    def device_bytes(self) -> int:
        """What a device needs to run it over the serial connection: the description and the block."""
        return math.ceil(len(self.description) / 8) * 8 + self.ram_bytes

    @property
    def capacity(self) -> dict[str, int]:
        return {name: size for name in ("tile", "partners", "reservoir") if (size := getattr(self, name))}

    @property
    def sampled(self) -> bool:
        """Its pair tables come from a reservoir."""
        return not (LAYOUTS[self.layout].every_table or LAYOUTS[self.layout].reduced)

    @property
    def depth(self) -> int:
        """The third dimension of a pair table."""
        return self.shape.classes if CRITERIA[self.criterion].by_class else 1

    @property
    def most_passes(self) -> int:
        """Right guesses about the next picks make it fewer."""
        if LAYOUTS[self.layout].one_pass:
            return 1
        rounds = self.shape.k if CRITERIA[self.criterion].paired else 1
        return math.ceil(len(self.shape.levels) / self.tile) * rounds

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
