"""nibblemi watch"""

import json
import math
import sys
from contextlib import suppress
from time import sleep, strftime
from typing import TYPE_CHECKING

import click

from ..line import Line, line_flags
from ..output import print_line, say
from ..rankings import print_ranking

if TYPE_CHECKING:
    from ...result import Ranking


@click.command("watch")
@line_flags(default="auto", samples=False)
@click.option(
    "--interval",
    type=click.FloatRange(0, 86_400),
    default=2.0,
    show_default=True,
    metavar="SECONDS",
    help="The pause between rankings.",
)
@click.option("--once", is_flag=True, help="Print one ranking, and stop.")
@click.option("--json", "as_json", is_flag=True, help="Print each ranking as a JSON object on a line of its own.")
def command(line: Line, interval: float, once: bool, as_json: bool) -> None:
    """Show the ranking of a device that counts its own samples, until Ctrl-C. Its counts are left as they are."""
    from ...link import Calibrating, doubts

    if math.isnan(interval):
        raise click.BadParameter("nan is not a number of seconds.", param_hint="--interval")
    redraw = sys.stdout.isatty() and not (once or line.trace)
    rows_before, restarts = 0, 0
    with line.connect() as device, suppress(*(() if once else (KeyboardInterrupt,))):
        while True:
            try:
                ranking = device.ranking()
            except Calibrating as waiting:
                if once:
                    raise
                say(f"{strftime('%H:%M:%S')}: {waiting}")
                sleep(interval)
                continue
            restarts += ranking.rows < rows_before
            rows_before = ranking.rows
            warnings = doubts(ranking)
            if restarts:
                warnings.append("The device restarted while it was watched, and lost the rows that it had not saved.")
            if as_json:
                click.echo(json.dumps(ranking.to_dict() | {"board": device.info.board, "warnings": warnings}))
            else:
                if redraw:
                    click.clear()
                _print(device.info.board, ranking, warnings)
            if once:
                return
            sleep(interval)


def _print(board: str, ranking: "Ranking", warnings: list[str]) -> None:
    print_line(f"{board} at {strftime('%H:%M:%S')}")
    print_ranking(ranking)
    print_line("Rows per class: " + ", ".join(f"{name} {rows:,}" for name, rows in ranking.class_rows.items()))
    for warning in warnings:
        print_line(f"Warning: {warning}")
