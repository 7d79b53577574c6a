"""DATA and the reader's flags, which every command that takes data shares."""

import os
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from ..errors import DataError
from ..support.text import counted
from .files import protect_inputs
from .flags import Command, Flags, flag_name
from .output import say

if TYPE_CHECKING:
    from ..data import Dataset

FlagValues = dict[str, Any]

# Each is a keyword of `read`.
_FLAGS: dict[str, dict[str, Any]] = {
    "target": {
        "metavar": "COLUMN|@file|@folder",
        "help": "The label: a name, or a position from 1.  "
        "[default: label, class or target; else each file's name; else the last column]",
    },
    "labels": {"metavar": "FILE", "multiple": True, "help": "A label for each row, or label,start,end or file,label."},
    "pattern": {"metavar": "PATTERN", "help": "Read the files that match, as in '{group}/{label}{take:d}.csv'."},
    "groups": {"metavar": "COLUMN|@file|@folder", "help": "Recordings, people or rooms that folds hold out whole."},
    "window": {"metavar": "N[:STEP]|@take|@file|@row", "help": "Use statistics of windows of samples, such as aY.std."},
    "features": {
        "metavar": "FAMILIES|all",
        "help": "Of window statistics: basic, spectrum, segments, steps, shape, correlation.  [default: basic]",
    },
    "channels": {"metavar": "N", "type": int, "help": "How many are interleaved in a row that holds a whole window."},
    "include": {"metavar": "COLUMNS", "multiple": True, "help": "Put back columns left out as IDs or timestamps."},
    "missing": {"metavar": "VALUES|none", "multiple": True, "help": "What stands for a gap, such as -200."},
    "letter_case": {"type": click.Choice(("merge", "keep")), "help": "For words such as Rest and rest."},
    "encoding": {"metavar": "NAME", "help": "Of text that is not UTF-8, UTF-16 or cp1252."},
    "separator": {"metavar": "CHAR|tab|space", "help": "Between cells, if it is found wrongly."},
    "decimal": {"type": click.Choice((".", ",")), "help": "The decimal mark, if the file leaves it in doubt."},
    "header": {"default": None, "help": "Whether the table starts with column names, if that is found wrongly."},
    "sheet": {"metavar": "NAME", "help": "Of a workbook.  [default: the largest]"},
}
_SOURCES = {"@file": "each file's name", "@folder": "each folder's name", "@labels": "from the file of labels"}


def is_data_parameter(name: str) -> bool:
    """Whether `data_argument` adds the click parameter of that name."""
    return name == "data" or name.startswith("read_")


def data_argument(
    *,
    required: bool = True,
    windows: bool = True,
    families: bool = True,
    classes: Callable[[FlagValues], Sequence[str]] = lambda flags: (),
    batches: Callable[[FlagValues], bool] = lambda flags: False,
    checked: bool = True,
) -> Flags:
    """Add DATA and the reader's flags to a command, which gets them as one keyword, `data: Dataset`.

    `classes` and `batches` are asked with the command's other flags. A command that takes `batches` gets its X and y
    from `ranked_data`. Data that is `checked` is summed up on stderr, and refused if it has one row a class."""
    offered = {"window": windows, "features": windows and families}
    names = [name for name in _FLAGS if offered.get(name, True)]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_data(*args: Any, data: tuple[str, ...], **flags: Any) -> Any:
            given = {name: value for name in names if (value := flags.pop(f"read_{name}")) not in (None, ())}
            if not data:
                if given:
                    raise click.UsageError(f"{flag_name(next(iter(given)))} needs DATA.")
                return command(*args, data=None, **flags)
            dataset = _read(data, batches(flags), classes=classes(flags), **given)
            _name_numbered_columns(dataset, given, flags)
            if checked:
                say(summary(dataset))
                _require_several_rows_a_class(dataset)
            return command(*args, data=dataset, **flags)

        for name in reversed(names):
            flag = "--header/--no-header" if name == "header" else flag_name(name)
            click.option(flag, f"read_{name}", **_FLAGS[name])(with_data)
        return click.argument("data", nargs=-1, required=required)(with_data)

    return decorate


def _read(sources: tuple[str, ...], batches: bool, **keywords: Any) -> "Dataset":
    # pandas keeps text in pyarrow if that is installed, whose own allocator reserves 1 GB of address space.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from ..data.reading import in_batches, read

    protect_inputs((*sources, *keywords.get("labels", ())))
    context = copy_context()
    context.run(in_batches.set, batches)
    return context.run(read, sources, **keywords)


def sends_codes(flags: FlagValues) -> bool:
    """A device that bins raw samples needs every value."""
    return bool(flags["samples"] == "codes")


def ranked_data(data: "Dataset", options: dict[str, Any]) -> tuple[Any, Any]:
    """X and y for `rank` and its kin. Data that came in batches is coded here, for these options."""
    from ..data.batched import Batched
    from ..options import CodingOptions, Options

    if not isinstance(data.X, Batched):
        return data.X, data.y
    names = [*CodingOptions.__annotations__, "n_jobs"]
    coding = {name: options[name] for name in names if options.get(name) is not None}
    return data.X.coded(Options.of(bits=16, **coding)), None


def held_rows(data: "Dataset") -> "Dataset":
    """The data itself; or if it came in batches, the sample that its bins come from."""
    from ..data.batched import Batched

    return data.X.sample if isinstance(data.X, Batched) else data


def warn_of_drift(data: "Dataset") -> None:
    from ..recordings import drift_warning

    rows = held_rows(data)
    if rows.y is not None and (warning := drift_warning(rows.y, rows.groups)):
        say(warning)


def _distinct(values: Any) -> int:
    import pandas as pd

    return len(values.categories if isinstance(values, pd.Categorical) else pd.unique(values))


def _described(source: str) -> str:
    return _SOURCES.get(source) or (f"{{{source[1:]}}} in the pattern" if source[:1] == "@" else f"column {source!r}")


def summary(data: "Dataset") -> str:
    rows, features = data.X.shape
    groups = "" if data.groups is None else f" in {counted(_distinct(data.groups), 'group')}"
    read = f"{counted(rows, 'window' if data.window else 'row')}{groups} and {counted(features, 'feature')}"
    if data.y is None:
        return f"Read {read}, with no label."
    return f"Read {read}. The label is {_described(data.target)}, with {counted(_distinct(data.y), 'value')}."


def _require_several_rows_a_class(data: "Dataset") -> None:
    if data.y is not None and data.y.dtype.kind != "f" and 1 < _distinct(data.y) == len(data.y):
        if data.window:
            advice = "Cut each recording into several with a shorter window, --window N, or record more takes."
        else:
            advice = "Name another label with --target; or if each row is a recording, give --channels C --window N."
        raise DataError(
            f"Each class has only one {'window' if data.window else 'row'}, so nothing can be ranked. {advice}"
        )


def _name_numbered_columns(data: "Dataset", given: FlagValues, flags: FlagValues) -> None:
    """--target and --groups count the file's columns from 1. The others count features from 0, as `index` does."""
    selected = {"target": data.target, "groups": data.grouped_by}
    from_one = [
        (f"--{name} {given[name]}", found)
        for name, found in selected.items()
        if given.get(name, "").strip().removeprefix("-").isdecimal() and found != given[name].strip()
    ]
    lists = {name: flags.get(name) or () for name in ("keep", "only", "drop")}
    lists["include"] = given.get("include", ())
    numbers = [(name, part.strip()) for name, items in lists.items() for item in items for part in str(item).split(",")]
    numbers = [(name, number) for name, number in numbers if number.isdecimal()]
    names = data.names if numbers else []
    from_zero = [(f"--{name} {number}", int(number)) for name, number in numbers if number not in names]
    if from_one and from_zero:
        (flag, column), (other, _) = from_one[0], from_zero[0]
        raise click.UsageError(
            f"{flag} counts the file's columns from 1, and is {column!r}; but {other} counts the features from 0. "
            "Give both by name: `nibblemi inspect` lists the names."
        )
    for flag, column in from_one:
        say(f"{flag} is {column!r}, counting the file's columns from 1.")
    for flag, index in from_zero:
        if index < len(names) and not flag.startswith("--include"):  # The reader names what it includes.
            say(f"{flag} is {names[index]!r}, counting the features from 0.")
