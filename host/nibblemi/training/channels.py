"""The data's columns as the int16 samples that a board sees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.windows.values import hold_last, round_like_c
from ..errors import DataError
from ..quantiser.columns import Table
from ..quantiser.values import Text, as_text
from ..support.text import quoted

MOST_CATEGORIES = 32
# Fractions fill half of int16, which leaves room for larger readings in the field.
FILLED = 16383
# A reading farther out than this many times the span of the middle 99.8% saturates, so as not to flatten the rest.
FARTHEST = 16
LARGEST_EXPONENT = 100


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
    def fit(cls, name: str, column: NDArray[Any] | Text) -> "Channel":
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
        channel = cls(name) if fits else cls(name, *_offset_and_scale(present, is_whole))
        fill = channel.samples(present[[(len(present) - 1) // 2]])[0]
        return cls(name, channel.offset, channel.scale, int(fill), fits and len(present) == len(readings))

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
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = np.clip((readings - np.float32(self.offset)) * np.float32(self.scale), -32768, 32767)
        return round_like_c(np.where(np.isfinite(readings), scaled, np.float32(self.fill)))


def _float32(readings: NDArray[Any]) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        return readings.astype(np.float32)


def _offset_and_scale(ascending: NDArray[np.float32], is_whole: bool) -> tuple[float, float]:
    unusual = math.ceil((len(ascending) - 1) / 1000)
    low, usual_low, usual_high, high = ascending[[0, unusual, -1 - unusual, -1]].tolist()
    if (reach := FARTHEST * (usual_high - usual_low)) > 0:
        low, high = max(low, usual_low - reach), min(high, usual_high + reach)
    # An offset is one more thing to get right in firmware, so it has to gain at least three bits.
    offset = float(np.float32((low + high) / 2)) if max(-low, high) > 4 * (high - low) else 0.0
    largest = max(offset - low, high - offset)
    exponent = math.floor(math.log2(FILLED / largest)) if largest else 0
    return offset, 2.0 ** min(exponent, 0 if is_whole else LARGEST_EXPONENT)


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
