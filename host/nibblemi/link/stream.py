"""A job's rows as the bytes that DATA carries: packed codes, or raw samples for the device to quantise."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..fewbit.job import Job
from ..options import Options
from ..quantiser import Quantiser
from ..quantiser.columns import Table
from ..quantiser.encoding import Coded, encode
from ..quantiser.samples import INT16, sample_fault
from ..quantiser.target import check_weights
from ..support.checks import require_choice
from ..traits import SAMPLE_TYPES

SLICE_BITS = 1 << 21


@dataclass(frozen=True, eq=False)
class Rows:
    coded: Coded
    raw: NDArray | None = None
    """The used features in the samples' type, little-endian."""
    edges: bytes = b""

    def packed(self, job: Job) -> Iterator[bytes]:
        """One pass, a slice at a time. A slice has a multiple of 8 rows, and so whole bytes."""
        widths = np.array(job.value_bits)
        step = 8 * max(1, SLICE_BITS // 8 // max(int(widths.sum()), len(widths)))
        column_of_bit, shift_of_bit = np.nonzero(np.arange(8) < widths[:, None])
        for start in range(0, job.shape.rows, step):
            rows = slice(start, start + step)
            values = self.coded.codes[rows] if self.raw is None else self.raw[rows].view(np.uint8)
            values = np.column_stack((values, self.coded.labels[rows]))
            if self.raw is None:
                bits = values.take(column_of_bit, axis=1) & (1 << shift_of_bit).astype(np.uint8)
                values = np.packbits(bits, bitorder="little")
            yield values.tobytes()


def rows_of(X: Any, y: Any, options: Options, samples: str, sample_weight: Any = None) -> Rows:
    """Raw samples are binned after the cast, so that the device and this computer see the same values."""
    require_choice("samples", samples, SAMPLE_TYPES)
    coded = encode(X, y, options, sample_weight)
    if samples == "codes":
        return Rows(coded)
    table = Table(X)
    if table.sparse:
        raise DataError("A sparse matrix cannot be sent as raw samples: send codes.")
    values = np.empty((table.rows, len(coded.columns)), np.float32)
    for position, (column, name) in enumerate(zip(coded.columns, coded.names, strict=True)):
        with np.errstate(over="ignore"):
            values[:, position] = _checked(table.column(column), name, samples)
    if sample_weight is not None:
        values = np.repeat(values, check_weights(sample_weight, table.rows), axis=0)
    quantiser = Quantiser.fit(values, coded.labels, options.bins, options.binning)
    coded = replace(coded, quantiser=quantiser, levels=quantiser.levels, codes=quantiser.transform(values))
    dtype = np.dtype(samples).newbyteorder("<")
    raw = np.nan_to_num(values, nan=INT16.min) if samples == "int16" else values
    return Rows(coded, raw.astype(dtype, copy=False), quantiser.device_edges(samples).astype(dtype).tobytes())


def _checked(column: NDArray, name: str, samples: str) -> NDArray:
    if column.dtype == object:
        raise DataError(f"{name!r} is text, and cannot be sent as raw samples: send codes, or drop it.")
    if fault := sample_fault(column, name, samples):
        raise DataError(fault)
    return column
