"""A device that runs the jobs that a host sends."""

import struct

from .commands import BEGIN, DATA, RANK, REFUSED, Device
from .portable import TYPE_CHECKING, const
from .status import NO_SESSION, OK, REPLAY
from .stream import Stream

if TYPE_CHECKING:
    from .commands import Answer

_MOST_STEPS = const(256)


class HostedDevice(Device):
    """Every job gets the same memory, `room`."""

    def __init__(self, room: memoryview, frame: int) -> None:
        super().__init__(frame, len(room), live=False)
        self._room, self._session = room, 0
        self._stream: Stream | None = None

    def answers(self, command: int, session: int, argument: int, extra: memoryview) -> "tuple[Answer]":
        if command == BEGIN and (self._stream is None or session != self._session):
            self._stream, self._session = Stream(self._room, argument), session
        if self._stream is None or session != self._session:
            return ((NO_SESSION, b""),)
        return (self._answer(self._stream, command, argument, extra),)

    def _answer(self, stream: Stream, command: int, argument: int, extra: memoryview) -> "Answer":
        if stream.failure != OK or command == BEGIN:
            return stream.failure, b""
        if command == DATA:
            stream.take(argument, extra)
            return stream.failure, struct.pack("<I", stream.offset)
        if stream.ranking is None or (command == RANK and not stream.ranking.begun):
            return REFUSED
        if command != RANK:
            return self.query(stream.ranking, command, argument, extra)
        status, body = self.take_steps(stream.ranking, argument, _MOST_STEPS)
        if status == REPLAY and not stream.rows_wanted:
            stream.start_pass()
        return status, body
