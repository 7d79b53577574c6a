"""Whether a column's values can be a chip's raw samples."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

INT16 = np.iinfo(np.int16)


def sample_fault(column: NDArray, name: str, samples: str, edges: Iterable[float] = ()) -> str | None:
    """Why a column, binned at `edges`, cannot be samples of that type; None if it can, or if it is text."""
    if column.dtype == object:
        return None
    fault = _int16_fault(column) if samples == "int16" else _float32_fault(column, edges)
    return fault and f"{name!r} {fault}"


def _int16_fault(column: NDArray) -> str | None:
    known = column[~np.isnan(column)].astype(np.float64)
    least = INT16.min + (len(known) < len(column))  # the least value then stands for a missing one
    refused = known[(known < least) | (known > INT16.max) | (known != np.floor(known))]
    if not len(refused):
        return None
    return (
        f"has the value {refused[0]:.10g}, and int16 samples are whole numbers from {least:,} to {INT16.max:,}: "
        "use float32, or scale it to what the sensor gives."
    )


def _float32_fault(column: NDArray, edges: Iterable[float]) -> str | None:
    """Bins may not run together for over 1% of the rows."""
    with np.errstate(over="ignore"):
        rounded = column.astype(np.float32)
        for edge in edges:
            alike = column[rounded == np.float32(edge)]
            if 100 * len(alike) > len(column) and alike.min() <= edge < alike.max():
                return (
                    f"has values, such as {alike.min():.10g} and {alike.max():.10g}, that are in different bins but "
                    "are the same float32, so a chip could not tell them apart: subtract its offset first."
                )
    return None
