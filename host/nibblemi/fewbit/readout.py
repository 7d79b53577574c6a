"""The C library's raw answers as Python results, whether they come from this process or over a line."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

import numpy as np

from .. import _core
from ..result import Counters, Picks
from ..traits import CRITERIA
from .job import Job
from .logtable import fraction_bits

RawPick = tuple[int, int, int, int, bool]
"""Index, score, relevance, redundancy, and whether it is no better than chance."""
RawTable = tuple[Sequence[int], int, Sequence[int]]
"""Dimensions, exponent and cells."""
Tables = dict[tuple[int, int | None], Counters]


def picks_of(raw: Iterable[RawPick], stuck_levels: bytes, log_bits: int) -> Picks:
    """A float64 holds each fixed-point value exactly."""
    unit = 2.0 ** -fraction_bits(log_bits)
    picks = list(raw)
    scores, relevance, redundancy = ([pick[field] * unit for pick in picks] for field in (1, 2, 3))
    stuck = np.flatnonzero(np.frombuffer(stuck_levels, np.uint8) != _core.VARIES).tolist()
    return Picks([pick[0] for pick in picks], scores, relevance, redundancy, stuck, [pick[4] for pick in picks])


def tables_of(job: Job, fetch: Callable[[int, int], RawTable | None]) -> Tables:
    """Every table that `fetch(feature, partner)` finds, without the empty levels that pad it to powers of two."""
    levels = job.shape.levels
    pairs = combinations(range(len(levels)), 2) if CRITERIA[job.criterion].paired else ()
    tables: Tables = {}
    for feature, partner in (*((feature, None) for feature in range(len(levels))), *pairs):
        found = fetch(feature, _core.CLASS if partner is None else partner)
        if found is None and partner is not None:
            found = fetch(partner, feature)
        if found is not None:
            sides, exponent, cells = found
            padded = np.reshape(cells, sides)[: levels[feature]]
            used = padded[:, : job.shape.classes if partner is None else levels[partner], : job.depth]
            tables[feature, partner] = Counters(used.ravel().tolist(), exponent)
    return tables
