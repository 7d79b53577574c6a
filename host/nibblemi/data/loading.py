"""Gathers the batches of all the files into one table."""

import json
import os
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..errors import DataError
from ..support.text import quoted
from .batch import Batch, Cells, Words
from .column import Store
from .decisions import Log
from .files import File, Limits, with_filename
from .formats import Formats
from .infer.file_names import refuse_file_per_sensor
from .infer.rows import blank_rows, padding_columns
from .spelling import readings, tidy
from .table import Table


def load(formats: Formats, store: Store) -> Table | None:
    """None if any of the files are LIBSVM, which `formats` then holds."""
    files = formats.files
    table, damage = Table(files, store, formats.log), _Damage()

    def log_of(file: int) -> Log:
        return formats.log.about(files[file].name)

    for batch in formats.batches():
        if missing := formats.dialect.missing:
            batch.columns = [_with_gaps(cells, missing, batch.decimal) for cells in batch.columns]
        padding = padding_columns(batch, log_of)
        damage.add(batch)
        table.add(batch, padding, blank_rows(batch, padding))
    if formats.libsvm:
        return None
    damage.report(table)
    table.close()
    _require_same_columns(table)
    return table


def _with_gaps(cells: Cells, missing: Sequence[str], decimal: str | None) -> Cells:
    """-200 also stands for -200.0 and -200,0."""

    def number(text: str, mark: str | None) -> float | None:
        values, _ = readings(text)
        return values.get(mark or ".", next(iter(values.values()), None))

    numbers = [value for text in missing if (value := number(text, ".")) is not None]
    if isinstance(cells, Words):
        return cells.without(lambda cell: tidy(cell) in missing or number(tidy(cell), decimal) in numbers)
    gaps = np.isin(cells, np.array(numbers, cells.dtype if cells.dtype.kind == "f" else float))
    return np.where(gaps, np.nan, cells) if gaps.any() else cells


class _Damage:
    """Counts each file's rows that are cut short or garbled."""

    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()
        self.first: dict[int, tuple[int, str]] = {}

    def add(self, batch: Batch) -> None:
        files, first, counts = np.unique(batch.files[batch.damaged], return_index=True, return_counts=True)
        for file, line, count in zip(files.tolist(), batch.lines[batch.damaged][first], counts, strict=True):
            self.counts[file] += count
            self.first.setdefault(file, (line, batch.fault))

    def report(self, table: Table) -> None:
        kept = table.file_rows()
        for file, count in self.counts.items():
            (line, fault), rows = self.first[file], count + kept[file]
            if count > max(3, rows // 5):
                raise DataError(
                    f"Cannot read {table.files[file].title}: {count:,} of its {rows:,} rows, from row {line:,}, {fault}"
                )
            which = f"row {line:,}, which is" if count == 1 else f"{count:,} rows, from row {line:,}, that are"
            table.log.about(table.files[file].name).warn("rows", f"dropped {which} cut short or garbled.")


def _require_same_columns(table: Table) -> None:
    (first, usual), *others = table.file_columns.items()
    filled = {name for name, column in table.columns.items() if not column.unfilled}
    for file, names in others:
        if names is not usual and (names ^ usual) & filled:
            refuse_file_per_sensor(table.files, columns_differ=True)
            sides = {"lacks": (usual - names) & filled, "adds": (names - usual) & filled}
            differences = " and ".join(f"{verb} {quoted(sorted(side))}" for verb, side in sides.items() if side)
            raise DataError(
                f"The files' columns differ: against {table.files[first].name}, {table.files[file].name} {differences}."
            )
    if not filled:
        raise DataError(f"Cannot read {table.files[0].title}: all of its cells are missing.")


def apply_label_lists(lists: list[File], files: list[File], limits: Limits, log: Log) -> None:
    """Edge Impulse's info.labels gives the class of each file, which may have been changed since it was named."""
    by_path = {os.path.normpath(file.name): file for file in files} if lists else {}
    for listing in lists:
        with with_filename(listing.name):
            try:
                entries = {one["path"]: one["label"] for one in json.loads(limits.content(listing))["files"]}
                kinds = {path: (label["type"], label.get("label")) for path, label in entries.items()}
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                raise DataError(f"it is not Edge Impulse's list of labels ({error}).") from error
            for path, (kind, label) in kinds.items():
                if file := by_path.get(os.path.normpath(os.path.join(os.path.dirname(listing.name), str(path)))):
                    if kind == "multi-label":
                        raise DataError(
                            f"{path} has several labels. Move it away, and give --labels file,label,start,end."
                        )
                    file.parts.update({"@file": tidy(label)} if label else {})
        log.about(listing.name).note(
            "label", "it gives the class of each file, in place of the file's name.", "--pattern"
        )
