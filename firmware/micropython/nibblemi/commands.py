"""The commands of docs/reference/protocol.md: bytes in, replies out."""

import struct

from .framing import CRC_BYTES, Receiver, frame_of
from .job import within
from .portable import TYPE_CHECKING, Buffer, const, load
from .selector import Selector
from .status import BAD_REQUEST, BUSY, NO_SESSION, NOT_HELD, OK, REPLAY
from .traits import LAYOUTS

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .stream import Stream

    Answer = tuple[int, bytes]

VERSION = 2
BOARD = b"micropython"
DEFAULT_FRAME = 250
"""With COBS and its zeros, this fits the 260-byte console buffer of an ESP32."""
MAX_STEPS = 256
LIVE_STEPS = 8
"""For one request, so that answering never holds up the sampling loop for long."""

_HELLO = const(1)
_BEGIN = const(2)
_DATA = const(3)
_RANK = const(4)
_SUMMARY = const(5)
_PICKS = const(6)
_CLASSES = const(7)
_STUCK = const(8)
_NAMES = const(9)
_COUNTS = const(10)
_CROWDING = const(11)
_STATE = const(12)

_REPLY = const(0x80)
_RESTART = const(0x10000)
_REQUEST_BYTES = const(11)
_REPLY_BYTES = const(8)
_REFUSED = (BAD_REQUEST, b"")


def load_every_layout() -> None:
    """A host may ask for any, and later the heap may have no room to compile one."""
    for layout in LAYOUTS.values():
        load(layout.modules + " " + layout.fitted_modules)
    load("description unpacking stream")


class Device:
    """Runs a host's jobs in `ram` bytes, which it takes at once; or shows the firmware's own `live` selector."""

    def __init__(self, ram: int = 0, frame: int = DEFAULT_FRAME, live: "Selector | None" = None) -> None:
        self._frame, self._live = within("frame", frame, 64, 0xFFFF), live
        if live is None:
            load_every_layout()
        self._room = memoryview(bytearray(ram))
        self._receiver = Receiver(frame)
        self._body_bytes = min(253, frame - 3) - _REPLY_BYTES - CRC_BYTES
        self._names = live.joined_names() if live else b""
        self._session = 0
        self._stream: Stream | None = None

    def feed(self, byte: int) -> "Iterator[bytes] | None":
        """Take one received byte, and give the frames to send back, if any. Send them before the next byte or row."""
        message = self._receiver.feed(byte)
        if message is None or len(message) < _REQUEST_BYTES or message[0] & _REPLY:
            return None
        return self._replies(message)

    def _replies(self, message: memoryview) -> "Iterator[bytes]":
        command, sequence, session, argument = struct.unpack_from("<BHII", message)
        answers: Iterable[Answer]
        if command == _STATE and self._live and self._live.job.layout.one_pass:
            answers = self._state_pages(self._live, argument)
        else:
            answers = (self._answer(command, session, argument, message[_REQUEST_BYTES:]),)
        for status, body in answers:
            yield frame_of(struct.pack("<BHIB", command | _REPLY, sequence, session, status) + body)

    def _answer(self, command: int, session: int, argument: int, extra: memoryview) -> "Answer":
        if command == _HELLO:
            return OK, struct.pack("<BBHI", VERSION, 1 if self._live else 0, self._frame, len(self._room)) + BOARD
        if not _HELLO < command <= _STATE:
            return _REFUSED
        if self._live:
            return _REFUSED if command in (_BEGIN, _DATA) else self._ask(self._live, command, argument, extra)
        if command == _BEGIN and (self._stream is None or session != self._session):
            self._stream, self._session = load("stream").Stream(self._room, argument), session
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
            rows = selector.class_rows[min(argument, 0xFF) :]
            return OK, self._as_many_as_fit(b"", (struct.pack("<I", count) for count in rows))
        if command == _COUNTS:
            return self._counts(selector, argument, extra)
        if command == _STATE or (command != _STUCK and not self._live):
            return _REFUSED
        if command == _CROWDING:
            levels = selector.job.levels
            features = range(min(argument, len(levels)), len(levels))
            return OK, self._as_many_as_fit(b"", (bytes((levels[at], selector.crowding(at))) for at in features))
        items = selector.tables.stuck if command == _STUCK else self._names
        first = min(argument, len(items))
        return OK, bytes(items[first : first + self._body_bytes])

    def _rank(self, selector: Selector, steps: int, restart: bool) -> "Answer":
        ranking, stream = selector.ranking, self._stream
        if stream is None:
            if not selector.job.layout.one_pass:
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
        choices = job.overflow, job.criterion.number, job.layout.number
        return struct.pack("<3I3H", *sizes) + bytes(
            widths + choices + (job.chance_last, job.fit_margins, selector.calibrating)
        )

    def _counts(self, selector: Selector, first: int, extra: Buffer) -> "Answer":
        if len(extra) < 4:
            return _REFUSED
        table = selector.tables.table(*struct.unpack_from("<HH", extra))
        if table is None:
            return NOT_HELD, b""
        cells = (struct.pack("<H", table[cell]) for cell in range(min(first, len(table)), len(table)))
        return OK, self._as_many_as_fit(struct.pack("<3H", *table.sides) + bytes((table.exponent,)), cells)

    def _state_pages(self, selector: Selector, first: int) -> "Iterator[Answer]":
        """The page asked for and all later ones, so that no row is counted between them."""
        pieces = selector.state().pieces(0, b"")
        rows, size = selector.rows + selector.calibration_seen, sum(map(len, pieces))
        first, page_bytes = min(first, size), self._body_bytes - 12
        for start in range(first, max(size, first + 1), page_bytes):
            body = struct.pack("<3I", rows, size, start)
            for piece in pieces:
                body += bytes(piece[max(start, 0) : max(start + page_bytes, 0)])
                start -= len(piece)
            yield OK, body

    def _as_many_as_fit(self, body: bytes, items: "Iterable[bytes]") -> bytes:
        for item in items:
            if len(body) + len(item) > self._body_bytes:
                break
            body += item
        return body
