"""What every device of docs/reference/protocol.md does: bytes in, replies out."""

import struct

from .framing import CRC_BYTES, Receiver, frame_of
from .job import within
from .portable import TYPE_CHECKING, Buffer, const
from .selection import Ranking
from .status import BAD_REQUEST, BUSY, NOT_HELD, OK
from .tables import Tables

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Answer = tuple[int, bytes]

VERSION = 2
BOARD = b"micropython"
DEFAULT_FRAME = 250
"""With COBS and its zeros, this fits the 260-byte console buffer of an ESP32."""

HELLO = const(1)
BEGIN = const(2)
DATA = const(3)
RANK = const(4)
SUMMARY = const(5)
PICKS = const(6)
CLASSES = const(7)
STUCK = const(8)
NAMES = const(9)
COUNTS = const(10)
CROWDING = const(11)
STATE = const(12)

REFUSED = (BAD_REQUEST, b"")
_REPLY = const(0x80)
_REQUEST_BYTES = const(11)
_REPLY_BYTES = const(8)


class Device:
    """A subclass defines `answers`, and leaves to `query` the commands that only read a job."""

    def __init__(self, frame: int, ram: int, live: bool, names: bytes = b"") -> None:
        self._hello = struct.pack("<BBHI", VERSION, live, within("frame", frame, 64, 0xFFFF), ram) + BOARD
        self._receiver = Receiver(frame)
        self.body_bytes = min(253, frame - 3) - _REPLY_BYTES - CRC_BYTES
        self.names = names

    def answers(self, command: int, session: int, argument: int, extra: memoryview) -> "Iterable[Answer]":
        """The status and body of each reply to a command from BEGIN to STATE."""
        raise NotImplementedError

    def feed(self, byte: int) -> "Iterator[bytes] | None":
        """Take one received byte, and give the frames to send back, if any. Send them before the next byte or row."""
        message = self._receiver.feed(byte)
        if message is None or len(message) < _REQUEST_BYTES or message[0] & _REPLY:
            return None
        return self._replies(message)

    def _replies(self, message: memoryview) -> "Iterator[bytes]":
        command, sequence, session, argument = struct.unpack_from("<BHII", message)
        if HELLO < command <= STATE:
            answers = self.answers(command, session, argument, message[_REQUEST_BYTES:])
        else:
            answers = ((OK, self._hello) if command == HELLO else REFUSED,)
        for status, body in answers:
            yield frame_of(struct.pack("<BHIB", command | _REPLY, sequence, session, status) + body)

    def take_steps(self, ranking: Ranking, argument: int, most: int) -> "Answer":
        status, steps = BUSY, min(max(argument & 0xFFFF, 1), most)
        while steps and status == BUSY:
            status = ranking.step()
            steps -= 1
        return status, struct.pack("<HH", ranking.number, ranking.made)

    def query(self, ranking: Ranking, command: int, first: int, extra: Buffer) -> "Answer":
        tables = ranking.tables
        if command == SUMMARY:
            return OK, self._summary(tables)
        if command == PICKS:
            picks = (struct.pack("<HqIiB", *pick) for pick in ranking.picks(first))
            return OK, self.as_many_as_fit(struct.pack("<H", ranking.number), picks)
        if command == CLASSES:
            return OK, self.page(tables.class_rows, 4 * first, self.body_bytes // 4 * 4)
        if command == STUCK:
            return OK, self.page(tables.stuck, first, self.body_bytes)
        return self._counts(tables, first, extra) if command == COUNTS else REFUSED

    def _summary(self, tables: Tables) -> bytes:
        job = tables.job
        sizes = tables.rows, tables.memory.size, len(self.names), job.features, job.k, job.reservoir
        widths = job.classes, job.bits, job.relevance_bits, job.log_bits
        choices = job.overflow, job.criterion.number, job.layout.number
        flags = job.chance_last, job.fit_margins, tables.calibrating
        return struct.pack("<3I3H", *sizes) + bytes(widths + choices + flags)

    def _counts(self, tables: Tables, first: int, extra: Buffer) -> "Answer":
        if len(extra) < 4:
            return REFUSED
        table = tables.table(*struct.unpack_from("<HH", extra))
        if table is None:
            return NOT_HELD, b""
        cells = (struct.pack("<H", table[cell]) for cell in range(min(first, len(table)), len(table)))
        return OK, self.as_many_as_fit(struct.pack("<3H", *table.sides) + bytes((table.exponent,)), cells)

    def page(self, data: Buffer, first: int, size: int) -> bytes:
        first = min(first, len(data))
        return bytes(data[first : first + size])

    def as_many_as_fit(self, body: bytes, items: "Iterable[bytes]") -> bytes:
        for item in items:
            if len(body) + len(item) > self.body_bytes:
                break
            body += item
        return body
