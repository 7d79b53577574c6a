"""`read`: from files to features, labels and groups."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError, OptionError, notice
from ..quantiser.columns import find_columns
from ..support import progress
from ..support.text import listed, positional_names
from .cells import Cells, Values
from .dataset import Dataset
from .formats import read_libsvm
from .identifiers import ROW_NUMBER, TIMESTAMP, as_durations, as_seconds, what_numbers_identify, what_text_identifies
from .joined import Joined
from .labels import (
    BY_PATH,
    choose_target,
    find_source,
    groups_by_path,
    labels_by_path,
    take_column,
    whole_if_possible,
)
from .sources import File, Source, blaming, find_files
from .spelling import LABEL_NAMES
from .table import Dialect, RawTable
from .windows import WindowSpec, changes, windowed

DENSE_CELLS = 20_000_000
"""LIBSVM data with more cells than this stays sparse."""


def read(
    source: Source | Iterable[Source],
    target: str | int | None = None,
    *,
    groups: str | int | None = None,
    window: str | int | None = None,
    include: str | Iterable[str] = (),
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    require_label: bool = True,
) -> Dataset:
    """Read a file, several, a folder, `-` (standard input) or an example.

    `target` and `groups` each take a column's name, its position from 1, `@file` or `@folder`. The label is by
    default the column called label, class or target; else, with several files, each file's name; else the last
    column. `window` is `N`, `"N:STEP"`, `"@take"` or `"@file"`. `include` puts back columns that were taken for
    IDs or timestamps. Whatever is skipped or dropped is told in a NibblemiWarning.

    >>> read("example:digits").X.shape
    (1797, 64)
    """
    spec = None if window is None else WindowSpec.parse(window)
    files = find_files(source)
    usual_labels = [*LABEL_NAMES, -1 if len(files) == 1 else None]
    dialect = Dialect(encoding, separator, decimal, header, sheet, [[target] if target else usual_labels, [groups]])
    loaded = []
    with progress.task("Reading", len(files) if len(files) > 1 else None) as advance:
        for file in files:
            loaded.append(file.load(dialect))
            advance(1)
    tables = [part for part in loaded if isinstance(part, RawTable)]
    if len(tables) == len(files):
        table = Joined(files, tables)
        del loaded, tables
        included = [include] if isinstance(include, str) else list(include)
        data = _from_table(table, target, groups, spec, included, require_label)
    elif tables or spec or {target, groups} - {None, "label", *BY_PATH} or groups == "label":
        raise OptionError("LIBSVM files go with no other format and no window, and have no columns to name.")
    else:
        data = _from_libsvm(files, [part for part in loaded if isinstance(part, bytes)], target, groups)
    return replace(data, name=_title(files))


def _title(files: list[File]) -> str:
    if files[0].name == "-":
        return "standard input"
    return os.path.basename(os.path.commonpath([os.path.abspath(file.name) for file in files]))


def _from_table(
    table: Joined, target: Any, groups: Any, spec: WindowSpec | None, include: list[str], require_label: bool
) -> Dataset:
    first_column = next(iter(table.columns))
    groups = None if groups is None else find_source(table, "groups", groups)
    unlabelled = not require_label and target is None and not {n.lower() for n in table.columns} & {*LABEL_NAMES}
    target = "" if unlabelled else choose_target(table, target, groups)
    if target == groups and target not in BY_PATH:
        raise OptionError(f"{target!r} cannot be both the label and the groups.")
    y = None if unlabelled else whole_if_possible(_labels(table, target))
    held = None if groups is None else whole_if_possible(_groups(table, groups))
    X, left_out = _features(table, first_column, include)
    if X.columns.empty:
        raise DataError(
            f"There are no features: apart from the label, {target!r}, no column is left. "
            + ("Put one back with --include." if left_out else "If the file has more, give --separator.")
        )
    data = Dataset(X, y, target, held, left_out=left_out)
    # Fixed windows need consecutive samples, so any skipped row ends one. A take survives a garbled line.
    within_file = {"@file": None, "@take": table.takes, None: table.rows - np.arange(len(X))}
    breaks = {whole: changes(len(X), table.file, within) for whole, within in within_file.items()}
    if spec is None:
        return replace(data, runs={whole: np.flatnonzero(np.r_[True, ends]) for whole, ends in breaks.items()})
    if y is None:
        return replace(windowed(replace(data, y=np.zeros(len(X))), spec, breaks[spec.whole]), y=None)
    return windowed(data, spec, breaks[spec.whole])


def _labels(table: Joined, target: str) -> NDArray[Any]:
    """Also drops the rows that have none."""
    if target in BY_PATH:
        return labels_by_path(table.files, target)[table.file]
    y = take_column(table, target)
    absent = pd.isna(y)
    if absent.all():
        raise DataError(f"The label column {target!r} is empty. Name another with --target.")
    if count := int(absent.sum()):
        first = table.place(int(absent.argmax()))
        which = (
            f"1 row that has no label: {first}" if count == 1 else f"{count:,} rows that have no label, from {first}"
        )
        notice(f"Dropped {which}.")
        table.keep(~absent)
    return y[~absent]


def _groups(table: Joined, source: str) -> NDArray[Any]:
    if source in BY_PATH:
        return groups_by_path(table.files, source)[table.file]
    groups = take_column(table, source)
    if (absent := pd.isna(groups)).any():
        raise DataError(f"Every row needs a group, but {source!r} is empty in {table.place(int(absent.argmax()))}.")
    return groups


def _features(table: Joined, first_column: str, include: list[str]) -> tuple[pd.DataFrame, dict[str, str]]:
    names = list(table.columns)
    included = {names[j] for j in find_columns("include", include, names)}
    same_file = np.diff(table.file) == 0
    features: dict[str, Values] = {}
    left_out = {}
    for name in names:
        values: Any = table.columns.pop(name)
        kind = None
        if name in table.nominal or values.dtype == object:
            cells = Cells(name, values, table.decimal, table.place)
            if (durations := as_durations(name, cells)) is not None:
                features[name] = durations
                continue
            if (kind := what_text_identifies(name, cells)) and name not in included:
                left_out[name] = kind
                continue
            values = cells.categories() if kind or name in table.nominal else cells.values()
        if isinstance(values, pd.Categorical):
            features[name] = as_seconds(name, values) if kind == TIMESTAMP else values
        elif name not in included and (kind := _number_kind(table, name, values, same_file, name == first_column)):
            left_out[name] = kind
        else:
            features[name] = np.require(values, requirements="W")
    if left_out:
        kinds = (f"{name!r} ({kind})" for name, kind in left_out.items())
        notice(f"Left out {listed(kinds, 8)}. --include COLUMN puts one back.")
    # One block makes a wide table quick to use; for a tall one, the copy would cost more than it saves.
    return pd.DataFrame(features, copy=len(features) > 100), left_out


def _number_kind(table: Joined, name: str, values: Any, same_file: NDArray[np.bool_], first: bool) -> str | None:
    # pandas and R write their row numbers first, in the only column without a name, and in any order.
    if first and table.unnamed == {name} and table.columns and (values == np.floor(abs(values))).all():
        return ROW_NUMBER
    return what_numbers_identify("" if name in table.unnamed else name, values, same_file, first)


def _from_libsvm(files: list[File], contents: list[bytes], target: Any, groups: Any) -> Dataset:
    with blaming(", ".join(file.name for file in files)):
        X, y, counts = read_libsvm(contents)
    if X.shape[0] * X.shape[1] <= DENSE_CELLS:
        X = pd.DataFrame(X.toarray(), columns=positional_names(X.shape[1]), copy=False)
    labels = labels_by_path(files, target).repeat(counts) if target in BY_PATH else whole_if_possible(y)
    return Dataset(X, labels, target or "label", groups_by_path(files, groups).repeat(counts) if groups else None)
