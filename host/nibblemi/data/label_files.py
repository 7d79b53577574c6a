"""Labels in a file of their own: for each row, for each file, or for each span of time."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from .batch import Words, joined
from .column import Column
from .infer.draft import ROW_NUMBER, TIMESTAMP
from .infer.moments import as_seconds
from .infer.types import as_numbers, read_labels
from .spelling import LABEL_NAMES, folded, is_moment, is_number, tidy, words_in
from .table import Table


def labels_from_tables(lists: Sequence[Table], letter_case: str | None, table: Table, kinds: dict[str, str]) -> Words:
    """A label for each row of `table`, whose columns are of these `kinds`."""
    if sum(labels.rows - 1 for labels in lists) == table.rows:
        for labels in filter(_starts_with_a_name, lists):
            labels.keep(np.arange(labels.rows) > 0)
    parts = [_listed_labels(labels, letter_case, table, kinds) for labels in lists]
    if (count := sum(map(len, parts))) != table.rows:
        raise DataError(
            f"There are {count:,} labels in {', '.join(one.files[0].title for one in lists)}, and {table.rows:,} rows "
            "of data. Give a label for each row, or one table of label,start,end or of file,label."
        )
    words = Words.of(joined(parts))
    are_numbers = all(part.distinct.dtype != object for part in parts)
    return words.read_as(words.distinct if are_numbers else words.distinct.astype(str).astype(object))


def _starts_with_a_name(labels: Table) -> bool:
    words = Words.of(next(iter(labels.columns.values())).whole())
    is_word = not is_number(tidy(words.distinct[words.codes[0]]))
    return len(labels.columns) == 1 and is_word and words.codes[0] not in words.codes[1:]


def _listed_labels(labels: Table, letter_case: str | None, table: Table, kinds: dict[str, str]) -> Words:
    def called(*words: str) -> Column | None:
        return next((one for name, one in labels.columns.items() if set(words) & set(words_in(name))), None)

    columns = list(labels.columns.values())
    start, end = called("start", "begin", "from", "onset"), called("end", "stop", "to", "offset")
    if len(columns) == 3 and not columns[0].named and labels.rows != table.rows:
        # Audacity puts the label last.
        start, end = columns[1:] if isinstance(columns[0].whole(), Words) else columns[:2]
    file = called("file", "filename", "path")
    others = [column for column in columns if column not in (start, end, file)] or columns
    named = [column for column in others if folded(column.name) in LABEL_NAMES]
    y = read_labels(labels, (named or others)[-1], letter_case)
    by = "span of time" if start and end else "file" if file else "row"
    table.log.about(labels.files[0].name).note("label", f"it gives a label for each {by}.", "--labels")
    if by == "row":
        return y
    places = _rows_of_files(table, file, labels.rows)
    if start and end:
        clock = _clock(table, kinds, per_file=file is not None)
        places = _rows_of_spans(places, clock, _seconds(labels, start), _seconds(labels, end))
    codes = np.full(table.rows, -1, y.codes.dtype)
    for i, rows in enumerate(places):
        if ((codes[rows] >= 0) & (codes[rows] != y.codes[i])).any():
            raise DataError(f"In {labels.files[0].title}, {labels.place(i)} gives another label to rows that have one.")
        codes[rows] = y.codes[i]
    if (codes < 0).all():
        raise DataError(f"No {by} in {labels.files[0].title} matches the data. Check its names and its unit of time.")
    return Words(codes, y.distinct)[:]


def _rows_of_spans(files: list[slice], clock: NDArray[Any], starts: NDArray[Any], ends: NDArray[Any]) -> list[slice]:
    """A span holds both its ends; but where one ends and another starts, the row belongs to the later."""
    openings = {(rows.start, start) for rows, start in zip(files, starts, strict=True)}
    spans = []
    for rows, start, end in zip(files, starts, ends, strict=True):
        first = np.searchsorted(clock[rows], start)
        stop = np.searchsorted(clock[rows], end, "left" if (rows.start, end) in openings else "right")
        spans.append(slice(rows.start + first, rows.start + stop))
    return spans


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
    if isinstance(cells, Words) and any(is_moment(tidy(cell)) for cell in cells.distinct[:5]):
        return as_seconds(column.name, cells)
    return as_numbers(cells, table.decimal)


def _clock(table: Table, kinds: dict[str, str], per_file: bool) -> NDArray[Any]:
    """The first timestamp; else the rate that the files state; else a row number."""
    stamps, counts = ([name for name, found in kinds.items() if found == kind] for kind in (TIMESTAMP, ROW_NUMBER))
    files, lines, _ = table.origins(np.arange(table.rows))
    if not stamps and len(table.rates) == len(table.file_columns):
        rates = np.array([table.rates.get(i, 1) for i in range(len(table.files))])
        name, clock = "seconds from each file's start", (lines - 1) / rates[files]
    elif clocks := stamps or counts:
        name, clock = repr(clocks[0]), _seconds(table, table.columns[clocks[0]])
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
