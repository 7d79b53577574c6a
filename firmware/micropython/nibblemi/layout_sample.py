"""`sample`: class tables from every row, and pair tables from a reservoir."""

from .information import Table
from .job import Job
from .planes import Planes, planes_bytes, reservoir_cells
from .portable import Buffer
from .strips import Strips, strip_sizes


class Layout(Strips):
    def __init__(self, job: Job, room: "memoryview | None") -> None:
        super().__init__(job, room)
        self._reservoir = Planes(self, job.depth)

    def sizes(self, job: Job) -> "tuple[dict[str, int], int]":
        class_cells = max(job.levels) * job.classes
        sizes = strip_sizes(job, class_cells)
        sizes["planes"] = planes_bytes(job, job.reservoir, job.depth)
        return sizes, max(class_cells, reservoir_cells(job, job.depth))

    def add(self, row: Buffer, label: int) -> None:
        self._reservoir.offer(row, label)
        Strips.add(self, row, label)

    def pair_table(self, feature: int, partner: int) -> Table:
        job, low, high = self.job, min(feature, partner), max(feature, partner)
        return Table(self.view, self._reservoir.count(low, high, job.depth, min(self.rows, job.reservoir)), 0)
