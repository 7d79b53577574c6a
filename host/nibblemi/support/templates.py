"""Generated source files and pages come from Jinja templates that lie beside the module that uses them."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import OptionError
from .text import c_string

if TYPE_CHECKING:
    from jinja2 import Environment


def environment(module_file: str, **settings: Any) -> "Environment":
    """For the templates beside a module. A misspelt name in one is an error."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(Path(module_file).parent)
    return Environment(loader=loader, trim_blocks=True, undefined=StrictUndefined, **settings)


def render_source(module_file: str, template: str, **values: Any) -> str:
    """Nothing is escaped unasked: users' text goes through `c_string`, or `ascii` for Python."""
    sources = environment(module_file, keep_trailing_newline=True)
    sources.filters |= {"c_string": c_string, "ascii": ascii}
    return sources.get_template(template).render(**values)


def render_c(module_file: str, template: str, prefix: str, **values: Any) -> str:
    """The template gets the prefix as `p` for names, and as `P` for macros."""
    prefix = c_prefix(prefix)
    return render_source(module_file, template, p=prefix, P=prefix.upper(), **values)


def c_prefix(prefix: str | None, path: Path | None = None) -> str:
    """What a header's names start with: `prefix`, checked, or else something like the file's name."""
    if prefix is None:
        stem = re.sub(r"[^a-z0-9]+", "_", path.stem.lower() if path else "").strip("_")
        # The library's own names and include guards start with these two.
        return stem if re.match(r"(?!(nmi|nibblemi)(_|$))[a-z]", stem) else f"job_{stem}".rstrip("_")
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", prefix):
        raise OptionError(f"The prefix must be a C name, not {prefix!r}.")
    if prefix.lower() == "nmi":
        raise OptionError("The prefix nmi is the library's own: choose another.")
    return prefix
