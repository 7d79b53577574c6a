"""nibblemi compare"""

from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click

from ...options import DEVICE_BITS
from ..data import data_argument, ranked_data, sends_codes, warn_of_drift
from ..flags import option_flags
from ..line import Line, line_flags
from ..output import json_flag, print_json, print_line, print_table
from ..rankings import summary

if TYPE_CHECKING:
    from ...data import Dataset
    from ...result import Comparison


@click.command("compare")
@data_argument(batches=sends_codes)
@option_flags(without=("beta", "noise_floor"), bits=DEVICE_BITS)
@line_flags(default="sim://")
@click.option("--min-overlap", type=click.FloatRange(0, 1), help="Exit with status 1 if the overlap is below this.")
@json_flag
def command(data: "Dataset", line: Line, min_overlap: float | None, as_json: bool, **options: Any) -> None:
    """Rank DATA on a device and at 64 bits, and compare."""
    from ...ranking import rank
    from ...result import compare

    X, y = ranked_data(data, options)
    device = line.rank(X, y, **options)
    comparison = compare(device, rank(X, y, **vars(device.options.at_64_bits())))
    warn_of_drift(data)
    if as_json:
        print_json(comparison.to_dict() | {"target": data.target})
    else:
        _print(comparison)
    if min_overlap is not None and comparison.overlap < min_overlap:
        raise click.ClickException(f"The overlap, {comparison.overlap:.2f}, is below --min-overlap {min_overlap:g}.")


def _print(comparison: "Comparison") -> None:
    device, reference = (
        [
            (index, name, f"{score:.6f}")
            for index, name, score in zip(side.indices, side.names, side.scores, strict=True)
        ]
        for side in (comparison.device, comparison.reference)
    )
    rows = [
        (at + 1, *ours[1:], *theirs[1:], "yes" if ours[0] == theirs[0] else "no")
        for at, (ours, theirs) in enumerate(zip_longest(device, reference, fillvalue=(None, "", "")))
    ]
    print_line(summary(comparison.device))
    print_table(("pick", "device", "score", "64 bits", "score", "same"), rows, left=("device", "64 bits", "same"))
    print_line(str(comparison))
