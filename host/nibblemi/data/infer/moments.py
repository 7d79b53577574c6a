"""Dates and times of day as seconds."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DataError
from ..batch import Words
from ..spelling import duration, is_missing_number, tidy


def as_seconds(name: str, cells: Words) -> NDArray[np.float64]:
    """A time of day counts from midnight, and a date from 1970."""
    cells = cells.without(lambda cell: is_missing_number(tidy(cell)))
    texts = pd.Series(cells.distinct, dtype=object).map(tidy)
    clock = [duration(f"{text}:00" if text.count(":") == 1 else text) for text in texts]
    if None not in clock:
        return cells.lookup(clock)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        tried = [pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)]
        if tried[0].hasnans:
            tried = [pd.to_datetime(texts, dayfirst=dayfirst, errors="coerce", utc=True) for dayfirst in (True, False)]
    valid = [moments for moments in tried if not moments.hasnans]
    if not valid or not valid[0].equals(valid[-1]):
        raise DataError(
            f"In {name!r}, the day and month of dates such as {texts[0]!r} cannot be told. Write them as 2024-01-31."
        )
    return cells.lookup((valid[0] - pd.Timestamp(0, tz="UTC")).dt.total_seconds())
