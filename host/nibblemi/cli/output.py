"""Results go to stdout; notices and progress go to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import click

from ..support.progress import Advance
from ..support.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress
    from rich.table import Table

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def say(message: str) -> None:
    """A notice."""
    click.echo(printable(message), file=sys.stderr)


def print_line(message: str) -> None:
    """A line of the result."""
    click.echo(printable(message))


def print_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(result, indent=2, allow_nan=False))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[str] = ()) -> "Table":
    """Columns are set right, but for those named in `left`. Cells are never read as markup."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        result.add_column(Text(printable(heading)), justify="left" if heading in left else "right", overflow="fold")
    for row in rows:
        result.add_row(*(Text(printable(cell)) for cell in row))
    return result


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[str] = ()) -> None:
    from rich.console import Console

    # A pipe has no width, and a folded name could not be found with grep.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table(headings, rows, left))


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def progress_bar(description: str, total: float | None) -> Iterator[Advance]:
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich.markup import escape

    bars = _bars()
    bar = bars.add_task(escape(printable(description)), total=total)
    bars.start()
    try:
        yield lambda amount: bars.advance(bar, amount)
    finally:
        bars.remove_task(bar)
        if not bars.tasks:
            bars.stop()
