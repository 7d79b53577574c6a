"""LabVIEW's text measurement files (.lvm): delimited text, with a header before each segment."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from ...errors import DataError
from ..dialect import Dialect

_HEADER = re.compile(r"(?ms)^(?:LabVIEW Measurement|(?:Notes|Channels|Test_Name)[\t,]).*?^\*\*\*End_of_Header[^\n]*")
_SPECIAL = re.compile(r"(?ms)^\*\*\*Start_Special.*?^\*\*\*End_Special[^\n]*")


def is_labview(text: str) -> bool:
    return text.startswith("LabVIEW Measurement")


def without_headers(first: str, rest: Iterator[str], dialect: Dialect) -> tuple[Iterator[str], Dialect]:
    """Blank lines take the place of the headers, so rows keep their numbers and each segment is a take."""
    separator = "," if re.search(r"(?m)^Separator.Comma", first) else "\t"
    decimal = re.search(r"(?m)^Decimal_Separator.([.,])", first)
    if not (names := re.search(r"(?m)^X_Value.*", first)):
        raise DataError("it has no line of column names, which in a LabVIEW file starts with X_Value.")
    channels = names[0].rstrip().removesuffix(f"{separator}Comment").count(separator)
    cell = f"[^{separator}\n]*"
    comment = re.compile(rf"(?m)^((?:{cell}{separator}){{{channels}}}{cell}){separator}.*")

    def plain(text: str) -> str:
        for block in (_SPECIAL, _HEADER):
            text = block.sub(lambda lines: "\n" * lines[0].count("\n"), text)
        return comment.sub(r"\1", text)

    found = replace(dialect, separator=separator, decimal=dialect.decimal or (decimal[1] if decimal else None))
    return map(plain, chain([first], rest)), found
