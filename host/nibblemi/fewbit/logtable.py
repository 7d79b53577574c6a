"""Logarithm tables: the small one that devices use, and the paper's, which it stands for."""

import math
from collections.abc import Sequence

from .. import _core
from ..errors import OptionError
from ..support.checks import require_count

POINT = _core.LOG_POINT
"""Fraction bits of a table's entries."""
FLASH_TABLE_BITS = _core.FLASH_TABLE_BITS
TABLE_BITS = range(1, 11)
LARGEST_PAPER_TOTAL = 255


def fraction_bits(log_bits: int) -> int:
    """Of a logarithm `log_bits` wide, and so of information and scores. Five integer bits cover any count."""
    return log_bits - min(math.ceil(log_bits / 2), 5)


def mantissa_table(table_bits: int = FLASH_TABLE_BITS) -> list[int]:
    """log2(1 + i / 2**table_bits) in fixed point, with two entries past the last interval for the interpolation."""
    intervals = 2 ** require_count("log_table_bits", table_bits, TABLE_BITS[0], TABLE_BITS[-1])
    return [round(math.log2(1 + step / intervals) * 2**POINT) for step in range(intervals + 2)]


def table_bits_of(table: Sequence[int]) -> int:
    """The index bits of a table that a device can take."""
    for table_bits in TABLE_BITS:
        if len(table) == 2**table_bits + 2 and all(isinstance(entry, int) and 0 <= entry < 2**32 for entry in table):
            return table_bits
    raise OptionError("log_table must be 2**n + 2 unsigned 32-bit entries, for n from 1 to 10: see mantissa_table.")


def paper_table(log_bits: int, largest_total: int = LARGEST_PAPER_TOTAL) -> list[list[int]]:
    """-log2(count / total) in fixed point, saturating, as `table[total - 1][count - 1]`."""
    if not 1 <= largest_total <= LARGEST_PAPER_TOTAL:
        raise OptionError(f"The count-by-total table goes up to a total of {LARGEST_PAPER_TOTAL}, not {largest_total}.")
    unit, largest = 2 ** fraction_bits(log_bits), 2**log_bits - 1
    return [
        [min(math.floor(math.log2(total / count) * unit + 0.5), largest) for count in range(1, total + 1)]
        for total in range(1, largest_total + 1)
    ]
