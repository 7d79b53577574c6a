"""nibblemi plan"""

from typing import TYPE_CHECKING, Any

import click

from ...boards import DEFAULT_BAUD
from ...study.defaults import DEFAULT_CLASSES, DEFAULT_ROWS
from ..data import data_argument
from ..output import json_flag, print_json, print_line
from ..shell import command_for
from ..study import study_flags

if TYPE_CHECKING:
    from ...data import Dataset


@click.command("plan")
@data_argument(required=False, families=False)
@click.option("--ram", metavar="SIZE", help="RAM that the library may use, such as 16K.")
@click.option("--board", metavar="NAME", help="A board with nibblemi's firmware, as for flash.")
@click.option("--passes", type=int, help="Most times that the rows can be read; 1 for a live sensor.")
@click.option("--baud", type=int, help=f"For the transfer time.  [default: the board's, or {DEFAULT_BAUD}]")
@click.option("--features", type=int, help="Without DATA: how many features there are.")
@click.option("--classes", type=int, help=f"Without DATA.  [default: {DEFAULT_CLASSES}]")
@click.option("--rows", type=int, help=f"Without DATA.  [default: {DEFAULT_ROWS:,}]")
@study_flags("criterion")
@json_flag
def command(data: "Dataset | None", as_json: bool, **options: Any) -> None:
    """Find the best configuration for a RAM budget or a board.

    With DATA, each configuration that fits is measured on it. Without, give --features.
    """
    from ...study.planning import plan

    result = plan(**options) if data is None else plan(data.X, data.y, groups=data.groups, **options)
    best, commands = result.best.setting, {}
    if data is not None:
        commands["command"] = command_for(result.options, "rank")
        if best.one_pass:
            commands["export_command"] = command_for(result.live_options, "export", "--live", "-o", "job.h")
    if as_json:
        print_json(result.to_dict() | commands)
        return
    click.echo(result)
    if data is None:
        click.echo(f"\n{result.c_config}", nl=False)
    purposes = ("To rank with it (add --port for a device):", "To write it as C, with float32 edges in its RAM:")
    for purpose, line in zip(purposes, commands.values(), strict=False):
        print_line(purpose)
        print_line(f"  {line}")
