"""Ranking on this computer, at 64 bits or as a device would."""

from collections.abc import Sequence
from typing import Any, Unpack

from .errors import OptionError, notice
from .exact import noise, reference
from .fewbit import fixed
from .fewbit.job import Job, Shape
from .fewbit.layout import fit
from .fewbit.readout import Tables
from .options import Options, RankOptions, shows_options
from .quantiser.encoding import Coded, encode
from .result import Picks, Ranking


@shows_options()
def rank(
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    log_table: Sequence[int] = (),
    counters: bool = False,
    **options: Unpack[RankOptions],
) -> Ranking:
    """Pick features of `X` for the labels `y`, best first.

    With the default `bits=64`, counts are exact and scores float64; with 4 to 16, the result is a device's, bit for
    bit. Few-bit rankings can also take a `log_table` in place of the one in flash, and return their `counters`.
    A `sample_weight` is a whole number: how many times its row counts.

    >>> rank([[0, 1], [0, 0], [1, 1], [1, 0]], ["off", "off", "on", "on"], k=1, bits=8).indices
    [0]
    """
    settings = Options.of(**options)
    if settings.exact and (counters or len(log_table)):
        raise OptionError("counters and log_table apply to few-bit counters: also set bits, 4 to 16.")
    return rank_coded(encode(X, y, settings, sample_weight), settings, log_table=log_table, counters=counters)


def rank_coded(coded: Coded, options: Options, *, log_table: Sequence[int] = (), counters: bool = False) -> Ranking:
    """`rank` for data that is already encoded."""
    if options.exact:
        return ranking_of(coded, options, reference.select(coded, options))
    job = fit(shape_of(coded), options, log_table=log_table)
    if not counters:
        return ranking_of(coded, options, fixed.select(coded, job, options.n_jobs, options.threshold), job)
    block = fixed.run(coded, job)
    return ranking_of(coded, options, block.picks(), job, tables=block.tables())


def shape_of(coded: Coded) -> Shape:
    return Shape(len(coded.labels), coded.levels.tobytes(), len(coded.classes), coded.k, tuple(coded.keep))


def ranking_of(
    coded: Coded,
    options: Options,
    picks: Picks,
    job: Job | None = None,
    *,
    passes: int | None = None,
    tables: Tables | None = None,
) -> Ranking:
    """Cut the picks where the options say, and put them in terms of the caller's columns."""
    count = len(picks.positions)
    floor = noise.noise_floor(coded, options) if options.noise_floor else None
    if options.k == "auto":
        count = noise.informative_count(coded, picks, options, floor)
    if options.threshold is not None:
        count = next((at for at in range(len(coded.keep), count) if picks.scores[at] < options.threshold), count)
        if not count and picks.scores:
            notice(
                f"No feature was picked: the best scores {picks.scores[0]:.4f}, but threshold is {options.threshold:g}."
            )
    if len(picks.stuck) == len(coded.names):
        notice("Every feature is constant, so the order means nothing.")
    positions, columns = picks.positions[:count], coded.columns
    if tables is not None:
        tables = {(columns[a], None if b is None else columns[b]): table for (a, b), table in tables.items()}
    class_rows = coded.class_rows
    return Ranking(
        indices=[columns[position] for position in positions],
        names=[coded.names[position] for position in positions],
        scores=picks.scores[:count],
        relevance=picks.relevance[:count],
        redundancy=picks.redundancy[:count],
        by_chance=picks.by_chance[:count],
        rows=sum(class_rows),
        features=coded.features,
        options=options,
        layout=job.layout if job else "replay",
        ram_bytes=job.ram_bytes if job else None,
        capacity=job.capacity if job else {},
        passes=passes,
        class_rows=dict(zip(coded.classes, class_rows, strict=True)),
        stuck=[coded.names[position] for position in picks.stuck],
        noise_floor=floor,
        ranked=coded.names,
        counters=tables,
    )
