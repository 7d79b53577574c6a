"""What every format gives: batches of rows, as named columns of cells that are not yet interpreted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

BATCH_VALUES = 1 << 20
"""About how many cells are worked on at a time."""


@dataclass(frozen=True, eq=False)
class Words:
    """Cells that are not all numbers. Each distinct one is held, and later looked at, once."""

    codes: NDArray[np.signedinteger]
    """Positions in `distinct`; -1 for a missing cell."""
    distinct: NDArray[Any]

    def __post_init__(self) -> None:
        object.__setattr__(self, "codes", self.codes.astype(_code_type(self.distinct), copy=False))

    @classmethod
    def of(cls, values: Any) -> "Words":
        if isinstance(values, Words):
            return values
        codes, distinct = pd.factorize(values)
        return cls(codes, np.asarray(distinct, dtype=object))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Words":
        """Those rows, without the cells that only other rows have."""
        codes = self.codes[rows]
        used = np.zeros(len(self.distinct) + 1, bool)
        used[codes] = True
        return Words(codes, self.distinct).only(used[:-1])

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + 96 * len(self.distinct)

    def sample(self, count: int) -> NDArray[Any]:
        """At least so many of the distinct cells, or all, from all over them."""
        return self.distinct[:: max(1, len(self.distinct) // count)]

    def counts(self) -> NDArray[np.int64]:
        counts = np.zeros(len(self.distinct) + 1, np.int64)
        for start in range(0, len(self), 8 * BATCH_VALUES):  # bincount widens every code to eight bytes.
            counts += np.bincount(self.codes[start : start + 8 * BATCH_VALUES] + 1, minlength=len(counts))
        return counts[1:]

    def lookup(self, values: Any, missing: Any = np.nan) -> NDArray[Any]:
        """A value for each row, given one for each distinct cell."""
        return np.append(values, np.array(missing))[self.codes]

    def recoded(self, positions: Any, distinct: NDArray[Any]) -> "Words":
        """`positions` says where each distinct cell goes among the new ones."""
        return Words(np.append(positions, -1).astype(_code_type(distinct))[self.codes], distinct)

    def only(self, kept: NDArray[np.bool_]) -> "Words":
        """The distinct cells that are not `kept` become missing."""
        return self if kept.all() else self.recoded(np.where(kept, np.cumsum(kept) - 1, -1), self.distinct[kept])

    def without(self, is_gap: Callable[[Any], bool]) -> "Words":
        return self.only(np.array([not is_gap(cell) for cell in self.distinct], bool))

    def read_as(self, values: NDArray[Any]) -> "Words":
        """With a value in place of each distinct cell. Equal values merge, and are sorted; NaN is missing."""
        return self.recoded(*pd.factorize(values, sort=True))


def _code_type(distinct: NDArray[Any]) -> np.dtype[Any]:
    return np.min_scalar_type(-len(distinct) - 1)


Cells: TypeAlias = NDArray[Any] | Words
"""An array holds numbers, with NaN for a missing one."""


def as_cells(values: Any) -> Cells:
    """From an array or a Series."""
    if isinstance(values, Words) or values.dtype.kind not in "iuf":
        return Words.of(values)
    numbers = values if isinstance(values, np.ndarray) else values.to_numpy()
    if numbers.dtype.kind in "iu" and numbers.max(initial=0) > 2**53:
        return Words.of(numbers)  # As floats, long serial numbers would run together.
    return numbers


def cells_of(values: Sequence[Any]) -> Cells:
    """From Python objects, with None for a missing cell."""
    kinds = set(map(type, values))
    if kinds <= {int, float, type(None)}:
        numbers = np.array(values, np.float64)
        if kinds != {int} or numbers.max() <= 2**53:
            return numbers
    return Words.of(np.array([str(value).lower() if isinstance(value, bool) else value for value in values], object))


def is_absent(cells: Cells) -> NDArray[np.bool_]:
    return cells.codes < 0 if isinstance(cells, Words) else cells != cells


def joined(parts: Sequence[Cells]) -> Cells:
    if len(parts) == 1:
        return parts[0]
    numbers = [part for part in parts if not isinstance(part, Words)]
    if len(numbers) == len(parts):
        return np.concatenate(numbers)
    words = [Words.of(part) for part in parts]
    positions, distinct = pd.factorize(np.concatenate([part.distinct for part in words]))
    places = np.split(positions, np.cumsum([len(part.distinct) for part in words]))
    return Words(
        np.concatenate([part.recoded(at, distinct).codes for part, at in zip(words, places, strict=False)]), distinct
    )


@dataclass
class Batch:
    names: list[str]
    """As in the header; empty for a column that has none."""
    columns: list[Cells]
    lines: NDArray[np.int64]
    """Each row's number in its file, as an editor or a spreadsheet shows it."""
    files: NDArray[np.intp]
    """Each row's file. Small files share a batch."""
    damaged: NDArray[np.bool_]
    """Rows that are cut short or garbled."""
    fault: str = ""
    """What is wrong with damaged rows, and the remedy, for when there are too many."""
    decimal: str | None = "."
    """The decimal mark, if anything shows it."""
    declared: set[str] = field(default_factory=set)
    """Columns that the file declares to be categories."""
    unfilled: set[str] = field(default_factory=set)
    """Columns whose first rows hold nothing, not even a word for a missing value."""
    rate: float | None = None
    """Rows a second, if the file states it in place of a clock."""

    @classmethod
    def of(cls, names: Iterable[object], columns: Iterable[Any], first_line: int = 1, **settings: Any) -> "Batch":
        cells = [as_cells(column) for column in columns]
        rows = len(cells[0]) if cells else 0
        lines, files = np.arange(first_line, first_line + rows), np.zeros(rows, np.intp)
        return cls([str(name) for name in names], cells, lines, files, np.zeros(rows, bool), **settings)
