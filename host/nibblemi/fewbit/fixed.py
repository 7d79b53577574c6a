"""Few-bit selection on this computer: the firmware's own C library, run on rows in memory."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core, _kernels
from ..errors import DataError
from ..exact.counts import Counts
from ..quantiser.columns import by_columns
from ..quantiser.encoding import Coded
from ..quantiser.sparse import SparseCodes
from ..result import Picks
from ..support import progress
from ..support.workers import Workers
from ..traits import CRITERIA, LAYOUTS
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
        _expect_ok(
            _core.push(self.memory, np.ascontiguousarray(codes, np.uint8), np.ascontiguousarray(labels, np.uint8))
        )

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


class Columns(NamedTuple):
    """All that one thread counts from, as host/native/core/columns.c reads it."""

    rows: int
    labels: NDArray[np.uint8]
    codes: NDArray[np.uint8]
    starts: NDArray[np.int64] | None = None
    stored_rows: NDArray[np.uint32] | None = None
    usual: NDArray[np.uint8] | None = None
    dense: NDArray[np.uint8] | None = None
    commonest: bytes | None = None
    source: object = None
    surprises: NDArray[np.uint32] | None = None
    known: int = 0


def _columns_by_thread(coded: Coded, job: Job, workers: Workers) -> tuple[list[Columns], Counts]:
    labels, rows, sparse = np.ascontiguousarray(coded.labels), len(coded.labels), isinstance(coded.codes, SparseCodes)
    codes: Any = coded.codes if sparse else by_columns(coded.codes, workers)
    counts = Counts(codes, coded.levels, labels, len(coded.classes), by_class=job.depth > 1, workers=workers)
    surprises = np.zeros(min(rows + 1, 2**16), np.uint32)
    shared = Columns(rows, labels, codes, commonest=job.commonest or None, surprises=surprises, known=len(surprises))
    if sparse:
        starts, stored_rows = codes.listed.indptr.astype(np.int64), codes.listed.indices.astype(np.uint32)
        shared = shared._replace(codes=codes.listed.data, starts=starts, stored_rows=stored_rows, usual=codes.usual)
    else:
        shared = shared._replace(codes=np.ascontiguousarray(codes.T))
    by_thread = [
        shared._replace(
            dense=np.empty(2 * rows * sparse, np.uint8), source=_kernels.table_source(counts.store, _core.MAX_CELLS)
        )
        for _ in range(workers.count)
    ]
    return by_thread, counts


def select(coded: Coded, job: Job, n_jobs: int | None = None, threshold: float | None = None) -> Picks:
    """The picks of `job`. Unless it keeps a sample, only the tables that selection asks for are counted.

    It may stop some way after the first pick that scores below `threshold`."""
    if not (LAYOUTS[job.layout].every_table or LAYOUTS[job.layout].reduced):
        return run(coded, job).picks()
    job = job.with_commonest(coded)
    # The block serves only for selection and as scratch, so it has the smallest layout.
    block = Block(replace(job, layout="replay", tile=1, partners=1, live=False, calibration_rows=0))
    with Workers(n_jobs, coded.codes.size) as workers, progress.task("Ranking", job.shape.k) as advance:
        columns, counts = _columns_by_thread(coded, job, workers)
        tables = max(1, CHUNK // max(counts.table_cost, len(coded.labels) // 16))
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
            for batch in block.batches(rows):
                block.push(coded.codes[batch], coded.labels[batch])
                advance(batch.stop - batch.start)
            status = block.rank()
    return block
