"""The data's columns as the int16 samples that a board sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.windows.values import hold_last
from ..errors import DataError
from ..quantiser.columns import Table
from ..quantiser.values import Text, as_text
from ..support.text import quoted
from .scaling import Scaling, fit_scaling

MOST_CATEGORIES = 32
# Of each class. It is a prime, so that they are unlikely to fall in step with a tone.
TYPICAL_ROWS = 251


class Typical(NamedTuple):
    """Rows from all over each class. A rare class has as many as a common one, so its rows may repeat."""

    rows: NDArray[np.intp]
    labels: NDArray[np.uint8]

    @classmethod
    def of(cls, labels: NDArray[np.uint8]) -> "Typical":
        sizes = np.bincount(labels)
        places = (np.cumsum(sizes) - sizes)[:, None] + np.arange(TYPICAL_ROWS) * sizes[:, None] // TYPICAL_ROWS
        rows = labels.argsort(kind="stable")[places[sizes > 0].ravel()]
        return cls(rows, labels[rows])


@dataclass(frozen=True)
class Channel:
    """A sample is (reading - offset) * scale, rounded and saturated; for text, the number of its category."""

    name: str
    offset: float = 0.0
    scale: float = 1.0
    """A power of two, so that the product is exact on any CPU."""
    fill: int = 0
    """The sample that stands for a missing one."""
    whole: bool = True
    """The data had no gaps, and its readings are the samples."""
    categories: tuple[str, ...] | None = None

    @classmethod
    def fit(cls, name: str, column: NDArray[Any] | Text, typical: Typical) -> "Channel":
        if isinstance(column, Text):
            counts = np.bincount(column.places, minlength=len(column.names))[: len(column.names)]
            commonest = np.sort(np.argsort(-counts, kind="stable")[:MOST_CATEGORIES])
            return cls(name, fill=-1, categories=tuple(column.names[place] for place in commonest))
        readings = _float32(column)
        present = np.sort(readings[np.isfinite(readings)])
        if not len(present):
            if np.isfinite(column).any():
                raise DataError(f"{name!r} is too large for a board's floats. Give it in a larger unit.")
            return cls(name, whole=False)
        is_whole = bool((present == np.floor(present)).all())
        fits = is_whole and present[0] >= -32768 and present[-1] <= 32767
        scaling = Scaling(0.0, 1.0)
        if not fits:
            scaling = fit_scaling(name, present, readings[typical.rows], typical.labels, is_whole)
        fill = scaling.samples(present[[(len(present) - 1) // 2]])[0]
        return cls(name, *scaling, int(fill), fits and len(present) == len(readings))

    def samples(self, column: NDArray[Any] | Text, runs: NDArray[np.intp] | None = None) -> NDArray[np.int16]:
        """Given the lengths of unbroken `runs`, a missing reading repeats the last one in its run."""
        if self.categories is not None:
            text = column if isinstance(column, Text) else as_text(column)
            number_of = {name: number for number, name in enumerate(self.categories)}
            numbers = [number_of.get(name, self.fill) for name in text.names]
            return np.array([*numbers, self.fill], np.int16)[text.places]
        readings = column.numbers() if isinstance(column, Text) else column
        if readings is None:
            raise DataError(f"{self.name!r} held numbers in training, and now holds text.")
        readings = _float32(readings)
        if runs is not None and not np.isfinite(readings).all():
            readings = hold_last(readings, runs)
        return Scaling(self.offset, self.scale).samples(readings, self.fill)


def _float32(readings: NDArray[Any]) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        return readings.astype(np.float32)


def column_of(table: Table, j: int) -> NDArray[Any] | Text:
    values = table.read(slice(j, j + 1))
    values = values.as_meant() if isinstance(values, Text) else values
    return values if isinstance(values, Text) else values.reshape(-1)


def find_channels(table: Table, channels: Sequence[Channel], wanted: Sequence[int]) -> dict[int, int]:
    """The column of each wanted channel in new data: by name if it has names, else by position."""
    names = table.names()
    absent = [channels[c].name for c in wanted if channels[c].name not in names]
    if table.frame and not absent:
        return {c: names.index(channels[c].name) for c in wanted}
    if table.frame and any(channel.name in names for channel in channels):
        raise DataError(f"The model reads {quoted(absent)}, which the data lacks.")
    if table.width != len(channels):
        expected = quoted((channel.name for channel in channels), 8)
        raise DataError(f"X has {table.width:,} columns, and the model takes {len(channels):,}: {expected}.")
    return {c: c for c in wanted}
