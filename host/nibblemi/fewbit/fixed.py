"""Few-bit selection on this computer: the firmware's own C library, run on rows in memory."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .. import _core, _kernels
from ..errors import DataError
from ..exact.counts import Counts
from ..quantiser.columns import by_columns
from ..quantiser.encoding import Coded
from ..result import Picks
from ..support import progress
from ..support.workers import Workers
from ..traits import CRITERIA
from .job import Job
from .readout import RawTable, Tables, picks_of, tables_of

# Values handled in one call into C: between calls Ctrl-C is heard, and progress is shown.
CHUNK = 1 << 24


class Block:
    """A job in the C library's memory."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.passes = 0
        self.memory = np.empty(-(-job.ram_bytes // 8), np.uint64)
        _expect_ok(_core.init(self.memory, job.description))

    def push(self, codes: NDArray[np.uint8], labels: NDArray[np.uint8]) -> None:
        _expect_ok(
            _core.push(self.memory, np.ascontiguousarray(codes, np.uint8), np.ascontiguousarray(labels, np.uint8))
        )

    def picks(self) -> Picks:
        raw = (_core.pick(self.memory, position) for position in range(self.job.shape.k))
        return picks_of(filter(None, raw), _core.stuck_levels(self.memory), self.job.log_bits)

    def tables(self) -> Tables:
        return tables_of(self.job, self._table)

    def _table(self, feature: int, partner: int) -> RawTable | None:
        found = _core.counts(self.memory, feature, partner)
        return found and (found[0], found[1], memoryview(found[2]).cast("H"))


def _expect_ok(status: int) -> None:
    if status != _core.OK:
        raise DataError(f"The C library refused the job or one of its rows, with status {status}.")


def select(coded: Coded, job: Job, n_jobs: int | None = None, threshold: float | None = None) -> Picks:
    """The picks of `job`. Those of pairs and replay are the same, so either is found the quickest way.

    It may stop some way after the first pick that scores below `threshold`."""
    if job.layout == "sample" or not isinstance(coded.codes, np.ndarray):
        return run(coded, job).picks()
    block = Block(replace(job, layout="replay", tile=1, partners=1))
    with Workers(n_jobs, coded.codes.size) as workers, progress.task("Ranking", job.shape.k) as advance:
        codes, labels = by_columns(coded.codes, workers), np.ascontiguousarray(coded.labels)
        by_class = CRITERIA[job.criterion].by_class
        counts = Counts(codes, coded.levels, labels, len(coded.classes), by_class=by_class, workers=workers)
        columns, tables = np.ascontiguousarray(codes.T), max(1, CHUNK // counts.table_cost)
        sources = [_kernels.table_source(counts.store, _core.MAX_CELLS) for _ in range(workers.count)]
        surprises = np.zeros(min(len(labels) + 1, 2**16), np.uint32)
        _core.start_columns(block.memory, columns, surprises)

        def pick(memory: NDArray, share: int, *scouting: object) -> bool:
            return _core.pick_from_columns(memory, columns, labels, sources[share], surprises, tables, *scouting)

        def scout(share: int) -> bool:
            return pick(copies[share], share, block.memory, share, len(copies))

        for made in range(1, job.shape.k + 1):
            with workers.round() as crew:
                scouted = crew.count == 1
                while not scouted:
                    copies: list[NDArray] = [block.memory.copy() for _ in sources]
                    scouted = all(crew.map(scout, range(len(copies))))
                while not pick(block.memory, 0):
                    pass
            advance(1)
            scores = block.picks().scores[len(coded.keep) :] if threshold is not None and made.bit_count() == 1 else []
            if threshold is not None and min(scores, default=threshold) < threshold:
                break
    return block.picks()


def run(coded: Coded, job: Job) -> Block:
    """Push the rows and rank exactly as a device does."""
    block, rows, features = Block(job), job.shape.rows, len(job.shape.levels)
    tables_per_feature = features if job.layout == "pairs" else job.partners + 1
    batch = max(_core.BLOCK_ROWS, CHUNK // (features * tables_per_feature))
    status = _core.REPLAY
    with progress.task("Counting", rows * job.most_passes) as advance:
        while status != _core.OK:
            if status == _core.REPLAY:
                block.passes += 1
                for start in range(0, rows, batch):
                    block.push(coded.codes[start : start + batch], coded.labels[start : start + batch])
                    advance(min(batch, rows - start))
                _core.rank_begin(block.memory)
            status = _core.rank_steps(block.memory, max(1, CHUNK // (rows + features)))
    return block
