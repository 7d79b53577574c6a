"""Reports: HTML files that need no other file, in one frame and style."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader
from markupsafe import Markup

from .templates import environment
from .text import byte_size, counted, listed, printable


def render_page(module_file: str, template: str, *, command: str = "", **values: Any) -> str:
    """For a template beside a module, which extends page.html.jinja. `command` is the one that made the report.

    Every value is escaped, except a `Markup`, such as a plot."""
    pages = environment(
        module_file,
        autoescape=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
    )
    pages.loader = FileSystemLoader([Path(module_file).parent, Path(__file__).parent])
    pages.filters |= {"byte_size": byte_size, "counted": counted, "listed": listed}
    return pages.get_template(template).render(command=command, version=version("nibblemi"), **values)
