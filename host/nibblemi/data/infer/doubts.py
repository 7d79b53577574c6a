"""Where two readings are plausible and would give different rankings, these stop and name the flag that settles it."""

import re
from collections.abc import Iterator

import numpy as np

from ...errors import DataError
from ...support.text import quoted
from ..batch import Words, is_absent
from ..spelling import tidy, words_in
from .draft import CATEGORIES, EVEN, ID, NUMBERS, TIMESTAMP, Draft
from .file_names import doubt_file_names, refuse_file_per_sensor
from .types import FEW_NUMBERS

MOST_SWITCHES = 3

LABEL_WORDS = {"activity", "gesture", "category", "label", "labels", "class", "target"}
_SENSOR_WORDS = {"sensor", "entity", "channel", "variable", "topic", "field", "metric", "measurement", "parameter"}
_MARKER = re.compile(r"-[1-9]00+|-?999+(\.9+)?|-99(\.9+)?|-12[78]|-3276[78]|65535|-?214748364[78]|4294967295")


def doubt_long_form(draft: Draft) -> None:
    """One column says which sensor each row is from."""
    label = None if draft.label_is_guessed else draft.target
    values = [name for name in draft.columns_of(NUMBERS, EVEN) if name != label]
    has_clock = any(name != label for name in draft.columns_of(TIMESTAMP))
    for name in draft.columns_of(CATEGORIES, ID) if values else ():
        cells = draft.evidence[name]
        if name in (label, *draft.included) or not isinstance(cells, Words):
            continue
        if not 1 < (sensors := len(cells.distinct)) <= len(cells) / 3:
            continue
        repeats, changes = cells.codes[sensors:] == cells.codes[:-sensors], np.diff(cells.codes) != 0
        take_turns = min(repeats.mean(), changes.mean()) > 0.9
        is_called_so = _SENSOR_WORDS.intersection(words_in(name))
        is_timed = has_clock and name != draft.target
        if (is_timed and take_turns) or (len(values) == 1 and (is_timed or is_called_so)):
            raise DataError(
                f"The table seems to be in long form: {name!r} says whether {values[0]!r} is of "
                f"{quoted(cells.distinct, 3)}. Pivot it to a column for each sensor, as pandas' pivot_table(index="
                f"TIME, columns={name!r}, values={values[0]!r}) does. If it is a feature, give --include {name}."
            )


def is_called_label(name: str) -> bool:
    return bool(LABEL_WORDS.intersection(words_in(name)))


def label_like(draft: Draft) -> Iterator[str]:
    """Features with few values that are called like a label, or are words at either end, or class numbers in runs."""
    names = draft.columns_of(NUMBERS, EVEN, CATEGORIES)
    for name in names:
        if name not in (draft.target, *draft.included) and (is_called_label(name) or name in (names[0], names[-1])):
            cells = Words.of(draft.evidence[name])
            in_runs = np.count_nonzero(np.diff(cells.codes)) < len(cells) / 10
            counts_classes = name == names[-1] and in_runs and set(cells.distinct) <= set(range(-1, FEW_NUMBERS))
            few = 1 < len(cells.distinct) <= len(cells) / 4
            if few and (is_called_label(name) or counts_classes or draft.kinds[name] == CATEGORIES):
                yield name


def doubt_label(draft: Draft) -> None:
    files, target = draft.table.files, draft.target
    if target != "@file":
        refuse_file_per_sensor(files, columns_differ=False)
    if draft.label_is_guessed and draft.kinds.get(target) == TIMESTAMP:
        raise DataError(f"The last column, {target!r}, is a timestamp and no label. Name the label with --target.")
    if draft.label_is_guessed and target != "@file" and is_absent(draft.evidence[target]).mean() > 0.5:
        raise DataError(f"The last column, {target!r}, is mostly empty, as notes are. Name the label with --target.")
    if draft.label_is_guessed and target == "@file":
        if name := next(label_like(draft), None):
            raise DataError(
                f"The label may be each file's name or the column {name!r}. Give --target @file or --target {name}."
            )
        if draft.groups_from != "@folder" and not any(file.parts for file in files):
            doubt_file_names(files)


def doubt_no_label(draft: Draft) -> None:
    """The classes are listed, and no column holds their names. One may hold them as numbers, or as other words."""
    if draft.target:
        return

    def fits(name: str) -> bool:
        values = Words.of(draft.evidence[name]).distinct
        if draft.kinds[name] == CATEGORIES:
            return len(values) <= len(draft.classes)
        if len(values) == 1:  # A recording of one class, or a sensor that never moved.
            return tidy(values[0]) in ("0", "1", *draft.classes)
        return 1 < len(values) <= len(draft.classes) and all(value.is_integer() for value in values)

    names = draft.columns_of(NUMBERS, CATEGORIES)
    fitting = list(filter(fits, names)) if len(names) > 1 else []
    # Among many switches, only one at either end stands out.
    suspects = [name for name in fitting if len(fitting) <= MOST_SWITCHES or name in (names[0], names[-1])]
    if doubted := [name for name in dict.fromkeys([*label_like(draft), *suspects[::-1]]) if name not in draft.included]:
        raise DataError(
            f"No column names the classes, but {quoted(doubted)} may stand for them. If it is the label, give --target "
            f"{doubted[0]}, and its values as --classes. If it is a sensor, give --include {','.join(doubted)}."
        )


def doubt_markers(draft: Draft) -> None:
    """A value such as -200 or 9999, repeated and far from all the others, is how some loggers write a gap."""
    for name in draft.columns_of(NUMBERS) if draft.doubt_markers else ():
        cells = np.asarray(draft.evidence[name])
        for end in (np.fmin.reduce(cells), np.fmax.reduce(cells)):
            if _MARKER.fullmatch(text := f"{end:.10g}") and (count := np.count_nonzero(cells == end)) > 1:
                others = np.unique(cells[np.isfinite(cells) & (cells != end)]).astype(float)
                if len(others) > FEW_NUMBERS and abs(others - end).min() > np.ptp(others):
                    raise DataError(
                        f"In {name!r}, {count:,} cells are {text}, far from all other values ({others[0]:g} to "
                        f"{others[-1]:g}). If that marks a gap, give --missing={text}; if not, --missing none."
                    )
