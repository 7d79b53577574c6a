"""`compact`: tables without each column's commonest level, which exact margins give back. The class is a column."""

from .bits import CODE_BITS, clear, get, increment, packed_bytes, put, word
from .counters import rescale
from .draws import DRAW, POSITION, draw_for_block
from .information import Table
from .job import Job
from .planes import Planes, padded_cells, planes_before, planes_bytes
from .portable import Buffer, const, micropython, ptr8, ptr32, uint
from .tables import Tables, levels_before, pair_cells_before, pair_exponent, two_most_levels

_EXPONENT_BITS = const(5)
_LAST_EXPONENT = const(31)


def _block_bits(job: Job) -> int:
    return 6 + (job.features >= 64) + (job.features >= 128)


class Layout(Tables):
    def __init__(self, job: Job, room: "memoryview | None") -> None:
        super().__init__(job, room)
        self._commonest, self._margins = self.memory.part("commonest"), self.memory.part("margins")
        self._block, self._block_bytes = Planes(self, job.classes), self.memory.part("planes")
        self._block_bits = _block_bits(job)
        for column, code in enumerate(job.commonest):
            self._commonest[column] = code

    def sizes(self, job: Job) -> "tuple[dict[str, int], int]":
        most, second = two_most_levels(job)
        sizes = {
            "commonest": job.features + 1,
            "margins": 4 * (job.edge_count + job.classes - 1),
            "planes": planes_bytes(job, 1 << _block_bits(job), job.classes),
            "class_cells": packed_bytes(job.edge_count * (job.classes - 1), job.relevance_bits),
            "exponents": packed_bytes(job.features, _EXPONENT_BITS),
        }
        if job.paired:
            sizes["pair_cells"] = packed_bytes(pair_cells_before(job, 0, job.features, 1), job.bits)
            sizes["exponents"] = packed_bytes(pair_exponent(job, 0, job.features), _EXPONENT_BITS)
        return sizes, padded_cells(most, max(job.classes, second if job.paired else 0))

    @micropython.viper
    def add(self, codes, label: int):
        row = ptr8(codes)
        levels = ptr8(self.levels)
        commonest = ptr8(self._commonest)
        margins = ptr8(self._margins)
        features = int(len(self.levels))
        first = 0
        for column in range(features + 1):
            code = row[column] if column < features else label
            count = levels[column] if column < features else int(self.classes)
            if count:
                if code != commonest[column]:
                    at = 4 * (first + (code if code < commonest[column] else code - 1))
                    margins[at] = (margins[at] + 1) & 0xFF
                    if margins[at] == 0:
                        increment(self._margins, at + 1, 3)
                first += count - 1
        last_slot = (1 << int(self._block_bits)) - 1
        slot = (ptr32(self.words)[int(POSITION)] - 1) & last_slot
        self._block.write(slot, codes, label)
        if slot == last_slot:
            self._count_block()

    def _count_block(self) -> None:
        job = self.job
        draw_for_block(self.words, self._block_bits)
        self._count_strip(self.class_cells, 0, job.relevance_bits, 0, job.features)
        if job.paired:
            bit = 0
            for high in range(1, job.features):
                bit = self._count_strip(self.pair_cells, bit, job.bits, pair_exponent(job, 0, high), high)
        clear(self._block_bytes, 0, len(self._block_bytes))

    @micropython.viper
    def _count_strip(self, packed, bit: int, width: int, place: int, b: int) -> int:
        """Count column `b` against each earlier one, and give the bit where those tables end."""
        code_bits = ptr8(CODE_BITS)
        levels = ptr8(self.levels)
        draw = int(uint(ptr32(self.words)[int(DRAW)]) >> 1)
        rows = 1 << int(self._block_bits)
        b_levels = int(self.job.levels_of(b))
        b_plane = int(planes_before(self.levels, b))
        a_plane = 0
        for a in range(b):
            if levels[a] > 1 and b_levels > 1:
                exponent_bit = _EXPONENT_BITS * (place + a)
                exponent = int(get(self.exponents, exponent_bit, _EXPONENT_BITS))
                dither = draw >> (31 - exponent)
                if exponent < _LAST_EXPONENT and (dither + rows) >> exponent:
                    self._block.tally(a_plane, code_bits[levels[a]], b_plane, code_bits[b_levels], 0, rows)
                    exponent = int(self._merge(packed, bit, width, a, b, exponent, dither))
                    put(self.exponents, exponent_bit, _EXPONENT_BITS, exponent)
                bit += (levels[a] - 1) * (b_levels - 1) * width
            a_plane += code_bits[levels[a]]
        return bit

    @micropython.viper
    def _merge(self, packed, bit: int, width: int, a: int, b: int, exponent: int, dither: int) -> int:
        """Add the view to a table's stored cells, and give its exponent. Their excess overwrites the view."""
        view = ptr8(self.view)
        commonest = ptr8(self._commonest)
        b_levels = int(self.job.levels_of(b))
        b_bits = ptr8(CODE_BITS)[b_levels]
        spread = exponent if exponent < int(self._block_bits) else int(self._block_bits)
        limit = (1 << width) - 1
        too_large = False
        cell = 0
        for x in range(ptr8(self.levels)[a]):
            for y in range(b_levels):
                if x == commonest[a] or y == commonest[b]:
                    continue
                at = 2 * (x << b_bits | y)
                own = int((uint(cell) * uint(0x9E3779B9) & uint(0xFFFFFFFF)) >> 1) >> (31 - spread)
                gain = ((view[at] | view[at + 1] << 8) + (dither ^ own)) >> exponent
                excess = 0
                if gain:
                    value = int(get(packed, bit + cell * width, width)) + gain
                    if value > limit:
                        excess = value - limit
                        too_large = True
                    put(packed, bit + cell * width, width, value - excess)
                view[2 * cell] = excess & 0xFF
                view[2 * cell + 1] = excess >> 8
                cell += 1
        if too_large:
            return int(rescale(packed, bit, cell, width, self.view, self.words, exponent))
        return exponent

    def class_table(self, feature: int) -> Table:
        job = self.job
        first = levels_before(job.levels, feature, 1) * (job.classes - 1)
        return self._whole(self.class_cells, first, job.relevance_bits, feature, feature, job.features)

    def pair_table(self, feature: int, partner: int) -> Table:
        job, low, high = self.job, min(feature, partner), max(feature, partner)
        first = pair_cells_before(job, low, high, 1)
        return self._whole(self.pair_cells, first, job.bits, pair_exponent(job, low, high), low, high)

    def _margins_of(self, column: int) -> "list[int]":
        """By level, with the commonest."""
        first = levels_before(self.levels, column, 1)
        margins = [word(self._margins, first + stored) for stored in range(self.job.levels_of(column) - 1)]
        margins.insert(self._commonest[column], self.rows - sum(margins))
        return margins

    def _whole(self, packed: Buffer, cell: int, width: int, place: int, a: int, b: int) -> Table:
        """The table of columns `a` and `b`, whose stored cells start at `cell` and whose exponent is at `place`."""
        view, shift = self.view, self.exponent_for(16)
        unfinished = self.rows % (1 << self._block_bits)
        exponent = get(self.exponents, _EXPONENT_BITS * place, _EXPONENT_BITS)
        most = (self.rows - unfinished) >> exponent
        sides = self._block.count(a, b, 1, unfinished)
        a_commonest, b_commonest = self._commonest[a], self._commonest[b]
        left_in_column = [margin >> shift for margin in self._margins_of(b)]
        for x, margin in enumerate(self._margins_of(a)):
            if x == a_commonest:
                continue
            left_in_row = margin >> shift
            for y in range(len(left_in_column)):
                if y != b_commonest:
                    bit = 16 * (x * sides[1] + y)
                    count = ((min(get(packed, cell * width, width), most) << exponent) + get(view, bit, 16)) >> shift
                    put(view, bit, 16, count)
                    left_in_row -= count
                    left_in_column[y] -= count
                    cell += 1
            put(view, 16 * (x * sides[1] + b_commonest), 16, max(left_in_row, 0))
            left_in_column[b_commonest] -= max(left_in_row, 0)
        for y, left in enumerate(left_in_column):
            put(view, 16 * (a_commonest * sides[1] + y), 16, max(left, 0))
        return Table(view, sides, shift)
