"""Values that carry their names: JSON, JSON Lines, and the serial plotter's `aX:0.1,aY:0.2`."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from ...errors import DataError
from ...support.text import counted
from ..batch import Batch, cells_of
from ..decisions import Log
from ..dialect import Dialect
from ..infer.lines import ends_unfinished, without_log_marks
from .text import first_lines

Record = dict[str, Any]
LineParser = Callable[[str], Record | None]

MOST_EMPTY_CELLS = 50_000_000
"""Records that seldom share their names would make a huge table of nothing."""

_WORD = r"[^\W\d](?:[-.]?\w){0,63}+"
_NAME = rf"{_WORD}(?: {_WORD}){{0,2}}(?: ?[(\[][^\s,;:=]{{1,8}}[)\]])?"  # acc.x, Air temp (C)
_NUMBER = r"[-+]?(?:\.?\d[-+.\w]*|(?i:nan|inf|ovf)\b)"
# Text runs to the next separator. Where only spaces part the values, it is one word.
_TEXT = r"[-+.\w](?:(?:[^,;|:='()\]>}\0-\x1f]|\([ \w]*\))*+(?![:=])|[^\s,;|:=]*)"
_NAMED_VALUE = re.compile(rf"\b({_NAME})'? ?[:=] *'?({_NUMBER}|{_TEXT})")
_UNIT = re.compile(r"(?<!\w)[^\W\d]{1,5}(?:/[^\W\d]{1,3})?(?:\^?[23])?(?!\w)")
_OBJECT_LINE = re.compile(r"""(?:[^{,]|,\d{3} )*+(?<!")\{\s*"[^"].*\}\W*""")
_DIFFERENT = "are garbled, or name different values. Print all the values of one sample on one line."


def _json_line(line: str) -> Record | None:
    """Text around the object, such as an MQTT topic, is skipped."""
    try:
        return _flat(json.loads(line[line.index("{") : line.rindex("}") + 1]))
    except (ValueError, RecursionError):
        return None


def _plotter_line(line: str) -> Record | None:
    """Also as sketches print for people: `Temp: 21.5 C, Light = 300 lx`."""
    parts = _NAMED_VALUE.split(line)
    names = _plotter_names(tuple(parts[1::3]), tuple(parts[::3]))
    return dict(zip(names, parts[2::3], strict=True)) if names else None


@lru_cache(maxsize=64)
def _plotter_names(names: tuple[str, ...], around: tuple[str, ...]) -> list[str]:
    """A different one for each value; or none, if the text `around` the values holds more than a unit after each."""
    if any(map(str.isalnum, around[0] + "".join(_UNIT.sub("", text, 1) for text in around[1:]))):
        return []
    return [f"{name}_{count}" if (count := names[: j + 1].count(name)) > 1 else name for j, name in enumerate(names)]


def record_kind(text: str, suffix: str) -> LineParser | None:
    """What parses the lines, if most of the first ones are records."""
    lines = [line.strip() for line in without_log_marks("\n".join(first_lines(text))).split("\n") if line.strip()]
    lower = lines[len(lines) // 2 :][:40]
    if suffix in (".json", ".jsonl", ".ndjson") and "{" in text:
        return _json_line
    for is_record, parser in ((_OBJECT_LINE.fullmatch, _json_line), (_plotter_line, _plotter_line)):
        if 2 * sum(bool(is_record(line)) for line in lower) > len(lower):
            return parser
    return None


def read_records(blocks: Iterable[str], parse: LineParser, dialect: Dialect, log: Log) -> Iterator[Batch]:
    log.note("format", f"each line is a {'JSON object' if parse is _json_line else 'list of names and values'}.")
    usual: tuple[str, ...] = ()
    first_line = 1
    for block in blocks:
        lines = without_log_marks(block).removesuffix("\n").split("\n")
        records = [parse(line) if line.strip(" \t\0") else {} for line in lines]
        if parse is _plotter_line and not block.endswith("\n") and ends_unfinished(block, is_log=True):
            records[-1] = None
        is_first = not usual
        usual = usual or _usual_names(records)
        # A JSON writer may leave out or add a value. On a plotter's line, another name is a garbled one.
        names, least = set(usual), len(usual) / 2 if parse is _json_line else len(usual) - 1
        records = [one if not one or len(one.keys() & names) > least else None for one in records]
        start = next((i for i, record in enumerate(records) if record), 0) if is_first else 0
        if above := sum(record is None for record in records[:start]):
            log.warn("header", f"skipped {counted(above, 'row')} above the table.")
        batch = _batch([record or {} for record in records[start:]], usual, first_line + start, dialect)
        batch.damaged, batch.fault = np.array([record is None for record in records[start:]], bool), _DIFFERENT
        first_line += len(lines)
        if batch.names:
            yield batch
    if not usual:
        raise DataError("it is not valid JSON, and none of its lines is a JSON object.")


def _usual_names(records: Iterable[Record | None]) -> tuple[str, ...]:
    forms = Counter(tuple(record) for record in records if record)
    return forms.most_common(1)[0][0] if forms else ()


def _batch(records: list[Record], usual: tuple[str, ...], first_line: int, dialect: Dialect) -> Batch:
    """Names that only some records have come first, so that the last column is the usual last value."""
    seen = dict.fromkeys(name for form in dict.fromkeys(map(tuple, records)) for name in form)
    common = set(usual)
    names = [*(name for name in seen if name not in common), *usual]
    if len(names) * len(records) - sum(map(len, records)) > MOST_EMPTY_CELLS:
        raise DataError(f"its records {_DIFFERENT}")
    columns = [cells_of([record.get(name) for record in records]) for name in names]
    return Batch.of(names, columns, first_line, decimal=dialect.decimal or ".")


def _flat(record: Record) -> Record:
    """`{"acc": {"x": 1}, "gyro": [2]}` has the columns `acc.x` and `gyro.0`."""
    if not {dict, list}.intersection(map(type, record.values())):
        return record
    flat: Record = {}
    for name, value in record.items():
        if isinstance(value, dict | list):
            inner = value.items() if isinstance(value, dict) else enumerate(value)
            flat |= _flat({f"{name}.{key}": item for key, item in inner})
        else:
            flat[name] = value
    return flat


def is_document(text: str, suffix: str) -> bool:
    """Whether the file is JSON that does not give a record on each line."""
    if re.match(r'\s*(?:\[\s*\{|\{[ \t]*\n\s*")', text):
        return True
    one_line = suffix == ".json" or bool(re.match(r'\s*\{\s*"', text))
    return one_line and not re.search(r"\}[ \t,]*\n\s*[^\s{]* ?\{", text[: 1 << 20])


def read_document(text: str, dialect: Dialect, log: Log) -> Batch:
    try:
        values = _json_values(text)
        if (batch := _table_in(values[0] if len(values) == 1 else values, dialect, log)) is None:
            raise DataError("it holds no table: a list of objects, a list for each column, or Edge Impulse's payload.")
    except json.JSONDecodeError as error:
        raise DataError(f"it is not valid JSON ({error}).") from error
    except RecursionError as error:
        raise DataError("its JSON is nested too deeply.") from error
    return batch


def _json_values(text: str) -> list[Any]:
    """Tools such as jq print one value after another."""
    decoder, gap = json.JSONDecoder(), re.compile(r"[\s,]*")
    values: list[Any] = []
    end = len(text) - len(text.lstrip())
    while end < len(text) or not values:
        value, end = decoder.raw_decode(text, end)
        values.append(value)
        end = next(gap.finditer(text, end)).end()
    return values


def _table_in(value: Any, dialect: Dialect, log: Log) -> Batch | None:
    match value:
        case {"sensors": [*sensors], "values": [*rows]} if all(isinstance(sensor, dict) for sensor in sensors):
            log.note("format", "it is in Edge Impulse's data acquisition format.")
            batch = _from_rows([sensor.get("name", "") for sensor in sensors], rows)
            interval = value.get("interval_ms")
            batch.rate = 1000 / interval if isinstance(interval, int | float) and interval > 0 else None
            return batch
        case {"columns": [*names], "data": [*rows]}:
            return _from_rows(names, rows)
        case [{}, *_] if all(isinstance(item, dict) for item in value):
            records = [_flat(item) for item in value]
            return _batch(records, _usual_names(records), 1, dialect)
        case [[*first], *rows] if first and all(isinstance(name, str) for name in first):
            return _from_rows(first, rows)
        case [[*first], *_]:
            return _from_rows([""] * len(first), value)
        case {} if value:
            return _table_among(value, dialect, log)
    return None


def _table_among(members: Record, dialect: Dialect, log: Log) -> Batch | None:
    """The members are columns, as lists or by row number; or one of them is the table."""
    columns = {
        name: list(item.values()) if isinstance(item, dict) else item
        for name, item in members.items()
        if isinstance(item, list) or (isinstance(item, dict) and item and all(map(str.isdecimal, item)))
    }
    nested = any({dict, list}.intersection(map(type, column)) for column in columns.values())
    if len(set(map(len, columns.values()))) == 1 and not nested:
        if others := [name for name in members if name not in columns]:
            log.warn("format", f"skipped {counted(len(others), 'member')} beside the columns, from {others[0]!r}.")
        return Batch.of(columns, map(cells_of, columns.values()))
    inner = {name: item for name, item in members.items() if not (isinstance(item, dict) and name in columns)}
    tables = {name: batch for name, item in inner.items() if (batch := _table_in(item, dialect, log))}
    if len(tables) > 1:
        raise DataError(f"it holds several tables, such as {next(iter(tables))!r}. Save each as a file of its own.")
    return next(iter(tables.values()), None)


def _from_rows(names: list[Any], rows: list[Any]) -> Batch:
    """With one sensor, Edge Impulse gives a number in place of each row."""
    rows = [row if isinstance(row, list) else [row] for row in rows]
    for number, row in enumerate(rows, 1):
        if len(row) != len(names) or {dict, list}.intersection(map(type, row)):
            raise DataError(f"row {number:,} does not have one value for each of its {len(names):,} columns.")
    return Batch.of(names, [cells_of([row[j] for row in rows]) for j in range(len(names))])
