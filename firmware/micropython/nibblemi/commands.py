"""The commands of docs/reference/protocol.md: bytes in, replies out."""

import struct

from .framing import CRC_BYTES, Receiver, frame_of
from .job import within
from .portable import TYPE_CHECKING, Buffer
from .selector import Selector
from .status import BAD_REQUEST, BUSY, CRITERIA, LAYOUTS, NO_SESSION, NOT_HELD, OK, OVERFLOW_RULES, REPLAY
from .stream import Stream

if TYPE_CHECKING:
    from collections.abc import Iterable

    Answer = tuple[int, bytes]

VERSION = 2
BOARD = b"micropython"
DEFAULT_FRAME = 250
"""With COBS and its zeros, this fits the 260-byte console buffer of an ESP32."""
MAX_STEPS = 256
LIVE_STEPS = 8
"""For one request, so that answering never holds up the sampling loop for long."""

_HELLO, _BEGIN, _DATA, _RANK, _SUMMARY, _PICKS, _CLASSES, _STUCK, _NAMES, _COUNTS, _CROWDING, _STATE = range(1, 13)
_REPLY = 0x80
_RESTART = 0x10000
_REQUEST_BYTES = 11
_REPLY_BYTES = 8
_REFUSED = (BAD_REQUEST, b"")


def _joined_names(selector: Selector) -> bytes:
    if not (selector.names or selector.class_names):
        return b""
    groups = (selector.names or [""] * len(selector.job.levels), selector.class_names or [""] * selector.job.classes)
    return b"".join(name.encode() + b"\0" for group in groups for name in group)


class Device:
    """Runs a host's jobs in `ram` bytes, which it takes at once; or shows the firmware's own `live` selector."""

    def __init__(self, ram: int = 0, frame: int = DEFAULT_FRAME, live: "Selector | None" = None) -> None:
        self._frame, self._live = within("frame", frame, 64, 0xFFFF), live
        self._room = memoryview(bytearray(ram))
        self._receiver = Receiver(frame)
        self._body_bytes = min(253, frame - 3) - _REPLY_BYTES - CRC_BYTES
        self._names = _joined_names(live) if live else b""
        self._session = 0
        self._stream: Stream | None = None

    def feed(self, byte: int) -> "bytes | None":
        """Take one received byte, and give the frame to send back, if any."""
        message = self._receiver.feed(byte)
        if message is None or len(message) < _REQUEST_BYTES or message[0] & _REPLY:
            return None
        command, sequence, session, argument = struct.unpack_from("<BHII", message)
        status, body = self._answer(command, session, argument, message[_REQUEST_BYTES:])
        return frame_of(struct.pack("<BHIB", command | _REPLY, sequence, session, status) + body)

    def _answer(self, command: int, session: int, argument: int, extra: memoryview) -> "Answer":
        if command == _HELLO:
            return OK, struct.pack("<BBHI", VERSION, 1 if self._live else 0, self._frame, len(self._room)) + BOARD
        if not _HELLO < command <= _STATE:
            return _REFUSED
        if self._live:
            return _REFUSED if command in (_BEGIN, _DATA) else self._ask(self._live, command, argument, extra)
        if command == _BEGIN and (self._stream is None or session != self._session):
            self._stream, self._session = Stream(self._room, argument), session
        stream = self._stream
        if stream is None or session != self._session:
            return NO_SESSION, b""
        if stream.failure != OK or command == _BEGIN:
            return stream.failure, b""
        if command == _DATA:
            stream.take(argument, extra)
            return stream.failure, struct.pack("<I", stream.offset)
        return self._ask(stream.selector, command, argument, extra) if stream.selector else _REFUSED

    def _ask(self, selector: Selector, command: int, argument: int, extra: Buffer) -> "Answer":
        if command == _RANK:
            return self._rank(selector, min(max(argument & 0xFFFF, 1), MAX_STEPS), bool(argument & _RESTART))
        if command == _SUMMARY:
            return OK, self._summary(selector)
        if command == _PICKS:
            picks = (struct.pack("<HqIiB", *pick) for pick in selector.ranking.picks(argument))
            return OK, self._as_many_as_fit(struct.pack("<H", selector.ranking.number), picks)
        if command == _CLASSES:
            rows = selector.tables.counter.class_rows[min(argument, 0xFF) :]
            return OK, self._as_many_as_fit(b"", (struct.pack("<I", count) for count in rows))
        if command == _COUNTS:
            return self._counts(selector, argument, extra)
        if command > _COUNTS or (command == _NAMES and not self._live):
            return _REFUSED
        items = selector.memory.stuck if command == _STUCK else self._names
        first = min(argument, len(items))
        return OK, bytes(items[first : first + self._body_bytes])

    def _rank(self, selector: Selector, steps: int, restart: bool) -> "Answer":
        ranking, stream = selector.ranking, self._stream
        if stream is None:
            if selector.job.layout == "replay":
                return _REFUSED
            if restart:
                ranking.begin()
            steps = min(steps, LIVE_STEPS)
        elif not ranking.begun:
            return _REFUSED
        status = BUSY
        while steps and status == BUSY:
            status = ranking.step()
            steps -= 1
        if status == REPLAY and stream and not stream.rows_wanted:
            stream.start_pass()
        return status, struct.pack("<HH", ranking.number, ranking.made)

    def _summary(self, selector: Selector) -> bytes:
        job = selector.job
        sizes = selector.rows, selector.ram_bytes, len(self._names), len(job.levels), job.k, job.reservoir
        widths = job.classes, job.bits, job.relevance_bits, job.log_bits
        choices = OVERFLOW_RULES.index(job.overflow), CRITERIA.index(job.criterion), LAYOUTS.index(job.layout)
        return struct.pack("<3I3H", *sizes) + bytes(widths + choices + (job.chance_last, 0, 0))

    def _counts(self, selector: Selector, first: int, extra: Buffer) -> "Answer":
        if len(extra) < 4:
            return _REFUSED
        table = selector.tables.view(*struct.unpack_from("<HH", extra))
        if table is None:
            return NOT_HELD, b""
        cells = (struct.pack("<H", table[cell]) for cell in range(min(first, len(table)), len(table)))
        return OK, self._as_many_as_fit(struct.pack("<3H", *table.sides) + bytes((table.exponent,)), cells)

    def _as_many_as_fit(self, body: bytes, items: "Iterable[bytes]") -> bytes:
        for item in items:
            if len(body) + len(item) > self._body_bytes:
                break
            body += item
        return body
