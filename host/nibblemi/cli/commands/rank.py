"""nibblemi rank"""

from typing import TYPE_CHECKING, Any

import click

from ..data import data_argument, ranked_data, sends_codes, warn_of_drift
from ..flags import given, option_flags
from ..line import Line, line_flags
from ..output import json_flag, print_json
from ..rankings import print_ranking

if TYPE_CHECKING:
    from ...data import Dataset


@click.command("rank")
@data_argument(batches=sends_codes)
@option_flags(bits=None)
@line_flags()
@json_flag
def command(data: "Dataset", line: Line | None, as_json: bool, **options: Any) -> None:
    """Rank the features of DATA.

    It runs on this computer at 64 bits; with --bits, as a device would; with --port, on a device, at 16 bits unless
    --bits says otherwise.
    """
    from ...ranking import rank

    ranking = (line.rank if line else rank)(*ranked_data(data, options), **given(options))
    warn_of_drift(data)
    if as_json:
        print_json(ranking.to_dict() | {"target": data.target})
    else:
        print_ranking(ranking)
