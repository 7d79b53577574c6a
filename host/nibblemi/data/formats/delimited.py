"""CSV, TSV and serial-monitor logs."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DataError
from ..batch import Batch, Cells, Words, as_cells, is_absent
from ..decisions import Log
from ..dialect import Dialect
from ..files import File, with_filename
from ..infer.lines import Layout, ends_unfinished, find_layout, split_rows
from ..spelling import MISSING, folded, tidy
from .text import BLOCK_BYTES, first_lines

WIDE = 50
"""Given a type for one column, pandas works longer on each. From this many, converting cell by cell is quicker."""
COLUMN_BYTES = 40_000
"""Of text in a batch, for each column: with less, the work for each column outweighs that for its cells."""
MOST_BATCH_BYTES = 12 << 20

# Each row is parsed with a spare cell, which shows one that is too long. These lines also use it to say what they are.
_NEXT_PIECE, _GARBLED = "\x1c!", "\x15!"
_LOST_BYTES = re.compile(r"(?m)^(?=.*(?:\0\0|\d\0\d)).*[^\0\n].*$")
_FIGURES = re.compile(r" *[-+]?\d[\d.]*(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class _Piece:
    """Rows of one file."""

    file: int
    text: str
    is_log: bool


class Delimited:
    """A call of pandas costs as much as a thousand rows, so small files that look alike are parsed together."""

    def __init__(self, files: list[File]) -> None:
        self._files = files
        self._layouts: dict[tuple[str, bool], Layout] = {}
        self._start = 0
        self._next_row: dict[int, int] = {}
        self._waiting: list[tuple[Layout, Dialect, list[_Piece]]] = []
        self._size = 0

    def knows(self, text: str) -> Layout | None:
        """The layout of an earlier file that starts the same, but for its numbers."""
        lines = first_lines(text, self._start + 2)
        layout = self._layouts.get(_outline(lines))
        return layout if layout and layout.has_header_of(lines) else None

    def add(self, file: int, blocks: Iterable[str], dialect: Dialect, log: Log, is_log: bool) -> Iterator[None]:
        """Yields after each block, when `parsed` may have a batch."""
        blocks = iter(blocks)
        first = next(blocks)
        if (layout := self.knows(first)) is None:
            lines = first_lines(first)
            if (layout := find_layout(lines, dialect, is_log)) is None:
                return
            self._start = layout.start
            if len(lines) > layout.start + 1:
                self._layouts[_outline(lines[: layout.start + 2])] = layout
        log.repeat(layout.decisions)
        self._next_row[file] = layout.heading.start + 1
        for block in chain(["".join(first.split("\n", layout.start)[layout.start :])], blocks):
            piece = _Piece(file, _marked(layout.plain(block), layout, is_log), is_log or layout.is_log)
            if piece.text:
                self._wait(piece, layout, dialect)
                yield None

    def _wait(self, piece: _Piece, layout: Layout, dialect: Dialect) -> None:
        # An open quotation mark would swallow the next file.
        if not self._waiting or not _parse_alike(self._waiting[-1][0], layout) or _is_open(self._waiting[-1][2][-1]):
            self._waiting.append((layout, dialect, []))
            self._size = 0
        self._waiting[-1][2].append(piece)
        self._size += len(piece.text)

    def parsed(self, everything: bool) -> Iterator[Batch]:
        while self._waiting:
            layout, dialect, pieces = self._waiting[0]
            enough = min(max(BLOCK_BYTES // 2, COLUMN_BYTES * layout.heading.width), MOST_BATCH_BYTES)
            if not everything and len(self._waiting) == 1 and self._size < enough:
                return
            del self._waiting[0]
            yield self._parse(layout, dialect, pieces)

    def _parse(self, layout: Layout, dialect: Dialect, pieces: list[_Piece]) -> Batch:
        heading, separator = layout.heading, layout.separator
        count = len(heading.names)
        body = f"{_signal(layout, _NEXT_PIECE)}\n".join(piece.text for piece in pieces)
        # In 1.250;2.100 the point may part thousands, which only the whole column can tell.
        in_doubt = layout.decimal is None and separator == ";" and "." in body
        as_text = list(range(count)) if in_doubt else _verbatim_columns(heading.names, heading.width, dialect)
        with with_filename(self._files[pieces[-1].file].title):
            *columns, last = _parse_cells(body, separator, count + 1, layout.decimal, as_text)
            spare = Words.of(last)
            batch = Batch.of(heading.names, columns, decimal=layout.decimal, unfilled=heading.unfilled)
            short = _short_rows(is_absent(batch.columns[heading.width - 1]), body, separator, heading.width)
            between = spare.lookup(spare.distinct == _NEXT_PIECE, False)
            if between.sum() != len(pieces) - 1:
                raise DataError("its quotation marks do not pair up.")

        piece = np.cumsum(between)
        starts = [0, *(np.flatnonzero(between) + 1).tolist(), len(between) + 1]
        for one, (start, stop) in zip(pieces, pairwise(starts), strict=True):
            batch.lines[start:stop] += self._next_row[one.file] - start - 1
            self._next_row[one.file] += stop - 1 - start
        batch.files = np.array([one.file for one in pieces])[piece]
        batch.damaged = short | ~is_absent(spare)
        batch.fault = f"do not have {heading.width:,} cells. Give each row a cell for each column, or give --separator."
        too_long = spare.lookup(spare.distinct != _GARBLED, False) & ~between
        too_long &= ~np.array([one.is_log for one in pieces])[piece]  # In a log, it is a garbled line.
        if too_long.any():
            row = too_long.argmax()
            raise DataError(
                f"Cannot read {self._files[batch.files[row]].title}: row {batch.lines[row]:,} has more cells than the "
                f"{count:,} columns of the table. Put quotation marks around a cell that holds {separator!r}, or give "
                "--separator."
            )
        if len(pieces) > 1:
            batch.columns = [cells[~between] for cells in batch.columns]
            batch.files, batch.lines, batch.damaged = (of[~between] for of in (batch.files, batch.lines, batch.damaged))
        return batch


def _outline(lines: list[str]) -> tuple[str, bool]:
    text = "\n".join(lines)
    return _FIGURES.sub("0", text), "." in text


def _parse_alike(one: Layout, other: Layout) -> bool:
    def settings(layout: Layout) -> tuple[Any, ...]:
        return layout.separator, layout.decimal, layout.heading.names, layout.heading.width, layout.heading.unfilled

    return one is other or settings(one) == settings(other)


def _is_open(piece: _Piece) -> bool:
    return '"' in piece.text and piece.text.count('"') % 2 == 1


def _signal(layout: Layout, word: str) -> str:
    return f"0{layout.separator}" * len(layout.heading.names) + word


def _marked(text: str, layout: Layout, is_log: bool) -> str:
    """Ends in a line end, and has a signal in place of each line that a power cut or the end of a capture spoilt."""
    if "\0" in text:
        # One NUL, or some on most lines, is the end of a C string that was sent with it.
        if 2 * len(_LOST_BYTES.findall(text)) < text.count("\n"):
            text = _LOST_BYTES.sub(_signal(layout, _GARBLED), text)
        text = text.replace("\0", "")
    if not text or text.endswith("\n"):
        return text
    if ends_unfinished(text, is_log or layout.is_log):
        return text[: text.rfind("\n") + 1] + _signal(layout, _GARBLED) + "\n"
    return text + "\n"


def _verbatim_columns(names: list[str], width: int, dialect: Dialect) -> list[int]:
    places = {str(position): j for j in range(width) for position in (j + 1, j - width, f"column{j + 1}")}
    places |= {folded(name): j for j, name in enumerate(names)}
    tried = ([folded(tidy(name)) for name in wanted if name is not None] for wanted in dialect.verbatim)
    found = ([places[name] for name in wanted if name in places] for wanted in tried)
    return [columns[0] for columns in found if columns]


def _parse_cells(body: str, separator: str, count: int, decimal: str | None, as_text: list[int]) -> list[Cells]:
    """A row for each line, blank or not. The columns `as_text` are not converted."""
    if count < WIDE:
        unconverted: dict[str, Any] = {"dtype": dict.fromkeys(as_text, str)}
    else:
        unconverted = {"converters": dict.fromkeys(as_text, lambda cell: np.nan if cell in MISSING else cell)}
    frame = parse_csv(
        f"{separator.join(map(str, range(count)))}\n{body}",  # pandas takes the width from the first line.
        sep=r"\s+" if separator == " " else separator,
        decimal=decimal or ".",
        usecols=lambda name: True,  # With usecols, pandas cuts a long row instead of failing.
        index_col=False,
        **unconverted,
    )
    frame.columns = pd.RangeIndex(count)  # Columns are quicker to take by number than by name.
    return [as_cells(column) for _, column in frame.items()]  # Thousands of Series would busy the garbage collector.


def parse_csv(text: str, **settings: Any) -> pd.DataFrame:
    settings |= {"na_values": MISSING, "keep_default_na": False, "skip_blank_lines": False}
    settings["skipinitialspace"] = " " in text  # It takes pandas off its fastest path.
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.ParserWarning):
            return pd.read_csv(io.BytesIO(text.encode(errors="replace")), low_memory=False, **settings)
    except pd.errors.ParserError as error:
        if "inside string" in str(error):
            raise DataError("a quotation mark opens a cell and is never closed.") from error
        raise DataError(f"its rows do not form a table ({str(error).strip()}).") from error
    except OverflowError as error:
        raise DataError("it holds a number that is too large.") from error


def _short_rows(ends_missing: NDArray[np.bool_], body: str, separator: str, width: int) -> NDArray[np.bool_]:
    """pandas pads a short row, but which cells it lacks cannot be known. So those that may be short are split again."""
    short = np.zeros(len(ends_missing), bool)
    if ends_missing.any():
        lines = body.split("\n")[:-1]
        if len(lines) == len(short):
            rows = split_rows(compress(lines, ends_missing), separator)
        else:
            rows = compress(split_rows(lines, separator), ends_missing)
        found = [len(row) < width and any(map(str.isalnum, "".join(row))) for row, _ in rows]
        if len(found) != ends_missing.sum():
            raise DataError("its quotation marks do not pair up.")
        short[ends_missing] = found
    return short
