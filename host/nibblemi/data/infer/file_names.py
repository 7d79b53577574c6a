"""The classes that files' names stand for."""

import os
import re
from collections import Counter

from ...errors import DataError, OptionError
from ...support.text import quoted
from ..decisions import Log
from ..files import File
from ..spelling import tidy, words_in
from .types import usual_spellings

_SENSOR = re.compile(r"acc(el\w*)?|gyr\w*|mag(net\w*)?|baro\w*|gravity|orientation")


def _stem(file: File) -> str:
    """The name up to the first dot, as Edge Impulse saves `label.id.csv`; but `0.5Hz` is one word."""
    name = os.path.basename(file.path)
    return tidy(re.split(r"(?<!\d)\.|\.(?!\d+ ?(?:[%°]|[^\W\d_]{1,5}(?![^\W_])))", name)[0])


def file_labels(files: list[File], log: Log) -> list[str]:
    """`1.5.csv` is class 1.5, unless all such names have long IDs, or each of their classes has several takes."""
    stems = [file.parts.get("@file") or _stem(file) for file in files]
    numbers = [match[0] if (match := re.match(r"-?\d+\.\d+(?=\.)", os.path.basename(f.path))) else "" for f in files]
    decimals = sorted(set(numbers) - {""})
    takes = Counter(number.partition(".")[0] for number in decimals)
    long_ids = all(len(number.partition(".")[2]) > 2 for number in decimals)
    if not (long_ids or (len(set(stems)) > 1 and min(takes.values()) > 1)):
        return [number or stem for number, stem in zip(numbers, stems, strict=True)]
    if shared := [whole for whole, count in takes.items() if count > 1]:
        merged = quoted(number for number in decimals if number.startswith(f"{shared[0]}."))
        log.warn("label", f"{merged} were taken for takes of one class.", "--pattern '{label}.csv'")
    return stems


def doubt_file_names(files: list[File]) -> None:
    """Names that count up, as open1 and open2 do, may be takes. B007 and B014 do not count up."""
    labels = sorted(set(file_labels(files, Log())))
    counts: dict[str, set[int | None]] = {}
    for label in labels:
        match = re.fullmatch(r"(.*?)[\W_]*(\d{1,9})\)?", label)
        counts.setdefault(match[1] if match else label, set()).add(int(match[2]) if match else None)
    counting = [stem for stem, numbers in counts.items() if len(numbers & {None, 0, 1, 2}) > 1]
    folders = len({file.folder for file in files})
    if folders > 1 and (folders < len(files) == len(labels) or (counting and len(counts) == 1)):
        raise DataError(
            f"The label may be each file's name, such as {quoted(labels, 2)}, or its folder's. Give --target @folder, "
            "--target @file, or a --pattern such as '*/{label}{take:d}.csv'."
        )
    # Sessions that each hold off_0, low_0 and low_1 list the same classes: takes would be as many for each.
    is_list_of_classes = (
        len(files) == folders * len(labels) > len(labels) and len(set(map(frozenset, counts.values()))) > 1
    )
    if any(counting) and len(counts) > 1 and not is_list_of_classes:
        takes = [label for label in labels if label.startswith(max(counting))]
        raise DataError(
            f"Files such as {quoted(takes[:2])} may be takes of one class, or a class each. Give a --pattern such as "
            "'{label}{take:d}.csv', or --target @file."
        )


def refuse_file_per_sensor(files: list[File], columns_differ: bool) -> None:
    """Every folder has files of the same names, which name sensors or have different columns."""
    folders: dict[str, set[str]] = {}
    for file in files:
        folders.setdefault(file.folder, set()).add(os.path.basename(file.path))
    names = sorted(set.intersection(*folders.values()))
    sensors = {word[:3] for name in names for word in words_in(name) if _SENSOR.fullmatch(word)}
    if len(folders) > 1 and len(names) > 1 and (columns_differ or len(sensors) > 1):
        raise DataError(
            f"There is a file for each sensor: {quoted(names)}. Rank one sensor with --pattern '**/{names[0]}', or "
            "join each folder's files on their clock into one file, as pandas.merge_asof does."
        )


def is_by_path(source: object, files: list[File]) -> bool:
    return source in ("@file", "@folder") or (str(source).startswith("@") and str(source)[1:] in files[0].parts)


def labels_by_path(files: list[File], source: str, is_label: bool, letter_case: str | None, log: Log) -> list[str]:
    """One for each file. As groups, room1/tea.csv and room2/tea.csv differ; as labels, they do not."""
    if source not in ("@file", "@folder"):
        names = [tidy(file.parts[source[1:]]) for file in files]
    elif not is_label:
        paths = [os.path.abspath(file.path) if source == "@file" else file.folder for file in files]
        root = os.path.commonpath([os.path.dirname(path) for path in paths])
        return [os.path.relpath(path, root).replace(os.sep, "/") for path in paths]
    elif files[0].name == "-":
        raise OptionError(f"Standard input has no name for {source} to use.")
    else:
        names = file_labels(files, log) if source == "@file" else [os.path.basename(file.folder) for file in files]
    usual = usual_spellings(log, source, [(name, 1) for name in dict.fromkeys(names)], letter_case)
    return [usual[name] for name in names]
