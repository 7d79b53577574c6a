"""The caller's samples, in either form that `train` and `predict` take, and where their runs end."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data import Dataset
from ..errors import DataError, OptionError
from ..quantiser.columns import Table
from ..quantiser.target import one_per_row


def raw_dataset(X: Any, y: Any, groups: Any, takes: Any) -> Dataset:
    """From a Dataset, or from arrays. `groups` and `takes` replace those of a Dataset."""
    if isinstance(X, Dataset) and y is not None:
        raise OptionError("A Dataset has its own labels: leave out y.")
    data = X if isinstance(X, Dataset) else Dataset(X, y, "label")
    rows = Table(data.X).rows
    if groups is not None:
        data = replace(data, groups=_for_each_row("groups", groups, rows))
    if takes is not None:
        starts = run_bounds(rows, data.runs.get("@file"), _for_each_row("takes", takes, rows))[:-1]
        data = replace(data, runs={"@file": starts[:1]} | data.runs | {None: starts, "@take": starts})
    return data


def _for_each_row(name: str, given: Any, rows: int) -> NDArray[Any]:
    values = one_per_row(name, given, rows)
    if pd.isna(values).any():
        raise DataError(f"{name} must have a value for every row, and some are missing.")
    return values


def run_bounds(rows: int, starts: NDArray[Any] | None, *columns: Any) -> NDArray[np.intp]:
    """The first row of each run, and then `rows`. A run also ends where one of the columns changes."""
    firsts = [np.array([0, rows]), *([] if starts is None else [starts])]
    for values in (np.asarray(column) for column in columns if column is not None):
        firsts.append(np.flatnonzero(values[1:] != values[:-1]) + 1)
    return np.unique(np.concatenate(firsts)).astype(np.intp)
