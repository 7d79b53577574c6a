"""Generated source files and pages come from Jinja templates that lie beside the module that uses them."""

import re
import unicodedata
import zlib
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
    return _with_checked_guard(render_source(module_file, template, p=prefix, P=prefix.upper(), **values))


def _with_checked_guard(header: str) -> str:
    """Of two headers with one include guard, C skips the second in silence, and the program uses the wrong one's data.
    So the guard's value is a checksum of its header, and a different value is an error."""
    checksum = f"0x{zlib.crc32(header.encode()):08X}"
    checked = (
        rf"#if defined(\1) && \1 + 0 != {checksum}\n"
        '#error "Another header has the same prefix: export one of them again with --prefix"\n'
        "#endif\n"
        rf"#ifndef \1\n#define \1 {checksum}\n"
    )
    return re.sub(r"^#ifndef (\w+_H)\n#define \1\n", checked, header, count=1, flags=re.MULTILINE)


def window_prefixes(prefix: str) -> tuple[str, str]:
    """For the window functions of the picks, and of all features. `imu_all` must not take the names of `imu`."""
    return f"{prefix}_picks" if prefix.lower().endswith("_all") else prefix, f"{prefix}_all"


def c_prefix(prefix: str | None, path: Path | None = None) -> str:
    """What a header's names start with: `prefix`, checked, or else something like the file's name."""
    if prefix is None:
        stem = re.sub(r"[^a-z0-9]+", "_", "".join(map(_spelled, path.stem.lower())) if path else "").strip("_")
        # The library's own names and include guards start with these two.
        return stem if re.match(r"(?!(nmi|nibblemi)(_|$))[a-z]", stem) else f"job_{stem}".rstrip("_")
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", prefix):
        raise OptionError(f"The prefix must be a C name, not {prefix!r}.")
    if prefix.lower() == "nmi":
        raise OptionError("The prefix nmi is the library's own: choose another.")
    return prefix


def _spelled(char: str) -> str:
    """A character of another script than Latin gives its code point, so that 温度.h and 湿度.h get different names."""
    is_latin = char.isascii() or unicodedata.name(char, "").startswith(("LATIN", "COMBINING"))
    return char if is_latin or unicodedata.category(char)[0] in "PZ" else f"_u{ord(char):x}_"
