"""Decides whether a column holds numbers or categories, and reads its cells as such."""

import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DataError
from ...support.text import listed, quoted
from ..batch import Cells, Words
from ..column import Column
from ..decisions import Log
from ..spelling import MISSING, duration, folded, is_missing_number, likely_mark, readings, tidy
from ..table import Table

FEW_NUMBERS = 10
"""More distinct numbers than this are measurements, whatever words stand among them."""
STRAY_SHARE = 0.05
RARE_SPELLING = 0.2
MANY_CLASSES = 255
STYLE_CELLS = 2000
_CLASS_NUMBER = re.compile(r"[-+\u2212]?[\d.,' ]*\d(?:[eE][-+]?\d+)?\.?")


class NumberStyle(NamedTuple):
    """How one column spells its numbers."""

    mark: str | None
    unit: str = ""
    has_durations: bool = False

    @classmethod
    def of(cls, words: Words, decimal: str | None) -> "NumberStyle":
        sample = words.sample(STYLE_CELLS)
        others = [tidy(cell) for cell in sample if _plain_number(cell, decimal) is None]
        units = Counter(unit for values, unit in map(readings, others) if values)
        # A unit counts only if it is the column's own: 12 kg among grams is not 12, and class 1a is not class 1.
        enough = max(FEW_NUMBERS, (units.total() + len(sample) - len(others)) / 2)
        return cls(likely_mark(others) or decimal, next((unit for unit in units if units[unit] > enough), ""))

    def numbers(self, words: Words) -> tuple[NDArray[np.float64], list[int]]:
        """The value of each distinct cell, or NaN; and which of them are words."""
        values = [self._number(cell) for cell in words.distinct]
        return np.array(values, float), [i for i, value in enumerate(values) if value is None]

    def _number(self, cell: Any) -> float | None:
        if (number := _plain_number(cell, self.mark)) is not None:
            return number
        if is_missing_number(text := tidy(cell)):
            return np.nan
        values, unit = readings(text)
        if values and unit in ("", self.unit):
            return values.get(self.mark or "", next(iter(values.values())))
        return duration(text) if self.has_durations else None


def _plain_number(cell: Any, mark: str | None) -> float | None:
    if isinstance(cell, bool) or (isinstance(cell, str) and ("_" in cell or ("." in cell and mark != "."))):
        return None
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return None


def as_numbers(cells: Cells, decimal: str | None) -> NDArray[Any]:
    """With NaN for a word."""
    return cells.lookup(NumberStyle.of(cells, decimal).numbers(cells)[0]) if isinstance(cells, Words) else cells


def are_numbers(words: Words, numbers: NDArray[np.float64], strays: list[int]) -> bool:
    """Whether the words are strays among numbers. With few distinct numbers, they must be rare."""
    if all(tidy(cell) in MISSING for cell in words.distinct):  # A dead sensor
        return True
    found, counts = ~np.isnan(numbers), words.counts()
    number_cells, word_cells = counts[found].sum(), counts[strays].sum()
    if found.sum() > FEW_NUMBERS:
        return bool(found.sum() > len(strays) or number_cells > word_cells)
    return bool(word_cells < number_cells and word_cells <= max(1, STRAY_SHARE * number_cells))


def read_numbers(table: Table, column: Column, style: NumberStyle) -> None:
    found: list[tuple[int, str]] = []

    def cited(words: Words, i: int, first_row: int) -> str:
        return f"{tidy(words.distinct[i])[:40]!r} ({table.place(first_row + int(np.argmax(words.codes == i)))})"

    for chunk, cells in column.worded():
        first_row = column.bounds[chunk]
        numbers, strays = style.numbers(cells)
        for i, cell in enumerate(cells.distinct if style.mark is None else ()):
            if isinstance(cell, str) and len(set((values := readings(tidy(cell))[0]).values())) > 1:
                raise DataError(
                    f"In {column.name!r}, {cited(cells, i, first_row)} may be {values['.']:g} or {values[',']:g}. "
                    "Give the decimal mark: --decimal . or --decimal ,"
                )
        if strays:
            found.append((cells.counts()[strays].sum(), cited(cells, strays[0], first_row)))
        column.chunks[chunk] = table.store.put(cells.lookup(numbers))
    if style.has_durations:
        table.log.warn("types", f"{column.name!r} holds durations, which are read as seconds: 2:41 is 161.")
    if count := sum(count for count, _ in found):
        what = f"{count:,} cells, such as {found[0][1]}, are" if count > 1 else f"{found[0][1]} is"
        table.log.warn("types", f"{column.name!r} holds numbers, so {what} read as missing.", "--missing")


def read_labels(table: Table, column: Column, letter_case: str | None) -> Words:
    """Of labels or groups: sorted numbers, whole if they can be, or sorted text."""
    words = Words.of(column.whole())
    style = NumberStyle.of(words, table.decimal)
    numbers, strays = style.numbers(words)
    if np.count_nonzero(~np.isnan(numbers)) > 2 * FEW_NUMBERS:
        is_text = not are_numbers(words, numbers, strays)
    else:  # Among a few numbers, a word is a class; so are `none`, `1-` and `(3)`.
        is_text = bool(strays) or not all(map(_CLASS_NUMBER.fullmatch, set(map(tidy, words.distinct)) - MISSING))
    too_long = any(str(cell).isdecimal() for cell in words.distinct[numbers >= 2**53])
    if is_text or too_long or _spellings_are_classes(table.log, column.name, words, numbers):
        return read_categories(table.log, column, words, letter_case)
    read_numbers(table, column, style)
    labels = words.read_as(numbers)
    return Words(labels.codes, whole_if_possible(labels.distinct))


def whole_if_possible(labels: NDArray[Any]) -> NDArray[Any]:
    """Class 1 should not be shown as 1.0."""
    return labels.astype(np.int64) if ((abs(labels) <= 2**53) & (labels == np.floor(labels))).all() else labels


def _spellings_are_classes(log: Log, name: str, words: Words, numbers: NDArray[np.float64]) -> bool:
    """Whether labels such as 1.1 and 1.10 differ. A second writer adds `.0`, or respells most of the labels."""
    spellings: dict[float, dict[str, None]] = {}
    for i in np.flatnonzero(pd.Series(numbers).duplicated(keep=False) & ~np.isnan(numbers)):
        # A small negative value is printed as -0.
        spellings.setdefault(numbers[i], {})[tidy(words.distinct[i]).lstrip("" if numbers[i] else "-")] = None
    if not (alike := [list(texts) for texts in spellings.values() if len(texts) > 1]):
        return False
    count = len(np.unique(numbers))
    padded = all(len({re.sub(r"^\+|[.,]0+$", "", text) for text in texts}) == 1 for texts in alike)
    if not padded and len(alike) <= max(1, count / 2) and count <= min(MANY_CLASSES, len(words) / 2):
        log.warn("spelling", f"In {name!r}, {quoted(alike[0])} are equal as numbers, and are kept apart.")
        return True
    log.warn("spelling", f"In {name!r}, read {listed((f'{t!r} as {ts[0]!r}' for ts in alike for t in ts[1:]), 3)}.")
    return False


def read_categories(log: Log, column: Column, words: Words, letter_case: str | None) -> Words:
    """Spellings of one word become the commonest of them, unless the file declares them."""
    texts = [tidy(cell) for cell in words.distinct]
    counts = [(text, count) for text, count in zip(texts, words.counts().tolist(), strict=True) if text not in MISSING]
    usual = usual_spellings(log, column.name, counts, letter_case or ("keep" if column.declared else None))
    return words.read_as(np.array([usual.get(text) for text in texts], object))


def usual_spellings(log: Log, name: str, counts: list[tuple[str, int]], letter_case: str | None) -> dict[str, str]:
    spellings: dict[str, Counter[str]] = {}
    for text, count in counts:
        spellings.setdefault(folded(text), Counter())[text] += count
    chosen = {text: _spelling(name, text, forms, letter_case) for forms in spellings.values() for text in forms}
    if merged := [f"{text!r} as {usual!r}" for text, usual in chosen.items() if text != usual]:
        log.warn("spelling", f"In {name!r}, read {listed(merged, 3)}.", "--letter-case keep")
    if apart := [kept for forms in spellings.values() if len(kept := {chosen[text] for text in forms}) > 1]:
        text = f"In {name!r}, {quoted(sorted(apart[0]))} differ only in letter case, and are kept apart."
        log.note("spelling", text, "--letter-case merge", notice=letter_case is None)
    return chosen


def _spelling(name: str, text: str, forms: Counter[str], letter_case: str | None) -> str:
    """Case tells codes apart: the letters a and A, the vowels of hid and hId. A rare spelling is a slip."""
    ((usual, count),) = forms.most_common(1)
    if text.rstrip(".") == usual.rstrip("."):
        return usual
    word = folded(text)
    if letter_case or word in ("true", "false"):
        return text if letter_case == "keep" else usual
    if len(word) <= 2 and word not in ("no", "ok", "on", "up", "go"):
        return text
    if forms[text] <= max(2, RARE_SPELLING * count):
        return usual
    if all(form in (form.lower(), form.upper(), form.title(), form.capitalize()) for form in forms):
        raise DataError(
            f"In {name!r}, {usual!r} and {text!r} are both common, and differ only in letter case. Give "
            "--letter-case merge if they are the same, or --letter-case keep if they are not."
        )
    return text
