"""The counts of saved state as arrays: see docs/reference/saved-state.md."""

from dataclasses import dataclass
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..fewbit.job import Job, code_bits
from ..traits import CRITERIA, LAYOUTS

REDUCED_EXPONENT_BITS = 5


@dataclass(frozen=True, eq=False)
class Counts:
    stuck: NDArray[np.uint8]
    totals: NDArray[np.uint64]
    """The rows of each class, and then any margins."""
    cells: NDArray[np.uint64]
    """Of the class tables and then of the pair tables, in rows: each is shifted by its exponent."""
    reservoir: NDArray[np.uint8]
    """A row of bits for each row held."""
    unfinished: NDArray[np.uint8]
    """The codes, and then the label, of each row that the cells do not have yet."""


class Format:
    """Where the counts of a job lie."""

    def __init__(self, job: Job) -> None:
        self.job, self.reduced = job, LAYOUTS[job.layout].reduced
        features, classes = len(job.shape.levels), job.shape.classes
        levels = np.frombuffer(job.shape.levels, np.uint8).astype(np.int64)
        stored, stored_classes = np.maximum(levels - self.reduced, 0), classes - self.reduced
        self.totals = classes + (int(stored.sum()) + stored_classes) * self.reduced
        self.bits = [code_bits(count) for count in job.shape.levels]
        self.bits.append(code_bits(classes if self.reduced or job.fit_margins else job.depth))
        if self.reduced:
            self.block_rows = 2 ** (6 + (features >= 64) + (features >= 128))
        else:
            self.block_rows = 1 if job.fit_margins else _core.BLOCK_ROWS
        self.plane_rows = self.block_rows if self.reduced else job.reservoir

        # `owner` is the exponent that each cell has.
        if job.fit_margins:
            self.owner = np.tile(np.arange(classes), 1 + int(np.maximum(levels - 1, 0).sum()))
            self.exponents, self.class_cells = classes, len(self.owner)
        else:
            high, low = np.tril_indices(features if CRITERIA[job.criterion].paired and not job.reservoir else 0, -1)
            sizes = np.concatenate([stored * stored_classes, stored[low] * stored[high] * job.depth])
            self.owner = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
            self.exponents, self.class_cells = len(sizes), int(stored.sum()) * stored_classes

    def read(self, contents: bytes, rows: int) -> Counts:
        job, source, features = self.job, BytesIO(contents), len(self.job.shape.levels)

        def packed(count: int, width: int) -> NDArray[np.uint64]:
            return _unpacked(source.read((count * width + 15) // 16 * 2), count, width)

        stuck = np.frombuffer(source.read(features), np.uint8)
        totals = np.frombuffer(source.read(4 * self.totals), "<u4").astype(np.uint64)
        planes = np.frombuffer(source.read(self.plane_rows * sum(self.bits) // 8), np.uint8)
        by_plane = np.unpackbits(planes, bitorder="little").reshape(self.plane_rows // 32, sum(self.bits), 32)
        held = by_plane.transpose(0, 2, 1).reshape(self.plane_rows, sum(self.bits))
        cells = np.concatenate(
            [packed(self.class_cells, job.relevance_bits), packed(len(self.owner) - self.class_cells, job.bits)]
        )
        if self.reduced:
            exponents, block = packed(self.exponents, REDUCED_EXPONENT_BITS), self._codes(held)
        else:
            exponents = np.frombuffer(source.read(self.exponents), np.uint8)
            codes = source.read(self.block_rows * (features + 1)) if self.block_rows > 1 else bytes(features + 1)
            block = np.frombuffer(codes, np.uint8).reshape(features + 1, -1).T
        reservoir = held[: min(rows, job.reservoir)]
        cells <<= exponents[self.owner]
        return Counts(stuck, totals, cells, reservoir, block[: rows % self.block_rows])

    def written(self, counts: Counts) -> bytes:
        """Each table gets the least exponent at which its counters hold it."""
        job, split = self.job, self.class_cells
        largest, limits = np.zeros((2, self.exponents), np.uint64)
        np.maximum.at(largest, self.owner, counts.cells)
        limits[:] = 2**job.bits - 1
        limits[self.owner[:split]] = 2**job.relevance_bits - 1
        exponents = np.zeros(self.exponents, np.uint64)
        while (too_large := _rounded(largest, exponents) > limits).any():
            exponents += too_large
        cells = _rounded(counts.cells, exponents[self.owner])
        # The halving rules keep no exponent: they forget.
        exponents *= job.overflow == "rescale"

        block = np.zeros((self.block_rows, len(self.bits)), np.uint8)
        block[: len(counts.unfinished)] = counts.unfinished
        held = np.zeros((self.plane_rows, sum(self.bits)), np.uint8)
        rows = self._bits(block) if self.reduced else counts.reservoir
        held[: len(rows)] = rows
        by_plane = held.reshape(self.plane_rows // 32, 32, sum(self.bits)).transpose(0, 2, 1)
        parts = [
            counts.stuck.tobytes(),
            counts.totals.astype("<u4").tobytes(),
            np.packbits(by_plane, bitorder="little").tobytes(),
            _packed(cells[:split], job.relevance_bits),
            _packed(cells[split:], job.bits),
            _packed(exponents, REDUCED_EXPONENT_BITS) if self.reduced else exponents.astype(np.uint8).tobytes(),
            block.T.tobytes() if self.block_rows == _core.BLOCK_ROWS else b"",
        ]
        return b"".join(parts)

    def _codes(self, bits: NDArray[np.uint8]) -> NDArray[np.uint8]:
        column, shift = np.nonzero(np.arange(8) < np.array(self.bits)[:, None])
        codes = np.zeros((len(self.bits), len(bits)), np.uint8)
        np.add.at(codes, column, bits.T << shift[:, None].astype(np.uint8))
        return codes.T

    def _bits(self, codes: NDArray[np.uint8]) -> NDArray[np.uint8]:
        column, shift = np.nonzero(np.arange(8) < np.array(self.bits)[:, None])
        return (codes[:, column] >> shift & 1).astype(np.uint8)


def _rounded(counts: NDArray[np.uint64], exponents: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return (counts + (1 << exponents >> 1)) >> exponents


def _unpacked(data: bytes, count: int, width: int) -> NDArray[np.uint64]:
    """Each 8 values fill `width` bytes, and each value lies within 4 bytes."""
    values = np.empty((-(-count // 8), 8), np.uint64)
    data += bytes(width + 4)
    for place in range(8):
        byte, shift = divmod(place * width, 8)
        words = np.ndarray(len(values), "<u4", data, offset=byte, strides=width)
        values[:, place] = words >> shift & (2**width - 1)
    return values.ravel()[:count]


def _packed(values: NDArray[np.uint64], width: int) -> bytes:
    bits = np.unpackbits(values.astype("<u2").view(np.uint8), bitorder="little").reshape(-1, 16)[:, :width]
    data = np.packbits(bits, bitorder="little").tobytes()
    return data + bytes(len(data) % 2)
