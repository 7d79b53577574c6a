"""Finds the commands, and turns errors and notices into messages and exit statuses."""

import atexit
import gc
import io
import os
import sys
import warnings
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from ..errors import NibblemiError, NibblemiWarning, OptionError
from ..support import progress
from ..support.text import printable
from . import commands
from .output import progress_bar, say

# At exit, Python's last garbage collection would walk every object of pandas, for nothing.
atexit.register(gc.freeze)


def _make_streams_safe() -> None:
    """Python gives None for a closed stream. A redirected one may have an encoding that lacks a column's letters."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


class Commands(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        _make_streams_safe()
        return super().main(*arguments, **keywords)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"{commands.__name__}.{name}").command if name in self.list_commands(ctx) else None

    def invoke(self, ctx: click.Context) -> Any:
        said: set[str] = set()

        def say_once(message: Warning | str, *_: Any, **__: Any) -> None:
            if str(message) not in said:
                said.add(str(message))
                say(str(message))

        shown = progress.display.set(progress_bar)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", NibblemiWarning)
                warnings.showwarning = say_once
                return super().invoke(ctx)
        except NibblemiError as error:
            failure = click.UsageError if isinstance(error, OptionError) else click.ClickException
            raise failure("\n".join(map(printable, str(error).split("\n")))) from error
        except MemoryError as error:
            raise click.ClickException("Out of memory: use fewer rows, columns or bins.") from error
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:
            raise click.ClickException(printable(error)) from error
        finally:
            progress.display.reset(shown)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="nibblemi")
def main() -> None:
    """Choose features by mutual information, on a microcontroller or on this computer."""
