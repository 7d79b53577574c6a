"""A job for a sensor's endless stream: fitted to a recording or to names alone, and what it reports from the field."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from ..errors import DataError, OptionError
from ..options import Options
from ..quantiser import Quantiser
from ..quantiser.columns import Table
from ..quantiser.encoding import Coded, Encoder
from ..quantiser.samples import INT16, sample_fault
from ..result import Picks, Ranking
from ..support.checks import require_choice
from ..traits import CRITERIA, RAW_SAMPLE_TYPES
from .job import Job, Shape
from .layout import fit

CALIBRATION_ROWS = 128
RESERVOIR_WITHOUT_A_GUIDE = 256
# Percentages of the rows in one bin. Edges that suit the site put about a quarter to a half there.
STUCK = 95
CROWDED = 80


class LiveJob(NamedTuple):
    job: Job
    encoder: Encoder
    coded: Coded
    """The recording. If it has no labels, every row has class 0."""
    rankable: bool
    """Whether the recording has at least two classes."""


def fit_live(
    X: Any,
    y: Any,
    options: Options,
    samples: str,
    *,
    classes: Iterable[Any] | None = None,
    names: Iterable[str] | None = None,
    log_table: Sequence[int] = (),
) -> LiveJob:
    """With edges from the recording X. With `names` in its place, the job learns its edges on site."""
    require_choice("samples", samples, RAW_SAMPLE_TYPES)
    if options.exact:
        raise OptionError("A live job needs few-bit counters: set bits, 4 to 16.")
    if (X is None) == (names is None):
        raise OptionError("Give either a recording to take the edges from, or the names of features that learn theirs.")
    table = Table.of(X) if names is None else _stand_in(names, options)
    encoder = Encoder.fit(table, y, options, classes)
    if y is None:
        _refuse_labels_among_features(encoder)
    if names is None:
        check_samples(table, encoder.quantiser, encoder.columns, samples, encoder.columns)
        encoder = replace(encoder, quantiser=_open_to_change(encoder, table, samples))
    labels = np.zeros(table.rows, np.uint8) if y is None else encoder.labels(y, table.rows)
    coded = encoder.coded(encoder.codes(table), labels)
    rankable = np.count_nonzero(coded.class_rows) > 1
    if not rankable and (options.k == "auto" or options.threshold is not None or options.noise_floor):
        raise OptionError("k='auto', threshold and noise_floor need a recording with at least two classes.")

    shape = Shape(table.rows, coded.levels.tobytes(), len(coded.classes), coded.k, tuple(coded.keep))
    # The stream will outlast the recording, so given a budget a reservoir may too.
    recorded_rows = table.rows if names is None else RESERVOIR_WITHOUT_A_GUIDE
    edges = coded.quantiser.numbered.device_edges(samples) if names is None else np.empty(0)
    job = fit(
        shape._replace(rows=_core.MAX_ROWS if options.ram else recorded_rows),
        options,
        log_table=log_table,
        samples=samples,
        edges=edges.astype(edges.dtype.newbyteorder("<")).tobytes(),
        live=True,
        calibration_rows=0 if names is None else CALIBRATION_ROWS,
    )
    return LiveJob(replace(job, shape=shape).with_commonest(coded), encoder, coded, bool(rankable))


def _stand_in(names: Iterable[str], options: Options) -> Table:
    """A recording in which each feature fills every bin."""
    import pandas as pd

    names = [names] if isinstance(names, str) else [str(name) for name in names]
    if not names or not all(names) or len(set(names)) < len(names):
        raise OptionError("names must give each feature a name of its own.")
    if options.binning not in ("balanced", "frequency"):
        raise OptionError(f"Edges that are learned on site are quantiles, so binning cannot be {options.binning!r}.")
    return Table(pd.DataFrame(dict.fromkeys(names, np.arange(float(options.bins)))))


def _refuse_labels_among_features(encoder: Encoder) -> None:
    for name, categories in zip(encoder.names, encoder.quantiser.categories, strict=True):
        if categories and set(categories) <= set(encoder.classes):
            raise DataError(f"The column {name!r} holds the classes: give it as the label (--target), or drop it.")


def check_samples(table: Table, quantiser: Quantiser, columns: list[int], samples: str, used: Iterable[int]) -> None:
    """Refuses `used` columns that a chip could not bin as `quantiser`, which is of `columns`, does."""
    names = table.names()
    for column in used:
        edges = quantiser.edges[np.searchsorted(columns, column)]
        if fault := sample_fault(table.column(column), names[column], samples, edges):
            raise DataError(fault)


def _open_to_change(encoder: Encoder, table: Table, samples: str) -> Quantiser:
    """A sensor that is constant in the recording gets a bin on each side: it may be the one that shows a fault."""
    quantiser = encoder.quantiser
    edges = list(quantiser.edges)
    for position, column in enumerate(encoder.columns):
        if len(edges[position]) or quantiser.categories[position]:
            continue
        values = table.column(column)
        known = values[np.isfinite(values)][:1].astype(np.float32)
        if samples == "int16":
            around = np.concatenate([known - 1, known])
            edges[position] = around[(around >= INT16.min) & (around < INT16.max)].astype(np.float64)
        else:
            # The upper edge stays below the next float32, yet above every value that rounds to this one.
            below, above = (np.nextafter(known, end).astype(np.float64) for end in (-np.inf, np.inf))
            edges[position] = np.concatenate([(3 * below + known) / 4, (3 * above + known) / 4])
    added = np.array([len(new) - len(old) for new, old in zip(edges, quantiser.edges, strict=True)], np.uint8)
    starts = np.cumsum([0, *map(len, edges)], dtype=np.int64)
    return replace(quantiser, levels=quantiser.levels + added, all_edges=np.concatenate(edges), starts=starts)


def field_ranking(
    job: Job, picks: Picks, names: list[str], class_rows: dict[str, int], crowding: Sequence[int], ram_bytes: int
) -> Ranking:
    """What a live job has found so far. `crowding` is nmi_crowding of each feature."""
    textbook = CRITERIA[job.criterion].chance_last and not job.chance_last
    shared = ("bits", "relevance_bits", "log_bits", "overflow", "criterion", "layout", "seed")
    settings = {name: getattr(job, name) for name in shared}
    options = Options(k=job.shape.k, preset="textbook" if textbook else None, **settings)
    stuck = sorted({*picks.stuck, *(feature for feature, share in enumerate(crowding) if share >= STUCK)})
    # An on-off sensor may well be off most of the time.
    crowded = [
        feature
        for feature, (share, levels) in enumerate(zip(crowding, job.shape.levels, strict=True))
        if CROWDED <= share < STUCK and levels > 2
    ]
    return Ranking(
        indices=picks.positions,
        names=[names[position] for position in picks.positions],
        scores=picks.scores,
        relevance=picks.relevance,
        redundancy=picks.redundancy,
        by_chance=picks.by_chance,
        rows=sum(class_rows.values()),
        features=len(names),
        options=options,
        layout=job.layout,
        ram_bytes=ram_bytes,
        capacity={"reservoir": job.reservoir} if job.reservoir else {},
        class_rows=class_rows,
        stuck=[names[feature] for feature in stuck],
        crowded=[names[feature] for feature in crowded],
        ranked=names,
    )


def device_names(names: bytes, features: int, classes: int) -> tuple[list[str], list[str]]:
    """Of the features and the classes, from a device's list, with numbers for any that it leaves out."""
    given = dict(enumerate(names.decode(errors="replace").split("\0")))
    feature_names = [given.get(feature) or f"x{feature}" for feature in range(features)]
    class_names = [given.get(features + label) or str(label) for label in range(classes)]
    if len(set(class_names)) < classes:
        class_names = [f"{label}: {name}" for label, name in enumerate(class_names)]
    return feature_names, class_names
