"""Labels and groups that are not in a column of the data: in files' paths, or in a file of their own."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import DataError, OptionError
from ..batch import Words, joined
from ..column import Column
from ..decisions import Log
from ..files import File
from ..spelling import LABEL_NAMES, folded, is_moment, tidy, words_in
from ..table import Table
from .draft import Draft
from .file_names import file_labels, one_spelling
from .identifiers import ROW_NUMBER, TIMESTAMP
from .moments import as_seconds
from .types import NumberStyle, read_labels


def is_by_path(source: object, files: list[File]) -> bool:
    return source in ("@file", "@folder") or (str(source).startswith("@") and str(source)[1:] in files[0].parts)


def labels_by_path(files: list[File], source: str, is_label: bool, log: Log) -> list[str]:
    """One for each file. As groups, room1/tea.csv and room2/tea.csv differ; as labels, they do not."""
    if source not in ("@file", "@folder"):
        return one_spelling([tidy(file.parts[source[1:]]) for file in files])
    if not is_label:
        paths = [os.path.abspath(file.path) if source == "@file" else file.folder for file in files]
        root = os.path.commonpath([os.path.dirname(path) for path in paths])
        return [os.path.relpath(path, root).replace(os.sep, "/") for path in paths]
    if files[0].name == "-":
        raise OptionError(f"Standard input has no name for {source} to use.")
    return one_spelling(file_labels(files, log) if source == "@file" else [os.path.basename(f.folder) for f in files])


def labels_from_tables(draft: Draft) -> Words:
    """Each table lists labels by row, by file or by span of time."""
    table, tables = draft.table, draft.request.label_tables
    parts = [_listed_labels(draft, labels) for labels in tables]
    if (count := sum(map(len, parts))) != table.rows:
        raise DataError(
            f"There are {count:,} labels in {', '.join(one.files[0].title for one in tables)}, and {table.rows:,} rows "
            "of data. Give a label for each row, or a table of label,start,end or of file,label."
        )
    words = Words.of(joined(parts))
    return words.read_as(
        np.array(words.distinct.tolist()) if len(parts) == 1 and words.distinct.dtype != object else words.distinct
    )


def _listed_labels(draft: Draft, labels: Table) -> Words:
    def column_called(*words: str) -> Column | None:
        return next((one for name, one in labels.columns.items() if set(words) & set(words_in(name))), None)

    columns = list(labels.columns.values())
    start, end = column_called("start", "begin", "from", "onset"), column_called("end", "stop", "to", "offset")
    if len(columns) == 3 and not columns[0].named and labels.rows != draft.table.rows:
        # Audacity puts the label last.
        start, end = columns[1:] if isinstance(columns[0].whole(), Words) else columns[:2]
    file = column_called("file", "filename", "path")
    others = [column for column in columns if column not in (start, end, file)] or columns
    named = [column for column in others if folded(column.name) in LABEL_NAMES]
    y = read_labels(labels, (named or others)[-1], draft.request.letter_case)
    by = "span of time" if start and end else "file" if file else "row"
    draft.table.log.about(labels.files[0].name).note("label", f"it gives a label for each {by}.", "--labels")
    if by == "row":
        return y
    codes = np.full(draft.table.rows, -1, y.codes.dtype)
    spans = zip(_seconds(labels, start), _seconds(labels, end), strict=True) if start and end else None
    clock = _clock(draft, per_file=file is not None) if spans else np.empty(0)
    for i, rows in enumerate(_rows_of_files(draft.table, file, labels.rows)):
        low, high = next(spans) if spans else (0, 0)
        if spans:
            rows = slice(
                rows.start + np.searchsorted(clock[rows], low), rows.start + np.searchsorted(clock[rows], high, "right")
            )
        # Where one span ends and the next starts, the row belongs to the later.
        clash = (codes[rows] >= 0) & (codes[rows] != y.codes[i])
        if spans and clash.any():
            clash &= (clock[rows] != low) & (clock[rows] != high)
            rows = slice(rows.start, rows.stop - np.count_nonzero((clock[rows] == high) & (codes[rows] >= 0)))
        if clash.any():
            raise DataError(f"In {labels.files[0].title}, {labels.place(i)} gives another label to rows that have one.")
        codes[rows] = y.codes[i]
    if (codes < 0).all():
        raise DataError(
            f"No {by} in {labels.files[0].title} matches a row of the data. Check its names and its unit of time."
        )
    return Words(codes, y.distinct)[slice(None)]


def _rows_of_files(table: Table, names: Column | None, count: int) -> list[slice]:
    """For each row of a table of labels, the rows of the file that it names; all, if it names none."""
    if names is None:
        return [slice(0, table.rows)] * count
    ends, rows = np.cumsum(table.file_rows()).tolist(), dict[str, list[slice]]()
    for file, start, stop in zip(table.files, [0, *ends], ends, strict=False):
        parts = folded(file.path).replace(os.sep, "/").split("/")
        paths = ["/".join(parts[first:]) for first in range(len(parts))]
        for name in {*paths, *(os.path.splitext(path)[0] for path in paths)}:
            rows.setdefault(name, []).append(slice(start, stop))
    words = Words.of(names.whole())
    found = [
        rows.get(folded(tidy(name)).replace("\\", "/"), [slice(0, 0)]) for name in words.lookup(words.distinct, "")
    ]
    if any(len(matches) > 1 for matches in found):
        raise DataError("A name in the file of labels fits several files. Give each with its folder.")
    return [matches[0] for matches in found]


def _seconds(table: Table, column: Column) -> NDArray[Any]:
    cells = column.whole()
    if not isinstance(cells, Words):
        return cells
    if any(is_moment(tidy(cell)) for cell in cells.distinct[:5]):
        return as_seconds(column.name, cells)
    return cells.lookup(NumberStyle.of(cells, table.decimal).numbers(cells)[0])


def _clock(draft: Draft, per_file: bool) -> NDArray[Any]:
    """The first timestamp; else the rate that the files state; else a row number."""
    table = draft.table
    stamps, counts = (
        [name for name, found in draft.kinds.items() if found == kind] for kind in (TIMESTAMP, ROW_NUMBER)
    )
    files, lines, _ = table.origins(np.arange(table.rows))
    if not stamps and len(table.rates) == len(table.file_columns):
        name, clock = (
            "seconds from each file's start",
            (lines - 1) / np.array([table.rates.get(i, 1) for i in range(len(table.files))])[files],
        )
    elif stamps or counts:
        name, clock = repr((stamps or counts)[0]), _seconds(table, table.columns[(stamps or counts)[0]])
    else:
        raise DataError("The labels have a start and an end, but the data has no clock. Add a column called time.")
    falls = ~(np.diff(clock) >= 0) & ((np.diff(files) == 0) | (not per_file))
    if falls.any():
        raise DataError(
            f"The clock, {name}, goes back or is missing in {table.place(int(falls.argmax()) + 1)}. If each file has "
            "its own, add a column called file to the labels."
        )
    table.log.note("label", f"The labels' start and end are on the clock {name}.")
    return clock
