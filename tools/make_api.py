"""Writes docs/reference/api.md from the docstrings of the public names."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import nibblemi
from nibblemi.options import Options
from nibblemi.support.saving import save

TARGET = Path(__file__).parent.parent / "docs/reference/api.md"
INTRODUCTION = """# Python API

Made from the docstrings by `python tools/make_api.py`. Keywords that several functions share are described once, under
[Options](#options). `help()` shows them with each function.
"""
IN_MODULES = ("link.doubts", "node.disagreements", "recordings.drift_warning", "data.window_c")


def signature_of(function: Any) -> str:
    """Without types, which differ between releases of Python and NumPy."""
    signature = inspect.signature(function)
    parameters = [one.replace(annotation=one.empty) for one in signature.parameters.values() if one.name != "self"]
    return str(signature.replace(parameters=parameters, return_annotation=signature.empty))


def prose(thing: Any) -> str:
    """Its own docstring as Markdown, without the shared options."""
    text = inspect.cleandoc(thing.__doc__ or "")
    text = re.sub(r"\n*Other Parameters\n-+\n(.+\n?)+", "", text)
    text = re.sub(
        r"^(\w+)\n-{3,}\n((?:(?!>>>).+\n?)+)", lambda m: f"{m[1]}:\n\n{textwrap.indent(m[2], '    ')}", text, flags=re.M
    )
    text = re.sub(r"^Examples\n-+\n", "", text, flags=re.M)
    return re.sub(r"^>>> .*(\n.+)*", lambda example: f"```pycon\n{example[0]}\n```", text, flags=re.M)


def field_notes(cls: type) -> dict[str, str]:
    """The strings that follow a class's fields in its source."""
    body = ast.parse(textwrap.dedent(inspect.getsource(cls))).body[0].body
    return {
        field.target.id: inspect.cleandoc(note.value.value)
        for field, note in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(note, ast.Expr) and isinstance(note.value, ast.Constant)
    }


def members(cls: type) -> Iterator[str]:
    if is_dataclass(cls):
        notes = field_notes(cls)
        for field in fields(cls):
            if field.repr or field.name in notes:
                note = notes.get(field.name, field.metadata.get("help", ""))
                yield f"- `{field.name}` {' '.join(note.split())}".rstrip()
    for name, member in vars(cls).items():
        # scikit-learn adds the set_*_request methods.
        if name.startswith("_") or name.endswith("_request") or cls is Options:
            continue
        if isinstance(member, property):
            yield f"- `{name}` {' '.join(prose(member).split())}".rstrip()
        elif callable(method := getattr(cls, name)) and not isinstance(method, type):
            yield f"- `{name}{signature_of(method)}` {textwrap.indent(prose(method), '  ').strip()}".rstrip()


def section(name: str, thing: Any) -> str:
    parts = [f"## {name}"]
    if inspect.isfunction(thing) or hasattr(thing, "get_params"):
        parts.append(
            textwrap.fill(name + signature_of(thing), 120, initial_indent="    ", subsequent_indent="        ")
        )
    parts += [prose(thing), "\n".join(members(thing)) if isinstance(thing, type) else ""]
    return "\n\n".join(filter(None, parts)) + "\n"


def page() -> str:
    public = {name: getattr(nibblemi, name) for name in sorted(nibblemi.__all__, key=str.lower)}
    public = {name: thing for name, thing in public.items() if not inspect.ismodule(thing)}
    public |= {name: getattr(getattr(nibblemi, name.split(".")[0]), name.split(".")[1]) for name in IN_MODULES}
    return "\n".join([INTRODUCTION, *(section(name, thing) for name, thing in public.items())])


if __name__ == "__main__":
    save(TARGET, page())
