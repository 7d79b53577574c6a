"""Seeded jobs of every kind, with their rows, as raw requests: for comparing devices reply by reply."""

import struct
from dataclasses import replace
from itertools import count, product

import numpy as np
from cobs import cobs

from nibblemi.fewbit.job import Job, Shape
from nibblemi.fewbit.logtable import mantissa_table
from nibblemi.link.wire import CRC_SIZE, REPLY_HEADER, REQUEST_HEADER, Command, Status, frame
from nibblemi.traits import DEVICE_CRITERIA, LAYOUTS, OVERFLOW_RULES, SAMPLE_TYPES

CLASS = 0xFFFF
FITTED = "fitted"
"""Stands for the sample layout with `fit_margins`."""
KINDS = [
    *(
        (layout, criterion, overflow)
        for layout, criterion, overflow in product(LAYOUTS, DEVICE_CRITERIA, OVERFLOW_RULES)
        if not LAYOUTS[layout].reduced or (overflow == "rescale" and not DEVICE_CRITERIA[criterion].by_class)
    ),
    *((FITTED, criterion, "rescale") for criterion in DEVICE_CRITERIA),
]
AWKWARD = {
    "int16": [-32768, -32767, -1, 0, 1, 255, 256, 32766, 32767],
    "float32": [np.nan, -np.nan, -np.inf, -3e38, -1.5, -1e-45, -0.0, 0.0, 1e-45, 1, 1.0000001, 3e38, np.inf],
}


def with_layout(job, layout):
    """One of those in KINDS."""
    if layout == FITTED:
        return replace(job, layout="sample", fit_margins=True, relevance_bits=16)
    return replace(job, layout=layout)


def random_job(seed, most_rows=400):
    """A job and the bytes of one pass."""
    job, codes, labels = random_rows(seed, most_rows)
    return job, packed(job, codes, labels)


def random_rows(seed, most_rows=400):
    """A job, its codes or the bit patterns of its samples, and its labels.

    Seeds go round the layouts, criteria and rules, and round the widths."""
    random = np.random.default_rng(seed)

    def between(least, most):
        return int(random.integers(least, most + 1))

    layout, criterion, overflow = KINDS[seed % len(KINDS)]
    features, rows, classes = between(1, 8), between(1, most_rows), between(2, 5)
    levels = random.choice([0, 1, 2, 2, 3, 4, 4, 5, 9], features)
    levels[between(0, features - 1)] = between(1, 6)
    usable = random.permutation(np.flatnonzero(levels)).tolist()
    k = between(1, len(usable))
    keep = tuple(usable[: between(0, k) * between(0, 1)])
    labels = random.integers(classes, size=rows)
    # Codes that mostly follow the label or stay at 0, so that counters overflow and features overlap.
    codes = np.where(
        random.random((rows, features)) < random.choice([0, 0.1, 0.5, 1], features),
        random.integers(9, size=(rows, features)),
        labels[:, None] * random.integers(3, size=features),
    ) % np.maximum(levels, 1)
    samples = list(SAMPLE_TYPES)[between(0, 2) * between(0, 1)]
    edges = b""
    if samples != "codes":
        edges, codes = _raw(random, samples, levels, codes)
    job = Job(
        Shape(rows, bytes(levels.tolist()), classes, k, keep),
        bits=4 + seed % 13 * between(0, 1),
        relevance_bits=between(4, 16) if between(0, 1) else 4,
        log_bits=between(4, 32) if between(0, 1) else 32,
        overflow=overflow,
        criterion=criterion,
        seed=between(0, 2**32 - 1),
        layout="pairs",
        tile=between(1, features),
        partners=between(1, features),
        reservoir=32 * between(1, 4),
        log_table=tuple(mantissa_table(between(1, 10))) if seed % 7 == 0 else (),
        samples=samples,
        edges=edges,
        chance_last=bool(between(0, 1)),
        commonest=bytes(between(0, max(count - 1, 0)) for count in (*levels, classes)),
    )
    return with_layout(job, layout), codes, labels


def _raw(random, samples, levels, codes):
    """Edges, some with the marker, and the bit patterns of samples that fall on and around them."""
    values = np.array(AWKWARD[samples], samples)
    edges, marked = [], np.zeros(len(levels), bool)
    for feature in np.flatnonzero(levels > 1):
        own = np.sort(random.choice(values[values == values], levels[feature] - 1))
        if random.random() < 0.4:
            marked[feature] = True
            own[-1] = 32767 if samples == "int16" else values[random.integers(2)]
        edges.append(own.tobytes())
    chosen = random.permutation(values)[(codes + random.integers(8, size=codes.shape[1])) % len(values)]
    chosen[np.isnan(chosen) & ~marked & (levels > 1)] = values[2]  # such a NaN would end the job
    return b"".join(edges), chosen.view(f"u{chosen.itemsize}")


def packed(job, codes, labels):
    columns = np.column_stack([codes, labels]).astype(np.uint64).T
    bits = [
        column[:, None] >> np.arange(width, dtype=np.uint64) & 1
        for column, width in zip(columns, job.value_bits, strict=True)
    ]
    return np.packbits(np.hstack(bits).astype(np.uint8), bitorder="little").tobytes()


class Caller:
    """Sends single requests to an open port, with no retries and no checks."""

    def __init__(self, port):
        self.port, self.session, self._sequence = port, 0, count()

    def ask(self, command, argument=0, extra=b""):
        """The status, and the body if it means something."""
        self.port.write(
            frame(REQUEST_HEADER.pack(command, next(self._sequence) % 2**16, self.session, argument) + extra)
        )
        framed = b""
        while framed.count(0) < 2:
            received = self.port.read(max(self.port.in_waiting, 1))
            assert received, "the device did not answer"
            framed += received
        status, *body = cobs.decode(framed.strip(b"\0"))[REPLY_HEADER.size - 1 : -CRC_SIZE]
        return status, bytes(body) if status <= Status.REPLAY else b""

    def begin(self, description):
        self.session += 1
        self.offset = 0
        status, _ = self.ask(Command.BEGIN, len(description))
        return status or self.send(description)

    def send(self, data, batch=197):
        for start in range(0, len(data), batch):
            status, body = self.ask(Command.DATA, self.offset, data[start : start + batch])
            if status:
                return status
            (self.offset,) = struct.unpack("<I", body)
        return Status.OK

    def rank(self, restart=False):
        answer = self.ask(Command.RANK, 256 + 0x10000 * restart)
        while answer[0] == Status.BUSY:
            answer = self.ask(Command.RANK, 256)
        return answer

    def run(self, job, rows, every_pass=True):
        """All that the device shows, with the tables after every pass or only at the end."""
        seen = [self.begin(job.description)]
        answer = (Status.REPLAY,)
        while answer[0] == Status.REPLAY:
            seen.append(self.send(rows))
            seen.append(every_pass and self.tables(len(job.shape.levels) + 1))
            seen.append(answer := self.rank())
        return [*seen, self.state(), every_pass or self.tables(len(job.shape.levels))]

    def state(self):
        """All but `ram_bytes`, which is each implementation's own."""
        status, summary = self.ask(Command.SUMMARY)
        listed = [self.ask(command, first) for command in range(Command.PICKS, Command.COUNTS) for first in (0, 2)]
        return [status, summary[:4], summary[8:], *listed]

    def tables(self, features):
        """Every held table among the first `features`."""
        found = {}
        for pair in product(range(features), [CLASS, *range(features)]):
            status, body = self.ask(Command.COUNTS, 0, struct.pack("<2H", *pair))
            if status != Status.NOT_HELD:
                cells = body[7:]
                while page := self.ask(Command.COUNTS, len(cells) // 2, struct.pack("<2H", *pair))[1][7:]:
                    cells += page
                found[pair] = body[:7], cells
        return found
