"""Decides whether a column holds numbers or categories, and reads its cells as such."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError, notice
from ..support.text import listed, quoted
from .spelling import MISSING, folded, is_ambiguous, is_missing_number, likely_mark, readings, tidy
from .table import Column

Values: TypeAlias = NDArray[np.float64] | pd.Categorical

FEW_NUMBERS = 10
"""More distinct numbers than this are measurements, whatever words stand among them."""
STRAY_SHARE = 0.05
MANY_CLASSES = 255


class Cells:
    """One column. Each distinct cell is looked at once."""

    def __init__(self, name: str, column: Column, decimal: str | None, place: Callable[[int], str]) -> None:
        self.name, self.decimal, self.place = name, decimal, place
        self.codes, distinct = pd.factorize(column)
        self.distinct = distinct.tolist()
        self.counts = np.bincount(self.codes + 1, minlength=len(distinct) + 1)[1:]

    def values(self, *, is_label: bool = False) -> Values:
        """A word among a few numbers is a stray in a feature, but a class in a label."""
        numbers, words, gaps = self._numbers()
        found = ~np.isnan(numbers)
        if is_label:
            words += gaps
        number_cells, word_cells = self.counts[found].sum(), self.counts[words].sum()
        measured = found.sum() > FEW_NUMBERS * (1 + is_label) and (
            found.sum() > len(words) or number_cells > word_cells
        )
        stray = not is_label and number_cells > word_cells <= max(1, STRAY_SHARE * number_cells)
        if not (measured or stray or (number_cells and not words)):
            if number_cells > word_cells:
                notice(f"{self.name!r} is read as categories: among its numbers is {self._cite(words[0])}.")
            return self.categories()
        if is_label and self._spellings_are_classes(numbers):
            return self.categories()
        if words:
            what = f"{word_cells:,} cells, such as {self._cite(words[0])}, are" if word_cells > 1 else ""
            notice(f"{self.name!r} holds numbers, so {what or self._cite(words[0]) + ' is'} read as missing.")
        return np.append(numbers, np.nan)[self.codes]

    def _spellings_are_classes(self, numbers: NDArray[np.float64]) -> bool:
        """Whether labels such as 1.1 and 1.10 differ. A second writer adds `.0`, or respells most of the labels."""
        spellings: dict[float, dict[str, None]] = {}
        for i in np.flatnonzero(pd.Series(numbers).duplicated(keep=False) & ~np.isnan(numbers)):
            # A small negative value is printed as -0.
            spellings.setdefault(numbers[i], {})[tidy(self.distinct[i]).lstrip("" if numbers[i] else "-")] = None
        if not (alike := [list(texts) for texts in spellings.values() if len(texts) > 1]):
            return False
        count = len(np.unique(numbers))
        respelt = len(alike) > max(1, count / 2) or all(
            len({re.sub(r"^\+|[.,]0+$", "", text) for text in texts}) == 1 for texts in alike
        )
        apart = not respelt and count <= min(MANY_CLASSES, self.counts.sum() / 2)
        if apart:
            notice(f"In {self.name!r}, {quoted(alike[0])} are equal as numbers, and are kept apart.")
        else:
            merged = [f"{text!r} as {texts[0]!r}" for texts in alike for text in texts[1:]]
            notice(f"In {self.name!r}, read {listed(merged, 3)}.")
        return bool(apart)

    def _cite(self, i: int) -> str:
        return f"{tidy(self.distinct[i])[:40]!r} ({self.place(int(np.argmax(self.codes == i)))})"

    def _numbers(self) -> tuple[NDArray[np.float64], list[int], list[int]]:
        """The value of each distinct cell, or NaN; then which are words, and which are words for a missing number."""
        numbers = np.full(len(self.distinct), np.nan)
        spelt: dict[int, tuple[dict[str, float], str]] = {}
        words, gaps = [], []
        for i, cell in enumerate(self.distinct):
            if (number := self._plain_number(cell)) is not None:
                numbers[i] = number
            elif is_missing_number(text := tidy(cell)):
                gaps += [i] * (text not in MISSING)
            elif (reading := readings(text))[0]:
                spelt[i] = reading
            else:
                words.append(i)
        # A unit counts only if it is the column's own: 12 kg among grams is not 12, and class 1a is not class 1.
        usual, count = (Counter(unit for _, unit in spelt.values()).most_common(1) or [("", 0)])[0]
        if count <= max(FEW_NUMBERS, (len(spelt) + (~np.isnan(numbers)).sum()) / 2):
            usual = ""
        mark = likely_mark([values for values, _ in spelt.values()]) or self.decimal
        for i, (values, unit) in spelt.items():
            if unit not in ("", usual):
                words.append(i)
            elif mark is None and is_ambiguous(values):
                raise DataError(
                    f"In {self.name!r}, {self._cite(i)} may be {values['.']:g} or {values[',']:g}. "
                    "Give the decimal mark: --decimal . or --decimal ,"
                )
            else:
                numbers[i] = values[mark] if mark in values else next(iter(values.values()))
        return numbers, words, gaps

    def _plain_number(self, cell: Any) -> float | None:
        if isinstance(cell, bool) or (isinstance(cell, str) and ("_" in cell or ("." in cell and self.decimal != "."))):
            return None
        try:
            return float(cell)
        except (TypeError, ValueError):
            return None

    def categories(self) -> pd.Categorical:
        """Spellings of one word become the commonest of them."""
        texts = [tidy(cell) for cell in self.distinct]
        spellings: dict[str, Counter[str]] = {}
        for text, count in zip(texts, self.counts.tolist(), strict=True):
            if text not in MISSING:
                spellings.setdefault(_word(text), Counter())[text] += count
        chosen = {text: forms.most_common(1)[0][0] for forms in spellings.values() for text in forms}
        if merged := [f"{text!r} as {usual!r}" for text, usual in chosen.items() if text != usual]:
            notice(f"In {self.name!r}, read {listed(merged, 3)}.")
        names = sorted(set(chosen.values()))
        cases = Counter(name.lower() for name in names if len(name) <= 2)
        if apart := [name for name in names if cases[name.lower()] > 1]:
            notice(f"In {self.name!r}, {quoted(apart)} differ only in letter case, and are kept apart.")
        position = {name: i for i, name in enumerate(names)}
        codes = np.array([position[chosen[text]] if text in chosen else -1 for text in texts] + [-1])
        return pd.Categorical.from_codes(codes[self.codes], names)


def _word(text: str) -> str:
    """Case tells short codes apart: the letters a and A, the genotypes Aa and AA."""
    word = folded(text)
    return word if len(word) > 2 or word in ("no", "ok", "on", "up", "go") else text
