"""What surrounds and separates the cells of a text file, judged by its first lines."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from statistics import mode

from ...errors import DataError
from ..decisions import Decision, Log
from ..dialect import Dialect
from ..spelling import is_number, likely_mark, tidy
from .heading import COLUMNS_JUDGED, Heading, find_heading

SEPARATORS = "\t;|, "

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_LOG_PREFIX = re.compile(
    r"(?m)^(?:\d\d:\d\d:\d\d[.:]\d{3} -?> ?"  # Arduino's monitor and PlatformIO
    r"|\[(?:[-\d/.]{8,10}[ T])?\d\d?:\d\d:\d\d[\d.,:]*\] (?! *[,;|])"  # terminal programs
    r"|[EWIDV] \([\d:.]+\) [^\s:]+: ?)+"  # ESP-IDF
)
_FRAMES = (
    re.compile(r"(?m)^(?:[(\[<{](?=.*[,;\t ])([^\n()\[\]<>{}]+)[)\]>}][,;]? *$|/\*(.*)\*/$|[>$!@*]+)"),
    re.compile(r"(?m)[*#!$&] *$"),
)
_NAME_WITH_UNIT = re.compile(r"[^\s,;|]+(?: [\[(][^\])]*[\])])?")


@dataclass
class Layout:
    separator: str
    decimal: str | None
    heading: Heading
    start: int
    """Lines above the data. A quoted cell may hold a line break, so they may be more than the rows."""
    header: tuple[int, str] | None
    """Its line, and its text."""
    is_log: bool
    marks: list[re.Pattern[str]]
    """What to remove from each line, but for what its groups match."""
    decisions: list[Decision]

    def unmarked(self, text: str) -> str:
        return _without(self.marks, without_log_marks(text) if self.is_log else text)

    def plain(self, text: str) -> str:
        """A board prints its header again after a reset, and joined files repeat theirs: that is a blank line."""
        text = self.unmarked(text).replace("\ufeff", "")
        if self.header and self.header[1] in text:
            return re.sub(f"(?m)^{re.escape(self.header[1])}$", "", text)
        return text

    def has_header_of(self, lines: list[str]) -> bool:
        return self.header is None or self.unmarked(lines[self.header[0]]) == self.header[1]


def without_log_marks(text: str) -> str:
    return _LOG_PREFIX.sub("", _COLOUR.sub("", text))


def _without(marks: list[re.Pattern[str]], text: str) -> str:
    for mark in marks:
        text = mark.sub(r"\1\2" if mark.groups else "", text)
    return text


def _share(mark: re.Pattern[str], lines: list[str]) -> float:
    lower = [line for line in lines[len(lines) // 2 :] if any(map(str.isalnum, line))]
    return sum(bool(mark.search(line)) for line in lower) / max(1, len(lower))


def _endings(separator: str) -> re.Pattern[str]:
    """Another separator at the end of a line ends a statement, or is a spreadsheet's padding."""
    others = ",;|".replace(separator, "")
    return re.compile(f"(?m)(?<![{others}])[{others}]++ *$")


def find_layout(raw: list[str], dialect: Dialect, is_log: bool) -> Layout | None:
    """None if the lines are blank."""
    log, lines = Log(), [without_log_marks(line) for line in raw]
    has_prefix = lines != raw
    marks = [frame for frame in _FRAMES if _share(frame, lines) > 0.9]
    lines = [_without(marks, line).replace("\0", "") for line in lines]
    separator = dialect.separator or _find_separator(lines)
    if _share(ending := _endings(separator), lines) > 0.2:
        marks.append(ending)
        lines = [ending.sub("", line) for line in lines]
    if has_prefix or marks:
        log.note("lines", "what starts or ends the lines, such as a log's time or brackets, is no part of a cell.")
    log.note("separator", f"the separator is {separator!r}.", "--separator")

    head = list(split_rows(lines, separator))
    rows, ends = [row for row, _ in head], [0, *(end for _, end in head)]
    if not any(cell.strip() for row in rows for cell in row):
        return None
    strict = not (is_log or has_prefix or separator == " ")
    heading = find_heading(rows, dialect.header, log, resplit=lambda i: _other_splits(lines[ends[i]]), strict=strict)
    body = rows[heading.start :]
    cells = (tidy(cell) for row in body[-40:] for cell in {*row[:COLUMNS_JUDGED], *row[-COLUMNS_JUDGED:]})
    # Between commas, a point is no mark of thousands; but in "1,717" the comma may be either.
    has_points = separator == "," and any("." in cell and is_number(cell) for row in body for cell in row)
    decimal = dialect.decimal or likely_mark(cells) or ("." if has_points else None)
    if decimal:
        log.note("decimal", f"the decimal mark is {decimal!r}.", "--decimal")
    header = None if heading.header is None else (ends[heading.header], lines[ends[heading.header]])
    return Layout(separator, decimal, heading, ends[heading.start], header, has_prefix, marks, log.entries)


def _other_splits(line: str) -> list[list[str]]:
    """A header that was typed by hand may not be separated as the rows are."""
    line = line.strip().removeprefix("#").strip()
    return [re.split(r"[,;|\t]", line), re.split(r"  +", line), _NAME_WITH_UNIT.findall(line)]


def split_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row, and the lines read so far."""
    if separator == " ":
        lines = (" ".join(line.split()).removeprefix("# ") for line in lines)
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield row, reader.line_num
    except csv.Error as error:
        raise DataError(f"a cell has over {csv.field_size_limit():,} characters, or an open quotation mark.") from error


def _find_separator(lines: list[str]) -> str:
    """Of those that set numbers apart, the one that gives the most rows the same width."""
    scores = {}
    for separator in (one for one in SEPARATORS if any(one in line for line in lines)):
        trimmed = _endings(separator).sub("", "\n".join(lines)).split("\n")
        with suppress(DataError):
            rows = [row for row, _ in split_rows(trimmed, separator) if any(row)]
            if any(any(row[1:]) for row in rows) and (width := mode(map(len, rows[len(rows) // 2 :]))) > 1:
                even = [row for row in rows if len(row) == width]
                numbers = sum(is_number(cell.strip()) for row in even[-5:] for cell in row[:COLUMNS_JUDGED])
                scores[separator] = (len(even), numbers)
    most_numbers = max((numbers for _, numbers in scores.values()), default=0)
    fit = [separator for separator, (_, numbers) in scores.items() if 2 * numbers >= most_numbers]
    return max(fit, key=scores.__getitem__, default=",")


def ends_unfinished(text: str, is_log: bool) -> bool:
    """For text with no last line end: whether its last cell is how a longer one above starts, whatever the digits.

    Editors also save tables so. Unless it is a log, no cell above may be as short."""
    lines = re.sub(r"\d", "0", text[-20_000:]).split("\n")
    *above, last = (re.split(r"[,;|\s:=]", line.rstrip())[-1].lstrip("-") for line in lines)
    is_word = not is_number(last)
    starts_longer = any(cell.startswith(last) and cell != last for cell in above[1:])
    unseen = last not in above and (is_word or len(above) > 10)
    return starts_longer and (unseen or (is_log and not is_word))
