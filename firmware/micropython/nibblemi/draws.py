"""The seeded random numbers. They travel in `words`, an array('I') with these places."""

from .portable import const, micropython, ptr32, uint

ROWS = const(0)
POSITION = const(1)  # rows taken in this pass, or while calibrating
PHASE = const(2)
DRAW = const(3)


@micropython.viper
def hash_in_place(words: ptr32, at: int):
    u32 = uint(0xFFFFFFFF)
    x = (uint(words[at]) + uint(0x9E3779B9)) & u32
    x = (x ^ x >> 16) * uint(0x85EBCA6B) & u32
    x = (x ^ x >> 13) * uint(0xC2B2AE35) & u32
    words[at] = x ^ x >> 16


@micropython.viper
def draw_in_place(array):
    """Replace the number at DRAW with its draw."""
    words = ptr32(array)
    number = uint(words[DRAW])
    words[DRAW] = (uint(words[PHASE]) + (number >> 8)) & uint(0xFFFFFFFF)
    hash_in_place(array, DRAW)
    words[DRAW] = (uint(words[DRAW]) + number * uint(0x9E3779B9)) & uint(0xFFFFFFFF)


@micropython.viper
def draw_for_block(array, block_bits: int):
    """Put at DRAW the draw of the block that has the last row taken."""
    words = ptr32(array)
    words[DRAW] = ((uint(words[POSITION]) - 1) & uint(0xFFFFFFFF)) >> block_bits
    draw_in_place(array)


@micropython.viper
def draw_slot(array, size: int) -> int:
    """The slot of the last row taken, in a sample of `size` rows; or -1 if it gets none."""
    words = ptr32(array)
    y = uint(words[POSITION])
    slot = y - 1
    if slot >= uint(size):
        words[DRAW] = slot
        hash_in_place(array, DRAW)
        words[DRAW] ^= words[PHASE]
        hash_in_place(array, DRAW)
        # The high word of x * y, from 16-bit halves.
        x = uint(words[DRAW])
        upper = (x >> 16) * (y & 0xFFFF) + ((x & 0xFFFF) * (y & 0xFFFF) >> 16)
        lower = (x & 0xFFFF) * (y >> 16) + (upper & 0xFFFF)
        slot = (x >> 16) * (y >> 16) + (upper >> 16) + (lower >> 16)
    return int(slot) if slot < uint(size) else -1
