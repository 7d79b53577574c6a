"""Where the labels and the groups come from."""

import os
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import OptionError, notice
from ..support.text import quoted
from .cells import Cells
from .joined import Joined
from .sources import File
from .spelling import LABEL_NAMES, folded

BY_PATH = ("@file", "@folder")


def choose_target(table: Joined, wanted: str | int | None, groups: str | None) -> str:
    if wanted is not None:
        return find_source(table, "target", wanted)
    others = [name for name in table.columns if name != groups]
    spelt = {name: folded(name) for name in others if len(name) < 8}
    if named := [name for usual in LABEL_NAMES for name in spelt if spelt[name] == usual]:
        if len(named) > 1:
            notice(
                f"The label is {named[0]!r}, so {quoted(named[1:])} is ranked as a feature; see --target and --drop."
            )
        return named[0]
    if len(table.files) > 1:
        _doubt_file_names(table.files)
        return "@file"
    return (others or list(table.columns))[-1]


def find_source(table: Joined, option: str, wanted: str | int) -> str:
    return str(wanted).lower() if str(wanted).lower() in BY_PATH else table.find(option, wanted)


def _leading_decimal(file: File) -> str:
    match = re.match(r"-?\d+\.\d+(?=\.)", os.path.basename(file.name))
    return match[0] if match else ""


def _file_labels(files: list[File]) -> list[str]:
    """`1.5.csv` is class 1.5, unless all such names have long IDs, or each of their classes has several takes."""
    decimals = {number for file in files if (number := _leading_decimal(file))}
    takes = Counter(number.partition(".")[0] for number in decimals)
    are_ids = all(len(number.partition(".")[2]) > 2 for number in decimals) or (
        len({file.label for file in files}) > 1 and min(takes.values()) > 1
    )
    return [file.label if are_ids else _leading_decimal(file) or file.label for file in files]


def _merged_numbers(files: list[File], labels: list[str]) -> list[str]:
    numbers: dict[str, set[str]] = {}
    for file, label in zip(files, labels, strict=True):
        numbers.setdefault(label, set()).update({_leading_decimal(file)} - {""})
    return next((sorted(alike) for alike in numbers.values() if len(alike) > 1), [])


def _doubt_file_names(files: list[File]) -> None:
    labels = set(_file_labels(files))
    stems = {re.sub(r"[\W_]*\d*\)?$", "", label) for label in labels}
    if len({file.folder for file in files}) > 1 and (len(labels) == len(files) or len(stems) == 1 < len(labels)):
        notice("Each file's name is its label. If the folders name the classes, give --target @folder.")
    elif 1 < len(stems) < len(labels):
        notice(
            f"Each file's name is its label, up to the first dot, so {quoted(sorted(labels), 2)} are different "
            "classes. Name the takes of one class like walk.1.csv and walk.2.csv."
        )


def labels_by_path(files: list[File], source: str) -> NDArray[Any]:
    """One for each file."""
    if files[0].name == "-":
        raise OptionError(f"Standard input has no name for {source} to use.")
    names = _file_labels(files) if source == "@file" else [os.path.basename(file.folder) for file in files]
    if source == "@file" and (merged := _merged_numbers(files, names)):
        notice(f"{quoted(merged)} were taken for takes of one class. If they are classes, add a unit, as in 0.5Hz.csv.")
    usual: dict[str, str] = {}
    return np.array([usual.setdefault(folded(name) if len(name) > 2 else name, name) for name in names], dtype=object)


def groups_by_path(files: list[File], source: str) -> NDArray[Any]:
    """One for each file. Unlike labels, room1/tea.csv and room2/tea.csv differ."""
    paths = [os.path.abspath(file.name) if source == "@file" else file.folder for file in files]
    root = os.path.commonpath([os.path.dirname(path) for path in paths])
    return np.array([os.path.relpath(path, root).replace(os.sep, "/") for path in paths], dtype=object)


def take_column(table: Joined, name: str) -> NDArray[Any]:
    """Removes a column of labels or groups from the table, and reads it. A missing one is NaN."""
    column = table.columns.pop(name)
    if column.dtype != object:
        return column
    cells = Cells(name, column, table.decimal, table.place)
    too_long = any(len(text) > 15 and text.isdecimal() and float(text) >= 2**53 for text in map(str, cells.distinct))
    values = cells.categories() if too_long else cells.values(is_label=True)
    return np.asarray(values, dtype=object if isinstance(values, pd.Categorical) else np.float64)


def whole_if_possible(labels: NDArray[Any]) -> NDArray[Any]:
    """Class 1 should not be shown as 1.0."""
    if labels.dtype.kind == "f" and (abs(labels) <= 2**53).all() and (labels == np.floor(labels)).all():
        return labels.astype(np.int64)
    return labels
