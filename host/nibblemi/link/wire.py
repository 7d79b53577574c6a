"""Requests and replies as bytes: see docs/reference/protocol.md."""

import struct
import zlib
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from cobs import cobs

from .. import _core

IS_REPLY = 0x80
CRC_SIZE = _core.CRC_SIZE
LONGEST_REPLY = 253
REQUEST_HEADER = struct.Struct("<BHII")
REPLY_HEADER = struct.Struct("<BHIB")
BITS_PER_BYTE = 10  # with the start and stop bits


class Command(IntEnum):
    HELLO = _core.HELLO
    BEGIN = _core.BEGIN
    DATA = _core.DATA
    RANK = _core.RANK
    SUMMARY = _core.SUMMARY
    PICKS = _core.GET_PICKS
    CLASSES = _core.GET_CLASSES
    STUCK = _core.GET_STUCK
    NAMES = _core.GET_NAMES
    COUNTS = _core.GET_COUNTS
    CROWDING = _core.GET_CROWDING
    STATE = _core.GET_STATE


class Status(IntEnum):
    OK = _core.OK
    BUSY = _core.BUSY
    REPLAY = _core.REPLAY
    BAD_CONFIG = _core.BAD_CONFIG
    NO_ROOM = _core.NO_ROOM
    BAD_ROW = _core.BAD_ROW
    FULL = _core.FULL
    NOT_HELD = _core.NOT_HELD
    BAD_REQUEST = _core.BAD_REQUEST
    NO_SESSION = _core.NO_SESSION


class Request(NamedTuple):
    command: Command
    sequence: int
    session: int
    argument: int = 0
    extra: bytes = b""

    def framed(self) -> bytes:
        return frame(REQUEST_HEADER.pack(*self[:4]) + self.extra)

    def __str__(self) -> str:
        return f"{self.command.name} #{self.sequence} {self.argument}{_shown(self.extra)}"


class Reply(NamedTuple):
    command: Command
    sequence: int
    session: int
    status: Status
    body: bytes

    def answers(self, request: Request) -> bool:
        return self[:3] == request[:3]

    def __str__(self) -> str:
        return f"{self.command.name} #{self.sequence} {self.status.name}{_shown(self.body)}"


def _shown(data: bytes) -> str:
    return f" [{len(data)}] {data.hex()}" if data else ""


def frame(message: bytes) -> bytes:
    return b"\0" + cobs.encode(message + zlib.crc32(message).to_bytes(CRC_SIZE, "little")) + b"\0"


def _reply_in(encoded: bytes) -> Reply | None:
    try:
        decoded = cobs.decode(encoded)
        message, crc = decoded[:-CRC_SIZE], int.from_bytes(decoded[-CRC_SIZE:], "little")
        command, sequence, session, status = REPLY_HEADER.unpack_from(message)
        reply = Reply(Command(command ^ IS_REPLY), sequence, session, Status(status), message[REPLY_HEADER.size :])
    except (cobs.DecodeError, struct.error, ValueError):
        return None
    return reply if crc == zlib.crc32(message) and len(decoded) <= LONGEST_REPLY else None


class Decoder:
    """Finds the replies in a stream of bytes, however it is split, in bounded memory."""

    def __init__(self) -> None:
        self.unfinished = b""

    def feed(self, received: bytes) -> Iterator[Reply | bytes]:
        """Each reply, and as bytes whatever else lay between two zeros."""
        *pieces, rest = (self.unfinished + received).split(b"\0")
        # Enough is kept for an overlong piece to stay overlong.
        self.unfinished = rest[: 2 * LONGEST_REPLY]
        return (_reply_in(piece) or piece for piece in pieces if piece)
