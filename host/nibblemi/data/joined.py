"""The rows of all the files as one table, whose columns each have a name of their own."""

import re
from collections import Counter
from difflib import get_close_matches

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError, OptionError, notice
from ..support.text import quoted
from .sources import File
from .spelling import folded, readings, tidy
from .table import Column, RawTable

SUMMARY_WORDS = re.compile(
    r"(?:grand |sub)?(?:total[se]?(?: g[eé]n[eé]ral)?|sum|summe|gesamt(?:ergebnis|summe)?|average|avg|mean|median):?"
)
NOTES_SHOWN = 4


class Joined:
    def __init__(self, files: list[File], tables: list[RawTable]) -> None:
        for table in tables:
            _drop_summary_rows(table)
        parts = [(file, table) for file, table in zip(files, tables, strict=True) if len(table.rows)]
        if not parts:
            raise DataError(f"Cannot read {files[0].name}: it has no rows of data.")
        for table in tables:
            if not len(table.rows):
                table.notes = ["it has no rows of data, and was skipped."]
        self.unnamed: set[str] = set()
        named = [self._named_columns(table) for _, table in parts]
        _give_notes(files, tables)
        self.files = [file for file, _ in parts]
        self.columns = _stacked(self.files, named)
        if not self.columns:
            raise DataError(f"Cannot read {files[0].name}: all of its cells are missing.")
        self.nominal = {tidy(name) for table in tables for name in table.nominal}
        marks = {table.decimal for _, table in parts} - {None}
        self.decimal = marks.pop() if len(marks) == 1 else None
        self.file = np.repeat(np.arange(len(parts)), [len(table.rows) for _, table in parts])
        """For each row, its position in `files`."""
        self.rows = np.concatenate([table.rows for _, table in parts])
        self.takes = np.concatenate([table.takes for _, table in parts])

    def _named_columns(self, table: RawTable) -> dict[str, Column]:
        """Without those that have neither a name nor a value, and without notes beside the table."""
        beside = False
        columns: dict[str, Column] = {}
        copies: Counter[str] = Counter()
        for position, (written, column) in enumerate(zip(table.names, table.columns, strict=True), 1):
            name = first = tidy(written)
            if not name:
                if (absent := pd.isna(column)).all():
                    beside = bool(columns) and any(table.names)
                    continue
                if beside and absent.mean() > 0.5:
                    table.notes.append(f"skipped the notes beside the table, in its column {position}.")
                    continue
                name = first = f"column{position}"
                self.unnamed.add(name)
            while name in columns:
                copies[first] += 1
                name = f"{first}_{copies[first] + 1}"
            columns[name] = column
        if copies:
            table.notes.append(f"several columns are called {quoted(copies)}; the later ones end in _2, _3 and so on.")
        return columns

    def keep(self, wanted: NDArray[np.bool_]) -> None:
        if not wanted.all():
            for name, column in self.columns.items():
                self.columns[name] = column[wanted]
            self.file, self.rows, self.takes = self.file[wanted], self.rows[wanted], self.takes[wanted]

    def place(self, i: int) -> str:
        """Where the user finds row `i`."""
        return f"row {self.rows[i]:,}" + (f" of {self.files[self.file[i]].name}" if len(self.files) > 1 else "")

    def find(self, option: str, wanted: str | int) -> str:
        """A column, by its name in any letter case, or else by its position from 1; -1 is the last."""
        names, text = list(self.columns), tidy(wanted)
        if isinstance(wanted, str):
            if text in self.columns:
                return text
            if len(alike := [name for name in names if folded(name) == folded(text)]) == 1:
                return alike[0]
        if re.fullmatch(r"-?\d{1,9}", text) and 0 < abs(position := int(text)) <= len(names):
            return names[position - (position > 0)]
        close = get_close_matches(text, names, 1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The columns are {quoted(names, 12)}."
        raise OptionError(f"{option}: there is no column {text!r}. {hint}")


def _drop_summary_rows(table: RawTable) -> None:
    """Totals below the data. A word that also stands higher up is a category, as `average` may be."""
    worded = [cells for cells in table.columns[:3] if cells.dtype == object and not _are_numbers(cells[-4:])]
    for column in worded[:1]:
        summary = np.zeros(len(column), bool)
        for i in range(len(column) - 1, max(len(column) - 5, 1), -1):
            named = SUMMARY_WORDS.fullmatch(folded(tidy(column[i])))
            if (column[:i] == column[i]).any() or not (named or _holds_sums(table, i)):
                break
            summary[i] = True
            table.notes.append(f"dropped row {table.rows[i]:,}, {tidy(column[i])!r}, which sums up the others.")
        table.drop(summary)


def _are_numbers(cells: Column) -> bool:
    return all(readings(text)[0] for text in map(tidy, cells) if text)


def _holds_sums(table: RawTable, i: int) -> bool:
    """Tells a total in any language."""
    columns = [column for column in table.columns if column.dtype != object and abs(column[i]) > 0]
    with np.errstate(all="ignore"):
        sums = (np.count_nonzero(c[:i]) > 4 and np.isclose(np.nansum(c[:i]), c[i], rtol=1e-3) for c in columns)
        return len(columns) > 1 and all(sums)


def _give_notes(files: list[File], tables: list[RawTable]) -> None:
    """What is true of many files is said once, whatever its figures."""
    alike: dict[str, list[tuple[File, str]]] = {}
    for file, table in zip(files, tables, strict=True):
        for note in table.notes:
            alike.setdefault(re.sub(r"\d[\d,]*|'.*'", "", note), []).append((file, note))
    for notes in alike.values():
        for file, note in notes if len(notes) <= NOTES_SHOWN else notes[:1]:
            more = f" Likewise in {len(notes) - 1:,} more files." if len(notes) > NOTES_SHOWN else ""
            notice(f"{'Standard input' if file.name == '-' else file.name}: {note}{more}")


def _stacked(files: list[File], tables: list[dict[str, Column]]) -> dict[str, Column]:
    """Columns are matched by name, in any order and letter case."""
    first = tables[0]
    if len(tables) == 1:
        return first
    spelling = {folded(name): name for name in first}
    for i, table in enumerate(tables):
        tables[i] = {name if name in first else spelling.get(folded(name), name): table[name] for name in table}
        lacking, extra = [name for name in first if name not in tables[i]], [n for n in tables[i] if n not in first]
        if lacking or extra or len(table) != len(first):
            differences = [f"{verb} {quoted(names)}" for verb, names in (("lacks", lacking), ("adds", extra)) if names]
            raise DataError(
                f"The files' columns differ: against {files[0].name}, {files[i].name} "
                f"{' and '.join(differences) or 'repeats a name'}."
            )
    return {name: np.concatenate([table[name] for table in tables]) for name in first}
