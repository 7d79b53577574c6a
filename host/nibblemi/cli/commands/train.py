"""nibblemi train"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...errors import DeviceError
from ...support.sheets import Sheet
from ...training.defaults import TOLERANCE
from ..data import data_argument
from ..files import OutputFile, plot_flag, save_plot
from ..flags import all_cores_flag, default_flag, fold_flags, given, option_flags
from ..output import json_flag, print_json, print_line, print_table, say
from ..shell import given_words, shell_line
from ..study import parse_sensors

if TYPE_CHECKING:
    from ...data import Dataset
    from ...training.result import Training
    from ...training.verification import Verification


@click.command("train")
@data_argument(windows=False)
@click.option("-o", "--output", type=OutputFile(".h"), metavar="FILE.h", help="Write the model as C.")
@click.option(
    "--window",
    metavar="N[:STEP],...|@take|@file",
    help="Classify windows of samples, not single rows. With several lengths it also tries lower sample rates.",
)
@click.option(
    "--features",
    metavar="LIST",
    help="Families to choose among: basic, spectrum, segments, steps, shape, correlation.  [default: all]",
)
@click.option("--sensor", multiple=True, metavar="NAME=GLOB", help="Channels that come as one part.")
@option_flags(only=("only", "drop"))
@default_flag("--tolerance", default=TOLERANCE, help="Balanced accuracy that may be given up for a cheaper model.")
@click.option("--board", metavar="NAME", help="Fit this board, such as uno.  [default: that of --verify]")
@click.option("--ram", metavar="SIZE", help="The most RAM, stack included, such as 2K.")
@click.option("--flash", metavar="SIZE", help="The most flash, such as 8K.")
@click.option("--instructions", type=int, help="The most instructions for one window or row.")
@click.option("--verify", metavar="PORT", help="Run and measure it on an emulated board, such as qemu://stm32f405.")
@fold_flags
@option_flags(only=("seed",))
@all_cores_flag
@click.option("--prefix", help="What the C names start with.  [default: the file's name]")
@click.option("--csv", type=OutputFile(), help="Write the chosen features of DATA as CSV, to train a larger model on.")
@click.option("--report", type=OutputFile(), help="Write an HTML report.")
@plot_flag
@json_flag
def command(
    data: "Dataset",
    output: Path | None,
    sensor: tuple[str, ...],
    verify: str | None,
    prefix: str | None,
    csv: Path | None,
    report: Path | None,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the cheapest good classifier, and write it as C."""
    from ...training.result import header_prefix
    from ...training.training import train
    from ...training.verification import emulated_board

    if prefix is not None and not output:
        raise click.UsageError("--prefix names what -o writes: give -o FILE.h too.")
    prefix = header_prefix(output, prefix) if output else None
    if verify is not None:
        emulated = emulated_board(verify)
        options["board"] = options["board"] or emulated.name

    result = train(data, sensors=parse_sensors(sensor), **given(options))
    if output:
        result.save(output, prefix)
        say(f"Wrote {output}.")
    if csv:
        result.save_features(csv)
        say(f"Wrote {csv}.")
    if plot:
        save_plot(result.plot(), plot)
    verification = result.verify(verify) if verify else None
    if report:
        words = given_words(lambda name: name not in ("as_json", "n_jobs"))
        result.save_report(report, data.name, verification, made_by=shell_line(["nibblemi", "train", *words]))
        say(f"Wrote {report}.")

    if as_json:
        print_json(result.to_dict() | {"target": data.target, "verification": verification and verification.to_dict()})
    else:
        _print(result, verification)
    if verification:
        _check(result, verification)


def _print(result: "Training", verification: "Verification | None") -> None:
    from ...training.wording import verification_line, verification_sheet

    sections = result.sections()
    if verification:
        sections += ["", verification_line(verification, result.model), verification_sheet(verification, result.model)]
    for section in sections:
        if isinstance(section, Sheet):
            print_table(*section)
        else:
            print_line(section)


def _check(result: "Training", verification: "Verification") -> None:
    if verification.agreed < verification.replayed:
        raise DeviceError("The board and Python disagree, so the model must not be used. Please report this.")
    if verification.cpu == result.budget.cpu and (over := result.budget.exceeded(verification.measured)):
        raise DeviceError(f"As measured, the model does not fit {over}. Train again with a slightly lower limit.")
