"""Row numbers, IDs and timestamps: on ordered data they would be picked first, and tell a sensor nothing."""

import re

import numpy as np
from numpy.typing import NDArray

from ..batch import Words
from ..spelling import duration, is_missing_number, is_moment, is_number, tidy, words_in
from .draft import DURATIONS, EVEN, ID, NUMBERS, ROW_NUMBER, TIMESTAMP
from .types import are_numbers

# These also name real things (an index finger, nitric oxide, a reaction time), so the values must agree.
_COUNT_WORDS = {"index", "idx", "row", "no", "nr", "num", "number", "#", "seq", "sequence", "serial"}
_COUNT_WORDS |= {"sample", "frame", "packet", "record", "counter", "obs"}
_CLOCK_WORDS = {"time", "date", "datetime", "millis", "micros", "ms", "us", "sec", "secs", "seconds", "elapsed", "ts"}
_CLOCK_WORDS |= {"uptime", "epoch", "unix", "utc", "tick", "ticks", "clock", "zeit", "datum", "temps", "tiempo"}
_CLOCK_WORDS |= {"fecha", "tempo", "tijd", "tid", "aika", "czas", "cas", "zaman", "waktu"}
_ID_WORDS = {"id", "uid", "uuid", "guid", "rowid"}
_FLAG_WORDS = {"has", "have", "is", "with", "without", "needs", "valid", "missing"}

SERIAL_DAYS = (36_526, 54_789)
"""The years 2000 to 2050, as a spreadsheet numbers their days."""
ENOUGH_ROWS = 12
"""In fewer rows, a measurement may rise steadily by chance."""


def _is_called_id(words: list[str]) -> bool:
    if not words or words[0] in _FLAG_WORDS:
        return False
    return words[-1] in _ID_WORDS or (words[0] == "id" and len(words[-1]) > 2)


def kind_of_text(name: str, cells: Words) -> str | None:
    """None for categories and for numbers. A sample decides: reading a million timestamps would take seconds."""
    sample = [tidy(cell) for cell in cells.sample(50)]
    sample = [text for text in sample if not is_missing_number(text)]
    if not sample or 2 * sum(map(is_number, sample)) > len(sample):
        return None
    words = words_in(name)
    like_durations = 2 * sum(duration(text) is not None for text in sample) > len(sample)
    if like_durations and "timestamp" not in "".join(words) and _are_durations(cells):
        return DURATIONS
    if sum(map(is_moment, sample)) >= 0.9 * len(sample):
        return TIMESTAMP
    present = np.count_nonzero(cells.codes >= 0)
    return ID if _is_called_id(words) or (present >= ENOUGH_ROWS and len(cells.distinct) >= 0.9 * present) else None


def _are_durations(cells: Words) -> bool:
    """Unlike a clock, durations go up and down, and the shortest is under a few hours."""
    texts = [tidy(cell) for cell in cells.distinct]
    values = np.array([duration(text) for text in texts], float)
    strays = [i for i, text in enumerate(texts) if np.isnan(values[i]) and not is_missing_number(text)]
    seconds = cells.lookup(values)
    steps = np.diff(seconds[~np.isnan(seconds)])
    is_unordered = min((steps > 0).sum(), (steps < 0).sum()) > len(steps) / 5
    return bool(is_unordered and np.nanmin(values) < 4 * 3600 and are_numbers(cells, values, strays))


def kind_of_numbers(name: str, values: NDArray[np.float64], files: NDArray[np.int64], first: bool) -> str:
    """`name` is empty if the file gives none; `files` has each row's file."""
    words = words_in(name)
    if "timestamp" in "".join(words):
        return TIMESTAMP
    if re.fullmatch(r"Unnamed: 0(\.\d)?", name):
        return ROW_NUMBER
    called_id = _is_called_id(words)
    called_count = bool(words) and (words[-1] in _COUNT_WORDS or name in ("n", "i"))
    called_clock = bool(_CLOCK_WORDS.intersection(words)) or bool(re.match(r"t($|[ _(\[])", name))
    called_x = bool(re.fullmatch(r"X_Value(_\d+)?", name))  # LabVIEW's clock, or an accelerometer's axis
    start = values[:8][files[:8] == files[0]].tolist()
    if not (called_id or called_count or called_clock or called_x or sorted(start) in (start, start[::-1])):
        return NUMBERS  # A quick way out for nearly all columns.

    finite = np.isfinite(values)
    values = values[finite]
    if not len(steps := np.diff(values)[np.diff(files[finite]) == 0]):
        return NUMBERS
    if np.median(steps) < 0 or (steps <= 0).all():
        steps = -steps
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    whole = bool((values == np.floor(abs(values))).all())
    if called_id and whole:
        return ID
    if called_x and rises >= 3 * falls:  # It may start again with each segment.
        return TIMESTAMP
    if called_clock and (rises > max(min(5, len(steps) / 2), 8 * falls) or ("date" in words and values.min() > 20_000)):
        return TIMESTAMP
    if called_count and whole and (rises > max(0.8 * len(steps), 8 * falls, 1) or _is_shuffled_count(values)):
        return ROW_NUMBER
    if falls or not rises or len(steps) + 1 < ENOUGH_ROWS:
        return NUMBERS
    return _kind_by_order(steps, values, whole, first, bool(name))


def _is_shuffled_count(values: NDArray[np.float64]) -> bool:
    return len(values) >= ENOUGH_ROWS and np.ptp(values) + 1 == len(values) == len(np.unique(values))


def _kind_by_order(
    steps: NDArray[np.float64], values: NDArray[np.float64], whole: bool, first: bool, named: bool
) -> str:
    """The name says nothing. A table may be sorted by a real feature, so rising is not enough."""
    is_unix_time = any(scale * 1e9 < values.min() and values.max() < scale * 2.2e9 for scale in (1, 1e3, 1e6, 1e9))
    if is_unix_time or (first and not whole and SERIAL_DAYS[0] < values.min() and values.max() < SERIAL_DAYS[1]):
        return TIMESTAMP
    if not steps.all():
        return NUMBERS
    if whole and (steps == 1).mean() >= 0.8:
        return ROW_NUMBER
    even = (abs(steps / np.median(steps) - 1) <= 0.25).mean() >= 0.9
    if first and not named and (whole or even):
        return TIMESTAMP
    return EVEN if first and whole and even else NUMBERS
