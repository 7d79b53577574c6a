"""`replay`: a pass counts one tile of features against the class, or against some partners, in the same memory."""

from .bits import get, packed_bytes, put
from .draws import POSITION
from .information import Table
from .job import Job
from .portable import TYPE_CHECKING
from .strips import BLOCK_ROWS, Strips, strip_sizes
from .tables import two_most_levels

if TYPE_CHECKING:
    from collections.abc import Iterable


class Layout(Strips):
    def sizes(self, job: Job) -> "tuple[dict[str, int], int]":
        most, second = two_most_levels(job)
        cells = most * max(job.classes, second * job.depth if job.paired else 0)
        fullest = max(sum(job.levels[first : first + job.tile]) for first in range(0, job.features, job.tile))
        level_bits = max(job.classes * job.relevance_bits, job.partners * most * job.depth * job.bits)
        sizes = strip_sizes(job, cells)
        sizes["class_cells"] = packed_bytes(fullest, level_bits)
        sizes["exponents"] = job.tile * max(job.partners, 1)
        sizes["partners"] = 2 * job.partners
        return sizes, cells

    def start_pass(self, feature: int, partners: "Iterable[int]") -> None:
        job = self.job
        self.first = feature // job.tile * job.tile
        self.end = min(self.first + job.tile, job.features)
        self.partner_count = 0
        for partner in partners:
            put(self.partners, 16 * self.partner_count, 16, partner)
            self.partner_count += 1
        self.rewind()

    def rewind(self) -> None:
        self.words[POSITION] = 0
        self.memory.clear("class_cells", "exponents")

    def count_block(self) -> None:
        if not self.partner_count:
            Strips.count_block(self)
        bit, tile = 0, self.job.tile
        for strip in range(self.partner_count):
            partner, column = get(self.partners, 16 * strip, 16), tile + 1 + strip
            bit = self.count_strip(
                self.class_cells, bit, self.exponents, strip * tile, partner, column, self.first, self.end, BLOCK_ROWS
            )

    def class_table(self, feature: int) -> "Table | None":
        held = self.first <= feature < self.end and not self.partner_count
        return Strips.class_table(self, feature) if held else None

    def pair_table(self, feature: int, partner: int) -> "Table | None":
        if not self.first <= feature < self.end:
            return None
        job, cells, tile_levels = self.job, 0, self.tile_levels_before(self.end)
        for strip in range(self.partner_count):
            held = get(self.partners, 16 * strip, 16)
            if held == partner:
                bit = (cells + self.tile_levels_before(feature) * job.levels[held]) * job.depth * job.bits
                place = strip * job.tile + feature - self.first
                return self.merged(self.class_cells, bit, place, feature, partner, job.tile + 1 + strip)
            cells += tile_levels * job.levels[held]
        return None
