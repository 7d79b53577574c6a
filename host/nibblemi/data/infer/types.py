"""Decides whether a column holds numbers or categories, and reads its cells as such."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DataError
from ...support.text import listed, quoted
from ..batch import Cells, Words
from ..column import Column
from ..decisions import Log
from ..spelling import MISSING, folded, is_ambiguous, is_missing_number, likely_mark, readings, tidy
from ..table import Table

FEW_NUMBERS = 10
"""More distinct numbers than this are measurements, whatever words stand among them."""
STRAY_SHARE = 0.05
RARE_SPELLING = 0.2
MANY_CLASSES = 255


@dataclass(frozen=True)
class NumberStyle:
    """How one column spells its numbers."""

    mark: str | None
    unit: str

    @classmethod
    def of(cls, words: Words, decimal: str | None) -> "NumberStyle":
        others = [cell for cell in words.distinct if _plain_number(cell, decimal) is None]
        spelt = [reading for cell in others if (reading := readings(tidy(cell)))[0]]
        # A unit counts only if it is the column's own: 12 kg among grams is not 12, and class 1a is not class 1.
        unit, count = (Counter(unit for _, unit in spelt).most_common(1) or [("", 0)])[0]
        is_usual = count > max(FEW_NUMBERS, (len(spelt) + len(words.distinct) - len(others)) / 2)
        return cls(likely_mark([values for values, _ in spelt]) or decimal, unit if is_usual else "")

    def numbers(self, words: Words) -> tuple[NDArray[np.float64], list[int], list[int]]:
        """The value of each distinct cell, or NaN; then which are words, and which depend on an unknown mark."""
        numbers, strays, in_doubt = np.full(len(words.distinct), np.nan), [], []
        for i, cell in enumerate(words.distinct):
            if (number := _plain_number(cell, self.mark)) is not None:
                numbers[i] = number
            elif not is_missing_number(text := tidy(cell)):
                values, unit = readings(text)
                if not values or unit not in ("", self.unit):
                    strays.append(i)
                    continue
                numbers[i] = values.get(self.mark or "", next(iter(values.values())))
                in_doubt += [i] * (self.mark is None and is_ambiguous(values))
        return numbers, strays, in_doubt


def _plain_number(cell: Any, mark: str | None) -> float | None:
    if isinstance(cell, bool) or (isinstance(cell, str) and ("_" in cell or ("." in cell and mark != "."))):
        return None
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return None


def are_numbers(words: Words, style: NumberStyle, is_label: bool = False) -> bool:
    """A word among a few numbers is a stray in a feature, but a class in a label; so are `none`, `1-` and `(3)`."""
    numbers, strays, _ = style.numbers(words)
    found, counts = ~np.isnan(numbers), words.counts()
    if is_label and found.sum() <= 2 * FEW_NUMBERS:
        texts = [text for text in map(tidy, words.distinct) if text not in MISSING]
        return all(re.fullmatch(r"[-+\u2212]?[\d.,' ]*\d(?:[eE][-+]?\d+)?\.?", text) for text in texts) and not strays
    number_cells, word_cells = counts[found].sum(), counts[strays].sum()
    if found.sum() > FEW_NUMBERS and (found.sum() > len(strays) or number_cells > word_cells):
        return True
    return bool(word_cells < number_cells and word_cells <= max(1, STRAY_SHARE * number_cells))


def _cite(table: Table, words: Words, i: int, first_row: int) -> str:
    return f"{tidy(words.distinct[i])[:40]!r} ({table.place(first_row + int(np.argmax(words.codes == i)))})"


def _checked_numbers(
    table: Table, name: str, words: Words, style: NumberStyle, first_row: int
) -> tuple[Any, list[int]]:
    numbers, strays, in_doubt = style.numbers(words)
    for i in in_doubt[:1]:
        values = readings(tidy(words.distinct[i]))[0]
        raise DataError(
            f"In {name!r}, {_cite(table, words, i, first_row)} may be {values['.']:g} or {values[',']:g}. "
            "Give the decimal mark: --decimal . or --decimal ,"
        )
    return numbers, strays


def _tell_strays(log: Log, name: str, count: int, first: str) -> None:
    what = f"{count:,} cells, such as {first}, are" if count > 1 else f"{first} is"
    log.warn("types", f"{name!r} holds numbers, so {what} read as missing.", "--missing")


def read_numbers(table: Table, column: Column, style: NumberStyle) -> None:
    found: list[tuple[int, str]] = []

    def converted(cells: Cells, first_row: int) -> Cells:
        if not isinstance(cells, Words):
            return cells
        numbers, strays = _checked_numbers(table, column.name, cells, style, first_row)
        if strays:
            found.append((cells.counts()[strays].sum(), _cite(table, cells, strays[0], first_row)))
        return cells.lookup(numbers)

    column.change(converted)
    if found:
        _tell_strays(table.log, column.name, sum(count for count, _ in found), found[0][1])


def read_labels(table: Table, column: Column, letter_case: str | None) -> Words:
    """Of labels or groups: sorted numbers, whole if they can be, or sorted text."""
    words = Words.of(column.whole())
    style = NumberStyle.of(words, table.decimal)
    too_long = any(len(text) > 15 and text.isdecimal() and float(text) >= 2**53 for text in map(str, words.distinct))
    if too_long or not are_numbers(words, style, is_label=True):
        return read_categories(table, column, letter_case, words)
    numbers, strays = _checked_numbers(table, column.name, words, style, 0)
    if _spellings_are_classes(table.log, column.name, words, numbers):
        return read_categories(table, column, letter_case, words)
    if strays:
        _tell_strays(table.log, column.name, words.counts()[strays].sum(), _cite(table, words, strays[0], 0))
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


def read_categories(table: Table, column: Column, letter_case: str | None, words: Words | None = None) -> Words:
    """Spellings of one word become the commonest of them, unless the file declares them."""
    words = Words.of(column.whole()) if words is None else words
    texts = [tidy(cell) for cell in words.distinct]
    spellings: dict[str, Counter[str]] = {}
    for text, count in zip(texts, words.counts().tolist(), strict=True):
        if text not in MISSING:
            spellings.setdefault(folded(text), Counter())[text] += count
    letter_case = letter_case or ("keep" if column.declared else None)
    chosen = {text: _spelling(column.name, text, forms, letter_case) for forms in spellings.values() for text in forms}
    if merged := [f"{text!r} as {usual!r}" for text, usual in chosen.items() if text != usual]:
        table.log.warn("spelling", f"In {column.name!r}, read {listed(merged, 3)}.", "--letter-case keep")
    for apart in [kept for forms in spellings.values() if len(kept := {chosen[text] for text in forms}) > 1][:1]:
        text = f"In {column.name!r}, {quoted(sorted(apart))} differ only in letter case, and are kept apart."
        table.log.note("spelling", text, "--letter-case merge", notice=letter_case is None)
    return words.read_as(np.array([chosen.get(text) for text in texts], object))


def _spelling(name: str, text: str, forms: Counter[str], letter_case: str | None) -> str:
    """Case tells codes apart: the letters a and A, the vowels of hid and hId. A rare spelling is a slip."""
    ((usual, count),) = forms.most_common(1)
    if len(forms) == 1 or text.rstrip(".") == usual.rstrip("."):
        return usual
    word = folded(text)
    if letter_case or word in ("true", "false"):
        return text if letter_case == "keep" else usual
    if len(word) <= 2 and word not in ("no", "ok", "on", "up", "go"):
        return text
    if forms[text] <= max(2, RARE_SPELLING * count):
        return usual
    if all(form.islower() or form.isupper() or form.istitle() or form == form.capitalize() for form in forms):
        raise DataError(
            f"In {name!r}, {usual!r} and {text!r} are both common, and differ only in letter case. Give "
            "--letter-case merge if they are the same, or --letter-case keep if they are not."
        )
    return text
