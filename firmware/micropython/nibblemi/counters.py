"""Halving a table of packed counters. `excess` has two bytes for each cell: what its counter had no room for."""

from .bits import get, put
from .draws import PHASE
from .portable import micropython, ptr8, ptr32


@micropython.viper
def halve(packed, bit: int, cells: int, width: int, excess: ptr8, carry: int, carry_mask: int) -> bool:
    """Halve each cell with its excess. True if one is still too large."""
    limit = (1 << width) - 1
    too_large = False
    for cell in range(cells):
        value = int(get(packed, bit, width)) + (excess[2 * cell] | excess[2 * cell + 1] << 8) + carry
        carry = value & carry_mask
        value >>= 1
        excess[2 * cell] = 0
        excess[2 * cell + 1] = 0
        if value > limit:
            excess[2 * cell] = value - limit
            value = limit
            too_large = True
        put(packed, bit, width, value)
        bit += width
    return too_large


@micropython.viper
def rescale(packed, bit: int, cells: int, width: int, excess, words: ptr32, exponent: int) -> int:
    """Halve until no cell has an excess, and give the new exponent."""
    too_large = True
    while too_large:
        carry = words[int(PHASE)] >> exponent & 1
        if exponent < 31:
            exponent += 1
        too_large = bool(halve(packed, bit, cells, width, excess, carry, 1))
    return exponent
