"""Weka's ARFF. SciPy's loader takes no strings, sparse rows or text beyond ASCII, so the rows go to pandas."""

import re
from itertools import zip_longest

import pandas as pd

from ...errors import DataError
from ..batch import Batch
from .delimited import parse_csv

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{[^\n]*|\w+)", re.IGNORECASE | re.MULTILINE)


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?i)(?:\s|%.*\n)*+@relation\s", text))


def read_arff(text: str) -> Batch:
    head, *rest = re.split(r"(?im)^[ \t]*@data\b.*\n?", text, maxsplit=1)
    attributes = _ATTRIBUTE.findall(head)
    if not rest or not attributes:
        raise DataError("it is not ARFF: it needs @attribute lines and then @data.")
    names = [_unquoted(name) for name, _ in attributes]
    body = re.sub(r"(?m)^[ \t]*%.*", "", rest[0])
    if body.lstrip().startswith("{"):
        # A sparse row leaves out zeros, and a nominal attribute's zero is its first value.
        zeros = [_arff_values(kind[1:])[0] if kind.startswith("{") else "0" for _, kind in attributes]
        body = "\n".join(_dense_row(line, zeros) for line in body.split("\n"))
    if '"' in body:
        body = re.sub(_QUOTED, lambda cell: "'" + re.sub(r"['\\]", r"\\\g<0>", _unquoted(cell[0])) + "'", body)
    separator = "," if "," in body or len(names) == 1 else r"\s+"
    # Weka also takes a comma, or a weight in braces, after the last value.
    body = re.sub(r"(?m),[ \t]*(?:\{[\d.]*\}[ \t]*)?$", "", body)
    declared = [j for j, (_, kind) in enumerate(attributes) if kind.startswith("{")]
    settings = {"quotechar": "'", "escapechar": "\\", "dtype": dict.fromkeys(declared, object)}
    frame = parse_csv(body or "\n", names=range(len(names)), sep=separator, **settings)
    if not isinstance(frame.index, pd.RangeIndex):
        raise DataError(f"its rows have more values than its {len(names):,} attributes.")
    columns = (column for _, column in frame.items())
    return Batch.of(names, columns, head.count("\n") + 2, declared={names[j] for j in declared})


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text[0] in "'\"" else text


def _arff_values(text: str) -> list[str]:
    return re.findall(rf"{_QUOTED}|[^\s,{{}}]+", text) or ["?"]


def _dense_row(line: str, zeros: list[str]) -> str:
    if not line.strip():
        return ""
    cells, values = list(zeros), _arff_values(line) if line.strip("{} \t") else []
    for index, value in zip_longest(values[::2], values[1::2], fillvalue="?"):
        if not index.isdecimal() or int(index) >= len(cells):
            raise DataError(f"a sparse row names attribute {index!r}, and there are {len(cells):,}.")
        cells[int(index)] = value
    return ",".join(cells)
