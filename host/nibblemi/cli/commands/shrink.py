"""nibblemi shrink"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...errors import DataError
from ...support.saving import save
from ...trees import defaults
from ..data import data_argument, warn_of_drift
from ..files import OutputFile, plot_flag, save_plot
from ..flags import all_cores_flag, choice_flag, default_flag, fold_flags, header_flags, option_flags
from ..output import json_flag, print_json, print_table, say
from ..shell import given_words

if TYPE_CHECKING:
    from ...data import Dataset
    from ...trees.shrinkage import Shrinkage


def _eps(text: str) -> float | str:
    return "auto" if text.lower() == "auto" else float(text)


@click.command("shrink")
@data_argument()
@choice_flag(
    "--method", ("auto", *defaults.METHODS), "Binary splits, pruning or value selection. auto tries all three."
)
@default_flag("--min-ar", default=defaults.MIN_AR, help="The share of the whole tree's accuracy to keep.")
@default_flag("--eps", default="auto", help="Value selection: smaller removes more.", type=_eps, metavar="NUMBER|auto")
@choice_flag("--metric", defaults.METRICS, "Value selection: how a value is scored.")
@option_flags(only=("bins", "binning", "only", "drop", "seed"), bins=defaults.BINS, binning=defaults.BINNING)
@all_cores_flag
@fold_flags
@click.option("-o", "--output", type=OutputFile(".h"), metavar="FILE.h", help="Write the tree as C.")
@header_flags
@plot_flag
@json_flag
def command(
    data: "Dataset",
    output: Path | None,
    samples: str,
    prefix: str | None,
    plot: Path | None,
    as_json: bool,
    **parameters: Any,
) -> None:
    """Find the smallest decision tree that keeps its accuracy.

    MR is the share of the leaves removed, and AR the share of the accuracy kept, both on held-out rows.
    """
    from ...options import Options
    from ...quantiser.columns import Table
    from ...quantiser.encoding import choose_columns
    from ...support.templates import c_prefix
    from ...trees.header import check_samples, header
    from ...trees.model import first_fault
    from ...trees.shrinking import shrink

    if not output and (flag := next(given_words(lambda name: name in ("samples", "prefix")), None)):
        raise click.UsageError(f"{flag} applies to the C header: also give -o FILE.h.")
    prefix = c_prefix(prefix, output)
    check_samples(samples, data.window)
    if samples == "int16":
        table = Table(data.X)
        columns, _ = choose_columns(table.names(), Options(only=parameters["only"], drop=parameters["drop"]))
        if fault := first_fault(table, dict.fromkeys(columns, ()), samples):
            raise DataError(fault)
    result = shrink(data.X, data.y, groups=data.groups, **parameters)
    warn_of_drift(data)
    if output:
        save(output, header(result._fitted, prefix, samples, data.window))
        say(f"Wrote {output}.")
    if plot:
        save_plot(result.plot(), plot)
    if as_json:
        print_json(result.to_dict() | {"rows": len(data.y), "features": data.X.shape[1], "target": data.target})
    else:
        _print(result, grouped=data.groups is not None)


def _print(result: "Shrinkage", grouped: bool) -> None:
    click.echo(result)
    if grouped and result.agreement:
        folds = len(result.folds)
        ranked = sorted(result.agreement.items(), key=lambda item: -item[1])
        rows = [[name, f"{round(share * folds)} of {folds}"] for name, share in ranked]
        click.echo()
        print_table(["feature", "group folds whose tree tests it"], rows, left=("feature",))
