"""nibblemi inspect"""

import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from ...support.text import counted, listed
from ..data import data_argument, held_rows, summary
from ..output import json_flag, print_json, print_line, print_table

if TYPE_CHECKING:
    from ...data import Dataset

MOST_SHOWN = 40


@click.command("inspect")
@data_argument(groups=True, batches=lambda flags: True, checked=False)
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

    X = held_rows(data).X
    if hasattr(X, "tocsc"):
        ends = zip(X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel(), strict=True)
        gaps = np.bincount(X.indices[np.isnan(X.data)], minlength=X.shape[1])
        details = [_numbers(*pair) for pair in ends]
    else:
        gaps = X.isna().sum() if X is data.X else data.X.gaps()
        details = [
            {"type": "categories", "categories": list(column.cat.categories)}
            if column.dtype == "category"
            else _numbers((finite := column[np.isfinite(column)]).min(), finite.max())
            for _, column in X.items()
        ]
    return [
        {"name": name, "index": index, "gaps": int(count), **detail}
        for index, (name, count, detail) in enumerate(zip(data.names, gaps, details, strict=True))
    ]


def _numbers(low: float, high: float) -> dict[str, Any]:
    known = math.isfinite(low) and math.isfinite(high)
    return {"type": "numbers", "min": float(low) if known else None, "max": float(high) if known else None}
