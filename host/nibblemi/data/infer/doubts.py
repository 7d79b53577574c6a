"""Where two readings are plausible and would give different rankings, these stop and name the flag that settles it."""

import re

import numpy as np

from ...errors import DataError
from ...support.text import quoted
from ..batch import Words
from ..spelling import words_in
from .draft import CATEGORIES, EVEN, ID, NUMBERS, TIMESTAMP, Draft
from .file_names import doubt_file_names, refuse_file_per_sensor
from .types import FEW_NUMBERS

_LABEL_WORDS = {"activity", "gesture", "category", "label", "labels", "class", "target"}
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


def doubt_label(draft: Draft) -> None:
    files, target = draft.table.files, draft.target
    if target != "@file":
        refuse_file_per_sensor(files, columns_differ=False)
    if draft.label_is_guessed and draft.kinds.get(target) == TIMESTAMP:
        raise DataError(f"The last column, {target!r}, is a timestamp and no label. Name the label with --target.")
    if not draft.label_is_guessed or target != "@file":
        return
    names = draft.columns_of(NUMBERS, EVEN, CATEGORIES)
    for name in names:
        is_called_so = bool(_LABEL_WORDS.intersection(words_in(name)))
        if name not in draft.included and (is_called_so or name in (names[0], names[-1])):
            cells = Words.of(draft.evidence[name])
            in_runs = np.count_nonzero(np.diff(cells.codes)) < len(cells) / 10
            counts_classes = name == names[-1] and in_runs and set(cells.distinct) <= set(range(-1, FEW_NUMBERS))
            few = 1 < len(cells.distinct) <= len(cells) / 4
            if few and (is_called_so or counts_classes or draft.kinds[name] == CATEGORIES):
                raise DataError(
                    f"The label may be each file's name or the column {name!r}. Give --target @file or --target {name}."
                )
    if draft.groups_from != "@folder" and not any(file.parts for file in files):
        doubt_file_names(files)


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
