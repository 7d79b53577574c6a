"""Where two readings are plausible and would give different rankings, these stop and name the flag that settles it."""

import re

import numpy as np

from ...errors import DataError
from ...support.text import quoted
from ..batch import Words
from ..spelling import words_in
from .draft import CATEGORIES, NUMBERS, Draft
from .file_names import doubt_file_names, refuse_file_per_sensor
from .identifiers import ID, TIMESTAMP
from .types import FEW_NUMBERS

_LABEL_WORDS = {"activity", "gesture", "category", "label", "labels", "class", "target"}
_SENSOR_WORDS = {"sensor", "entity", "channel", "variable", "topic", "field", "metric", "measurement", "parameter"}
_MARKER = re.compile(r"-[1-9]00+|-?999+(\.9+)?|-99(\.9+)?|-12[78]|-3276[78]|65535|-?214748364[78]|4294967295")


def doubt_long_form(draft: Draft) -> None:
    """One column says which sensor each row is from."""
    columns = {name: kind for name, kind in draft.kinds.items() if name != draft.groups_from}
    if not draft.label_is_guessed:
        columns.pop(draft.target, None)
    values = [name for name, kind in columns.items() if kind == NUMBERS]
    for name, kind in columns.items() if values else ():
        cells = draft.evidence[name]
        if kind not in (CATEGORIES, ID) or name in draft.included or not isinstance(cells, Words):
            continue
        sensors, has_clock = len(cells.distinct), TIMESTAMP in columns.values() and name != draft.target
        if not 1 < sensors <= len(cells) / 3:
            continue
        is_called_so = bool(_SENSOR_WORDS.intersection(words_in(name)))
        repeats, changes = cells.codes[sensors:] == cells.codes[:-sensors], np.diff(cells.codes) != 0
        take_turns = min(repeats.mean(), changes.mean()) > 0.9
        if (len(values) == 1 and (has_clock or is_called_so)) or (has_clock and take_turns):
            raise DataError(
                f"The table seems to be in long form: {name!r} says whether {values[0]!r} is of "
                f"{quoted(cells.distinct, 3)}. Pivot it to a column for each sensor, as pandas' pivot_table(index="
                f"TIME, columns={name!r}, values={values[0]!r}) does. If it is a feature, give --include {name}."
            )


def doubt_label(draft: Draft) -> None:
    files = draft.table.files
    if draft.target != "@file":
        refuse_file_per_sensor(files, columns_differ=False)
    if not draft.label_is_guessed:
        return
    if draft.kinds.get(draft.target) == TIMESTAMP:
        raise DataError(
            f"The last column, {draft.target!r}, is a timestamp and no label. Name the label with --target."
        )
    if draft.target != "@file":
        return
    names = [name for name, kind in draft.kinds.items() if kind in (NUMBERS, CATEGORIES) and name != draft.groups_from]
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
    for name, cells in draft.evidence.items() if draft.request.doubt_markers else ():
        if draft.kinds[name] != NUMBERS or isinstance(cells, Words) or name == draft.groups_from:
            continue
        for end in (np.fmin.reduce(cells), np.fmax.reduce(cells)):
            if _MARKER.fullmatch(text := f"{end:.10g}") and (count := np.count_nonzero(cells == end)) > 1:
                others = np.unique(cells[np.isfinite(cells) & (cells != end)]).astype(float)
                if len(others) > FEW_NUMBERS and abs(others - end).min() > np.ptp(others):
                    raise DataError(
                        f"In {name!r}, {count:,} cells are {text}, far from all other values ({others[0]:g} to "
                        f"{others[-1]:g}). If that marks a gap, give --missing={text}; if not, --missing none."
                    )
