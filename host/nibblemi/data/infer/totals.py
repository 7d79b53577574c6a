"""Rows at the end of a file that sum up the others."""

import re
from collections import Counter
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..batch import Words, is_absent
from ..column import Column
from ..spelling import folded, is_moment, is_number, tidy
from ..table import Table
from .draft import Draft
from .heading import COLUMNS_JUDGED
from .types import as_numbers

MOST_ROWS = 6
_SUMMARY = re.compile(
    r"(?:grand |sub)?(?:total[se]?(?: g[eé]n[eé]ral)?|sum|summe|gesamt(?:ergebnis|summe)?|average|avg|mean|median"
    r"|mittelwert|durchschnitt|moyenne|promedio|std|stdev|min|max|minimum|maximum):?"
)


def drop_totals(draft: Draft) -> None:
    """Drops a row that is called a total or holds sums, if only rows with a new word follow it. Those are notes."""
    table, sizes = draft.table, draft.table.file_rows()
    # The last rows of each file, from the last upwards. At least two rows stay above them.
    files, from_end = np.nonzero(np.arange(MOST_ROWS) < sizes[:, None] - 2)
    stops = np.cumsum(sizes)[files]
    rows, starts = stops - 1 - from_end, stops - sizes[files]
    if not len(rows):
        return
    columns = list(table.columns.values())
    found = {one: _new_words(one, np.r_[rows, starts], np.r_[files, files]) for one in columns[:3] + columns[3:][-1:]}
    words, first_words = np.split(reduce(lambda left, right: np.where(left == "", right, left), found.values()), 2)
    rows_have_names, holds_sums = first_words != "", _hold_sums(table, rows, starts, words != "")
    is_called_so = _are_called_totals(words, files)
    if is_called_so.any() and len(Words.of(table.evidence(columns[-1])).distinct) > 1:
        has_class = (_words(columns[-1], rows) != "") & (found[columns[-1]][: len(rows)] == "")
        is_called_so &= ~(has_class & rows_have_names)  # A company is called Total.
    is_total = is_called_so | holds_sums
    if not is_total.any():
        return
    wanted = np.ones(table.rows, bool)
    for i in np.flatnonzero(is_total):
        below = slice(i - from_end[i], i)
        if ((words[below] != "") | is_total[below]).all():
            # Among named rows a new word is no sign of a note, except below the sums of the whole file.
            ends_file = not rows_have_names[i] or (holds_sums[i] and not is_total[below].any())
            wanted[rows[i] : stops[i] if ends_file else rows[i] + 1] = False
    for i in sorted(np.flatnonzero(~wanted[rows]), key=rows.__getitem__):
        called = f", {words[i]!r}" if words[i] else ""
        text = f"dropped row {table.origins(rows[i])[1]:,}{called}, which sums up the others."
        table.log.about(table.files[files[i]].name).warn("rows", text)
    table.keep(wanted)
    for column, new in found.items():  # It may have held nothing but the word Total.
        column.unfilled |= any(new) and all(is_absent(cells).all() for cells in column)


def _are_called_totals(words: NDArray[Any], files: NDArray[Any]) -> NDArray[np.bool_]:
    """Min and Max are also names of people and classes, so they need a second such row in their file."""
    texts = [folded(word) for word in words]
    is_called_so = np.array([bool(_SUMMARY.fullmatch(text)) for text in texts])
    return is_called_so & (~np.isin(texts, ["min", "max"]) | (np.bincount(files, is_called_so)[files] > 1))


def _words(column: Column, rows: NDArray[Any]) -> NDArray[Any]:
    """The cell in each of these rows if it is a word, and else ""."""
    if not isinstance(cells := column.take(rows), Words):
        return np.full(len(rows), "", object)
    words = ["" if is_number(tidy(cell)) or is_moment(tidy(cell)) else cell for cell in cells.distinct]
    return cells.lookup(np.array(words, object), "")


def _new_words(column: Column, rows: NDArray[Any], files: NDArray[Any]) -> NDArray[Any]:
    """The word in each of these rows, or "". One that also stands higher up is a category, as `average` may be."""
    words = _words(column, rows)
    allowed = Counter(word for word, _ in set(zip(words, files, strict=True)) if word)
    for _, chunk in column.worded() if allowed else ():
        found = pd.Index(chunk.distinct, object).isin(list(allowed))
        allowed.subtract(dict(zip(chunk.distinct[found], chunk.counts()[found].tolist(), strict=True)))
    return np.array([tidy(word) if allowed[word] == 0 else "" for word in words], object)


@np.errstate(over="ignore", invalid="ignore")
def _hold_sums(
    table: Table, rows: NDArray[Any], starts: NDArray[Any], has_word: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Tells a total in any language, or with no word at all. Small whole numbers may equal a sum by chance, and in a
    series that doubles, every row does."""
    hits, misses = np.zeros((2, len(rows)), int)
    for column in list(table.columns.values())[:COLUMNS_JUDGED]:
        values = np.nan_to_num(as_numbers(column.take(rows), table.decimal), posinf=0, neginf=0)
        if values[misses <= hits + 1].any():
            ends = _sums_above(column, np.r_[starts, rows], table.decimal)
            sums, terms = ends[:, len(rows) :] - ends[:, : len(rows)]
            is_sum = np.isclose(sums, values, rtol=1e-3)
            doubles = np.isclose(2 * as_numbers(column.take(rows - 1), table.decimal), values, rtol=1e-2)
            hits += is_sum & ~doubles & (terms > 4) & ((abs(values) >= 10) | (values % 1 != 0))
            misses += ~is_sum & (values != 0)
    return (hits + has_word >= 2) & (hits > 2 * misses)


def _sums_above(column: Column, rows: NDArray[Any], decimal: str | None) -> NDArray[np.float64]:
    """Of all the numbers above each of these rows: their sum, and how many are not 0."""
    sums = np.zeros((2, len(rows)))
    for cells, start in zip(column, column.bounds, strict=False):
        numbers = np.nan_to_num(np.r_[0.0, as_numbers(cells, decimal)], posinf=0, neginf=0)
        above = np.clip(rows - start, 0, len(cells))
        sums += np.cumsum(numbers)[above], np.cumsum(numbers != 0)[above]
    return sums
