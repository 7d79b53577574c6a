"""The 64-bit selection: exact counts and float64. host/native/reference/search.c holds the criteria."""

import numpy as np
from numpy.typing import NDArray

from .. import _kernels
from ..options import Options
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
    return Picks(positions, scores, relevance, redundancy, greedy.stuck)


class _Greedy:
    """The candidates are dealt out to one search for each thread."""

    def __init__(self, coded: Coded, options: Options, workers: Workers) -> None:
        self.counts = Counts(
            coded.codes,
            coded.levels,
            coded.labels,
            len(coded.classes),
            weights=coded.weights,
            by_class=CRITERIA[options.criterion].by_class,
            workers=workers,
        )
        own, with_class = self.counts.own
        self.setup = self.counts.logarithms[0], CRITERIA[options.criterion].number, options.beta, own, with_class
        self.needs_partners = options.criterion != "mim"
        self.varies = own[:-1] > 0
        self.stuck: list[int] = np.flatnonzero(~self.varies).tolist()
        self.constants = (feature for feature in self.stuck if feature not in coded.keep)
        self.picked, self.made = np.empty(coded.k, np.uint32), 0

        free = self.varies.copy()
        free[coded.keep] = False
        by_relevance = np.argsort((with_class - own)[:-1])
        candidates = by_relevance[free[by_relevance]]
        self.searches = [self._search(candidates[first :: workers.count]) for first in range(workers.count)]

    def take(self, feature: int) -> Pick:
        if not self.varies[feature]:
            return self._record((feature, 0.0, 0.0, 0.0))
        return self._record(self._winners([self._search(np.array([feature]))])[0])

    def take_best(self) -> Pick:
        winners = self._winners(self.searches)
        if not winners:
            return self.take(next(self.constants))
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
