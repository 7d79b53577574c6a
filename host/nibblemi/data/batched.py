"""Features that are too many to hold as floats. Their bins come from a sample, and only their codes are kept."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..options import MAX_LEVELS, Options
from ..quantiser.encoding import Coded, Encoder
from ..support import progress
from .batch import Words
from .column import Column
from .dataset import Dataset
from .recording import Recording, spelt_out

MOST_VALUES_HELD = 1 << 23
SAMPLE_VALUES = 1 << 22
SAMPLE_ROWS = (10_000, 200_000)
RARE_CLASS_ROWS = 1000
"""The sample has about this many rows of each class, or all of them."""
MOST_COLUMNS_WITH_EXTREMES = 200
"""With more, the rows that hold an extreme would outweigh the others."""


class Batched:
    """Stands for X in a command that only ranks."""

    def __init__(self, recording: Recording, y: Words) -> None:
        self._recording, self._y = recording, y
        self.columns = [column.name for column in recording.columns]
        self.shape = recording.rows, len(self.columns)
        self.sample_rows = min(recording.rows, int(np.clip(SAMPLE_VALUES // len(self.columns), *SAMPLE_ROWS)))

    @cached_property
    def sample(self) -> Dataset:
        """Seeded, and from all the rows. It also has each column's extremes, its categories and a missing value."""
        recording, random = self._recording, np.random.default_rng(0)
        extremes = len(self.columns) <= MOST_COLUMNS_WITH_EXTREMES
        landmarks = [_Landmarks(column, extremes) for column in recording.columns]
        chances, rows, parts = self._chances(), [], []
        for batch, values in recording.batches():
            chosen = random.random(len(values[0])) < chances[self._y.codes[batch]]
            for seen, part in zip(landmarks, values, strict=True):
                chosen[seen.new_in(part)] = True
            at = np.flatnonzero(chosen)
            rows.append(batch.start + at)
            parts.append([part[at] for part in values])
        X = recording.frame([np.concatenate(column) for column in zip(*parts, strict=True)])
        y, groups = (spelt_out(words, np.concatenate(rows)) for words in (recording.y, recording.groups))
        return Dataset(X, y, "", groups)

    def _chances(self) -> NDArray[np.float64]:
        """That a row of each class is in the sample."""
        y, chance = self._y, self.sample_rows / self.shape[0]
        if len(y.distinct) > MAX_LEVELS:
            return np.full(len(y.distinct), chance)
        least = min(RARE_CLASS_ROWS, self.sample_rows / (5 * len(y.distinct)))
        return np.maximum(chance, least / np.maximum(y.counts(), 1))

    def frames(self) -> Iterator[pd.DataFrame]:
        """All the rows, some at a time."""
        return (self._recording.frame(values) for _, values in self._recording.batches())

    def coded(self, options: Options) -> Coded:
        """What `rank`, `Device.rank` and `export` take in place of X, with None for y."""
        encoder = Encoder.fit(self.sample.X, self.sample.y, options)
        codes = np.empty((self.shape[0], len(encoder.columns)), np.uint8, order="F")
        with progress.task("Coding", len(codes)) as advance:
            for batch, values in self._recording.batches():
                codes[batch] = encoder.codes(self._recording.frame(values))
                advance(len(values[0]))
        return encoder.coded(codes, encoder.labels(self._y.distinct)[self._y.codes])


class _Landmarks:
    """The values of a column that its bins must know of, however rare they are."""

    def __init__(self, column: Column, extremes: bool) -> None:
        self._unseen = None if column.categories is None else np.ones(len(column.categories) + 1, bool)
        self._low, self._high = (np.inf, -np.inf) if extremes else (-np.inf, np.inf)
        self._has_gap = False

    def new_in(self, values: NDArray[Any]) -> list[int]:
        """Rows with such a value that earlier batches did not have."""
        if self._unseen is not None:
            rows = np.flatnonzero(self._unseen[values])
            categories, first = np.unique(values[rows], return_index=True)
            self._unseen[categories] = False
            return rows[first].tolist() if len(self._unseen) <= RARE_CLASS_ROWS else rows[first[:1]].tolist()
        found = []
        if not self._has_gap and (gaps := values != values).any():
            self._has_gap = True
            found.append(int(gaps.argmax()))
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if low < self._low:
            found.append(int(np.argmax(values == low)))
        if high > self._high:
            found.append(int(np.argmax(values == high)))
        self._low, self._high = min(self._low, low), max(self._high, high)
        return found
