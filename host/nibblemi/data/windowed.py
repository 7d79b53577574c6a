"""From a recording to a row of features for each of its windows, a batch of windows at a time."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError, notice
from ..quantiser.columns import Table
from ..support import progress
from ..support.text import quoted
from .batch import BATCH_VALUES, Words
from .column import Column, Store
from .dataset import Dataset
from .decisions import Log
from .recording import Recording, spelt_out
from .windows import WindowSpec, place_windows, window_values


def window_features(
    X: Any,
    y: Any,
    window: str | int,
    *,
    groups: Any = None,
    takes: Any = None,
    features: str | Iterable[str] | None = None,
) -> Dataset:
    """Turn samples in time order, a row each, into the statistics of windows, such as `aY.std`.

    `window` is `N` or `"N:STEP"` samples, or `"@take"` for a window of each run of rows. A run ends where `y`,
    `groups` or `takes` (a value for each row) changes, and no window spans two. `features` names families of
    statistics, such as `"basic,spectrum"`, or is `"all"`.

    >>> window_features([[1], [3], [5], [9]], ["a", "a", "b", "b"], 2).X["x0.mean"].tolist()
    [2.0, 7.0]
    """
    spec, table, log = WindowSpec.parse(window, features), Table(X), Log()
    names = table.names()
    if not table.rows or len(set(names)) < len(names):
        raise DataError("X needs rows, and a different name for each column.")
    store, columns = Store(may_spill=False), []
    for j, name in enumerate(names):
        values = table.column(j)
        categories = None if values.dtype.kind in "biuf" else values
        columns.append(Column(name, store, [0, table.rows], {0: values}, categories=categories))
    labels = _for_each_row("y", y, table.rows)
    held = None if groups is None else _for_each_row("groups", groups, table.rows)
    starts = np.r_[0, _changes(None if takes is None else _for_each_row("takes", takes, table.rows))]
    recording = Recording(columns, labels, held, {spec.whole: starts})
    data = windowed(recording, spec, str(getattr(y, "name", None) or "label"), log)
    for decision in log.entries:
        notice(str(decision))
    return data


def _for_each_row(name: str, given: Any, rows: int) -> Words:
    values = np.asarray(given)
    if values.shape != (rows,) or pd.isna(values).any():
        raise DataError(f"{name} must have one value for each of the {rows:,} rows of X, and none missing.")
    codes, distinct = pd.factorize(values)
    return Words(codes, distinct.astype(values.dtype))


def _changes(words: Words | None) -> NDArray[np.intp]:
    """The rows that differ from the one before."""
    return np.empty(0, np.intp) if words is None else np.flatnonzero(words.codes[1:] != words.codes[:-1]) + 1


def windowed(recording: Recording, spec: WindowSpec, target: str, log: Log) -> Dataset:
    channels = [column for column in recording.columns if column.categories is None]
    if not channels:
        raise DataError("Windows need numeric channels, and every column holds text.")
    if words := [column.name for column in recording.columns if column.categories is not None]:
        log.warn("windows", f"Left out {quoted(words)}: text has no window statistics.")
    starts, lengths = _placed(recording, spec, log)
    window = spec.windowing([column.name for column in channels])
    values = np.empty((len(starts), len(window.features)), order="F")
    cuts = np.flatnonzero(np.diff(starts * len(channels) // (2 * BATCH_VALUES))) + 1
    with progress.task("Windowing", len(starts)) as advance:
        for batch in np.split(np.arange(len(starts)), cuts):
            first, stop = starts[batch[0]], starts[batch[-1]] + lengths[batch[-1]]
            samples = [column.rows(first, stop).astype(np.float64, copy=False) for column in channels]
            values[batch] = window_values(samples, starts[batch] - first, lengths[batch], window)
            advance(len(batch))
    X = pd.DataFrame(values, columns=list(window.features), copy=False)
    y, groups = spelt_out(recording.y, starts), spelt_out(recording.groups, starts)
    return Dataset(X, y, target, groups, window, dict.fromkeys(words, "text"))


def _placed(recording: Recording, spec: WindowSpec, log: Log) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first row and the length of each window."""
    ends = recording.runs[spec.whole], _changes(recording.y), _changes(recording.groups), [recording.rows]
    bounds = np.unique(np.concatenate(ends))
    runs = np.diff(bounds)
    if runs.max() < (spec.length or 2):
        raise DataError(
            f"No window fits: the longest unbroken run has {runs.max():,} rows, and {spec.length or 2:,} are needed. "
            "A run ends at a blank or dropped row, and where the label, file or group changes."
        )
    if short := int((runs < (spec.length or 0)).sum()):
        text = f"{short:,} of {len(runs):,} runs of rows are shorter than the window, and were dropped."
        log.warn("windows", text, "--window")
    starts, lengths = place_windows(bounds, spec)
    if (y := recording.y) is not None and len(lost := np.delete(y.distinct, y.codes[starts])):
        text = f"No window of {spec.length:,} samples fits in the rows of {quoted(lost)}, so that class is gone."
        log.warn("windows", text, "--window")
    return starts, lengths
