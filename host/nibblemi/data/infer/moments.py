"""Dates and times of day as seconds."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DataError
from ..batch import Words
from ..spelling import is_missing_number, tidy


def as_seconds(name: str, cells: Words) -> NDArray[np.float64]:
    texts = pd.Series([tidy(cell) for cell in cells.distinct], dtype=object)
    present = texts[~texts.map(is_missing_number).astype(bool)]
    if present.str.fullmatch(r"\d+:\d\d(:\d\d)?(\.\d+)?").all():
        spans = pd.to_timedelta(present.where(present.str.count(":") == 2, present + ":00"))
    else:
        spans = _moments(name, present) - pd.Timestamp(0, tz="UTC")
    return cells.lookup(spans.dt.total_seconds().reindex(texts.index))


def _moments(name: str, texts: pd.Series) -> pd.Series:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        if (moments := pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)).notna().all():
            return moments
        tried = [pd.to_datetime(texts, dayfirst=dayfirst, errors="coerce", utc=True) for dayfirst in (True, False)]
    valid = [moments for moments in tried if moments.notna().all()]
    if not valid or not valid[0].equals(valid[-1]):
        raise DataError(
            f"In {name!r}, the day and month of dates such as {texts.iloc[0]!r} cannot be told. "
            "Write them as 2024-01-31."
        )
    return valid[0]
