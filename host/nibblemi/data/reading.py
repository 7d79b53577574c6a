"""`read`: from files to features, labels and groups."""

import os
import re
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..errors import DataError, OptionError, notice
from ..support.checks import require_choice, require_count
from .batched import MOST_VALUES_HELD, Batched
from .column import Store
from .dataset import Dataset
from .decisions import Log
from .dialect import Dialect
from .files import File, Limits, with_filename
from .formats import Formats
from .formats.libsvm import read_libsvm
from .infer.draft import Draft
from .infer.file_names import is_by_path, labels_by_path
from .infer.rules import RULES
from .infer.types import whole_if_possible
from .label_files import labels_from_tables
from .loading import apply_label_lists, load
from .pattern import Pattern
from .recording import Recording, spelt_out
from .sources import WORKBOOKS, Finder, Source, as_names
from .spelling import LABEL_NAMES, tidy
from .table import Table
from .windowed import windowed
from .windows import WindowSpec

in_batches: ContextVar[bool] = ContextVar("in_batches", default=False)
"""Set by a command that needs only codes. Large data then gives a `Batched` as X, and categoricals as y and groups."""


def read(
    source: Source | Iterable[Source],
    target: str | int | None = None,
    *,
    labels: Source | Iterable[Source] | None = None,
    pattern: str | None = None,
    groups: str | int | None = None,
    window: str | int | None = None,
    features: str | Iterable[str] | None = None,
    channels: int | None = None,
    include: str | Iterable[str] = (),
    missing: str | float | Iterable[str | float] = (),
    letter_case: Literal["merge", "keep"] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    classes: Iterable[object] = (),
) -> Dataset:
    """Read a file, several, a folder, a zip archive, `-` (standard input) or an example.

    Whatever is skipped, dropped or merged is told in a NibblemiWarning, and `Dataset.decisions` lists every guess.
    Where two readings are plausible, a DataError names the keyword that settles it.

    Args:
        target: The label: a column's name, its position from 1, `@file` or `@folder`. By default it is the column
            called label, class or target; else, with several files, each file's name; else the last column.
        labels: A file with a label for each row, or a table of `label,start,end` or of `file,label`.
        pattern: Only files whose path matches are read, as in `{group}/{label}{take:d}.csv`.
        groups: What folds hold out whole, given like `target`.
        window: `N`, `"N:STEP"`, `"@take"`, `"@file"` or `"@row"`: features are then statistics of windows.
        features: Families of window statistics, such as `"basic,spectrum"`, or `"all"`.
        channels: How many channels are interleaved in a row that holds a whole window.
        include: Columns to put back that were taken for IDs or timestamps.
        missing: Values that stand for a gap, such as -200; `"none"` if values that look so are real.
        letter_case: Whether words that differ only in letter case are merged or kept apart.
        encoding: Of text that is not UTF-8, UTF-16 or cp1252.
        separator: Between cells: a character, `"tab"` or `"space"`.
        decimal: The decimal mark, `"."` or `","`.
        header: Whether the table starts with the names of its columns.
        sheet: Of a workbook; by default the largest.
        classes: The labels to come, for a recording that may have none. The label is then a column that is called so
            or holds them, and else `y` is None.

    >>> read("example:digits").X.shape
    (1797, 64)
    """
    spec = _window_spec(window, features, channels)
    if letter_case is not None:
        require_choice("letter_case", letter_case, ("merge", "keep"))
    is_batched = in_batches.get() or spec is not None
    log, limits = Log(), Limits(is_batched)
    label_names = as_names(labels) if labels else []
    finder = Finder(log, None if pattern is None else Pattern(pattern), label_names)
    files = finder.find(as_names(source))
    apply_label_lists(finder.label_lists, files, limits, log)
    if sum([target is not None, bool(label_names), "label" in files[0].parts]) > 1:
        raise OptionError("Give the label in one way: with target, with labels, or with {label} in the pattern.")
    if sheet is not None and not any(file.suffix in WORKBOOKS for file in files):
        raise OptionError("sheet applies to a workbook, and the data has none.")
    target = "@label" if "label" in files[0].parts else target
    groups = "@group" if groups is None and "group" in files[0].parts else groups

    gaps = _gaps(missing)
    usual_labels = [*LABEL_NAMES, -1 if len(files) == 1 and not label_names else None]
    verbatim = [usual_labels if target is None else [target], [groups]]
    markers = [gap for gap in gaps if gap != "none"]
    dialect = Dialect(encoding, separator, decimal, header, sheet, markers, verbatim, channels is not None)
    formats = Formats(files, dialect, log, limits)
    # What comes out of an archive is never written to disk.
    may_spill = is_batched and not any(file.packed for file in files)
    if (table := load(formats, Store(may_spill))) is None:
        if spec or channels or label_names or gaps or include:
            raise OptionError("LIBSVM files take no window, labels, missing or include.")
        data = _from_libsvm(formats, target, groups, letter_case)
    else:
        lists = [_label_table(name, encoding, log, limits) for name in label_names]
        draft = Draft(
            table,
            asked_target=target,
            asked_groups=groups,
            include=[include] if isinstance(include, str) else list(include),
            labels=partial(labels_from_tables, lists, letter_case) if lists else None,
            letter_case=letter_case,
            classes=[tidy(name) for name in (classes.split(",") if isinstance(classes, str) else classes)],
            doubt_markers="none" not in gaps,
        )
        data = _from_table(draft, spec, channels, per_row=str(window).lower() == "@row")
    decisions = tuple(log.decisions())
    for decision in decisions:
        if decision.notice:
            notice(str(decision))
    return replace(data, name=_title(files), decisions=decisions)


def _window_spec(window: str | int | None, features: Any, channels: int | None) -> WindowSpec | None:
    if channels is not None:
        require_count("channels", channels)
    if window is None:
        if features is not None:
            raise OptionError("features are statistics of windows: also give a window.")
        return None
    if str(window).lower() != "@row":
        return WindowSpec.parse(window, features)
    if channels is None:
        raise OptionError("window @row needs channels: how many are interleaved in a row, such as --channels 3.")
    return WindowSpec.parse("@take", features)


def _gaps(missing: str | float | Iterable[str | float]) -> list[str]:
    """Text may list several, as in `-200,ERR`; but -9,9 is one number."""
    given = [missing] if isinstance(missing, str) or not isinstance(missing, Iterable) else missing
    return [part.strip() for one in given for part in re.split(r"(?<!\d),|,(?!\d\d?$)", str(one))]


def _title(files: list[File]) -> str:
    if files[0].name == "-":
        return "standard input"
    return os.path.basename(os.path.commonpath([os.path.abspath(file.name) for file in files]))


def _label_table(name: str, encoding: str | None, log: Log, limits: Limits) -> Table:
    """In a bare list of words, a header looks like a label. Only the number of rows can tell, so it is kept here."""

    def loaded(header: bool | None) -> Table:
        dialect = Dialect(encoding, header=header, verbatim=[[*LABEL_NAMES, -1]])
        if (table := load(Formats([File(name, name)], dialect, Log(), limits), Store(may_spill=False))) is None:
            raise DataError(f"Cannot read {name}: it is LIBSVM, and no list of labels.")
        return table

    if len((table := loaded(None)).columns) == 1:
        table = loaded(False)
    log.entries.extend(replace(entry, notice=entry.notice and entry.rule != "header") for entry in table.log.entries)
    table.log = log
    return table


def _from_table(draft: Draft, spec: WindowSpec | None, channels: int | None, per_row: bool) -> Dataset:
    for rule in RULES:
        rule(draft)
    table = draft.table
    recording = Recording(list(table.columns.values()), draft.y, draft.groups, table.runs())
    if channels is not None:
        recording = recording.unfolded(channels)
    if spec is None:
        data = _as_rows(recording, draft.target, table.log)
    else:
        if per_row:
            length = recording.rows // table.rows
            spec = replace(spec, length=length, step=length, whole=None)
        data = windowed(recording, spec, draft.target, table.log)
    files = dict(zip((file.name for file in table.files), table.file_rows().tolist(), strict=True))
    return replace(data, left_out=draft.left_out | data.left_out, files=files, grouped_by=draft.groups_from)


def _as_rows(recording: Recording, target: str, log: Log) -> Dataset:
    y, groups = recording.y, recording.groups
    if not in_batches.get() or y is None or recording.rows * len(recording.columns) <= MOST_VALUES_HELD:
        return Dataset(recording.whole_frame(), spelt_out(y), target, spelt_out(groups), runs=recording.runs)
    X = Batched(recording, y)
    log.note("size", f"The data is large, so its bins come from a seeded sample of about {X.sample_rows:,} rows.")
    labels, held = (None if one is None else pd.Categorical.from_codes(one.codes, one.distinct) for one in (y, groups))
    return Dataset(X, labels, target, held)


def _from_libsvm(
    formats: Formats, target: str | int | None, groups: str | int | None, letter_case: str | None
) -> Dataset:
    files, log = formats.files, formats.log
    if not all(one is None or is_by_path(one, files) for one in (None if target == "label" else target, groups)):
        raise OptionError("LIBSVM files have no columns to name as the label or the groups.")
    if len(formats.libsvm) < len(files):
        raise DataError("LIBSVM files go with no other format.")
    with with_filename(", ".join(file.title for file in files)):
        X, y, counts = read_libsvm(formats.libsvm, log)

    def by_path(source: Any, is_label: bool) -> Any:
        return np.array(labels_by_path(files, source, is_label, letter_case, log), object).repeat(counts)

    labels = by_path(target, True) if is_by_path(target, files) else whole_if_possible(y)
    rows = dict(zip((file.name for file in files), counts, strict=True))
    held = None if groups is None else by_path(groups, False)
    return Dataset(
        X, labels, str(target or "label"), held, files=rows, grouped_by=None if groups is None else str(groups)
    )
