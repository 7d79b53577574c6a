"""What each criterion and layout is like. Code asks these tables, and does not test a name.

The numbers are those of the C library and of the serial protocol; a test holds every copy to them."""

from collections.abc import Mapping
from typing import NamedTuple


class Criterion(NamedTuple):
    number: int
    on_devices: bool = False
    """It has a fixed-point form, in C and in MicroPython."""
    paired: bool = True
    """It scores a feature against the earlier picks, and so needs pair tables."""
    by_class: bool = False
    """Its pair tables have the class as a third dimension."""
    chance_last: bool = False
    """It cannot see features that matter only together, so one that is no better than chance alone may come last."""


class Layout(NamedTuple):
    number: int
    one_pass: bool = True
    """It sees each row once, and so suits a live sensor."""
    every_table: bool = False
    """Its answer is the definition: that of counting every pair table from every row."""
    wide_class_tables: bool = False
    """Its class tables have 16 bits unless `relevance_bits` says otherwise."""
    reduced: bool = False
    """Its tables leave out each column's commonest level. That needs `rescale`, and pair tables not `by_class`."""


CRITERIA = {
    "mim": Criterion(0, on_devices=True, paired=False, chance_last=True),
    "mrmr": Criterion(1, on_devices=True, chance_last=True),
    "miq": Criterion(2, on_devices=True, chance_last=True),
    "jmi": Criterion(3, on_devices=True, by_class=True),
    "cmim": Criterion(4, on_devices=True, by_class=True),
    "disr": Criterion(5, by_class=True),
    "jmim": Criterion(6, by_class=True),
    "njmim": Criterion(7, by_class=True),
    "icap": Criterion(8, by_class=True),
    "cife": Criterion(9, by_class=True),
    "mifs": Criterion(10, chance_last=True),
}
DEVICE_CRITERIA = {name: criterion for name, criterion in CRITERIA.items() if criterion.on_devices}

LAYOUTS = {
    "pairs": Layout(0, every_table=True),
    "replay": Layout(1, one_pass=False, every_table=True),
    "sample": Layout(2, wide_class_tables=True),
    "compact": Layout(3, wide_class_tables=True, reduced=True),
}

OVERFLOW_RULES = {"rescale": 0, "halve": 1, "halve-cell": 2}
SAMPLE_TYPES = {"codes": 0, "int16": 1, "float32": 2}
RAW_SAMPLE_TYPES = ("float32", "int16")


def name_of(table: Mapping[str, int | Criterion | Layout], number: int) -> str:
    """Raises KeyError if no row of the table has that number."""
    return {row if isinstance(row, int) else row.number: name for name, row in table.items()}[number]
