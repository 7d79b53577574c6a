"""Rows kept as bit planes: for each 32 slots, a 4-byte word for each bit of a row. The label's bits come last."""

from array import array

from .bits import CODE_BITS, clear
from .draws import draw_slot
from .job import Job
from .portable import micropython, ptr8, ptr32
from .tables import Tables, two_most_levels


@micropython.viper
def planes_before(levels: ptr8, column: int) -> int:
    code_bits = ptr8(CODE_BITS)
    planes = 0
    for feature in range(column):
        planes += code_bits[levels[feature]]
    return planes


def planes_bytes(job: Job, slots: int, labels: int) -> int:
    return slots // 8 * (planes_before(job.levels, job.features) + CODE_BITS[labels])


def padded_cells(a: int, b: int, c: int = 1) -> int:
    """Of a table that is counted from planes."""
    return 1 << (CODE_BITS[a] + CODE_BITS[b] + CODE_BITS[c])


def reservoir_cells(job: Job, labels: int) -> int:
    """Of the largest table that is counted from a reservoir."""
    most, second = two_most_levels(job)
    return padded_cells(most, second, labels) if job.reservoir else 0


class Planes:
    """`labels` is the number of classes if rows keep their label, and else 1."""

    def __init__(self, tables: Tables, labels: int) -> None:
        self._job, self._levels, self._labels = tables.job, tables.levels, labels
        self._words, self._planes, self._view = tables.words, tables.memory.part("planes"), tables.view
        self._label_plane = planes_before(tables.levels, len(tables.levels))
        self._stride = planes_bytes(tables.job, 32, labels)
        self._places = array("I", bytes(4 * 16))

    @micropython.viper
    def offer(self, row, label: int):
        """As a reservoir: keep the last row taken, if it draws a slot."""
        slot = int(draw_slot(self._words, self._job.reservoir))
        if slot >= 0:
            self.write(slot, row, label)

    @micropython.viper
    def write(self, slot: int, row: ptr8, label: int):
        code_bits = ptr8(CODE_BITS)
        levels = ptr8(self._levels)
        planes = ptr8(self._planes)
        features = int(len(self._levels))
        at = (slot >> 5) * int(self._stride) + (slot >> 3 & 3)
        shift = slot & 7
        mask = 1 << shift
        for column in range(features + 1):
            if column < features:
                code = row[column] << shift
                bits = code_bits[levels[column]]
            else:
                code = label << shift
                bits = code_bits[int(self._labels)]
            while bits:
                planes[at] ^= (planes[at] ^ code) & mask
                code >>= 1
                bits -= 1
                at += 4

    def count(self, a: int, b: int, depth: int, slots: int) -> "tuple[int, int, int]":
        """Count two columns, and the label if `depth` is above 1, into the view. Gives the padded dimensions."""
        job = self._job
        a_bits, b_bits, c_bits = CODE_BITS[job.levels[a]], CODE_BITS[job.levels_of(b)], CODE_BITS[depth]
        self.tally(planes_before(job.levels, a), a_bits, planes_before(job.levels, b), b_bits, c_bits, slots)
        return 1 << a_bits, 1 << b_bits, 1 << c_bits

    @micropython.viper
    def tally(self, a_plane: int, a_bits: int, b_plane: int, b_bits: int, label_bits: int, slots: int):
        """The same by the columns' first planes, without allocating. The view's cells have 16 bits."""
        planes = ptr8(self._planes)
        view = ptr8(self._view)
        places = ptr32(self._places)
        stride = int(self._stride)
        used = a_bits + b_bits + label_bits
        # The plane that gives each bit of a cell's number.
        for bit in range(label_bits):
            places[bit] = 4 * (int(self._label_plane) + bit)
        for bit in range(b_bits):
            places[label_bits + bit] = 4 * (b_plane + bit)
        for bit in range(a_bits):
            places[label_bits + b_bits + bit] = 4 * (a_plane + bit)
        clear(self._view, 0, 2 << used)
        for slot in range(slots):
            first = (slot >> 5) * stride + (slot >> 3 & 3)
            shift = slot & 7
            at = 0
            for bit in range(used):
                at |= (planes[first + places[bit]] >> shift & 1) << bit
            at *= 2
            view[at] = (view[at] + 1) & 0xFF
            if view[at] == 0:
                view[at + 1] += 1
