"""From raw samples to statistics of windows."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DataError, OptionError, notice
from ...quantiser.columns import Table
from ...support import progress
from ...support.text import quoted
from ..dataset import Dataset, Windowing

STATISTICS = ("mean", "std", "min", "max", "range", "rms", "crossings")

CROSSING_MARGIN = 0.000707
"""A sample is above the mean if it exceeds it by this share of the range. Readings with few digits often equal
their mean, and with no margin rounding would decide their side, differently in float32 and float64."""

MAX_LENGTH = 1_000_000
BATCH_SAMPLES = 1 << 16


@dataclass(frozen=True)
class WindowSpec:
    length: int | None = None
    step: int | None = None
    whole: str | None = None
    """`@take` or `@file`, in place of a length."""

    @classmethod
    def parse(cls, window: str | int) -> "WindowSpec":
        text = str(window).strip().lower()
        if text in ("@take", "@file"):
            return cls(whole=text)
        if match := re.fullmatch(r"(\d{1,9})(?::(\d{1,9}))?", text):
            length, step = int(match[1]), int(match[2] or match[1])
            if 2 <= length <= MAX_LENGTH and step:
                return cls(length, step)
        raise OptionError(
            f"window must be N or N:STEP samples (N from 2 to {MAX_LENGTH:,}), @take or @file, not {window!r}."
        )


def window_features(X: Any, y: Any, window: str | int, *, groups: Any = None, takes: Any = None) -> Dataset:
    """Turn samples in time order, a row each, into the statistics of windows, such as `aY.std`.

    `window` is `N` or `"N:STEP"` samples, or `"@take"` for a window of each run of rows. A run ends where `y`,
    `groups` or `takes` (a value for each row) changes, and no window spans two.

    >>> window_features([[1], [3], [5], [9]], ["a", "a", "b", "b"], 2).X["x0.mean"].tolist()
    [2.0, 7.0]
    """
    spec, table = WindowSpec.parse(window), Table(X)
    names = table.names()
    if not table.rows or len(set(names)) < len(names):
        raise DataError("X needs rows, and a different name for each column.")
    labels = _for_each_row("y", y, table.rows)
    groups = None if groups is None else _for_each_row("groups", groups, table.rows)
    takes = None if takes is None else _for_each_row("takes", takes, table.rows)
    frame = pd.DataFrame({name: table.column(j) for j, name in enumerate(names)})
    data = Dataset(frame, labels, str(getattr(y, "name", None) or "label"), groups)
    return windowed(data, spec, changes(table.rows, takes))


def _for_each_row(name: str, given: Any, rows: int) -> NDArray[Any]:
    values = np.asarray(given)
    if values.shape != (rows,) or pd.isna(values).any():
        raise DataError(f"{name} must have one value for each of the {rows:,} rows of X, and none missing.")
    return values


def changes(rows: int, *columns: NDArray[Any] | None) -> NDArray[np.bool_]:
    """For each row but the last, whether any of the columns differs in the next."""
    changed = np.zeros(rows - 1, bool)
    for column in columns:
        if column is not None:
            changed |= column[1:] != column[:-1]
    return changed


def windowed(data: Dataset, spec: WindowSpec, breaks: NDArray[np.bool_]) -> Dataset:
    channels = [name for name, kind in data.X.dtypes.items() if kind.kind in "biuf"]
    if not channels:
        raise DataError("Windows need numeric channels, and every column holds text.")
    if words := [name for name, kind in data.X.dtypes.items() if kind.kind not in "biuf"]:
        notice(f"Left out {quoted(words)}: text has no window statistics.")
    rows = len(data.y)
    bounds = np.flatnonzero(np.r_[True, breaks | changes(rows, data.y, data.groups), True])
    starts, lengths = _place_windows(bounds, spec)
    if lost := sorted(set(pd.unique(data.y)) - set(pd.unique(data.y[starts])), key=str):
        notice(f"No window of {spec.length:,} samples fits in the rows of {quoted(lost)}, so that class is gone.")

    values = np.empty((len(channels), len(STATISTICS), len(starts)))
    # Overlapping windows are copied out a batch at a time, which bounds memory and stays in the cache.
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths) // BATCH_SAMPLES)) + 1
    samples = [data.X[name].to_numpy(np.float64) for name in channels]
    with progress.task("Windowing", len(starts)) as advance:
        for batch in np.split(np.arange(len(starts)), cuts):
            offsets = np.cumsum(lengths[batch]) - lengths[batch]
            taken = np.arange(lengths[batch].sum()) + np.repeat(starts[batch] - offsets, lengths[batch])
            for c, channel in enumerate(samples):
                values[c][:, batch] = _statistics(channel[taken], offsets, lengths[batch])
            advance(len(batch))

    features = {f"{name}.{statistic}": (c, statistic) for c, name in enumerate(channels) for statistic in STATISTICS}
    return replace(
        data,
        X=pd.DataFrame(values.reshape(len(features), -1).T, columns=list(features), copy=False),
        y=data.y[starts],
        groups=None if data.groups is None else data.groups[starts],
        window=Windowing(tuple(channels), spec.length, spec.step, features),
        left_out=data.left_out | dict.fromkeys(words, "text"),
    )


def _place_windows(bounds: NDArray[np.intp], spec: WindowSpec) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first row and the length of each window, within the runs of rows that `bounds` divide."""
    runs = np.diff(bounds)
    if runs.max() < (spec.length or 2):
        raise DataError(
            f"No window fits: the longest unbroken run has {runs.max():,} rows, and {spec.length or 2:,} are needed. "
            "A run ends at a blank or dropped row, and where the label, file or group changes."
        )
    if spec.length is None or spec.step is None:
        return bounds[:-1], runs
    if short := int((runs < spec.length).sum()):
        notice(f"{short:,} of {len(runs):,} runs of rows are shorter than the window, and were dropped.")
    counts = np.maximum((runs - spec.length) // spec.step + 1, 0)
    within_run = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(bounds[:-1], counts) + within_run * spec.step, np.full(counts.sum(), spec.length)


def _statistics(samples: NDArray[np.float64], offsets: NDArray[np.intp], lengths: NDArray[np.intp]) -> NDArray[Any]:
    """In the order of STATISTICS, for windows that lie end to end. A missing or infinite sample spoils its window."""
    with np.errstate(invalid="ignore", over="ignore"):
        low, high = np.minimum.reduceat(samples, offsets), np.maximum.reduceat(samples, offsets)
        # Measured from the first sample, a constant channel has a spread of exactly 0.
        first = samples[offsets]
        deviations = samples - np.repeat(first, lengths)
        shift = np.add.reduceat(deviations, offsets) / lengths
        deviations -= np.repeat(shift, lengths)
        mean, std = first + shift, np.sqrt(np.add.reduceat(deviations**2, offsets) / lengths)
        above = deviations > np.repeat(CROSSING_MARGIN * (high - low), lengths)
        crossed = np.r_[False, above[1:] != above[:-1]]
        crossed[offsets] = False
        crossings = np.add.reduceat(crossed, offsets, dtype=np.intp)
        statistics = np.array([mean, std, low, high, high - low, np.hypot(mean, std), crossings])
        return np.where(np.isfinite(high - low), statistics, np.nan)
