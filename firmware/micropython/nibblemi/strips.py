"""Whole tables of packed counters, counted 32 rows at a time: the hot loops of `pairs`, `replay` and `sample`.

A strip is the tables of a run of features against one partner, end to end. Rows wait in a block, which has a column of
32 codes for each feature of the tile, for the label, and for each partner from outside.
"""

from array import array

from .bits import clear, packed_bytes
from .counters import halve, rescale
from .draws import DRAW, POSITION, draw_for_block
from .information import Table
from .job import Job
from .portable import Buffer, const, micropython, ptr8, ptr16, ptr32, uint
from .tables import Tables, levels_before

BLOCK_ROWS = const(32)
_BLOCK_BITS = const(5)
_CLASS = const(0xFFFF)
_RESCALE = const(0)
_HALVE = const(1)
_LAST_EXPONENT = const(31)


def strip_sizes(job: Job, cells: int) -> "dict[str, int]":
    """For every class table, and for counting tables of up to `cells`."""
    return {
        "class_cells": packed_bytes(sum(job.levels) * job.classes, job.relevance_bits),
        "exponents": job.features,
        "block": BLOCK_ROWS * (job.tile + 1 + job.partners),
        "tally": 2 * cells,
    }


class Strips(Tables):
    """By itself, this keeps the class tables of the features `first` to `end`."""

    def __init__(self, job: Job, room: "memoryview | None") -> None:
        super().__init__(job, room)
        self.block, self.partners = self.memory.part("block"), self.memory.fields("partners")
        self.first, self.end, self.partner_count = 0, job.tile, 0
        # Zero between tables: a cell's rows in the block, and then what its counter had no room for.
        self._tally = self.memory.part("tally")
        self._visits = array("H", bytes(2 * BLOCK_ROWS))

    @micropython.viper
    def add(self, row: ptr8, label: int):
        """Put the last row taken in the block. Count the block if that fills it."""
        block = ptr8(self.block)
        partners = ptr8(self.partners)
        slot = (ptr32(self.words)[int(POSITION)] - 1) & (BLOCK_ROWS - 1)
        at = slot
        for feature in range(int(self.first), int(self.end)):
            block[at] = row[feature]
            at += BLOCK_ROWS
        at = slot + int(self.job.tile) * BLOCK_ROWS
        block[at] = label
        for partner in range(int(self.partner_count)):
            at += BLOCK_ROWS
            block[at] = row[partners[2 * partner] | partners[2 * partner + 1] << 8]
        if slot == BLOCK_ROWS - 1:
            draw_for_block(self.words, _BLOCK_BITS)
            self.count_block()

    def count_block(self) -> None:
        self.count_strip(
            self.class_cells, 0, self.exponents, 0, _CLASS, self.job.tile, self.first, self.end, BLOCK_ROWS
        )

    def class_table(self, feature: int) -> "Table | None":
        job = self.job
        bit = self.tile_levels_before(feature) * job.classes * job.relevance_bits
        return self.merged(self.class_cells, bit, feature - self.first, feature, _CLASS, job.tile)

    def tile_levels_before(self, feature: int) -> int:
        return levels_before(memoryview(self.levels)[self.first :], feature - self.first, 0)

    def merged(self, packed: Buffer, bit: int, place: int, feature: int, partner: int, column: int) -> Table:
        """A copy of the table at `bit`, whose exponent is at `place`, with the unfinished block counted in."""
        job, levels = self.job, self.levels
        if partner == _CLASS:
            sides, width = (levels[feature], job.classes, 1), job.relevance_bits
        else:
            sides, width = (levels[min(feature, partner)], levels[max(feature, partner)], job.depth), job.bits
        start, bit = divmod(bit, 8)
        size = (bit + sides[0] * sides[1] * sides[2] * width + 7) // 8
        self.view[:size] = packed[start : start + size]
        exponent = bytearray((self.exponents[place],))
        draw_for_block(self.words, _BLOCK_BITS)
        rows = self.words[POSITION] % BLOCK_ROWS
        self.count_strip(self.view, bit, exponent, 0, partner, column, feature, feature + 1, rows)
        return Table(self.view, sides, exponent[0], width, bit)

    def tidy(self) -> None:
        for column in range(self.job.features + 1):
            rows = self.words[POSITION] % BLOCK_ROWS if self.job.levels_of(column) else 0
            clear(self.block, column * BLOCK_ROWS + rows, (column + 1) * BLOCK_ROWS)

    @micropython.viper
    def count_strip(
        self, packed, bit: int, exponents: ptr8, place: int, partner: int, column: int, first: int, end: int, rows: int
    ) -> int:
        """Count the block's first `rows` into the strip at `bit`, and give the bit where it ends.

        Its exponents start at `place`, and `column` is the partner's place in the block.
        """
        levels = ptr8(self.levels)
        draw = int(uint(ptr32(self.words)[int(DRAW)]) >> 1)
        against_class = partner == _CLASS
        width = int(self.job.relevance_bits) if against_class else int(self.job.bits)
        depth = 1 if against_class else int(self.job.depth)
        partner_levels = int(self.classes) if against_class else levels[partner]
        origin = int(self.first)
        for feature in range(first, end):
            cells = levels[feature] * partner_levels * depth
            exponent = exponents[place]
            if cells and feature != partner and exponent < _LAST_EXPONENT:
                dither = draw >> (31 - exponent)
                if (dither + rows) >> exponent:
                    if feature < partner:
                        visits = self._visit(feature - origin, column, partner_levels, depth, rows)
                    else:
                        visits = self._visit(column, feature - origin, levels[feature], depth, rows)
                    exponents[place] = int(self._merge(packed, bit, cells, width, visits, exponent, dither))
            bit += cells * width
            place += 1
        return bit

    @micropython.viper
    def _visit(self, a: int, b: int, b_levels: int, depth: int, rows: int) -> int:
        """List the cells of columns `a` and `b`: one for each row, or under rescale each once, with its tally."""
        block = ptr8(self.block)
        tally = ptr8(self._tally)
        visits = ptr16(self._visits)
        job = self.job
        tallies = int(job.overflow) == _RESCALE
        label_mask = 0xFF if depth > 1 else 0
        labels = int(job.tile) * BLOCK_ROWS
        a *= BLOCK_ROWS
        b *= BLOCK_ROWS
        count = 0
        for row in range(rows):
            cell = (block[a + row] * b_levels + block[b + row]) * depth + (block[labels + row] & label_mask)
            before = tally[2 * cell]
            if tallies:
                tally[2 * cell] = before + 1
            if before == 0:
                visits[count] = cell
                count += 1
        return count

    @micropython.viper
    def _merge(self, table, bit: int, cells: int, width: int, count: int, exponent: int, dither: int) -> int:
        """Add the visits to a table, and give its exponent. A call to `get` or `put` would cost more than its work."""
        packed = ptr8(table)
        tally = ptr8(self._tally)
        visits = ptr16(self._visits)
        rule = int(self.job.overflow)
        limit = (1 << width) - 1
        too_large = False
        visit = 0
        while visit < count:
            cell = visits[visit]
            shift = bit + cell * width
            byte = shift >> 3
            shift &= 7
            word = packed[byte] | packed[byte + 1] << 8 | packed[byte + 2] << 16
            old = word >> shift & limit
            if rule == _RESCALE:
                new = old + ((tally[2 * cell] + dither) >> exponent)
                tally[2 * cell] = 0
                if new > limit:
                    tally[2 * cell] = new - limit
                    new = limit
                    too_large = True
            elif old < limit:
                new = old + 1
            elif rule == _HALVE:
                halve(table, bit, cells, width, self._tally, 0, 0)
                continue
            else:
                new = (old >> 1) + 1
            word ^= (old ^ new) << shift
            packed[byte] = word & 0xFF
            packed[byte + 1] = word >> 8 & 0xFF
            packed[byte + 2] = word >> 16
            visit += 1
        if too_large:
            return int(rescale(table, bit, cells, width, self._tally, self.words, exponent))
        return exponent
