"""Which values of a text column keep a level of their own."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..support.text import quoted
from .balance import Balance
from .values import MAX_CATEGORIES, Text

# Such as 0,53 or 1,200.5; or a decimal with a unit, such as 3.3 V.
_FORMATTED_NUMBER = re.compile(r"\s*[-+]?(\d[\d.]*,\d[\d.,]*|\d*\.\d+(?=\s*[^\d\s.]))\s*[^\d\s.]{0,4}\s*")


class Categories(NamedTuple):
    kept: list[str]
    levels: int
    """Without the one for missing values."""
    has_missing: bool
    looks_like_id: bool


def fit_categories(text: Text, name: str, weights: NDArray | None, bins: int, balance: Balance | None) -> Categories:
    """The rarest share a level: past 32, or with a `balance`, past `bins` unless that loses information."""
    count, most = len(text.names), max(MAX_CATEGORIES, bins)
    rows = np.bincount(text.places, weights, count + 1)
    by_size = np.argsort(-rows[:count], kind="stable")
    looks_like_id = False
    if count > most:
        _refuse_numbers(text.names, rows[:count], name)
        looks_like_id = 2 * rows[by_size[: most - 1]].sum() < rows[:count].sum()
    if balance and count > bins:
        # Levels by size, with the missing values last.
        levels = np.append(np.minimum(np.argsort(by_size), most - 1), most).astype(np.uint8)
        pooled = np.append(np.minimum(np.arange(most), bins - 1), bins)
        most = most if balance.needs_every_level(levels[text.places], pooled) else bins
    kept = [text.names[place] for place in np.sort(by_size[: most - (count > most)])]
    return Categories(kept or [""], max(1, min(count, most)), bool(rows[count] and count), looks_like_id)


def _refuse_numbers(values: list[str], rows: NDArray, name: str) -> None:
    """Pooling suits a long tail of categories, but it would ruin numbers."""
    import pandas as pd

    sample = values[:: len(values) // 100 + 1]
    formatted = [value for value in sample if _FORMATTED_NUMBER.fullmatch(value)]
    if 2 * len(formatted) > len(sample):
        raise DataError(
            f"{name!r} holds numbers as text with a comma or a unit, such as {formatted[0]!r}. Turn them into "
            "numbers, or read the file with nibblemi.read."
        )
    words = np.isnan(pd.to_numeric(np.array(values, object), errors="coerce"))
    if 0 < 10 * words.sum() < len(values) and 2 * rows[words].sum() < rows.sum():
        raise DataError(
            f"{name!r} holds numbers, and also {quoted(np.array(values)[words])}. To read that as missing, use "
            "pandas.to_numeric(column, errors='coerce'), or read the file with nibblemi.read."
        )
