"""Packed fields, lowest bit first. A buffer of fields has SLACK spare bytes, since each access spans three."""

import struct

from .portable import Buffer, micropython, ptr8

SLACK = 2

CODE_BITS = bytes(sum(1 for bit in range(8) if levels > 1 << bit) for levels in range(256))
"""ceil(log2(levels)), by levels."""


def packed_bytes(count: int, width: int) -> int:
    """Saved state pads packed fields to a multiple of 2 bytes."""
    return (count * width + 15) // 16 * 2


def word(buffer: Buffer, index: int) -> int:
    """One of a row of 32-bit numbers."""
    return struct.unpack_from("<I", buffer, 4 * index)[0]


@micropython.viper
def get(buffer: ptr8, bit: int, width: int) -> int:
    at = bit >> 3
    return (buffer[at] | buffer[at + 1] << 8 | buffer[at + 2] << 16) >> (bit & 7) & ((1 << width) - 1)


@micropython.viper
def put(buffer: ptr8, bit: int, width: int, value: int):
    at = bit >> 3
    mask = ((1 << width) - 1) << (bit & 7)
    value <<= bit & 7
    while mask:
        buffer[at] = (buffer[at] ^ (buffer[at] ^ value) & mask) & 0xFF
        mask >>= 8
        value >>= 8
        at += 1


@micropython.viper
def increment(buffer: ptr8, at: int, size: int):
    """Add 1 to the number of `size` bytes at byte `at`."""
    for byte in range(at, at + size):
        buffer[byte] = (buffer[byte] + 1) & 0xFF
        if buffer[byte]:
            break


@micropython.viper
def clear(buffer: ptr8, start: int, end: int):
    for at in range(start, end):
        buffer[at] = 0
