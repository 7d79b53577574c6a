"""The envelope of saved state: see docs/reference/saved-state.md. The C library reads and writes what is inside."""

import struct
import zlib
from dataclasses import replace
from typing import NamedTuple

from .. import _core
from ..errors import DataError
from .job import HEADER, Job

MAGIC = b"NMIS"
PREFIX = struct.Struct("<4sHHIII")
CRC = struct.Struct("<I")


class Saved(NamedTuple):
    job: Job
    calibrating: bool
    contents: bytes
    """The counts or the raw rows, and then any names."""


def opened(data: bytes) -> Saved:
    if not data.startswith(MAGIC):
        blank = not data.strip(b"\xff") or not data.strip(b"\0")
        raise DataError(f"This is no saved state{': it is empty or erased' if blank else ' of a nibblemi node'}.")
    _, version, calibrating, _, size, description_size = PREFIX.unpack(data[: PREFIX.size].ljust(PREFIX.size, b"\xff"))
    if len(data) < size:
        raise DataError(f"The saved state is cut short, after {len(data):,} bytes.")
    if data[size - CRC.size : size] != CRC.pack(zlib.crc32(data[: size - CRC.size])):
        raise DataError("The saved state is damaged: its checksum is wrong.")
    if version != _core.SAVED_VERSION:
        raise DataError(f"The saved state has format version {version}: a later release of nibblemi is needed.")
    arrays_at, contents_at = PREFIX.size + HEADER.size, PREFIX.size + description_size
    try:
        job = replace(Job.described(data[PREFIX.size : arrays_at], data[arrays_at:contents_at]), live=True)
    except (KeyError, struct.error) as error:
        raise DataError("The saved state describes no job that this release of nibblemi knows.") from error
    if not 0 < job.ram_bytes <= _core.MAX_RAM:
        raise DataError("The saved state describes a job with settings that are out of range.")
    return Saved(job, bool(calibrating), data[contents_at : size - CRC.size])


def sealed(start: bytes, rest: bytes = b"") -> bytes:
    """Whole saved state, with its size and CRC, from a `start` that has the prefix."""
    magic, version, calibrating, number, _, description_size = PREFIX.unpack_from(start)
    size = len(start) + len(rest) + CRC.size
    body = PREFIX.pack(magic, version, calibrating, number, size, description_size) + start[PREFIX.size :] + rest
    return body + CRC.pack(zlib.crc32(body))


def with_counts(job: Job, counts: bytes) -> bytes:
    """The saved state of a job that is counting."""
    return sealed(PREFIX.pack(MAGIC, _core.SAVED_VERSION, 0, 0, 0, len(job.description)), job.description + counts)
