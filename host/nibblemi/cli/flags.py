"""The flags that several commands share. Those of a ranking are made from the fields of Options."""

from collections.abc import Callable, Collection
from dataclasses import Field, fields
from functools import reduce
from typing import Any

import click

from ..options import DEFAULT_FOLDS, Options
from ..traits import RAW_SAMPLE_TYPES

Command = Callable[..., Any]
Flags = Callable[[Command], Command]


def together(*flags: Flags) -> Flags:
    """One decorator for these, which --help lists in this order."""
    return lambda command: reduce(lambda decorated, flag: flag(decorated), reversed(flags), command)


def default_flag(*names: str, default: Any, help: str, **settings: Any) -> Flags:
    """A flag that shows its default, and takes its type from it."""
    return click.option(*names, default=default, show_default=True, help=help, **settings)


def choice_flag(name: str, choices: Collection[str], help: str) -> Flags:
    """The first choice is the default."""
    return default_flag(name, default=next(iter(choices)), help=help, type=click.Choice(choices, case_sensitive=False))


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Without the flags that were left out, so that the function's own defaults apply."""
    return {name: value for name, value in values.items() if value not in (None, [])}


def flag_name(option: str) -> str:
    return "--" + option.replace("_", "-")


def option_flags(*, only: Collection[str] | None = None, without: Collection[str] = (), **defaults: Any) -> Flags:
    """A flag for each option. They arrive as keywords, ready for `rank(X, y, **options)`."""
    wanted = [one for one in fields(Options) if one.name not in without and (only is None or one.name in only)]
    return together(*(_flag(option, defaults.get(option.name, option.default)) for option in wanted))


def _flag(option: Field[Any], default: Any) -> Flags:
    kind, choices = option.metadata["kind"], option.metadata["choices"]
    settings: dict[str, Any] = {"default": default, "show_default": bool(default), "help": option.metadata["help"]}
    names = [flag_name(option.name)]
    if option.name == "k":
        names.insert(0, "-k")
        settings |= {"metavar": "N|auto|all", "callback": lambda ctx, param, k: int(k) if k and k.isdecimal() else k}
    elif kind is tuple:
        settings |= {"multiple": True, "metavar": "COLUMNS"}
    elif kind is bool:
        settings["is_flag"] = True
    else:
        settings["type"] = click.Choice(choices, case_sensitive=False) if kind is str and choices else kind
    return click.option(*names, **settings)


fold_flags = together(
    default_flag("--folds", "--cv", "cv", default=DEFAULT_FOLDS, help="Cross-validation folds."),
    click.option("--shuffle", is_flag=True, help="Shuffle rows into folds. Not for recordings: it leaks."),
)
header_flags = together(
    choice_flag("--samples", RAW_SAMPLE_TYPES, "The type of the firmware's raw values."),
    click.option("--prefix", help="What the C names start with.  [default: the file's name]"),
)
all_cores_flag = click.option("--n-jobs", type=int, default=-1, help="Threads.  [default: all cores]")
