"""One block of memory for all that grows with a job, so that a fragmented heap cannot fail it later."""

from .bits import SLACK, clear
from .job import Job
from .status import NoRoom

MAX_CELLS = 65536
MAX_BYTES = 1 << 27
"""So that the number of any bit is a small integer."""
STANDING_BYTES = 12

# From `stuck` to `block` these are the counts of docs/reference/saved-state.md, byte for byte.
# While a job calibrates, its raw rows take the place of the parts from `margins` on.
_PARTS = (
    "edges commonest row standings picks partners "
    "stuck class_rows margins planes class_cells pair_cells exponents block tally view"
)


class Memory:
    """A job's block, zeroed. It is cut from `room`, or else taken from the heap."""

    def __init__(self, job: Job, layout_sizes: "dict[str, int]", cells: int, room: "memoryview | None") -> None:
        """`cells` are those of the largest table."""
        if cells > MAX_CELLS:
            raise NoRoom(f"a table would have {cells} cells, and {MAX_CELLS} is the most: use fewer levels or classes")
        sizes = {
            "edges": job.edge_count * job.sample_bytes,
            "row": job.features + 1,
            "standings": job.features * STANDING_BYTES,
            "picks": 2 * job.k,
            "stuck": job.features,
            "class_rows": 4 * job.classes,
            "view": 2 * cells + 1,
        }
        sizes.update(layout_sizes)
        self._spans = {}
        end = 0
        for name in _PARTS.split():
            self._spans[name] = end, end + sizes.get(name, 0)
            end += sizes.get(name, 0)
        raw_start = self._spans["margins"][0]
        raw_end = raw_start + job.features * job.calibration_rows * job.sample_bytes
        self._spans["raw"] = raw_start, raw_end
        self.size = max(end + SLACK, raw_end)
        try:
            if self.size > (MAX_BYTES if room is None else min(len(room), MAX_BYTES)):
                raise MemoryError
            self._block = memoryview(bytearray(self.size)) if room is None else room
        except MemoryError:
            raise NoRoom(f"the job needs {self.size} bytes: use fewer bits or levels, or layout='sample'")  # noqa: B904
        clear(self._block, 0, self.size)

    def part(self, name: str, last: str = "") -> memoryview:
        """A part, or all those from `name` to `last`."""
        return self._block[self._spans[name][0] : self._spans[last or name][1]]

    def fields(self, name: str) -> memoryview:
        """A part with the slack that packed fields need."""
        start, end = self._spans[name]
        return self._block[start : end + SLACK]

    def clear(self, name: str, last: str = "") -> None:
        clear(self._block, self._spans[name][0], self._spans[last or name][1])
