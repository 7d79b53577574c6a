"""Features that are too many to hold as floats. Their bins come from a sample, and only their codes are kept."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..options import MAX_LEVELS, Options
from ..quantiser.encoding import Coded, Encoder
from ..support import progress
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

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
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
        for start, stop in recording.spans():
            values = [column.rows(start, stop) for column in recording.columns]
            chosen = random.random(stop - start) < chances[0 if recording.y is None else recording.y.codes[start:stop]]
            for seen, part in zip(landmarks, values, strict=True):
                chosen[seen.new_in(part)] = True
            at = np.flatnonzero(chosen)
            rows.append(start + at)
            parts.append([part[at] for part in values])
        X = recording.frame([np.concatenate(column) for column in zip(*parts, strict=True)])
        y, groups = (spelt_out(words, np.concatenate(rows)) for words in (recording.y, recording.groups))
        return Dataset(X, y, "", groups)

    def _chances(self) -> NDArray[np.float64]:
        """That a row of each class is in the sample."""
        y, chance = self._recording.y, self.sample_rows / self.shape[0]
        if y is None or len(y.distinct) > MAX_LEVELS:
            return np.full(1 if y is None else len(y.distinct), chance)
        least = min(RARE_CLASS_ROWS, self.sample_rows / (5 * len(y.distinct)))
        return np.maximum(chance, least / np.maximum(y.counts(), 1))

    def coded(self, options: Options, classes: Iterable[Any] | None = None) -> Coded:
        """What `rank`, `Device.rank` and `export` take in place of X, with None for y."""
        recording = self._recording
        assert recording.y is not None
        encoder = Encoder.fit(self.sample.X, self.sample.y, options, classes)
        codes = np.empty((recording.rows, len(encoder.columns)), np.uint8, order="F")
        with progress.task("Coding", recording.rows) as advance:
            for start, stop in recording.spans():
                values = [column.rows(start, stop) for column in recording.columns]
                codes[start:stop] = encoder.codes(recording.frame(values))
                advance(stop - start)
        return encoder.coded(codes, encoder.labels(recording.y.distinct)[recording.y.codes])

    def gaps(self) -> list[int]:
        """The missing values of each feature."""
        recording, counts = self._recording, np.zeros(len(self.columns), np.int64)
        for span in recording.spans():
            counts += recording.frame([column.rows(*span) for column in recording.columns]).isna().sum().to_numpy()
        return counts.tolist()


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
        found += [
            int(np.argmax(values == end))
            for end, is_new in ((low, low < self._low), (high, high > self._high))
            if is_new
        ]
        self._low, self._high = min(self._low, low), max(self._high, high)
        return found
