"""Fixed-point logarithms from a small table."""

import struct

from .bits import CODE_BITS
from .portable import TYPE_CHECKING, Buffer

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

POINT = 27
TABLE_BITS = range(1, 11)
_DEFAULT_INTERVALS = 128
_U32 = 0xFFFFFFFF


def table_bytes(index_bits: int) -> int:
    return 4 * ((1 << index_bits) + 2)


def _packed(entries: "Sequence[int]") -> bytes:
    if any(not 0 <= entry <= _U32 for entry in entries):
        raise ValueError("log_table must have unsigned 32-bit entries")
    return struct.pack(f"<{len(entries)}I", *entries)


def _natural_logs() -> "Iterator[tuple[int, int]]":
    """In integers, since a board's floats have 24 bits: ln((n + 1) / n) is 2 atanh(1 / (2n + 1))."""
    log = 0
    for n in range(_DEFAULT_INTERVALS, 2 * _DEFAULT_INTERVALS + 2):
        yield n, log
        log += sum((1 << 60) // (power * (2 * n + 1) ** power) for power in (1, 3, 5))


def _default_table() -> bytes:
    two = next(log for n, log in _natural_logs() if n == 2 * _DEFAULT_INTERVALS)
    return _packed([((log << POINT) + two // 2) // two for _, log in _natural_logs()])


DEFAULT_TABLE = _default_table()


class Logarithm:
    def __init__(self, log_bits: int, own_table: "Sequence[int] | memoryview | None" = None) -> None:
        """A memoryview has the bytes of the entries."""
        table: Buffer = DEFAULT_TABLE
        if own_table:
            table = own_table if isinstance(own_table, memoryview) else _packed(own_table)
        self.table = table
        sizes = [table_bytes(index_bits) for index_bits in TABLE_BITS]
        if len(table) not in sizes:
            raise ValueError("log_table must have 2**n + 2 entries, for n from 1 to 10")
        self._index_bits = TABLE_BITS[sizes.index(len(table))]
        self.own_table_bits = self._index_bits if own_table else 0
        self._largest = (1 << log_bits) - 1
        self.fraction_bits = log_bits - min((log_bits + 1) // 2, 5)

    def log(self, n: int) -> int:
        top = 0
        while n >> top > 0x7F:
            top += 7
        top += CODE_BITS[(n >> top) + 1] - 1
        mantissa = n << (32 - top) & _U32
        low, middle, high = struct.unpack_from("<3I", self.table, 4 * (mantissa >> (32 - self._index_bits)))
        along = mantissa << self._index_bits & _U32
        bend = ((2 * middle - low - high) & _U32) * (along ^ _U32) >> 33
        slope = (middle - low + bend) & _U32
        return ((top << POINT) + low + (slope * along >> 32)) & _U32

    def surprise(self, count: int, log_total: int) -> int:
        """-log2(count / total), given `log(total)`."""
        difference = max(log_total - self.log(count), 0)
        dropped = POINT - self.fraction_bits
        return min((difference + (1 << dropped >> 1)) >> dropped, self._largest)
