"""Few-bit selection on this computer: the firmware's own C library, run on rows in memory."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..errors import DataError
from ..quantiser.columns import by_columns
from ..quantiser.encoding import Coded
from ..result import Picks
from ..support import progress
from ..support.workers import Workers
from ..traits import CRITERIA
from .columns import columns_by_thread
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
        _expect_ok(_core.init(self.memory, job.description, job.live))

    def push(self, codes: NDArray[np.uint8], labels: NDArray[np.uint8]) -> None:
        by_rows = np.ascontiguousarray(by_columns(codes.T).T)
        _expect_ok(_core.push(self.memory, by_rows, np.ascontiguousarray(labels, np.uint8)))

    def push_all(self, coded: Coded, advance: progress.Advance) -> None:
        for batch in self.batches(len(coded.labels)):
            self.push(coded.codes[batch], coded.labels[batch])
            advance(batch.stop - batch.start)

    def batches(self, rows: int) -> list[slice]:
        """Of rows to push in one call."""
        job, features = self.job, len(self.job.shape.levels)
        tables_per_feature = job.partners + 1 if job.capacity else features
        step = max(_core.BLOCK_ROWS, CHUNK // (features * tables_per_feature))
        return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]

    def rank(self) -> int:
        """As nmi_rank."""
        steps = max(1, CHUNK // (self.job.reservoir + len(self.job.shape.levels) + 1024))
        _core.rank_begin(self.memory)
        while (status := _core.rank_steps(self.memory, steps)) == _core.BUSY:
            pass
        return status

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
    """The picks of `job`, from only the tables that selection asks for.

    It may stop some way after the first pick that scores below `threshold`."""
    job = replace(job.with_commonest(coded), live=False, calibration_rows=0)
    # The block serves for selection and as scratch, and counts no more than a sample's class tables.
    if job.sampled:
        block = Block(replace(job, reservoir=_core.BLOCK_ROWS))
        with progress.task("Counting", len(coded.labels)) as advance:
            block.push_all(coded, advance)
    else:
        block = Block(replace(job, layout="replay", tile=1, partners=1))
    with Workers(n_jobs, coded.codes.size) as workers, progress.task("Ranking", job.shape.k) as advance:
        columns, counts = columns_by_thread(coded, job, workers)
        tables = max(1, CHUNK // max(counts.table_cost, columns[0].rows // 16))
        _core.start_columns(block.memory, columns[0])

        def scout(share: int) -> bool:
            return _core.pick_from_columns(copies[share], columns[share], tables, block.memory, share, len(copies))

        for made in range(1, job.shape.k + 1):
            with workers.round() as crew:
                scouted = crew.count == 1
                while not scouted:
                    copies: list[NDArray] = [block.memory.copy() for _ in columns]
                    scouted = all(crew.map(scout, range(len(copies))))
                while not _core.pick_from_columns(block.memory, columns[0], tables):
                    pass
            if CRITERIA[job.criterion].paired and (pick := _core.pick(block.memory, made - 1)):
                counts.hold(pick[0])
            advance(1)
            scores = block.picks().scores[len(coded.keep) :] if threshold is not None and made.bit_count() == 1 else []
            if threshold is not None and min(scores, default=threshold) < threshold:
                break
    return block.picks()


def run(coded: Coded, job: Job) -> Block:
    """Push the rows and rank exactly as a device does."""
    block, rows = Block(job.with_commonest(coded)), len(coded.labels)
    status = _core.REPLAY
    with progress.task("Counting", rows * job.most_passes) as advance:
        while status == _core.REPLAY:
            block.passes += 1
            block.push_all(coded, advance)
            status = block.rank()
    return block
