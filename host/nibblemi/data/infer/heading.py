"""Finds the header and the first row of data among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median, mode

from ...errors import DataError
from ...support.text import counted
from ..decisions import Log
from ..spelling import LABEL_NAMES, MISSING, is_missing_number, is_moment, is_number, readings, tidy

HEAD_ROWS = 200
COLUMNS_JUDGED = 24


@dataclass
class Heading:
    names: list[str]
    """One for each column; empty where the file gives none."""
    start: int
    """Rows above the data."""
    width: int
    """Cells that a whole row has at least."""
    header: int | None
    unfilled: set[str]
    """As in `Batch`."""


class _Head:
    """Judges a row by what the lower rows show each column to hold."""

    def __init__(self, rows: list[list[str]]) -> None:
        lower = rows[len(rows) // 2 :]
        self.cells = mode(map(len, lower))
        self.body = [row for row in lower if len(row) == self.cells][:40]
        self.width = next(j + 1 for j in reversed(range(self.cells)) if any(row[j].strip() for row in self.body))
        self.judged = sorted({*range(self.width)[:COLUMNS_JUDGED], *range(self.width)[-COLUMNS_JUDGED:]})
        self.numeric = [j for j in self.judged if self._holds_numbers(j)]
        self.usual_numbers = median(len(self.numbers_in(row)) for row in self.body)
        self.usual_filled = median(len(self.filled(row)) for row in self.body)
        distinct = set(map(tuple, rows))
        self.words = {j: Counter(_cell(row, j) for row in distinct) for j in self.judged if j not in self.numeric}

    def _holds_numbers(self, j: int) -> bool:
        cells = [cell for row in self.body if not is_missing_number(cell := _cell(row, j))]
        return 2 * sum(map(is_number, cells)) > len(cells)

    def filled(self, row: list[str]) -> list[str]:
        return [cell for j in self.judged if (cell := _cell(row, j))]

    def numbers_in(self, row: list[str]) -> list[float]:
        return [next(iter(values.values())) for j in self.numeric if (values := readings(_cell(row, j))[0])]

    def recurring(self, row: list[str]) -> int:
        """How many of the row's words are also found elsewhere in their columns."""
        return sum(counts[cell] > 1 for j, counts in self.words.items() if (cell := _cell(row, j)))

    def is_full(self, row: list[str]) -> bool:
        return len(row) >= self.width - 1 and 2 * len(self.filled(row)) > self.usual_filled

    def is_data(self, row: list[str]) -> bool:
        if self.numeric:
            return len(row) >= self.width and 2 * len(self.numbers_in(row)) > self.usual_numbers
        return len(row) >= self.width and 2 * self.recurring(row) > self.usual_filled

    def can_start(self, row: list[str]) -> bool:
        fits = len(row) <= self.cells or not self.numeric or self.is_data(row)
        return fits and len(row) >= self.width and self.is_full(row) and not row[0].startswith("# ")

    def is_units(self, row: list[str]) -> bool:
        marked = any(_cell(row, j) not in MISSING for j in self.numeric)
        return marked and not self.numbers_in(row) and not self.recurring(row)

    def is_header(self, row: list[str]) -> bool:
        if not self.numeric:
            return 2 * self.recurring(row) < len(self.filled(row))
        numbers = self.numbers_in(row)
        words = sum(not is_missing_number(_cell(row, j)) for j in self.numeric) - len(numbers)
        if self.recurring(row):
            return words > len(numbers)
        return words >= max(1, len(numbers)) or _names_label(row) or self._are_numbered_names(row, numbers, words)

    def _are_numbered_names(self, row: list[str], numbers: list[float], words: int) -> bool:
        """Such as positions, wavelengths or years. pandas puts no name over its row numbers."""
        positions = list(map(str, range(self.width)))
        if self.width > 2 and row[: self.width] in (positions, ["", *positions[:-1]]):
            return True
        if len(numbers) < 3 or sorted(set(numbers)) not in (numbers, numbers[::-1]):
            return False
        # A few numbers may be in order by chance, if they are of the size and kind of those below.
        below = [number for row in self.body for number in self.numbers_in(row)]
        low, high = min(below), max(below)
        in_range = all(2 * low - high <= number <= 2 * high - low for number in numbers)
        counts_up = abs(numbers[-1] - numbers[0]) == len(numbers) - 1
        is_unlike = all(map(float.is_integer, numbers)) and (counts_up or not all(map(float.is_integer, below)))
        over_categories = any(len(counts) * 2 <= counts.total() for counts in self.words.values())
        return words > 0 or (over_categories and (is_unlike or len(numbers) >= 8 or not in_range))

    def merit(self, row: list[str]) -> tuple[bool, int, bool, bool]:
        """Column names differ from one another, as units and the names of column groups do not."""
        return _names_label(row), len(set(self.filled(row))), len(row) >= self.width, not row[0].startswith("#")


def _cell(row: Sequence[str], j: int) -> str:
    return tidy(row[j]) if j < len(row) else ""


def _names_label(row: list[str]) -> bool:
    return any(cell.strip().lower() in LABEL_NAMES for cell in row)


def find_heading(
    rows: list[list[str]],
    has_header: bool | None,
    log: Log,
    top: int = 0,
    resplit: Callable[[int], list[list[str]]] = lambda i: [],
    strict: bool = False,
) -> Heading:
    """`top` rows lie above `rows`, and `resplit` gives other ways to split one. If `strict`, a row of words just above
    the data is its header, and no message of a program."""
    filled = {i: row for i, row in enumerate(rows) if any(char.isalnum() for cell in row for char in cell)}
    if not filled:
        return Heading([], len(rows), 0, None, set())
    head = _Head(list(filled.values()))
    header = None if has_header is False else _find_header(head, filled, forced=bool(has_header))
    start = next((i for i, row in filled.items() if head.can_start(row)), 0) if header is None else header + 1
    names = [] if header is None else _names(head, filled[header])
    above = filled.get(start - 1, [])
    is_words = bool(above) and not any(is_number(cell.strip()) for cell in above)
    surplus = sum(map(bool, names[head.cells :]))
    if has_header is not False and is_words and (header is None or surplus):
        if fitting := [split for split in resplit(start - 1) if len(split) == head.width > 1]:
            header, names = start - 1, [tidy(name) for name in fitting[0]]
        elif surplus > 1 or (header is None and strict and len(head.filled(above)) > 1):
            raise DataError(
                f"its header, row {top + start}, does not match the rows: it has {len(above)} names, and they have "
                f"{head.width} cells. Correct it, or skip it with --no-header."
            )
    if header is None:
        text = "it has no header, so its columns are called column1, column2 and so on."
        log.note("header", text, "--header", notice=has_header is None)
    else:
        log.note("header", f"row {top + header + 1} is the header.", "--no-header")
        if len(names) < head.width:
            log.warn("header", "its header is one name short; the last column was taken to lack it.")
        if head.is_units(filled.get(start, [])):
            start += 1
            log.warn("header", f"row {top + start} was taken for units, and skipped.")
    if skipped := [row for i, row in filled.items() if i < (start if header is None else header)]:
        title = tidy(" ".join(skipped[0]))[:40]
        log.warn("header", f"skipped {counted(len(skipped), 'row')} above the table, from {title!r}.", "--header")
    names += [""] * (head.cells - len(names))
    unfilled = {name for j, name in enumerate(names) if not any(row[j].strip() for row in rows[start:] if j < len(row))}
    return Heading(names, start, head.width, header, unfilled)


def _find_header(head: _Head, rows: dict[int, list[str]], forced: bool) -> int | None:
    """The best candidate above the first three rows of data."""
    candidates, data_rows = [], 0
    for i, row in rows.items():
        if head.is_full(row) and head.is_header(row) and not (data_rows and head.is_data(row)):
            candidates.append(i)
            data_rows = 0
        elif head.is_data(row):
            data_rows += 1
        if data_rows == 3:
            break
    if not candidates and forced:
        candidates = [i for i, row in rows.items() if head.is_full(row)][:1]
    if not head.numeric:
        candidates = [i for i in candidates if len(head.filled(rows[i])) >= head.usual_filled][:1] or candidates
    return max(candidates, key=lambda i: head.merit(rows[i]), default=None)


def _names(head: _Head, row: list[str]) -> list[str]:
    """R writes row names under a header that is one cell short, and a space parts a date from its time."""
    names = [tidy(row[0]).removeprefix("# "), *map(tidy, row[1:])]
    first = [cells[0] for cells in head.body]
    row_names = len(set(first)) == len(first) and not any("." in cell or "," in cell for cell in first)
    return ["", *names] if len(names) < head.width and (row_names or all(map(is_moment, first))) else names
