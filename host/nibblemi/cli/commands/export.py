"""nibblemi export"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...fewbit.logtable import LARGEST_PAPER_TOTAL, TABLE_BITS
from ...support.text import listed
from ..data import data_argument, held_rows, ranked_data, warn_of_drift
from ..files import OutputFile
from ..flags import given, header_flags, option_flags
from ..output import json_flag, print_json, print_line, say
from ..rankings import print_ranking, summary

if TYPE_CHECKING:
    from ...data import Dataset

MOST_NAMED = 20


@click.command("export")
@data_argument(
    required=False,
    classes=lambda flags: _split("--classes", flags["classes"]) or (),
    batches=lambda flags: not flags["classes"],
)
@click.option("-o", "--output", type=OutputFile(), required=True, help="Ends in .h, .py (MicroPython) or .json.")
@click.option("--live", is_flag=True, help="Add a job that ranks a sensor's stream on the chip; 16 bits by default.")
@click.option(
    "--classes",
    metavar="NAME,NAME...",
    help="With --live: every label, in order. DATA may then lack some, or have none.",
)
@click.option(
    "--names",
    metavar="NAME,NAME...",
    help="With --live, in place of DATA: the features of a node that learns its own edges.",
)
@header_flags
@click.option(
    "--log-table-bits",
    type=int,
    help=f"Give the job a log table of 2^N intervals, for N from {TABLE_BITS[0]} to {TABLE_BITS[-1]}.",
)
@click.option(
    "--paper-table",
    is_flag=True,
    help=f"Add the paper's table of logs by count and total, up to {LARGEST_PAPER_TOTAL}.",
)
@option_flags(bits=None)
@json_flag
def command(
    data: "Dataset | None", output: Path, as_json: bool, classes: str | None, names: str | None, **flags: Any
) -> None:
    """Write the picks, edges and log table for firmware."""
    from ...exporting import export

    options = given(flags | {"classes": _split("--classes", classes), "names": _split("--names", names)})
    if data is None:
        if not (names and classes):
            raise click.UsageError("Give DATA; or --live, --names and --classes, for a node that learns its own edges.")
        ranking = export(None, None, output, **options)
    else:
        held = held_rows(data)
        if flags["live"] and held is not data:
            say(f"The edges and picks of this live job come from a sample of {len(held.X):,} rows.")
        X, y = (held.X, held.y) if flags["live"] else ranked_data(data, options)
        ranking = export(X, y, output, window=data.window, raw=held.X, **options)
        warn_of_drift(data)
    if as_json:
        print_json(ranking.to_dict() | {"target": data and data.target, "output": str(output)})
    elif ranking.indices:
        print_ranking(ranking)
    else:
        print_line(f"The job: {summary(ranking).partition(', ')[2]}")
        print_line(f"Features: {listed(ranking.ranked, MOST_NAMED)}")
    if flags["live"] and not as_json:
        numbered = (f"{label} for {name}" for label, name in enumerate(ranking.class_rows))
        print_line(f"Labels in the firmware: {listed(numbered, MOST_NAMED)}")
    say(f"Wrote {output}.")


def _split(flag: str, text: str | None) -> list[str] | None:
    names = None if text is None else [name.strip() for name in text.split(",")]
    if names and not all(names):
        raise click.BadParameter("one of the names is empty.", param_hint=flag)
    return names
