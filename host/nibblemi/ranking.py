"""Ranking on this computer, at 64 bits or as a device would."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from .errors import OptionError, notice
from .exact import reference
from .exact.noise import Noise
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
    if settings.exact and (counters or np.size(log_table)):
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


class Cut:
    """Which picks `k="auto"` and `threshold` let through."""

    def __init__(self, coded: Coded, options: Options) -> None:
        self.coded, self.options = coded, options
        self.noise = Noise(coded, options)

    def is_known(self, picks: Picks) -> bool:
        """Whether these first picks settle the result, so that the selection may stop."""
        if self.options.k != "auto":
            return self._above_threshold(picks) < len(picks.positions)
        return self.noise.is_settled(picks)

    def places(self, picks: Picks) -> list[int]:
        """Of the picks to keep, from 0. Says why if there are none."""
        threshold = self.options.threshold
        places = self._informative(picks) if self.options.k == "auto" else list(range(len(picks.positions)))
        if threshold is None:
            return places
        end = self._above_threshold(picks)
        if picks.scores and not end and not self.coded.keep:
            notice(f"No feature was picked: the best scores {picks.scores[0]:.4f}, but threshold is {threshold:g}.")
        return [at for at in places if at < end]

    def _above_threshold(self, picks: Picks) -> int:
        """The number of picks before the first that scores below it."""
        threshold, count = self.options.threshold, len(picks.positions)
        if threshold is None:
            return count
        return next((at for at in range(len(self.coded.keep), count) if picks.scores[at] < threshold), count)

    def _informative(self, picks: Picks) -> list[int]:
        coded, places = self.coded, self.noise.judge(picks.positions).places
        if not places:
            cause = "by drift, since the classes come in runs of rows" if self.noise.drifts else "by chance"
            notice(f"Nothing is informative: no pick tells more about the class than it could {cause}.")
        elif len(coded.keep) <= places[-1] == coded.k - 1 < len(coded.levels) - 1:
            notice(f"k='auto' looks at {coded.k} picks, and the last is still informative: set k for more.")
        return places


def ranking_of(
    coded: Coded,
    options: Options,
    picks: Picks,
    job: Job | None = None,
    *,
    passes: int | None = None,
    tables: Tables | None = None,
    cut: Cut | None = None,
) -> Ranking:
    """Cut the picks where the options say, and put them in terms of the caller's columns.

    Pass the `cut` if there is one already, so that its shuffles are not made again."""
    cut = cut or Cut(coded, options)
    picks, columns = picks.at(cut.places(picks)), coded.columns
    floors = cut.noise.floors if options.noise_floor else None
    if (options.noise_floor or options.k == "auto") and cut.noise.too_few_runs:
        notice(
            "The classes come in too few runs of rows to tell them from drift, so the noise floor may be too high "
            "or too low. Record each class several times, in turn with the others. If the rows were only sorted by "
            "class, shuffle them."
        )
    if len(picks.stuck) == len(coded.names):
        notice("Every feature is constant, so the order means nothing.")
    if tables is not None:
        tables = {(columns[a], None if b is None else columns[b]): table for (a, b), table in tables.items()}
    class_rows = coded.class_rows
    return Ranking(
        indices=[columns[position] for position in picks.positions],
        names=[coded.names[position] for position in picks.positions],
        scores=picks.scores,
        relevance=picks.relevance,
        redundancy=picks.redundancy,
        by_chance=picks.by_chance,
        rows=sum(class_rows),
        features=coded.features,
        # The one-pass layout may narrow the counters.
        options=replace(options, bits=job.bits) if job and job.bits != options.bits else options,
        layout=job.layout if job else "replay",
        ram_bytes=job.ram_bytes if job else None,
        capacity=job.capacity if job else {},
        passes=passes,
        class_rows=dict(zip(coded.classes, class_rows, strict=True)),
        stuck=[coded.names[position] for position in picks.stuck],
        noise_floor=None if floors is None else float(floors.max()),
        noise_floors=None if floors is None else floors[picks.positions].tolist(),
        ranked=coded.names,
        counters=tables,
    )
