"""Ranks the data, and writes the file."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ..errors import DataError, OptionError
from ..fewbit import fixed, logtable
from ..fewbit.job import Job
from ..fewbit.layout import fit
from ..fewbit.live import check_samples, fit_live
from ..options import DEVICE_BITS, Options, RankOptions, shows_options
from ..quantiser.columns import Table
from ..quantiser.encoding import Coded, encode
from ..ranking import rank_coded, ranking_of, shape_of
from ..result import Picks, Ranking
from ..support.checks import require_choice
from ..support.saving import save
from ..support.templates import c_prefix
from ..traits import RAW_SAMPLE_TYPES
from .c_header import c_header
from .contents import Contents
from .plain import json_text, python_module

if TYPE_CHECKING:
    from ..data import Windowing


@shows_options()
def export(
    X: Any,
    y: Any,
    path: str | os.PathLike[str],
    *,
    live: bool = False,
    classes: Iterable[Any] | None = None,
    names: Iterable[str] | None = None,
    samples: str = "float32",
    prefix: str | None = None,
    log_table_bits: int | None = None,
    paper_table: bool = False,
    window: "Windowing | None" = None,
    raw: Any = None,
    **options: Unpack[RankOptions],
) -> Ranking:
    """Rank as `rank` does, and write the picks, edges and log table as C (`.h`), MicroPython (`.py`) or `.json`.

    With `bits` from 4 to 16 the file also holds the job, for the library on a chip. `live` makes that a job for a
    sensor's endless stream, at 16 bits by default. If `classes` lists its labels, `y` may lack some, or be None. With
    the features' `names` in place of X, the chip learns its own edges. Without two classes to rank, there are no picks.

    `samples` is the type of the firmware's raw values, and `window` is `Dataset.window`, for C that computes the
    features from them. If X is coded already, `raw` is some of its rows, to check that they suit that type.
    """
    path, kind = Path(path), Path(path).suffix.lower()
    if kind not in (".h", ".py", ".json"):
        raise OptionError(f"The file must end in .h, .py or .json, and {path.name!r} does not.")
    if kind != ".json" and re.match(r"nibblemi(_device|_window)?$|nmi_", path.stem.lower()):
        raise OptionError(f"{path.name} would hide the library's own file of that name: choose another.")
    if kind != ".h" and prefix is not None:
        raise OptionError("prefix applies to a C header, whose name ends in .h.")
    require_choice("samples", samples, RAW_SAMPLE_TYPES)
    if window and (kind == ".py" or samples != "float32"):
        raise OptionError("Window features are exported as C, with float32 samples, or described in JSON.")
    if not live and (classes is not None or names is not None):
        raise OptionError("classes and names describe a live job: also set live.")
    prefix = c_prefix(prefix, path)
    few_bits = live or options.get("preset") == "paper"
    settings = Options.of(**{"bits": DEVICE_BITS if few_bits else 64, **options})
    if settings.exact and paper_table:
        raise OptionError("paper_table needs few-bit counters: set bits, 4 to 16.")
    logs = logtable.mantissa_table(logtable.FLASH_TABLE_BITS if log_table_bits is None else log_table_bits)
    own_logs = logs if log_table_bits else []

    job: Job | None
    if live:
        job, _, coded, rankable = fit_live(X, y, settings, samples, classes=classes, names=names, log_table=own_logs)
    else:
        coded, rankable = encode(X, y, settings), True
        job = None if settings.exact else fit(shape_of(coded), settings, log_table=own_logs).with_commonest(coded)
    if job is None:
        ranking = rank_coded(coded, settings)
    elif rankable:
        ranking = ranking_of(coded, settings, fixed.select(coded, job, settings.n_jobs, settings.threshold), job)
        job = job.with_picks(len(ranking))
        ranking = replace(ranking, ram_bytes=job.ram_bytes)
    else:
        no_rows = replace(coded, codes=coded.codes[:0], labels=coded.labels[:0])
        ranking = ranking_of(no_rows, settings, Picks([], [], [], []), job)
    if rankable and not ranking.indices:
        raise DataError("No feature was picked, so there is nothing to export.")
    raw = raw if isinstance(X, Coded) else X
    if raw is not None and not live:
        # Without a job, a chip needs only the picks.
        used = coded.columns if job or samples == "int16" else ranking.indices
        check_samples(Table(raw), coded.quantiser, coded.columns, samples, used)

    by_total = logtable.paper_table(settings.log_width, 2 ** min(settings.bits, 8) - 1) if paper_table else None
    contents = Contents(coded, ranking, job, live, samples, logs, by_total, window)
    writers: dict[str, Callable[[Contents], str]] = {".py": python_module, ".json": json_text}
    save(path, c_header(contents, prefix) if kind == ".h" else writers[kind](contents))
    return ranking
