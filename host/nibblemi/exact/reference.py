"""The 64-bit selection: exact counts and float64. host/native/reference/criteria.c holds the criteria."""

from functools import cache
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from .. import _kernels
from ..options import MAX_LEVELS, Options
from ..quantiser.encoding import Coded
from ..result import Picks
from ..support import progress
from ..support.workers import PART, Workers
from ..traits import CRITERIA
from .counts import Counts

TIE = 1e-12

Pick = tuple[int, float, float, float]


def select(coded: Coded, options: Options) -> Picks:
    """Stops after the first pick that scores below `options.threshold`."""
    with Workers(options.n_jobs, coded.codes.size) as workers, progress.task("Ranking", coded.k) as advance:
        greedy = _Greedy(coded, options, workers)
        picks: list[Pick] = []
        for feature in coded.keep:
            picks.append(greedy.take(feature))
            advance(1)
        while len(picks) < coded.k:
            picks.append(greedy.take_best())
            advance(1)
            if options.threshold is not None and picks[-1][1] < options.threshold:
                break
    positions, scores, relevance, redundancy = map(list, zip(*picks, strict=True))
    return Picks(positions, scores, relevance, redundancy, greedy.stuck, greedy.by_chance[positions].tolist())


def chance_limit(df: int) -> int:
    """What rows x relevance in bits x 256 must exceed to pass a G-test at p = 0.01, with `df` degrees of freedom.

    It is the Cornish-Fisher expansion of the chi-squared quantile, over 2 ln 2, in the integers that devices use."""
    root = isqrt(df << 16)
    return (df * 47274 >> 8) + (root * 608 >> 8) + 543 - 28200 // root


@cache
def _chance_limits(classes: int) -> NDArray[np.float64]:
    """For each number of levels. With no degree of freedom, nothing passes."""
    freedoms = [(levels - 1) * (classes - 1) for levels in range(MAX_LEVELS + 1)]
    return np.array([chance_limit(df) if df > 0 else np.inf for df in freedoms])


class _Greedy:
    """Candidates come in tiers: one is used up before the next begins. Each thread searches a share of the tier."""

    def __init__(self, coded: Coded, options: Options, workers: Workers) -> None:
        criterion = CRITERIA[options.criterion]
        self.counts = Counts(
            coded.codes,
            coded.levels,
            coded.labels,
            len(coded.classes),
            weights=coded.weights,
            by_class=criterion.by_class,
            workers=workers,
        )
        plain, with_class, levels_seen = self.counts.own
        self.setup = self.counts.logarithms[0], criterion.number, options.beta, coded.k, plain, with_class
        self.needs_partners = criterion.paired
        self.varies = levels_seen[:-1] > 1
        self.stuck: list[int] = np.flatnonzero(~self.varies).tolist()
        self.constants = (feature for feature in self.stuck if feature not in coded.keep)
        self.picked, self.made = np.empty(coded.k, np.uint32), 0

        rows = self.counts.rows if coded.weights is None else int(coded.weights.sum())
        passes = rows * 256 * self.counts.relevance() > _chance_limits(int(levels_seen[-1]))[levels_seen[:-1]]
        self.by_chance = ~passes

        free = self.varies.copy()
        free[coded.keep] = False
        by_relevance = np.argsort((with_class - plain)[:-1])
        tiers = [free & passes, free & self.by_chance] if options.chance_last else [free]
        self.tiers = (by_relevance[tier[by_relevance]] for tier in tiers)
        self.searches: list[object] = []

    def take(self, feature: int) -> Pick:
        if not self.varies[feature]:
            return self._record((feature, 0.0, 0.0, 0.0))
        return self._record(self._winners([self._search(np.array([feature]))])[0])

    def take_best(self) -> Pick:
        while not (winners := self._winners(self.searches)):
            tier, shares = next(self.tiers, None), self.counts.workers.count
            if tier is None:
                return self.take(next(self.constants))
            self.searches = [self._search(tier[first::shares]) for first in range(shares)]
        top = max(winner[1] for winner in winners)
        return self._record(min(winner for winner in winners if winner[1] >= top - TIE))

    def _search(self, features: NDArray) -> object:
        return _kernels.search(self.counts.store, *self.setup, features.astype(np.uint32))

    def _winners(self, searches: list[object]) -> list[Pick]:
        tables = 1 + 16 * PART // self.counts.table_cost
        winners: list[Pick] = []
        with self.counts.workers.round() as workers:
            while searches:
                found = workers.map(lambda search: _kernels.step(search, self.picked, self.made, tables), searches)
                winners += [winner for winner in found if winner]
                searches = [search for search, winner in zip(searches, found, strict=True) if winner is None]
        return winners

    def _record(self, pick: Pick) -> Pick:
        self.picked[self.made] = pick[0]
        self.made += 1
        self.counts.hold(pick[0], self.needs_partners)
        return pick
