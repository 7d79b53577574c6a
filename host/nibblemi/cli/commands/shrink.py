"""nibblemi shrink"""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...errors import DataError
from ...support.saving import save
from ...support.text import counted
from ...trees import defaults
from ..data import data_argument, warn_of_drift
from ..files import OutputFile, plot_flag, save_plot
from ..flags import all_cores_flag, choice_flag, default_flag, fold_flags, header_flags, option_flags
from ..output import json_flag, print_json, print_line, print_table, say

if TYPE_CHECKING:
    from ...data import Dataset
    from ...trees.shrinking import Shrinkage


def _eps(text: str) -> float | str:
    return "auto" if text.lower() == "auto" else float(text)


@click.command("shrink")
@data_argument(groups=True)
@choice_flag("--method", defaults.METHODS, "Draw for each cell, or once for each distinct value.")
@choice_flag("--metric", defaults.METRICS, "How a value is judged.")
@default_flag("--eps", default="auto", help="Smaller removes more values.", type=_eps, metavar="NUMBER|auto")
@default_flag("--min-ar", default=defaults.MIN_AR, help="The share of the accuracy that --eps auto keeps.")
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
    """Grow a smaller decision tree by value selection.

    MR is the share of the leaves removed, and AR the share of the accuracy kept, both on held-out rows.
    """
    from ...evaluation.fitting import chosen_columns
    from ...quantiser.columns import Table
    from ...support.templates import c_prefix
    from ...trees.header import check_samples, first_fault
    from ...trees.shrinking import shrink

    prefix = c_prefix(prefix, output)
    check_samples(samples, data.window)
    if samples == "int16":
        table = Table(data.X)
        unbinned = dict.fromkeys(chosen_columns(table, parameters["only"], parameters["drop"]), ())
        if fault := first_fault(table, unbinned, samples):
            raise DataError(fault)
    result = shrink(data.X, data.y, groups=data.groups, **parameters)
    warn_of_drift(data)
    if output:
        save(output, result.model.to_c(prefix, samples, data.window))
        say(f"Wrote {output}.")
    if plot:
        save_plot(result.plot(), plot)
    if as_json:
        print_json(result.to_dict() | {"rows": len(data.y), "features": data.X.shape[1], "target": data.target})
    else:
        _print(result, grouped=data.groups is not None)


def _print(result: "Shrinkage", grouped: bool) -> None:
    def eps(value: float) -> str:
        return f"{value:g}" if value < math.inf else "none"

    print_table(
        ["group fold" if grouped else "fold", "eps", "rows left", "leaves before", "after", "accuracy before", "after"],
        [
            [
                number,
                eps(fold.eps),
                f"{fold.training_rows:,}",
                f"{fold.original_leaves:,}",
                f"{fold.leaves:,}",
                f"{fold.original_accuracy:.3f}",
                f"{fold.accuracy:.3f}",
            ]
            for number, fold in enumerate(result.folds, 1)
        ],
    )
    print_line(
        f"MR {result.mr:.3f}, AR {result.ar:.3f}, harmonic mean {result.harmonic_mean:.3f}; "
        f"held-out accuracy {result.original_accuracy:.3f} before and {result.accuracy:.3f} after."
    )
    how = f"at eps {result.eps:g}" if result.eps < math.inf else "with no value removed"
    model = result.model
    leaves = f"{model.n_leaves_:,} leaves" if model.n_leaves_ > 1 else "1 leaf"
    tested = f"{len(model.used_features_):,} of {counted(len(model.columns_), 'feature')}"
    print_line(f"From all rows, {how}: {leaves}, testing {tested}.")
    if grouped and result.agreement:
        folds = len(result.folds)
        ranked = sorted(result.agreement.items(), key=lambda item: -item[1])
        rows = [[name, f"{round(share * folds)} of {folds}"] for name, share in ranked]
        print_table(["feature", "group folds whose tree tests it"], rows, left=("feature",))
