"""Features that have been read, with their labels, groups and runs, before they take the form of a Dataset."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError
from ..support.text import quoted
from .batch import BATCH_VALUES, Words
from .column import Column


@dataclass(frozen=True, eq=False)
class Recording:
    columns: list[Column]
    y: Words | None
    groups: Words | None
    runs: dict[str | None, NDArray[np.intp]]

    @property
    def rows(self) -> int:
        return self.columns[0].bounds[-1]

    def batches(self) -> Iterator[tuple[slice, list[NDArray[Any]]]]:
        """Some rows at a time, and each column's values in them. Those of small files are put together."""
        bounds = np.unique(self.columns[0].bounds)
        starts = np.unique(bounds[:-1] * len(self.columns) // BATCH_VALUES, return_index=True)[1]
        for start, stop in pairwise([*bounds[starts].tolist(), self.rows]):
            yield slice(start, stop), [column.rows(start, stop) for column in self.columns]

    def frame(self, values: list[NDArray[Any]]) -> pd.DataFrame:
        """From some rows of each column."""
        is_wide = len(values) > 100
        if is_wide and all(column.categories is None for column in self.columns):
            return pd.DataFrame(np.array(values).T, columns=[column.name for column in self.columns], copy=False)
        features = {
            column.name: part if column.categories is None else pd.Categorical.from_codes(part, list(column.categories))
            for column, part in zip(self.columns, values, strict=True)
        }
        # One block makes a wide table quick to use; for a tall one, the copy would cost more than it saves.
        return pd.DataFrame(features, copy=is_wide)

    def whole_frame(self) -> pd.DataFrame:
        """Empties the columns as it goes, so that the data is not held twice."""
        values = []
        for column in self.columns:
            part = column.rows(0, self.rows)
            values.append(np.require(part, np.float64, ["W", "O"]) if column.categories is None else part)
            column.chunks.clear()
        return self.frame(values)

    def unfolded(self, channels: int) -> "Recording":
        """Each row holds samples of several channels, interleaved. It becomes a run of rows."""
        length, left_over = divmod(len(self.columns), channels)
        if words := [column.name for column in self.columns if column.categories is not None]:
            raise DataError(f"A row of samples holds only numbers and its label, but {quoted(words)} holds text.")
        if left_over or length < 2:
            raise DataError(
                f"Apart from the label, a row has {len(self.columns):,} values, which are not several samples of "
                f"{channels} channels. Correct --channels; if the last column is no label, give --target @file."
            )
        store, bounds = self.columns[0].store, [0]
        columns = [Column(f"channel{c + 1}", store, bounds) for c in range(channels)]
        for i, (rows, values) in enumerate(self.batches()):
            bounds.append(rows.stop * length)
            for c, column in enumerate(columns):
                column.chunks[i] = store.put(np.column_stack(values[c::channels]).ravel())
        y, groups = (
            None if one is None else Words(one.codes.repeat(length), one.distinct) for one in (self.y, self.groups)
        )
        starts = np.arange(self.rows) * length
        return Recording(columns, y, groups, {"@file": self.runs["@file"] * length, "@take": starts, None: starts})


def spelt_out(words: Words | None, rows: Any = slice(None)) -> Any:
    """The labels or groups of those rows, as an array."""
    return None if words is None else words.distinct[words.codes[rows]]
