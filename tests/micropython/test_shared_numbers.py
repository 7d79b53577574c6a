"""The numbers and traits that C, MicroPython and the host each have a copy of."""

import re

import pytest

import oracle
from chips import LIBRARY
from nibblemi import _core, traits
from nibblemi.fewbit.job import CONFIG_FIELDS, HEADER
from nibblemi.link.wire import Command, Status

C_TRAITS = (LIBRARY / "nmi_traits.h").read_text()
C_HEADER = (LIBRARY / "nibblemi.h").read_text()


def c_rows(macro, prefix):
    """The name, number and last column of each row of a table in nmi_traits.h."""
    table = C_TRAITS.split(f"#define {macro}(ROW)")[1].split("\n\n")[0]
    return [
        (name.lower(), int(number), last)
        for name, number, last in re.findall(rf"\({prefix}(\w+), (\d+), (.*)\)", table)
    ]


def c_enum(name, prefix):
    body = re.search(r"typedef enum \{([^}]*)\} " + name, C_HEADER)[1]
    return {name.lower().replace("_", "-"): int(number) for name, number in re.findall(rf"{prefix}(\w+) = (\d+)", body)}


def test_the_criteria():
    host = {
        name: (row.number, row.paired, row.by_class, row.chance_last) for name, row in traits.DEVICE_CRITERIA.items()
    }
    assert host == {
        name: (row.number, row.term is not None, row.by_class, row.chance_last)
        for name, row in oracle.load("criteria").CRITERIA.items()
    }
    assert host == {
        name: (number, "NMI_PAIRED" in flags, "NMI_BY_CLASS" in flags, "NMI_CHANCE_LAST" in flags)
        for name, number, flags in c_rows("NMI_CRITERIA", "NMI_")
    }


@pytest.mark.parametrize("trait", ["number", "one_pass", "wide_class_tables", "reduced"])
def test_the_layouts_of_micropython(trait):
    tables = oracle.load("traits").LAYOUTS, traits.LAYOUTS
    python, host = ({name: getattr(row, trait) for name, row in table.items()} for table in tables)
    assert python == host


def test_the_layouts_of_c():
    numbers = {name: number for name, number, _ in c_rows("NMI_LAYOUTS", "NMI_LAYOUT_")}
    assert numbers == {name: row.number for name, row in traits.LAYOUTS.items()}


def test_the_overflow_rules_and_sample_types():
    python = oracle.load("traits")
    assert python.OVERFLOW_RULES == traits.OVERFLOW_RULES == c_enum("nmi_overflow", "NMI_")
    named = {{"": "codes", "h": "int16", "f": "float32"}[code]: number for code, number in python.SAMPLE_TYPES.items()}
    assert named == traits.SAMPLE_TYPES == c_enum("nmi_samples", "NMI_SAMPLE_")


@pytest.mark.parametrize(("module", "numbers"), [("commands", Command), ("status", Status)])
def test_the_commands_and_statuses(module, numbers):
    """The host's come from the C."""
    assert {number.name: getattr(oracle.load(module), number.name) for number in numbers} == numbers.__members__


@pytest.mark.parametrize(
    ("module", "name", "c_name"),
    [
        ("commands", "VERSION", "PROTOCOL_VERSION"),
        ("saved", "VERSION", "SAVED_VERSION"),
        (None, "__version__", "VERSION"),
        ("status", "CLASS", "CLASS"),
        ("status", "VARIES", "VARIES"),
        ("job", "MAX_FEATURES", "MAX_FEATURES"),
        ("job", "MAX_RESERVOIR", "MAX_RESERVOIR"),
        ("memory", "MAX_CELLS", "MAX_CELLS"),
        ("prediction", "MARGIN_UNIT", "MARGIN_UNIT"),
    ],
)
def test_the_versions_and_limits(module, name, c_name):
    assert getattr(oracle.load(module), name) == getattr(_core, c_name)


def test_the_order_and_widths_of_the_descriptions_fields():
    python = oracle.load("description")
    codes = "".join(code * int(count or 1) for count, code in re.findall(r"(\d*)(\w)", python.HEADER))
    assert list(zip(python.FIELDS.split(), codes, strict=True)) == [("rows", "I"), *CONFIG_FIELDS.items()]
    assert HEADER.size == python.HEADER_BYTES
    config = re.search(r"typedef struct \{([^}]*)\} nmi_config", C_HEADER)[1]
    c_fields = re.findall(r"^ +uint(\d+)_t (\w+);", config, re.MULTILINE)
    assert [(name, {"8": "B", "16": "H", "32": "I"}[bits]) for bits, name in c_fields] == list(CONFIG_FIELDS.items())
