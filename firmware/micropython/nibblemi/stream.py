"""A host's job as it arrives through DATA: the description, then the rows once for each pass."""

import struct

from .criteria import CRITERIA
from .description import FIELDS, HEADER, HEADER_BYTES
from .logarithm import TABLE_BITS, table_bytes
from .portable import TYPE_CHECKING, Buffer
from .selector import Selector
from .status import BAD_CONFIG, NO_ROOM, OK, NoRoom
from .traits import LAYOUTS, OVERFLOW_RULES, SAMPLE_TYPES
from .unpacking import Unpacker

if TYPE_CHECKING:
    from typing import Any


def _name(table: "Any", number: int) -> str:
    for name, row in table.items():
        if getattr(row, "number", row) == number:
            return name
    raise ValueError


class _Indices:
    """16-bit numbers, left in the description to spare the heap."""

    def __init__(self, packed: Buffer) -> None:
        self._packed = packed

    def __len__(self) -> int:
        return len(self._packed) // 2

    def __getitem__(self, position: int) -> int:
        return self._packed[2 * position] | self._packed[2 * position + 1] << 8


class Stream:
    """`failure` is the status that has ended the job, or OK."""

    def __init__(self, room: memoryview, description_size: int) -> None:
        self._room, self._size = room, description_size
        self.failure = BAD_CONFIG if description_size < HEADER_BYTES else OK
        if description_size > len(room):
            self.failure = NO_ROOM
        self.offset = self.rows_wanted = self._pass_rows = 0
        self.selector: Selector | None = None

    def start_pass(self) -> None:
        self.rows_wanted = self._pass_rows
        self._unpacker.start_pass()

    def take(self, offset: int, data: memoryview) -> None:
        had = (self.offset - offset) & 0xFFFFFFFF
        if had >= len(data):
            return
        at = had
        if self.selector is None:
            count = min(len(data) - at, self._size - self.offset)
            self._room[self.offset : self.offset + count] = data[at : at + count]
            at += count
            if self.offset + count == self._size:
                self._start()
        if self.selector:
            at = self._take_rows(self.selector, data, at)
        self.offset = (offset + at) & 0xFFFFFFFF

    def _take_rows(self, selector: Selector, data: memoryview, at: int) -> int:
        unpacker, tables, row = self._unpacker, selector.tables, selector.row
        while self.rows_wanted and self.failure == OK:
            at = unpacker.unpack(data, at)
            if not unpacker.take_row():
                break
            self.failure = tables.push(row, row[-1])
            self.rows_wanted -= 1
            if not self.rows_wanted:
                selector.begin()
        return at

    def _start(self) -> None:
        try:
            self._read_description(self._room[: self._size])
        except (ValueError, IndexError):
            self.failure = BAD_CONFIG
        except NoRoom:
            self.failure = NO_ROOM

    def _read_description(self, description: memoryview) -> None:
        values = struct.unpack_from(HEADER, description)
        settings = {name: values[field] for field, name in enumerate(FIELDS.split())}
        rows, features, table_bits = settings.pop("rows"), settings.pop("features"), settings.pop("log_table_bits")
        samples = settings.pop("samples")
        for name, table in (("overflow", OVERFLOW_RULES), ("criterion", CRITERIA), ("layout", LAYOUTS)):
            settings[name] = _name(table, settings[name])
        if not rows or table_bits > TABLE_BITS[-1] or samples not in SAMPLE_TYPES.values():
            raise ValueError
        levels = description[len(description) - features :]
        edges_at = HEADER_BYTES + (table_bytes(table_bits) if table_bits else 0)
        keep_at = edges_at + 2 * samples * sum(count - 1 for count in levels if count)
        commonest_at = keep_at + 2 * settings.pop("keep_count")
        levels_at = commonest_at + (features + 1 if LAYOUTS[settings["layout"]].reduced else 0)
        if levels_at + features != len(description):
            raise ValueError
        # The edges stay in the description, so the selector takes codes.
        selector = Selector(
            levels,
            keep=_Indices(description[keep_at:commonest_at]),
            commonest=description[commonest_at:levels_at],
            log_table=description[HEADER_BYTES:edges_at] if table_bits else None,
            room=self._room[len(description) :],
            **settings,
        )
        self._unpacker = Unpacker(
            selector.row, levels, selector.job.classes, description[edges_at:keep_at], 2 * samples
        )
        self.selector, self._pass_rows = selector, rows
        self.start_pass()
