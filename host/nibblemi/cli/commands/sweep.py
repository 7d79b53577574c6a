"""nibblemi sweep"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...study.defaults import DEFAULT_BITS, DEFAULT_CRITERIA, DEFAULT_RULES, RESERVOIRS, RULES
from ...traits import DEVICE_CRITERIA
from ..data import data_argument
from ..files import OutputFile
from ..flags import given
from ..output import json_flag, print_json, print_line, say
from ..shell import command_for, given_words, shell_line
from ..study import parse_sensors, study_flags

if TYPE_CHECKING:
    from ...data import Dataset


def _list_flag(*names: str, help: str) -> Any:
    """Repeated, or with commas."""

    def split(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> list[str | int]:
        words = [word.strip().lower() for value in values for word in value.split(",")]
        return [int(word) if word.isdecimal() else word for word in words]

    return click.option(*names, multiple=True, metavar="LIST", callback=split, help=help)


@click.command("sweep")
@data_argument()
@_list_flag("--bits", help=f"Counter widths, 4 to 16.  [default: {','.join(map(str, DEFAULT_BITS))}]")
@_list_flag("--rule", "--overflow", help=f"Any of {', '.join(RULES)}.  [default: {','.join(DEFAULT_RULES)}]")
@_list_flag("--criterion", help=f"Any of {', '.join(DEVICE_CRITERIA)}.  [default: {','.join(DEFAULT_CRITERIA)}]")
@_list_flag(
    "--ram",
    help=f"Sizes at which sample is tried, such as 4K,16K.  [default: {RESERVOIRS[0]} to {RESERVOIRS[-1]:,} rows]",
)
@click.option(
    "--sensor",
    multiple=True,
    metavar="NAME=GLOB",
    help="A sensor's columns. Shows the score with it alone, and without it.",
)
@study_flags()
@click.option("--report", type=OutputFile(), help="Write an HTML report.")
@click.option("--csv", type=OutputFile(), help="Write the table of settings as CSV.")
@json_flag
def command(
    data: "Dataset", sensor: tuple[str, ...], report: Path | None, csv: Path | None, as_json: bool, **options: Any
) -> None:
    """Measure how many bits and bytes DATA needs."""
    from ...study.sweeping import sweep

    study = sweep(data.X, data.y, groups=data.groups, sensors=parse_sensors(sensor), **given(options))
    to_run = command_for(study.options, "rank") if study.beats_baselines else ""
    if csv:
        study.save_csv(csv)
        say(f"Wrote {csv}.")
    if report:
        words = given_words(lambda name: name not in ("csv", "as_json", "n_jobs"))
        study.save_report(report, data.name, made_by=shell_line(["nibblemi", "sweep", *words]), to_run=to_run)
        say(f"Wrote {report}.")
    if as_json:
        print_json(study.to_dict() | {"target": data.target, "command": to_run or None})
    else:
        click.echo(study)
        if to_run:
            print_line(f"  {to_run}")
