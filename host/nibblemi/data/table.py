"""The rows of all the files as one table, which knows where each row came from."""

import re
from collections import Counter
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError, OptionError
from ..support.text import quoted
from .batch import Batch, Cells, Words, is_absent, joined
from .column import Column, Store
from .decisions import Log
from .files import File
from .spelling import folded, tidy

JUDGED_VALUES = 1_000_000
JUDGED_ROWS = (1_000, 100_000)
"""The rules judge a larger table by about this much of it, from all over it."""

STRETCH = np.dtype([("row", np.int64), ("file", np.int64), ("line", np.int64), ("take", np.int64)])
"""Rows that follow one another in a file, by the first of them."""


class Table:
    def __init__(self, files: list[File], store: Store, log: Log) -> None:
        self.files, self.store, self.log = files, store, log
        self.columns: dict[str, Column] = {}
        self.bounds = [0]
        self.file_columns: dict[int, frozenset[str]] = {}
        self.rates: dict[int, float] = {}
        self.marks: set[str | None] = set()
        self._added: list[NDArray[Any]] = [np.empty(0, STRETCH)]
        self._takes = 0

    @property
    def rows(self) -> int:
        return self.bounds[-1]

    @property
    def stretches(self) -> NDArray[Any]:
        if len(self._added) > 1:
            self._added = [np.concatenate(self._added)]
        return self._added[0]

    @property
    def decimal(self) -> str | None:
        """The decimal mark, if the files show one and agree on it."""
        marks = self.marks - {None}
        return next(iter(marks)) if len(marks) == 1 else None

    def add(self, batch: Batch, unwanted: set[int], blank: NDArray[np.bool_]) -> None:
        """Without the `unwanted` columns, the `blank` rows, which end a take, and the damaged ones."""
        takes = self._takes + np.cumsum(blank)
        self._takes += int(blank.sum())
        skipped = blank | batch.damaged
        if skipped.all():
            return
        is_whole = not skipped.any()
        kept = slice(None) if is_whole else ~skipped
        files, lines = batch.files[kept], batch.lines[kept]
        present = pd.unique(files).tolist()
        names = self._names(batch, present)
        for j, (name, written, cells) in enumerate(zip(names, batch.names, batch.columns, strict=True)):
            if j in unwanted:
                continue
            if name not in self.columns:
                self.columns[name] = Column(name, self.store, self.bounds, named=bool(written), unfilled=True)
            column = self.columns[name]
            column.chunks[len(self.bounds) - 1] = self.store.put(cells if is_whole else cells[kept])
            column.declared |= written in batch.declared
            column.unfilled = column.unfilled and written in batch.unfilled and bool(is_absent(cells[kept]).all())
        shared = frozenset(names)
        for file in present:
            self.file_columns[file] = self.file_columns[file] | shared if file in self.file_columns else shared
        self._added.append(_stretches(self.rows, files, lines, takes[kept]))
        self.rates |= dict.fromkeys(present, batch.rate) if batch.rate else {}
        self.marks.add(batch.decimal)
        self.bounds.append(self.rows + len(lines))

    def _names(self, batch: Batch, files: list[int]) -> list[str]:
        """A different one for each column. Files are matched by them, in any order and letter case."""
        written = [tidy(name) or f"column{position}" for position, name in enumerate(batch.names, 1)]
        names: dict[str, None] = {}
        copies: Counter[str] = Counter()
        taken = set(written)
        spellings = {} if taken <= self.columns.keys() else {folded(name): name for name in self.columns}
        for name in written:
            earlier = spellings.get(folded(name), name) if spellings else name
            name = first = name if earlier in taken else earlier
            while name in names:
                copies[first] += 1
                name = f"{first}_{copies[first] + 1}"
            names[name] = None
        for file in files if copies else ():
            text = f"several columns are called {quoted(copies)}; the later ones end in _2, _3 and so on."
            self.log.about(self.files[file].name).warn("names", text)
        return list(names)

    def close(self) -> None:
        """After the last batch."""
        if not self.rows:
            raise DataError(f"Cannot read {self.files[0].title}: it has no rows of data.")
        if not any(column.named for column in self.columns.values()):
            # One that was empty in the first batch was added later. column9 comes before column10.
            self.columns = dict(sorted(self.columns.items(), key=lambda item: (len(item[0]), item[0])))
        for i, file in enumerate(self.files):
            if i not in self.file_columns:
                self.log.about(file.name).warn("files", "it has no rows of data, and was skipped.")

    def keep(self, wanted: NDArray[np.bool_]) -> None:
        """Drops the other rows."""
        stretches, bounds = [], [0]
        for i, (start, stop) in enumerate(pairwise(self.bounds)):
            kept = wanted[start:stop]
            stretches.append(_stretches(bounds[-1], *self.origins(start + np.flatnonzero(kept))))
            bounds.append(bounds[-1] + int(kept.sum()))
            for column in () if kept.all() else self.columns.values():
                column.chunks[i] = self.store.put(column.chunk(i)[kept])
        self._added, self.bounds[:] = stretches, bounds
        self.__dict__.pop("judged", None)

    def origins(self, rows: Any) -> tuple[Any, Any, Any]:
        """The file, the line and the take of these rows."""
        stretch = self.stretches[np.searchsorted(self.stretches["row"], rows, "right") - 1]
        return stretch["file"], stretch["line"] + rows - stretch["row"], stretch["take"]

    def place(self, row: int) -> str:
        """Where the user finds a row."""
        file, line, _ = self.origins(row)
        return f"row {line:,}" + (f" of {self.files[file].name}" if len(self.files) > 1 else "")

    def file_rows(self) -> NDArray[np.int64]:
        """How many rows each file has."""
        lengths = np.diff(self.stretches["row"], append=self.rows)
        return np.bincount(self.stretches["file"], lengths, len(self.files)).astype(np.int64)

    def by_file(self, values: list[Any]) -> Words:
        """For each row, the value of its file."""
        rows = self.file_rows()
        words = Words.of(np.array(values, object))[rows > 0]
        return Words(np.repeat(words.codes, rows[rows > 0]), words.distinct)

    def runs(self) -> dict[str | None, NDArray[np.intp]]:
        """As `Dataset.runs`. A window of fixed length needs consecutive samples; a take survives a garbled line."""
        row, file, line, take = (self.stretches[field] for field in ("row", "file", "line", "take"))
        ends = {"@file": False, "@take": np.diff(take) != 0, None: np.diff(line - row) != 0}
        return {whole: row[np.r_[True, (np.diff(file) != 0) | within]] for whole, within in ends.items()}

    @cached_property
    def judged(self) -> NDArray[np.intp]:
        """The rows that the rules look at: all, or the first ones of each batch."""
        rows = int(np.clip(JUDGED_VALUES // len(self.columns), *JUDGED_ROWS))
        most = self.rows if self.rows <= rows else max(20, rows // (len(self.bounds) - 1))
        return np.concatenate([np.arange(start, min(stop, start + most)) for start, stop in pairwise(self.bounds)])

    def evidence(self, column: Column) -> Cells:
        """The cells of the judged rows; but if those hold nothing, the first words of the column."""
        if len(self.judged) == self.rows:
            cells = column.whole()
        else:
            counts = np.diff(np.searchsorted(self.judged, self.bounds))
            cells = joined([column.chunk(i, count) for i, count in enumerate(counts.tolist())])
            if is_absent(cells).all():
                cells = next((words for _, words in column.worded() if len(words.distinct)), cells)
        return cells if isinstance(cells, Words) else cells.astype(np.float64, copy=False)

    def find(self, option: str, wanted: str | int) -> str:
        """A column, by its name in any letter case, or else by its position from 1; -1 is the last that is filled."""
        names, text = list(self.columns), tidy(wanted)
        if isinstance(wanted, str):
            if text in self.columns:
                return text
            if len(alike := [name for name in names if folded(name) == folded(text)]) == 1:
                return alike[0]
        if text.startswith("-"):
            names = [name for name in names if not self.columns[name].unfilled]
        if re.fullmatch(r"-?\d{1,9}", text) and 0 < abs(position := int(text)) <= len(names):
            return names[position - (position > 0)]
        close = get_close_matches(text, names, 1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The columns are {quoted(names, 12)}."
        raise OptionError(f"{option}: there is no column {text!r}. {hint}")


def _stretches(first_row: int, files: NDArray[Any], lines: NDArray[Any], takes: NDArray[Any]) -> NDArray[Any]:
    starts = np.flatnonzero(np.r_[len(lines) > 0, (np.diff(lines) != 1) | (np.diff(files) != 0)])
    stretches = np.empty(len(starts), STRETCH)
    stretches["row"], stretches["file"] = first_row + starts, files[starts]
    stretches["line"], stretches["take"] = lines[starts], takes[starts]
    return stretches
