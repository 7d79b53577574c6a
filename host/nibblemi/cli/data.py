"""DATA and the reader's flags, which every command that takes data shares."""

from collections.abc import Callable
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import click

from ..support.text import counted
from .files import protect_inputs
from .output import say

if TYPE_CHECKING:
    from ..data import Dataset

# Each is a keyword of `read`.
_FLAGS: dict[str, dict[str, Any]] = {
    "target": {
        "metavar": "COLUMN|@file|@folder",
        "help": "The label: a name, or a position from 1.  "
        "[default: label, class or target; else each file's name; else the last column]",
    },
    "groups": {"metavar": "COLUMN|@file|@folder", "help": "Recordings, people or rooms that folds hold out whole."},
    "window": {"metavar": "N[:STEP]|@take|@file", "help": "Use statistics of windows of samples, such as aY.std."},
    "include": {"metavar": "COLUMNS", "multiple": True, "help": "Put back columns left out as IDs or timestamps."},
    "encoding": {"metavar": "NAME", "help": "Of text files.  [default: utf-8]"},
    "separator": {"metavar": "CHAR|tab|space", "help": "Between cells, if it is found wrongly."},
    "decimal": {"type": click.Choice((".", ",")), "help": "The decimal mark, if the file leaves it in doubt."},
    "header": {"default": None, "help": "Whether the table starts with column names, if that is found wrongly."},
    "sheet": {"metavar": "NAME", "help": "Of a workbook.  [default: the largest]"},
}


def is_data_parameter(name: str) -> bool:
    """Whether `data_argument` adds the click parameter of that name."""
    return name == "data" or name.startswith("read_")


def data_argument(
    command: Callable[..., Any] | None = None,
    *,
    required: bool = True,
    groups: bool = False,
    windows: bool = True,
    require_label: Callable[[dict[str, Any]], bool] = lambda flags: True,
) -> Any:
    """Add DATA and the reader's flags to a command, which gets them as one keyword, `data: Dataset`.

    `require_label` is asked with the command's other flags."""
    if command is None:
        return partial(data_argument, required=required, groups=groups, windows=windows, require_label=require_label)
    offered = {"groups": groups, "window": windows}
    names = [name for name in _FLAGS if offered.get(name, True)]

    @wraps(command)
    def with_data(*args: Any, data: tuple[str, ...], **rest: Any) -> Any:
        given = {name: value for name in names if (value := rest.pop(f"read_{name}")) not in (None, ())}
        if not data:
            if given:
                raise click.UsageError(f"--{next(iter(given))} needs DATA.")
            return command(*args, data=None, **rest)
        from ..data import read

        protect_inputs(data)
        dataset = read(data, require_label=require_label(rest), **given)
        say(_summary(dataset))
        return command(*args, data=dataset, **rest)

    for name in reversed(names):
        flag = "--header/--no-header" if name == "header" else f"--{name}"
        click.option(flag, f"read_{name}", **_FLAGS[name])(with_data)
    return click.argument("data", nargs=-1, required=required)(with_data)


def warn_of_drift(data: "Dataset") -> None:
    from ..recordings import drift_warning

    if data.y is not None and (warning := drift_warning(data.y, data.groups)):
        say(warning)


def _summary(data: "Dataset") -> str:
    label = {"@file": "each file's name", "@folder": "each folder's name"}.get(data.target, f"column {data.target!r}")
    rows, features = data.X.shape
    groups = "" if data.groups is None else f" in {counted(len(set(data.groups)), 'group')}"
    read = f"{counted(rows, 'window' if data.window else 'row')}{groups} and {counted(features, 'feature')}"
    if data.y is None:
        return f"Read {read}, with no label."
    return f"Read {read}. The label is {label}, with {counted(len(set(data.y.tolist())), 'value')}."
