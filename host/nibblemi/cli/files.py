"""Files that a command writes besides its result."""

import io
import os
from pathlib import Path
from typing import Any

import click

from ..support.saving import save
from .output import say

PLOT_FORMATS = (".png", ".svg", ".pdf")


class OutputFile(click.ParamType):
    """Refuses a hopeless path before the work starts."""

    name = "file"

    def __init__(self, *suffixes: str) -> None:
        self.suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = Path(value)
        if self.suffixes and path.suffix.lower() not in self.suffixes:
            self.fail(f"the name must end in {' or '.join(self.suffixes)}.", param, ctx)
        if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            self.fail("it must be a file in a folder that exists and can be written.", param, ctx)
        return path


def protect_inputs(sources: tuple[str, ...]) -> None:
    """Refuses outputs of the running command that would replace its data or each other, or be read as data later."""
    from ..data.sources import would_read

    context = click.get_current_context()
    names = [parameter.name for parameter in context.command.params if isinstance(parameter.type, OutputFile)]
    outputs = [path for name in names if (path := context.params[name or ""])]
    for path in outputs:
        if would_read(sources, path):
            raise click.UsageError(f"{path} would replace DATA, or be read as part of it: write it elsewhere.")
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise click.UsageError("Two outputs have the same name.")


plot_flag = click.option("--plot", type=OutputFile(*PLOT_FORMATS), help="Draw to a .png, .svg or .pdf file.")


def save_plot(figure: Any, path: Path) -> None:
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower(), dpi=130)
    save(path, image.getvalue())
    say(f"Wrote {path}.")
