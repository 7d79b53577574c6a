"""Ranks the data, and writes the file."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from ..errors import DataError, OptionError, notice
from ..fewbit import fixed, logtable
from ..fewbit.job import Job
from ..fewbit.layout import fit
from ..options import DEVICE_BITS, Options
from ..quantiser.columns import Table
from ..quantiser.encoding import Coded, encode
from ..quantiser.samples import sample_fault
from ..ranking import rank_coded, ranking_of, shape_of
from ..result import Ranking
from ..support.checks import require_choice
from ..support.saving import save
from ..support.templates import c_prefix
from ..support.text import listed
from ..traits import RAW_SAMPLE_TYPES
from .c_header import c_header
from .contents import Contents
from .plain import json_text, python_module

if TYPE_CHECKING:
    from ..data import Windowing


def export(
    X: Any,
    y: Any,
    path: str | os.PathLike[str],
    *,
    live: bool = False,
    samples: str = "float32",
    prefix: str | None = None,
    log_table_bits: int | None = None,
    paper_table: bool = False,
    window: "Windowing | None" = None,
    **options: Any,
) -> Ranking:
    """Rank as `rank` does, and write the picks, edges and log table as C (`.h`), MicroPython (`.py`) or `.json`.

    With `bits` from 4 to 16 the file also holds the job, for the library on a chip. `live` makes that a job for a
    sensor's endless stream, at 16 bits by default. `samples` is the type of the firmware's raw values, and `window` is
    `Dataset.window`, for C that computes the features from them.
    """
    path, kind = Path(path), Path(path).suffix.lower()
    if kind not in (".h", ".py", ".json"):
        raise OptionError(f"The file must end in .h, .py or .json, and {path.name!r} does not.")
    if kind != ".json" and re.match(r"nibblemi(_device)?$|nmi_", path.stem.lower()):
        raise OptionError(f"{path.name} would hide the library's own file of that name: choose another.")
    require_choice("samples", samples, RAW_SAMPLE_TYPES)
    if window and (kind == ".py" or samples != "float32"):
        raise OptionError("Window features are exported as C, with float32 samples, or described in JSON.")
    prefix = c_prefix(prefix, path)
    settings = Options.of(**({"bits": DEVICE_BITS} if live or options.get("preset") == "paper" else {}) | options)
    if settings.exact and (live or paper_table):
        raise OptionError(f"{'live' if live else 'paper_table'} needs few-bit counters: set bits, 4 to 16.")
    logs = logtable.mantissa_table(logtable.FLASH_TABLE_BITS if log_table_bits is None else log_table_bits)

    coded = encode(X, y, settings)
    job, ranking = _rank(coded, settings, live, logs if log_table_bits else [])
    if not ranking.indices:
        raise DataError("No feature was picked, so there is nothing to export.")
    # Without a job, a chip needs only the picks.
    _check_samples(Table(X), coded, samples, coded.columns if job or samples == "int16" else ranking.indices)
    if live and ranking.stuck:
        notice(f"These never vary here, so they get no edges, and will always rank last: {listed(ranking.stuck)}.")

    by_total = logtable.paper_table(settings.log_width, 2 ** min(settings.bits, 8) - 1) if paper_table else None
    contents = Contents(coded, ranking, job, live, samples, logs, by_total, window)
    save(
        path, c_header(contents, prefix) if kind == ".h" else (python_module if kind == ".py" else json_text)(contents)
    )
    return ranking


def _check_samples(table: Table, coded: Coded, samples: str, columns: list[int]) -> None:
    for column, position in zip(columns, np.searchsorted(coded.columns, columns), strict=True):
        if fault := sample_fault(table.column(column), coded.names[position], samples, coded.quantiser.edges[position]):
            raise DataError(fault)


def _rank(coded: Coded, options: Options, live: bool, log_table: list[int]) -> tuple[Job | None, Ranking]:
    if options.exact:
        return None, rank_coded(coded, options)
    shape = shape_of(coded)
    # The stream will outlast these rows, so given a budget the reservoir may too.
    sized = shape._replace(rows=_core.MAX_ROWS) if live and options.ram else shape
    job = replace(fit(sized, options, log_table=log_table, live=live), shape=shape)
    ranking = ranking_of(coded, options, fixed.select(coded, job), job)
    # A threshold, or k="auto", has now settled how many picks the chip should make.
    job = replace(job, shape=shape._replace(k=max(len(ranking), 1)))
    return job, replace(ranking, ram_bytes=job.ram_bytes)
