"""`sample` with `fit_margins`: the reservoir's pair tables are scaled to class counts that have seen every row.

The class counts are lines of a 16-bit number for each class: first the totals, then each feature's levels from 1 on.
"""

from .bits import get, increment, put
from .criteria import A, B
from .draws import DRAW, draw_in_place
from .information import Table
from .job import Job
from .planes import Planes, planes_bytes, reservoir_cells
from .portable import const, micropython, ptr8, ptr32, uint
from .tables import Tables, levels_before

_POINT = const(15)  # of a share
_ROUNDS = const(4)
_LAST_EXPONENT = const(31)


@micropython.viper
def _scale(view: ptr8, first: int, step: int, count: int, share: int, whole: int):
    """Make `count` 16-bit cells, `step` apart, add up to a share of `whole`."""
    target = (share * whole + (1 << (_POINT - 1))) >> _POINT
    total = 0
    for cell in range(count):
        at = 2 * (first + cell * step)
        total += view[at] | view[at + 1] << 8
    if total:
        for cell in range(count):
            at = 2 * (first + cell * step)
            value = ((view[at] | view[at + 1] << 8) * target + (total >> 1)) // total
            view[at] = value & 0xFF
            view[at + 1] = value >> 8 & 0xFF


class Layout(Tables):
    def __init__(self, job: Job, room: "memoryview | None") -> None:
        super().__init__(job, room)
        self._reservoir = Planes(self, job.classes)

    def sizes(self, job: Job) -> "tuple[dict[str, int], int]":
        sizes = {
            "planes": planes_bytes(job, job.reservoir, job.classes),
            "class_cells": 2 * job.classes * (1 + job.edge_count),
            "exponents": job.classes,
        }
        return sizes, max(max(job.levels) * job.classes, reservoir_cells(job, job.classes))

    @micropython.viper
    def add(self, codes, label: int):
        self._reservoir.offer(codes, label)
        exponents = ptr8(self.exponents)
        if int(get(self.class_cells, 16 * label, 16)) == 0xFFFF and exponents[label] < _LAST_EXPONENT:
            self._halve(label)
        if not self._is_drawn(label, exponents[label]):
            return
        increment(self.class_cells, 2 * label, 2)
        row = ptr8(codes)
        levels = ptr8(self.levels)
        counts = ptr8(self.class_cells)
        classes = int(self.classes)
        line = 0
        for feature in range(int(len(self.levels))):
            if levels[feature]:
                if row[feature]:
                    at = 2 * ((line + row[feature]) * classes + label)
                    counts[at] = (counts[at] + 1) & 0xFF
                    if counts[at] == 0:
                        increment(self.class_cells, at + 1, 1)
                line += levels[feature] - 1

    @micropython.viper
    def _is_drawn(self, label: int, exponent: int) -> bool:
        """Whether the last row of a class is the one in 2**exponent that counts."""
        if exponent == 0 or exponent == _LAST_EXPONENT:
            return exponent == 0
        words = ptr32(self.words)
        class_rows = ptr8(self.class_rows)
        rows = uint(0)
        for byte in range(4):
            rows |= uint(class_rows[4 * label + byte]) << (8 * byte)
        words[int(DRAW)] = rows
        draw_in_place(self.words)
        return int(uint(words[int(DRAW)]) >> (32 - exponent)) == (1 << exponent) - 1

    def _halve(self, label: int) -> None:
        for line in range(1 + self.job.edge_count):
            put(self.class_cells, 16 * (line * self.classes + label), 16, self._count(line, label) >> 1)
        self.exponents[label] += 1

    def _count(self, line: int, label: int) -> int:
        return get(self.class_cells, 16 * (line * self.classes + label), 16)

    def _counts(self, feature: int, label: int) -> "list[int]":
        """By level."""
        before = levels_before(self.levels, feature, 1)
        counts = [self._count(before + level, label) for level in range(1, self.levels[feature])]
        counts.insert(0, max(self._count(0, label) - sum(counts), 0))
        return counts

    def class_table(self, feature: int) -> Table:
        exponent = max(self.exponents[: self.classes])
        for label in range(self.classes):
            shift = exponent - self.exponents[label]
            for level, count in enumerate(self._counts(feature, label)):
                put(self.view, 16 * (level * self.classes + label), 16, (count + (1 << shift >> 1)) >> shift)
        return Table(self.view, (self.levels[feature], self.classes, 1), exponent)

    def pair_table(self, feature: int, partner: int) -> Table:
        job, low, high = self.job, min(feature, partner), max(feature, partner)
        if self.rows <= job.reservoir:
            return Table(self.view, self._reservoir.count(low, high, job.depth, self.rows), 0)
        exponent = self.exponent_for(_POINT)
        sides = self._reservoir.count(low, high, job.classes, job.reservoir)
        for label in range(job.classes):
            whole = self.rows_of(label) >> exponent
            self._fit(sides, label, self._shares(low, label), self._shares(high, label), whole)
        table = Table(self.view, sides, exponent)
        if job.criterion.by_class:
            return table
        for cell, count in enumerate(table.margin(A | B)):
            put(self.view, 16 * cell, 16, count)
        return Table(self.view, (sides[0], sides[1], 1), exponent)

    def _shares(self, feature: int, label: int) -> "list[int]":
        total = self._count(0, label)
        return [(count << _POINT) // total if total else 0 for count in self._counts(feature, label)]

    def _fit(self, sides: "tuple[int, int, int]", label: int, p: "list[int]", q: "list[int]", whole: int) -> None:
        """Give one class's cells in the view the row shares `p`, the column shares `q`, and the sum `whole`."""
        view, row_step, column_step = self.view, sides[1] * sides[2], sides[2]
        sampled = sum(get(view, 16 * cell, 16) for cell in range(label, sides[0] * row_step, column_step))
        for i, row_share in enumerate(p):
            for j, column_share in enumerate(q):
                bit = 16 * (label + i * row_step + j * column_step)
                independent = row_share * column_share >> _POINT
                put(view, bit, 16, ((get(view, bit, 16) << _POINT) + independent) // (sampled + 1) + 1)
        for turn in range(1, _ROUNDS + 1):
            for i, share in enumerate(p):
                _scale(view, label + i * row_step, column_step, len(q), share, 1 << _POINT)
            for j, share in enumerate(q):
                _scale(
                    view, label + j * column_step, row_step, len(p), share, whole if turn == _ROUNDS else 1 << _POINT
                )
