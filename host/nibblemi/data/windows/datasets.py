"""From raw samples to statistics of windows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DataError, notice
from ...quantiser.columns import Table
from ...support.text import quoted
from ..dataset import Dataset
from .spec import WindowSpec, place_windows
from .values import window_values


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
    `groups` or `takes` (a value for each row) changes, and no window spans two.

    >>> window_features([[1], [3], [5], [9]], ["a", "a", "b", "b"], 2).X["x0.mean"].tolist()
    [2.0, 7.0]
    """
    spec, table = WindowSpec.parse(window, features), Table(X)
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

    window = spec.windowing(channels)
    values = window_values([data.X[name].to_numpy(np.float64) for name in channels], starts, lengths, window)
    return replace(
        data,
        X=pd.DataFrame(values, columns=list(window.features), copy=False),
        y=data.y[starts],
        groups=None if data.groups is None else data.groups[starts],
        window=window,  # type: ignore[arg-type]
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
    if short := int((runs < (spec.length or 0)).sum()):
        notice(f"{short:,} of {len(runs):,} runs of rows are shorter than the window, and were dropped.")
    return place_windows(bounds, spec)
