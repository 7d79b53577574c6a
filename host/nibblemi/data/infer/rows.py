"""Rules for each batch, as it arrives: which of its columns and rows are no part of the table."""

from collections.abc import Callable
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ..batch import Batch, Cells, Words, is_absent
from ..decisions import Log
from ..spelling import is_missing_number, is_number, tidy


def _is_nothing(cell: object) -> bool:
    return is_missing_number(text := tidy(cell)) or not text.strip("-=*_,;| ")


def _is_empty(cells: Cells) -> bool:
    return all(map(_is_nothing, cells.distinct)) if isinstance(cells, Words) else bool(is_absent(cells).all())


def padding_columns(batch: Batch, log_of: Callable[[int], Log]) -> set[int]:
    """Those with neither a name nor a value; and beyond one of them, nameless notes or settings beside the table."""
    nameless = {j for j, name in enumerate(batch.names) if not name.strip(",;| ")}
    empty = {j for j in nameless if _is_empty(batch.columns[j])}
    if not empty:
        return empty
    filled = [np.count_nonzero(~is_absent(cells)) for cells in batch.columns]
    few = max(filled) / 2
    blocks = [list(block) for gap, block in groupby(range(len(filled)), empty.__contains__) if not gap]
    beside = [j for block in blocks if all(j in nameless and filled[j] < few for j in block) for j in block]
    for file in np.unique(batch.files).tolist() if beside else ():
        log_of(file).warn("columns", f"skipped the notes beside the table, from its column {beside[0] + 1}.")
    return empty.union(beside)


def blank_rows(batch: Batch, padding: set[int]) -> NDArray[np.bool_]:
    """Those with no value in any column. In a table of words alone, `none` and `-` are values."""
    columns = [cells for j, cells in enumerate(batch.columns) if j not in padding]
    has_numbers = any(
        not isinstance(cells, Words) or any(is_number(tidy(cell)) for cell in cells.distinct[:5]) for cells in columns
    )
    blank = ~batch.damaged
    for cells in sorted(columns, key=lambda cells: len(cells.distinct) if isinstance(cells, Words) else 0):
        if not blank.any():
            break
        cells = cells[blank]
        if isinstance(cells, Words) and has_numbers:
            blank[blank] = cells.lookup(np.array([*map(_is_nothing, cells.distinct)], bool), True)
        else:
            blank[blank] = is_absent(cells)
    return blank
