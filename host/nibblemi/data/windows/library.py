"""Pastes the library's window and model functions into generated C, so that it compiles on its own."""

import re
from functools import cache

from ...support.project import LIBRARY

# In the order of their includes.
_HEADERS = ("window_math.h", "window_statistics.h", "window_shape.h", "window_spectrum.h", "model_classifiers.h")
_DEFINED = re.compile(r"^static [\w ]+?(\w+)[(\[]|^\} (\w+);|^# *define (\w+)", re.MULTILINE)
# Strings are matched so that users' text is passed over.
_NAME = re.compile(r'"(?:[^"\\\n]|\\.)*"|\b((?:nmi|NMI)_\w+)')

MARK = "/* nibblemi library */\n"
"""The line of a template that the functions replace."""


def _body(name: str) -> str:
    """Without the opening comment, the include guard and the library's own includes."""
    text = (LIBRARY / name).read_text(encoding="utf-8")
    inside = text[text.index("\n", text.index("#define")) : text.rindex("#endif")]
    return re.sub(r'#include ".*\n', "", inside).strip()


@cache
def _definitions() -> list[tuple[set[str], str]]:
    """Each function, table, type or run of macros, with the names that it defines."""
    texts = [_body("nmi_platform.h")] + [text for name in _HEADERS for text in re.split(r"\n\n+(?=\S)", _body(name))]
    return [({"".join(groups) for groups in _DEFINED.findall(text)}, text) for text in texts]


def _needed(source: str) -> list[tuple[set[str], str]]:
    """The definitions that `source` uses, directly or not, in the library's order."""
    wanted, needed = set(_NAME.findall(source)), []
    for names, text in reversed(_definitions()):
        if names & wanted:
            wanted.update(_NAME.findall(text))
            needed.append((names, text))
    return needed[::-1]


@cache
def functions_behind(code: str) -> frozenset[str]:
    """The library's functions that a line of C brings into a program."""
    return frozenset(name for names, text in _needed(code) if "static inline" in text for name in names)


def with_library(source: str, prefix: str) -> str:
    """Puts what `source` calls at its MARK. The names get the prefix, so headers of any releases can be mixed."""
    pasted = "".join(f"{text}\n\n" for _, text in _needed(source))
    defined = set().union(*(names for names, _ in _definitions()))

    def renamed(match: re.Match[str]) -> str:
        if match[1] not in defined:
            return match[0]
        return f"{prefix if match[1].islower() else prefix.upper()}_{match[1]}"

    title = "/* ---- From the nibblemi library ---- */\n\n#include <stddef.h>\n\n"
    section = f"{title}{pasted}/* ---- End of the library ---- */\n"
    return _NAME.sub(renamed, source.replace(MARK, section, 1))
