"""A host's job as it arrives through DATA: the description, then the rows once for each pass."""

import struct

from .logarithm import TABLE_BITS, table_bytes
from .portable import Buffer
from .selector import Selector
from .status import BAD_CONFIG, CRITERIA, LAYOUTS, NO_ROOM, OK, OVERFLOW_RULES, NoRoom
from .unpacking import Unpacker

_HEADER = "<2I6H12B"
_HEADER_BYTES = 32
_SAMPLE_SIZES = (0, 2, 4)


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
        self.failure = BAD_CONFIG if description_size < _HEADER_BYTES else OK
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
        unpacker, tables, row = self._unpacker, selector.tables, selector.memory.row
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
        header = struct.unpack_from(_HEADER, description)
        rows, seed, features, k, kept, tile, partners, reservoir = header[:8]
        classes, bits, relevance_bits, log_bits, index_bits, overflow, criterion, layout = header[8:16]
        samples, chance_last = header[16:18]
        sample_size = _SAMPLE_SIZES[samples]
        edges_at = _HEADER_BYTES + (table_bytes(index_bits) if index_bits in TABLE_BITS else 0)
        levels_at = len(description) - features
        keep_at = levels_at - 2 * kept
        levels = description[levels_at:]
        edge_bytes = sample_size * sum(count - 1 for count in levels if count)
        if not rows or index_bits > TABLE_BITS[-1] or edges_at + edge_bytes != keep_at:
            raise ValueError
        selector = Selector(
            levels,
            classes,
            k=k,
            bits=bits,
            relevance_bits=relevance_bits,
            log_bits=log_bits,
            overflow=OVERFLOW_RULES[overflow],
            criterion=CRITERIA[criterion],
            layout=LAYOUTS[layout],
            tile=tile,
            partners=partners,
            reservoir=reservoir,
            keep=_Indices(description[keep_at:levels_at]),
            seed=seed,
            chance_last=chance_last,
            log_table=description[_HEADER_BYTES:edges_at] if index_bits else None,
            room=self._room[len(description) :],
        )
        self._unpacker = Unpacker(selector.memory.row, levels, classes, description[edges_at:keep_at], sample_size)
        self.selector, self._pass_rows = selector, rows
        self.start_pass()
