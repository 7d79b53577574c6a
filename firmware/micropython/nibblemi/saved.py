"""The saved state of docs/reference/saved-state.md. It moves in pieces, so it needs no second copy in RAM."""

import struct
from binascii import crc32

from .description import FIELDS, HEADER
from .draws import POSITION, ROWS
from .portable import TYPE_CHECKING, Buffer, const
from .tables import Tables

if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

VERSION = 1
_MAGIC = b"NMIS"
_PREFIX = "<4s2H3I"
_PREFIX_BYTES = const(20)
_ROWS_AND_SEED_BYTES = const(8)
_CRC_BYTES = const(4)
_CHUNK = const(128)
_LAST_EXPONENT = const(31)


def _damaged(cause: str) -> ValueError:
    return ValueError("the saved state is damaged: " + cause)


def _foreign(cause: str) -> ValueError:
    return ValueError("the saved state is of another job: " + cause)


class _Source:
    """Bytes, or a binary file that can seek."""

    def __init__(self, source: "Any") -> None:
        self._source = source

    def read(self, at: int, size: int) -> bytes:
        if hasattr(self._source, "seek"):
            self._source.seek(at)
            data = self._source.read(size)
        else:
            data = bytes(self._source[at : at + size])
        if len(data) < size:
            raise _damaged("it is cut short")
        return data

    def chunks(self, start: int, size: int) -> "Iterator[tuple[int, bytes]]":
        """Each with its offset from `start`."""
        for at in range(0, size, _CHUNK):
            yield at, self.read(start + at, min(_CHUNK, size - at))


class State:
    """The saved form of a job's tables."""

    def __init__(self, tables: Tables) -> None:
        if not tables.job.layout.one_pass:
            raise ValueError("a job with the replay layout cannot be saved or loaded")
        self._tables, self._job = tables, tables.job

    def _description(self) -> "list[tuple[str, Buffer]]":
        job, memory = self._job, self._tables.memory
        values = {
            "rows": self._tables.rows,
            "keep_count": len(job.keep),
            "log_table_bits": job.logarithm.own_table_bits,
            "criterion": job.criterion.number,
            "layout": job.layout.number,
        }
        header = [int(values[name] if name in values else getattr(job, name)) for name in FIELDS.split()]
        return [
            ("header", struct.pack(HEADER, *header)),
            ("log_table", job.logarithm.table if job.logarithm.own_table_bits else b""),
            ("edges", memory.part("edges")),
            ("keep", b"".join(struct.pack("<H", feature) for feature in job.keep)),
            ("commonest", memory.part("commonest")),
            ("levels", job.levels),
        ]

    def _body(self, calibrating: int) -> "list[tuple[str, Buffer]]":
        memory = self._tables.memory
        if calibrating:
            return [("seen", struct.pack("<I", self._tables.words[POSITION])), ("raw", memory.part("raw"))]
        return [
            ("counts", memory.part("stuck", "pair_cells")),
            ("exponents", memory.part("exponents")),
            ("block", memory.part("block")),
        ]

    def pieces(self, number: int, names: bytes) -> "list[Buffer]":
        """All but the CRC. They are valid until the next row."""
        calibrating = int(self._tables.calibrating)
        if not calibrating:
            self._tables.tidy()
        description = [piece for _, piece in self._description()]
        rest = description + [piece for _, piece in self._body(calibrating)] + [names]
        size = _PREFIX_BYTES + sum(map(len, rest)) + _CRC_BYTES
        rest.insert(0, struct.pack(_PREFIX, _MAGIC, VERSION, calibrating, number, size, sum(map(len, description))))
        return rest

    def save(self, number: int, names: bytes, file: "Any") -> "bytes | None":
        pieces, crc = self.pieces(number, names), 0
        for piece in pieces:
            crc = crc32(piece, crc)
        pieces.append(struct.pack("<I", crc))
        if file is None:
            return b"".join(bytes(piece) for piece in pieces)
        for piece in pieces:
            if len(piece) and file.write(piece) != len(piece):
                raise OSError("the file did not take all of the saved state")
        return None

    def check(self, saved: "Any") -> "tuple[int, int]":
        """Its number and whether it is calibrating. Raises ValueError unless this job can take it."""
        source = _Source(saved)
        calibrating, number, size, description_size = self._check_whole(source)
        description, body = self._description(), self._body(calibrating)
        if calibrating > 1 or (calibrating and not self._job.calibration_rows):
            raise _foreign("it is learning its edges")
        at = _PREFIX_BYTES
        for name, piece in description + body:
            if at + len(piece) + _CRC_BYTES > size:
                raise _foreign("it is too short")
            self._check_piece(source, at, name, piece)
            at += len(piece)
        if description_size != sum(len(piece) for _, piece in description):
            raise _foreign("its description has another size")
        return number, calibrating

    def _check_whole(self, source: _Source) -> "tuple[int, int, int, int]":
        magic, version, calibrating, number, size, description_size = struct.unpack(
            _PREFIX, source.read(0, _PREFIX_BYTES)
        )
        if magic != _MAGIC:
            raise _damaged("it does not start with NMIS")
        if version != VERSION:
            raise _damaged(f"its format has version {version}, and this module reads {VERSION}")
        if not _PREFIX_BYTES + _CRC_BYTES <= size < 1 << 30:
            raise _damaged("its size is wrong")
        crc = 0
        for _, chunk in source.chunks(0, size - _CRC_BYTES):
            crc = crc32(chunk, crc)
        if source.read(size - _CRC_BYTES, _CRC_BYTES) != struct.pack("<I", crc):
            raise _damaged("its CRC is wrong")
        return calibrating, number, size, description_size

    def _is_setting(self, name: str) -> bool:
        """Such a piece is compared with this job's, and any other is loaded."""
        return name in ("log_table", "keep", "levels") or (name == "edges" and not self._job.calibration_rows)

    def _check_piece(self, source: _Source, start: int, name: str, own: Buffer) -> None:
        job = self._job
        for at, chunk in source.chunks(start, len(own)):
            if name == "header":
                self._check_header(chunk, own)
            elif self._is_setting(name) and chunk != bytes(own[at : at + len(chunk)]):
                raise _foreign("it differs in " + name)
            elif name == "exponents" and not job.layout.reduced and max(chunk) > _LAST_EXPONENT:
                raise _foreign("an exponent is out of range")
            elif name in ("commonest", "block"):
                column_bytes = len(own) // (job.features + 1)
                if not all(job.allows((at + byte) // column_bytes, code) for byte, code in enumerate(chunk)):
                    raise _foreign("a code is out of range")

    def _check_header(self, saved: bytes, own: Buffer) -> None:
        saved_values, own_values = struct.unpack(HEADER, saved), struct.unpack(HEADER, own)
        for field, name in enumerate(FIELDS.split()):
            if name not in ("rows", "seed") and saved_values[field] != own_values[field]:
                raise _foreign(f"it has {name}={saved_values[field]}, and this job has {own_values[field]}")

    def load(self, saved: "Any", calibrating: int) -> None:
        """Take a state that `check` has passed. If it cannot be read a second time, the job is left empty."""
        source, tables = _Source(saved), self._tables
        rows, self._job.seed = struct.unpack("<2I", source.read(_PREFIX_BYTES, _ROWS_AND_SEED_BYTES))
        tables.restart(bool(calibrating))
        try:
            start = _PREFIX_BYTES
            for name, piece in self._description() + self._body(calibrating):
                if name == "seen":
                    (rows,) = struct.unpack("<I", source.read(start, len(piece)))
                elif name != "header" and not self._is_setting(name):
                    for at, chunk in source.chunks(start, len(piece)):
                        piece[at : at + len(chunk)] = chunk  # type: ignore[index]
                start += len(piece)
        except BaseException:
            tables.restart(calibrating=self._job.calibration_rows > 0)
            raise
        tables.words[POSITION] = rows
        tables.words[ROWS] = 0 if calibrating else rows
