"""nibblemi inspect"""

import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from ...support.text import counted, listed
from ..data import data_argument, summary
from ..output import json_flag, print_json, print_line, print_table

if TYPE_CHECKING:
    from ...data import Dataset

MOST_SHOWN = 40


@click.command("inspect")
@data_argument(batches=lambda flags: True, checked=False)
@click.option(
    "--all", "everything", is_flag=True, help=f"List all files, columns and classes, not {MOST_SHOWN} of each."
)
@json_flag
def command(data: "Dataset", everything: bool, as_json: bool) -> None:
    """Show how DATA is read, and each guess with the flag that overrules it."""
    report = _report(data)
    if as_json:
        print_json(report)
        return
    most, unit = None if everything else MOST_SHOWN, "windows" if data.window else "rows"
    print_line(summary(data))
    _print_some(("file", "rows"), [(name, f"{rows:,}") for name, rows in data.files.items()], most)
    columns = [(one["name"], one["index"], one["type"], f"{one['gaps']:,}", _values(one)) for one in report["columns"]]
    _print_some(("feature", "index", "type", "gaps", "values"), columns, most)
    _print_some(("left out", "taken for"), list(data.left_out.items()), most)
    for heading, counts in (("class", report["classes"]), ("group", report["groups"])):
        _print_some((heading, unit), [(name, f"{rows:,}") for name, rows in (counts or {}).items()], most)
    _print_some(("rule", "decision", "flag"), [(one.rule, one, one.flag) for one in data.decisions], None)


def _print_some(headings: tuple[str, ...], rows: list[Any], most: int | None) -> None:
    if rows:
        print_line("")
        print_table(
            headings, rows[:most], left=[one for one in headings if one not in ("rows", "windows", "index", "gaps")]
        )
        if most and len(rows) > most:
            print_line(f"... and {counted(len(rows) - most, 'more line')}; --all lists them.")


def _values(column: dict[str, Any]) -> str:
    if "categories" in column:
        return listed(column["categories"], 4)
    return "none" if column["min"] is None else f"{column['min']:g} to {column['max']:g}"


def _report(data: "Dataset") -> dict[str, Any]:
    return {
        "rows": data.X.shape[0],
        "features": data.X.shape[1],
        "files": data.files,
        "columns": _columns(data),
        "left_out": data.left_out,
        "target": data.target,
        "classes": _counts(data.y),
        "grouped_by": data.grouped_by,
        "groups": _counts(data.groups),
        "decisions": [asdict(decision) for decision in data.decisions],
    }


def _counts(values: Any) -> dict[str, int] | None:
    import pandas as pd

    if values is None:
        return None
    return {str(value): int(rows) for value, rows in pd.Series(values).value_counts(sort=False).sort_index().items()}


def _columns(data: "Dataset") -> list[dict[str, Any]]:
    """The least and the greatest value are finite ones."""
    import numpy as np

    X, width = data.X, data.X.shape[1]
    categories = {}
    if hasattr(X, "tocsc"):
        low, high = X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel()
        gaps = np.bincount(X.indices[np.isnan(X.data)], minlength=width)
    else:
        low, high, gaps = np.full(width, np.inf), np.full(width, -np.inf), np.zeros(width, np.int64)
        for frame in X.frames() if hasattr(X, "frames") else [X]:
            categories = {j: list(kind.categories) for j, kind in enumerate(frame.dtypes) if kind == "category"}
            numeric = [j for j in range(width) if j not in categories]
            values = frame.iloc[:, numeric].to_numpy(np.float64)
            finite = np.isfinite(values)
            low[numeric] = np.minimum(low[numeric], values.min(axis=0, where=finite, initial=np.inf))
            high[numeric] = np.maximum(high[numeric], values.max(axis=0, where=finite, initial=-np.inf))
            gaps += frame.isna().to_numpy().sum(axis=0)
    return [
        {"name": name, "index": j, "gaps": int(gaps[j])}
        | ({"type": "categories", "categories": categories[j]} if j in categories else _numbers(low[j], high[j]))
        for j, name in enumerate(data.names)
    ]


def _numbers(low: float, high: float) -> dict[str, Any]:
    known = math.isfinite(low) and math.isfinite(high)
    return {"type": "numbers", "min": float(low) if known else None, "max": float(high) if known else None}
