"""Runs one job on a device: its description, its rows as often as they are asked for, and the results."""

import math
from collections.abc import Callable, Iterable

from .. import _core
from ..fewbit.job import Job, padded
from ..fewbit.readout import RawTable, Tables, picks_of, tables_of
from ..result import Picks
from ..support import progress
from ..traits import CRITERIA, LAYOUTS
from .channel import Channel
from .queries import SLOWEST_OPERATION, JobLost, Nonsense, fields, read_items, read_picks, read_summary, read_table
from .stepping import Stepper, most_steps
from .stream import Rows
from .wire import BITS_PER_BYTE, CRC_SIZE, REPLY_HEADER, REQUEST_HEADER, Command, Status

SMALLEST_BATCH = 16
LARGEST_KEPT_PASS = 1 << 25
OPERATIONS_PER_LOG = 16
OPERATIONS_PER_FITTED_CELL = 40
LONGEST_BLOCK_ROWS = 256
SECONDS_BETWEEN_LOOKS = 0.25

# A job's time limit allows for a line this much slower than a clean one, and for a slow round trip in each request.
MOST_SLOWDOWN = 100
SLOWEST_ROUND_TRIP = 0.25
SPARE_TIMEOUTS = 30

Enough = Callable[[Picks], bool]


def batch_room(frame: int) -> int:
    return frame - REQUEST_HEADER.size - CRC_SIZE


def _requests(job: Job, passes: int, batch: int) -> int:
    batches = math.ceil(len(job.description) / batch) + passes * math.ceil(job.pass_bytes / batch)
    polls = passes + math.ceil(len(job.shape.levels) * job.shape.k / _core.MOST_STEPS)
    return batches + polls


def _line_seconds(payload: int, requests: int, baud: int) -> float:
    # Each way: a CRC, two delimiters and a COBS code; and four bytes of body in the reply.
    overhead = REQUEST_HEADER.size + REPLY_HEADER.size + 2 * (CRC_SIZE + 3) + 4
    return (payload + requests * overhead) * BITS_PER_BYTE / baud


def transfer_seconds(job: Job, passes: int, frame: int, baud: int) -> float:
    """A job's time on a clean line, both ways. The device's own work and a USB adapter's delays come on top."""
    payload = len(job.description) + passes * job.pass_bytes
    return _line_seconds(payload, _requests(job, passes, batch_room(frame)), baud)


class Transfer:
    """One attempt at a job. JobLost ends it."""

    def __init__(self, channel: Channel, job: Job, frame: int, batch: int | None) -> None:
        self.passes = 0
        self.job = job
        self._channel = channel
        self._batch = self._largest_batch = min(batch_room(frame), batch or frame)
        self._offset = 0
        self._row_bits = sum(job.value_bits)

        # Bounds on the device's work, for time-outs.
        features, classes = len(job.shape.levels), job.shape.classes
        most = max(job.shape.levels)
        self._cells = cells = most * max(most * job.depth, classes)
        layout = LAYOUTS[job.layout]
        all_pairs = CRITERIA[job.criterion].paired and layout.one_pass and not job.reservoir
        tables = job.tile * job.partners or (features * (features + 1) // 2 if all_pairs else features)
        held_cells = min(tables * cells, 2 * job.ram_bytes)
        self._block_seconds = ((features + tables) * _core.BLOCK_ROWS + held_cells) * SLOWEST_OPERATION
        # One row may complete a long block of reduced tables, and a step also counts the unfinished one.
        self._waiting_blocks = LONGEST_BLOCK_ROWS // _core.BLOCK_ROWS if layout.reduced else 1
        per_cell = OPERATIONS_PER_LOG + job.reservoir // _core.BLOCK_ROWS + self._waiting_blocks
        fitting = job.fit_margins * OPERATIONS_PER_FITTED_CELL * most * most * classes
        self._step_seconds = (features * (job.partners + 1) + cells * per_cell + fitting) * SLOWEST_OPERATION

    def time_limit(self, counters: bool = False) -> float:
        """The seconds within which the job ends, restarts included, with its ranking or with an error."""
        job, channel, features = self.job, self._channel, len(self.job.shape.levels)
        tables = counters * features * (features + 1) // 2
        table_bytes = tables * 2 * self._cells
        payload = len(job.description) + job.most_passes * job.pass_bytes + table_bytes
        requests = _requests(job, job.most_passes, self._largest_batch) + tables + table_bytes // _core.MIN_FRAME
        line = MOST_SLOWDOWN * _line_seconds(payload, requests, channel.port.baudrate) + requests * SLOWEST_ROUND_TRIP
        counting = job.most_passes * math.ceil(job.shape.rows / _core.BLOCK_ROWS) * self._block_seconds
        ranking = (most_steps(features, job.shape.k) + tables) * self._step_seconds
        return SPARE_TIMEOUTS * channel.timeout + line + counting + ranking

    def run(self, rows: Rows, enough: Enough | None = None) -> Picks:
        """All the job's picks, or only the first ones if `enough` says so of them."""
        job, channel = self.job, self._channel
        channel.new_session()
        fields(channel.ask(Command.BEGIN, len(job.description)), "")
        self._send(job.description, job.device_bytes * SLOWEST_OPERATION, lambda amount: None)

        stepper = Stepper(channel, len(job.shape.levels), job.shape.k, self._step_seconds)
        kept = list(rows.packed(job)) if job.pass_bytes <= LARGEST_KEPT_PASS else None
        status, made = Status.REPLAY, 0
        looked_at, next_look = 0, 0.0
        with progress.task("Ranking", job.shape.k) as advance:
            while status != Status.OK:
                # A look at the picks costs a few requests: always less than a pass, but more than a few steps.
                if enough and made > looked_at and (status == Status.REPLAY or channel.seconds >= next_look):
                    if enough(first_picks := self._picks(made)):
                        return first_picks
                    looked_at, next_look = made, channel.seconds + SECONDS_BETWEEN_LOOKS
                if status == Status.REPLAY:
                    self._send_pass(kept or rows.packed(job))
                status, _, picks = stepper.step()
                advance(picks - made)
                made = picks
        return self._picks(job.shape.k)

    def tables(self) -> Tables:
        return tables_of(self.job, self._table)

    def _picks(self, count: int) -> Picks:
        job, channel = self.job, self._channel
        summary = read_summary(channel)
        if summary.rows != job.shape.rows:
            raise Nonsense(f"it counted {summary.rows:,} rows of {job.shape.rows:,}")
        if any(getattr(summary, name, value) != value for name, value in job.config.items() if name != "reservoir"):
            raise Nonsense("it ran a job with other settings")
        raw = read_picks(channel, summary, count)
        if raw is None:
            raise Nonsense("its picks are missing")
        return picks_of(raw, read_items(channel, Command.STUCK, summary.features), job.log_bits)

    def _send_pass(self, slices: Iterable[bytes]) -> None:
        self.passes += 1
        most = self.job.most_passes
        if self.passes > most:
            raise Nonsense("it keeps asking for the rows again")
        blocks = math.ceil(8 * self._largest_batch / self._row_bits / _core.BLOCK_ROWS) + self._waiting_blocks
        title = "Sending rows" if most == 1 else f"Sending rows, pass {self.passes} of at most {most}"
        with progress.task(title, self.job.pass_bytes) as advance:
            for data in slices:
                self._send(data, blocks * self._block_seconds, advance)

    def _send(self, data: bytes, work_seconds: float, advance: progress.Advance) -> None:
        taken = offered = 0
        while taken < len(data):
            batch = data[taken : taken + self._batch]
            offered = max(offered, taken + len(batch))
            reply = self._channel.ask_once(Command.DATA, self._offset, batch, work_seconds)
            if reply is None:
                self._batch = max(self._batch // 2, min(SMALLEST_BATCH, self._largest_batch))
                continue
            offset, _ = fields(reply, "I")
            # After a lost reply the device is ahead, but never beyond what it was offered.
            moved = (offset - self._offset) % 2**32
            if not 0 < moved <= offered - taken:
                raise JobLost("The device lost its place in the rows.")
            self._offset, taken = offset, taken + moved
            self._batch = min(self._batch + self._batch // 4, self._largest_batch)
            advance(moved)

    def _table(self, feature: int, partner: int) -> RawTable | None:
        levels = self.job.shape.levels
        if partner == _core.CLASS:
            sides = (levels[feature], self.job.shape.classes, 1)
        else:
            sides = (levels[min(feature, partner)], levels[max(feature, partner)], self.job.depth)
        return read_table(self._channel, feature, partner, [sides, tuple(map(padded, sides))], self._step_seconds)
