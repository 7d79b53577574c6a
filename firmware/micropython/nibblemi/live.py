"""A device that shows the firmware's own selector. The host can read it and rank it, and change no count."""

import struct

from .commands import CROWDING, NAMES, RANK, STATE, Device
from .portable import TYPE_CHECKING, const, load
from .status import OK

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .commands import Answer
    from .selector import Selector

_RESTART = const(0x10000)
_STATE_HEADER_BYTES = const(12)
# For one request, so that answering never holds up the sampling loop for long.
_MOST_STEPS = const(8)


class LiveDevice(Device):
    def __init__(self, selector: "Selector", frame: int) -> None:
        super().__init__(frame, 0, live=True, names=selector.joined_names())
        self._selector = selector
        # Now, so that no request can stop the loop for want of room to compile.
        self._state = load("description saved").State(selector.tables) if selector.job.layout.one_pass else None

    def answers(self, command: int, session: int, argument: int, extra: memoryview) -> "Iterable[Answer]":
        if command == STATE and self._state:
            return self._pages(self._state.pieces(0, b""), argument)
        return (self._answer(command, argument, extra),)

    def _answer(self, command: int, argument: int, extra: memoryview) -> "Answer":
        selector, job = self._selector, self._selector.job
        if command == RANK and job.layout.one_pass:
            if argument & _RESTART:
                selector.begin()
            return self.take_steps(selector.ranking, argument, _MOST_STEPS)
        if command == NAMES:
            return OK, self.page(self.names, argument, self.body_bytes)
        if command == CROWDING:
            features = range(min(argument, job.features), job.features)
            items = (bytes((job.levels[feature], selector.crowding(feature))) for feature in features)
            return OK, self.as_many_as_fit(b"", items)
        return self.query(selector.ranking, command, argument, extra)

    def _pages(self, pieces: "list[bytes]", first: int) -> "Iterator[Answer]":
        """The page asked for and all later ones, so that no row is counted between them."""
        rows, size = self._selector.rows + self._selector.calibration_seen, sum(map(len, pieces))
        first, page_bytes = min(first, size), self.body_bytes - _STATE_HEADER_BYTES
        for start in range(first, max(size, first + 1), page_bytes):
            body, offset = struct.pack("<3I", rows, size, start), start
            for piece in pieces:
                body += bytes(piece[max(offset, 0) : max(offset + page_bytes, 0)])
                offset -= len(piece)
            yield OK, body
