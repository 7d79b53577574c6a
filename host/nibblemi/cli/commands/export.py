"""nibblemi export"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...fewbit.logtable import LARGEST_PAPER_TOTAL, TABLE_BITS
from ..data import data_argument, warn_of_drift
from ..files import OutputFile
from ..flags import given, header_flags, option_flags
from ..output import json_flag, print_json, say
from ..rankings import print_ranking

if TYPE_CHECKING:
    from ...data import Dataset


@click.command("export")
@data_argument(groups=True)
@click.option("-o", "--output", type=OutputFile(), required=True, help="Ends in .h, .py (MicroPython) or .json.")
@click.option("--live", is_flag=True, help="Add a job that ranks a sensor's stream on the chip; 16 bits by default.")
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
def command(data: "Dataset", output: Path, as_json: bool, **options: Any) -> None:
    """Write the picks, edges and log table for firmware."""
    from ...exporting import export

    ranking = export(data.X, data.y, output, window=data.window, **given(options))
    warn_of_drift(data)
    if as_json:
        print_json(ranking.to_dict() | {"target": data.target, "output": str(output)})
    else:
        print_ranking(ranking)
    say(f"Wrote {output}.")
