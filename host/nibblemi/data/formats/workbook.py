"""Excel and OpenDocument workbooks."""

import io
import re
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from ...errors import DataError, OptionError
from ..batch import Batch, cells_of
from ..decisions import Log
from ..dialect import Dialect
from ..files import open_zip
from ..infer.heading import HEAD_ROWS, find_heading
from ..spelling import folded, likely_mark, tidy

MOST_EMPTY_CELLS = 3_000_000
"""calamine holds every cell of the rectangle around a sheet's values, so one stray value can take gigabytes."""

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)><(?!/)')


def read_workbook(content: bytes, dialect: Dialect, log: Log) -> Batch:
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

    try:
        if content.startswith(b"PK"):
            with open_zip(io.BytesIO(content), "workbook") as archive:
                _refuse_stray_cells(archive, dialect.sheet)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [name for name in book.sheet_names if _is_wanted(name, dialect.sheet)]
        if not names:
            raise OptionError(f"There is no sheet {dialect.sheet!r}. The sheets are {', '.join(book.sheet_names)}.")
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        rows = sheet.to_python()
        if any("" in row for row in rows):
            with suppress(MergedCellsNotSupported):  # in .ods
                ranges = book.get_sheet_by_name(sheet.name, load_merged_cells=True).merged_cell_ranges
                _fill_merged_cells(rows, ranges or [], sheet.start or (0, 0))
    except (CalamineError, BadZipFile, ZlibError, ElementTree.ParseError, KeyError) as error:
        raise DataError(f"it is not a readable workbook ({error}).") from error
    log.note(
        "sheet", f"read its largest sheet, {sheet.name!r}; --sheet chooses another.", "--sheet", notice=len(names) > 1
    )
    top = (sheet.start or (0, 0))[0]
    heading = find_heading([[tidy(cell) for cell in row] for row in rows[:HEAD_ROWS]], dialect.header, log, top)
    body = rows[heading.start :]
    if heading.header is not None:
        body = [[""] * len(row) if row == rows[heading.header] else row for row in body]
    columns = [cells_of([None if row[j] == "" else row[j] for row in body]) for j in range(len(heading.names))]
    # Only numbers stored as text show how their writer spells them.
    spelt = [tidy(cell) for row in body[:HEAD_ROWS] for cell in row[:100] if isinstance(cell, str)]
    decimal = dialect.decimal or likely_mark(spelt)
    return Batch.of(heading.names, columns, top + heading.start + 1, decimal=decimal, unfilled=heading.unfilled)


def _is_wanted(name: str, sheet: str | None) -> bool:
    return sheet is None or folded(name) == folded(sheet)


def _refuse_stray_cells(archive: ZipFile, sheet: str | None) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        return
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): "xl/" + link.get("Target", "").lstrip("/").removeprefix("xl/") for link in links}
    for entry in ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet"):
        name = entry.get("name", "")
        path = next((paths.get(value) for key, value in entry.items() if key.endswith("}id")), None)
        if path in archive.namelist() and _is_wanted(name, sheet) and (stray := _stray_cell(archive, path)):
            raise DataError(f"in sheet {name!r}, cell {stray} lies far from the table. Delete it, and save again.")


def _stray_cell(archive: ZipFile, path: str) -> str | None:
    """The farthest cell, if the rectangle around the values is large and nearly empty."""
    count, lowest, rightmost = 0, (b"A", b"1"), (b"A", b"1")
    with archive.open(path) as stream:
        tail = b""
        while block := stream.read(1 << 20):
            if cells := _FILLED_CELL.findall(tail + block):
                count, lowest = count + len(cells), cells[-1]
                rightmost = max([rightmost, *dict(cells).items()], key=lambda cell: (len(cell[0]), cell[0]))
            tail = block[-200:]
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(rightmost[0])))
    height = int(lowest[1])
    if width * height - 10 * count <= MOST_EMPTY_CELLS:
        return None
    return b"".join(lowest if height > count else rightmost).decode()


def _fill_merged_cells(rows: list[list[Any]], ranges: list[Any], start: tuple[int, int]) -> None:
    """Only the top cell holds the value. A name that spans two rows of a header is left alone."""
    for (top, left), (bottom, _) in ranges:
        i, j = top - start[0], left - start[1]
        if not (0 <= i < len(rows) and 0 <= j < len(rows[i])):
            continue
        if bottom - top > 1 or not all(isinstance(cell, str) for cell in rows[i]):
            for row in rows[i + 1 : i + 1 + bottom - top]:
                if any(cell != "" for cell in row):
                    row[j] = rows[i][j]
