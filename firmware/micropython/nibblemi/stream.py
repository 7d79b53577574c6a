"""A host's job as it arrives through DATA: the description, then the rows once for each pass."""

import struct

from .criteria import CRITERIA
from .description import FIELDS, HEADER, HEADER_BYTES
from .job import Job
from .logarithm import TABLE_BITS, table_bytes
from .portable import TYPE_CHECKING, Buffer
from .selection import Ranking
from .status import BAD_CONFIG, NO_ROOM, OK, NoRoom
from .tables import start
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
        self.ranking: Ranking | None = None

    def start_pass(self) -> None:
        self.rows_wanted = self._pass_rows
        self._unpacker.start_pass()

    def take(self, offset: int, data: memoryview) -> None:
        had = (self.offset - offset) & 0xFFFFFFFF
        if had >= len(data):
            return
        at = had
        if self.ranking is None:
            count = min(len(data) - at, self._size - self.offset)
            self._room[self.offset : self.offset + count] = data[at : at + count]
            at += count
            if self.offset + count == self._size:
                self._start()
        if self.ranking:
            at = self._take_rows(self.ranking, data, at)
        self.offset = (offset + at) & 0xFFFFFFFF

    def _take_rows(self, ranking: Ranking, data: memoryview, at: int) -> int:
        unpacker, tables, row = self._unpacker, ranking.tables, ranking.tables.row
        while self.rows_wanted and self.failure == OK:
            at = unpacker.unpack(data, at)
            if not unpacker.take_row():
                break
            self.failure = tables.push(row, row[-1])
            self.rows_wanted -= 1
            if not self.rows_wanted:
                ranking.begin()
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
        # The edges stay in the description, so the job takes codes.
        job = Job(
            levels,
            samples=0,
            keep=_Indices(description[keep_at:commonest_at]),  # type: ignore[arg-type]
            commonest=description[commonest_at:levels_at],
            log_table=description[HEADER_BYTES:edges_at],
            **settings,
        )
        tables = start(job, self._room[len(description) :])
        self._unpacker = Unpacker(tables.row, levels, job.classes, description[edges_at:keep_at], 2 * samples)
        self.ranking, self._pass_rows = Ranking(tables), rows
        self.start_pass()
