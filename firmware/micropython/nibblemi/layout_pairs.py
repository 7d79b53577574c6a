"""`pairs`: every table. Each feature has a strip of the features before it."""

from .bits import packed_bytes
from .information import Table
from .job import Job
from .strips import BLOCK_ROWS, Strips, strip_sizes
from .tables import pair_cells_before, pair_exponent, two_most_levels


class Layout(Strips):
    def sizes(self, job: Job) -> "tuple[dict[str, int], int]":
        most, second = two_most_levels(job)
        cells = most * max(job.classes, second * job.depth if job.paired else 0)
        sizes = strip_sizes(job, cells)
        if job.paired:
            sizes["pair_cells"] = packed_bytes(pair_cells_before(job, 0, job.features) * job.depth, job.bits)
            sizes["exponents"] = pair_exponent(job, 0, job.features)
        return sizes, cells

    def count_block(self) -> None:
        Strips.count_block(self)
        if self.job.paired:
            bit = 0
            for high in range(1, self.end):
                place = pair_exponent(self.job, 0, high)
                bit = self.count_strip(self.pair_cells, bit, self.exponents, place, high, high, 0, high, BLOCK_ROWS)

    def pair_table(self, feature: int, partner: int) -> Table:
        job, low, high = self.job, min(feature, partner), max(feature, partner)
        bit = pair_cells_before(job, low, high) * job.depth * job.bits
        return self.merged(self.pair_cells, bit, pair_exponent(job, low, high), low, high, high)
